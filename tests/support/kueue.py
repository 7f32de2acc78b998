"""A strict stand-in for Kueue. It makes Kueue's writes, and fails where Kueue would be stuck."""

from contextlib import suppress

from farshore.domains.training.api.runtime import RUNTIME
from farshore.domains.training.api.trainjob import TRAIN_JOB
from farshore.kube.errors import Conflict
from farshore.kube.kinds import CRD
from farshore.kube.objects import Key, Kind, Object
from farshore.kube.pods import POD
from farshore.runtime.crd import ANYTHING
from tests.support.trainjob import pod_patch
from tests.support.waiting import eventually

MANAGER = "kueue.x-k8s.io/manager"
QUEUED = {"labels": {"kueue.x-k8s.io/queue-name": "team"}}
WORKLOAD = Kind("kueue.x-k8s.io/v1beta2", "Workload", "workloads", Object)
_CONTAINERS = ("initContainers", "containers")


async def install_workloads(kube):
    """Serve Workloads, whose containers get defaults for ports and probes, as in Kueue's CRD."""

    def having(**fields):
        return {"type": "object", "properties": fields} | ANYTHING

    def listing(item):
        return {"type": "array", "items": item}

    container = having(
        ports=listing(having(protocol={"type": "string", "default": "TCP"})),
        livenessProbe=having(grpc=having(service={"type": "string", "default": ""})),
    )
    pod_set = having(template=having(spec=having(**dict.fromkeys(_CONTAINERS, listing(container)))))
    schema = {"openAPIV3Schema": having(spec=having(podSets=listing(pod_set)))}
    spec = {
        "group": WORKLOAD.group,
        "names": {"kind": WORKLOAD.name, "plural": WORKLOAD.plural},
        "scope": "Namespaced",
        "versions": [{"name": "v1beta2", "served": True, "storage": True, "schema": schema}],
    }
    await kube.client.apply(CRD, CRD.manifest(Key("", f"workloads.{WORKLOAD.group}"), spec=spec))
    await eventually(lambda: kube.client.serves(WORKLOAD))


class Queued:
    """One job that was created suspended."""

    def __init__(self, kube, kind, name):
        self.kube, self.kind, self.name = kube, kind, name

    async def enqueue(self):
        job = await self._job()
        labels = {"kueue.x-k8s.io/job-uid": job["metadata"]["uid"]}
        spec = {"queueName": "team", "podSets": await self._pod_sets()}
        full = {"type": "QuotaReserved", "status": "False", "reason": "Pending"}
        status = {"conditions": [full | {"message": "insufficient quota for cpu"}]}
        await self.kube.create(
            WORKLOAD, self.name, metadata={"labels": labels}, spec=spec, status=status
        )

    async def admit(self, flavor):
        def compared(pod_sets):
            parts = (*_CONTAINERS, "tolerations")
            return [
                (each["name"], each["count"], *map(each["template"]["spec"].get, parts))
                for each in pod_sets
            ]

        stored = (await self.kube.raw(WORKLOAD, self.name))["spec"]["podSets"]
        assert compared(await self._pod_sets()) == compared(stored), "it would replace the Workload"
        assert await self.pods() == []
        await self._place({"flavor": flavor})
        await self._suspend(False)
        total = sum(each["count"] for each in stored)
        return await eventually(self.pods, lambda pods: len(pods) == total)

    async def until_ready(self):
        def is_ready(job):
            if self.kind is not TRAIN_JOB:
                return job.status.holds("Running")
            return [each.ready + each.succeeded for each in job.status.jobs_status] == [1]

        await self.kube.until(self.kind, self.name, is_ready)

    async def evict(self):
        def is_inactive(job):
            status = job.status
            is_train_job = self.kind is TRAIN_JOB
            counts = status.jobs_status if is_train_job else status.replica_statuses.values()
            return not any(each.active for each in counts)

        last = (await self.pods())[-1]["metadata"]["name"]
        await self.kube.patch(POD, last, {"metadata": {"finalizers": ["example.com/slow"]}})
        await self._suspend(True)
        job = await self.kube.until(self.kind, self.name, lambda it: it.status.holds("Suspended"))
        assert not is_inactive(job), "its quota would be freed while a pod still runs"
        await self.kube.patch(POD, last, {"metadata": {"finalizers": None}})
        await self.kube.until(self.kind, self.name, is_inactive)
        assert await self.pods() == [], "its quota would be used twice"
        await self._place(None)

    async def pods(self):
        pods = (await self.kube.raw(POD))["items"]
        return [pod for pod in pods if pod["metadata"]["ownerReferences"][0]["name"] == self.name]

    async def _job(self):
        return await self.kube.raw(self.kind, self.name)

    async def _pod_sets(self):
        spec = (await self._job())["spec"]
        if self.kind is not TRAIN_JOB:
            return [
                {"name": name.lower(), "count": each["replicas"], "template": each["template"]}
                for name, each in spec["pytorchReplicaSpecs"].items()
            ]
        runtime = await self.kube.raw(RUNTIME, spec["runtimeRef"]["name"])
        (job,) = runtime["spec"]["template"]["spec"]["replicatedJobs"]
        template = job["template"]["spec"]["template"]
        return [{"name": job["name"], "count": spec["trainer"]["numNodes"], "template": template}]

    async def _place(self, selector):
        if self.kind is TRAIN_JOB:
            patch = pod_patch(MANAGER, spec={"nodeSelector": selector})
            change = {"runtimePatches": [patch if selector else {"manager": MANAGER}]}
        else:
            placed = {"template": {"spec": {"nodeSelector": selector}}}
            change = {"pytorchReplicaSpecs": dict.fromkeys(["Master", "Worker"], placed)}
        await self._write(change)

    async def _suspend(self, suspend):
        change = {"suspend": suspend}
        await self._write(change if self.kind is TRAIN_JOB else {"runPolicy": change})

    async def _write(self, change):
        if self.kind is not TRAIN_JOB:
            return await self.kube.patch(self.kind, self.name, {"spec": change})

        async def replace():
            """Kueue writes a TrainJob whole, from types that leave out an empty list."""
            job = await self._job()
            job["spec"] |= change
            job["spec"]["trainer"] = {k: v for k, v in job["spec"]["trainer"].items() if v != []}
            path = self.kind.path(self.kube.namespace, self.name)
            with suppress(Conflict):
                return await self.kube.client.transport.request("PUT", path, {}, job)

        return await eventually(replace)
