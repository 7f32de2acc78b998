"""From a cluster as the replaced operators leave it, by the steps in docs/takeover.md."""

import gzip
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml

from farshore.domains import load_domains
from farshore.domains.edge.api.group import CURRENT
from farshore.domains.training.api.trainjob import CATEGORY, TRAIN_JOB
from farshore.domains.training.plans.frameworks import PyTorch
from farshore.install.predecessors import DEPLOYMENT
from farshore.install.readiness import dropped_fields
from farshore.kube.kinds import SERVICE
from farshore.kube.objects import Kind, Object
from farshore.kube.pods import POD
from farshore.runtime.election import LEASE
from tests.domains.platform.repos import crd as crd_of
from tests.domains.platform.repos import deployment
from tests.support.command import farshore
from tests.support.edge import PROPLET, TASK, proplet_spec, task_spec
from tests.support.stock_proplet import StockProplet
from tests.support.tools import kubectl, until_established
from tests.support.training import job_spec, replicas, report, until_state
from tests.support.trainjob import runtime_spec, submit_train_job
from tests.support.upstream import UPSTREAM, needs_upstream
from tests.support.waiting import eventually
from tests.support.world import Worlds

pytestmark = needs_upstream

WEBHOOKS = Kind(
    "admissionregistration.k8s.io/v1",
    "ValidatingWebhookConfiguration",
    "validatingwebhookconfigurations",
    Object,
    namespaced=False,
)


def their_crds(*patterns):
    paths = [path for pattern in patterns for path in sorted(UPSTREAM.glob(pattern))]
    return [gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in paths]


def ago(**time):
    return (datetime.now(UTC) - timedelta(**time)).strftime("%Y-%m-%dT%H:%M:%SZ")


def condition(type, reason, at):
    return {"type": type, "status": "True", "reason": reason, "lastTransitionTime": at}


async def their_job(kube, name, run=None, *, failed=False):
    """With the names, labels, owners and conditions that the training operator gives."""
    job = await kube.create(
        PyTorch.kind, name, spec=job_spec(PyTorch, "OnFailure", run, Master=1, Worker=1)
    )
    for role in () if failed else ("master", "worker"):
        marks = {"operator-name": "pytorchjob-controller", "job-name": name}
        marks |= {"replica-type": role, "replica-index": "0"}
        labels = {f"training.kubeflow.org/{key}": value for key, value in marks.items()}
        metadata = {"labels": labels, "ownerReferences": [PyTorch.kind.owner_reference(job)]}
        child, pod = f"{name}-{role}-0", replicas(PyTorch)["template"]["spec"]
        await kube.create(POD, child, metadata=metadata, spec=pod | {"restartPolicy": "OnFailure"})
        service = {"clusterIP": "None", "selector": labels}
        await kube.create(SERVICE, child, metadata=metadata, spec=service)
        await report(kube, child, "Running", restarts=3)
    state = "Failed" if failed else "Running"
    status = {
        "startTime": ago(hours=2),
        "conditions": [
            condition(each, f"PyTorchJob{each}", ago(hours=2)) for each in ("Created", state)
        ],
        "replicaStatuses": {role: {"active": int(not failed)} for role in ("Master", "Worker")},
    }
    await kube.patch(PyTorch.kind, name, {"status": status}, "status")


async def their_task(kube):
    finalizers = {"finalizers": [CURRENT.qualify("finalizer")]}
    spec = proplet_spec("device-1")
    spec["connectionConfig"]["apiKey"] = "key"
    await kube.create(PROPLET, "barn", metadata=finalizers, spec=spec)
    await kube.patch(PROPLET, "barn", {"status": {"phase": "Running", "alive": True}}, "status")
    finalizers = {"finalizers": [CURRENT.qualify("task-finalizer")]}
    task = await kube.create(TASK, "task", metadata=finalizers, spec=task_spec())
    status = {
        "phase": "running",
        "assignedProplet": "device-1",
        "startedAt": ago(minutes=1),
        "conditions": [condition("Started", "Running", ago(minutes=1)) | {"message": "Started"}],
    }
    await kube.patch(TASK, "task", {"status": status}, "status")
    return task


async def their_operators(kube):
    """One that is known by its Deployment and has a webhook, and one known only by its Lease."""
    await kube.client.create(DEPLOYMENT, deployment("training-operator", namespace=kube.namespace))
    rule = {"apiGroups": ["kubeflow.org"], "apiVersions": ["v1"], "resources": ["pytorchjobs"]}
    webhook = {
        "name": "validator.pytorchjob.training-operator.kubeflow.org",
        "clientConfig": {"service": {"namespace": kube.namespace, "name": "training-operator"}},
        "rules": [rule | {"operations": ["CREATE", "UPDATE"]}],
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    await kube.create(WEBHOOKS, "validator.training-operator.kubeflow.org", webhooks=[webhook])
    renewed = ago(seconds=0).replace("Z", ".000000Z")
    lease = {"holderIdentity": "manager-1_abc", "leaseDurationSeconds": 600, "renewTime": renewed}
    await kube.create(LEASE, "fa27fa49.propeller.absmach.eu", spec=lease)


async def test_running_jobs_are_taken_over_as_they_stand(empty, supervisor):
    admin = empty.control_plane.kubeconfig
    for crd in their_crds("propeller/crds/*", "training/crds/*pytorch*"):
        await kubectl(empty, "apply", "--server-side", "-f", "-", stdin=crd.decode())
    mpi_operators = crd_of("kubeflow.org", "MPIJob")
    mpi_operators["spec"]["versions"][0]["name"] = "v2beta1"
    await kubectl(empty, "create", "-f", "-", stdin=yaml.safe_dump(mpi_operators))
    await until_established(empty)
    await empty.control_plane.start_controllers()
    async with Worlds(empty, supervisor, "edge").new(admin) as world:
        kube, edge = world.kube, world.edge
        await their_job(kube, "healthy")
        await their_job(kube, "overdue", {"activeDeadlineSeconds": 60})
        await their_job(kube, "crashing", {"backoffLimit": 2})
        await their_job(kube, "expired", {"ttlSecondsAfterFinished": 60}, failed=True)
        task = await their_task(kube)
        await their_operators(kube)
        device = edge.connect(StockProplet(edge.broker, "device-1"))
        await device.boot()
        flags = [*world.operator.flags, "--enable=edge,training"]
        env = world.operator.env | {"FARSHORE_PAYLOAD_STORE": world.folder / "payloads"}

        done = await farshore("operator", "--dry-run", *flags, **env)
        assert done.code == 0, done.err
        ends, deletions, others = re.split(r"^\w.*\n", done.out, flags=re.MULTILINE)[1:4]
        assert re.findall(r"^  PyTorchJob \S+/(\w+)", ends, re.MULTILINE) == ["crashing", "overdue"]
        assert "deadline of 60 s" in ends
        assert "delete Pod overdue-master-0" in ends
        assert "delete PyTorchJob expired" in deletions
        assert f"start {task.uid} on device-1" in others
        assert "Pod healthy" not in done.out
        assert {request.method for request in world.proxy.requests} == {"GET"}
        assert "operator" not in supervisor.log("mosquitto").read_text()
        assert not (world.folder / "payloads").exists()

        done = await farshore("check", *flags, **env | {"FARSHORE_API_KEY": "wrong"})
        assert done.code == 1
        for cause in (
            "edge: the CRD of Task in propeller.propeller.absmach.eu would drop spec.",
            "edge: Propeller's operator holds the Lease",
            "the connection was refused",
            "training: no CRD for TFJob",
            "training: the Kubeflow Training Operator runs as the Deployment",
            "refuses every PyTorchJob",
        ):
            assert re.search(f"^fail .*{cause}", done.out, re.MULTILINE), (cause, done.out)
        for advice in dict.fromkeys(re.findall(r"^ +((?:kubectl|farshore) .*)", done.out, re.M)):
            ours, _, theirs = advice.replace("'", "").rpartition("kubectl ")
            printed = (await farshore(*ours.split()[1:-1])).out if ours else ""
            await kubectl(empty, *theirs.split(), stdin=printed)
        await kube.delete(LEASE, "fa27fa49.propeller.absmach.eu")
        await kube.until(DEPLOYMENT, "training-operator", lambda it: not it.status.get("replicas"))
        done = await farshore("check", *flags, **env)
        assert (done.code, done.out.splitlines()[-1]) == (0, "The cluster is ready."), done.out
        assert "MPIJob in kubeflow.org is another operator's" in done.out

        pods = {each.uid for each in await kube.list(POD) if each.name.startswith("healthy")}
        await world.start("--enable=edge,training")
        await until_state(kube, PyTorch.kind, "overdue", "Failed")
        await until_state(kube, PyTorch.kind, "crashing", "Failed")
        await kube.until_gone(PyTorch.kind, "expired")
        await world.operator.until_idle()
        await report(kube, "healthy-master-0", "Succeeded")
        await until_state(kube, PyTorch.kind, "healthy", "Succeeded")
        assert pods <= {each.uid for each in await kube.list(POD)}
        assert [each for each in world.proxy.writes("/pods") if each.method == "POST"] == []

        await device.report(task.uid)
        assert (await edge.ended()).results == "42"
        assert {start["id"] for start in device.starts} <= {task.uid}
        for kind, name in (TASK, "task"), (PROPLET, "barn"):
            await kube.delete(kind, name)
            await kube.until_gone(kind, name)


def test_the_way_back_lists_each_spec_field_that_would_be_lost():
    page = (Path(__file__).parents[2] / "docs/takeover.md").read_text()
    ours = {
        f"{x.kind.plural}.{x.kind.group}": x for each in load_domains() for x in each.definitions
    }
    patterns = "propeller/crds/*", "train*/crds/*", "machines/crd/*", "federation/*.yaml"
    unlisted = {}
    for theirs in (yaml.load(each, yaml.CSafeLoader) for each in their_crds(*patterns)):
        if mine := ours.get(theirs["metadata"]["name"]):
            schema = theirs["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
            lost = [each for each in dropped_fields(mine.outline(), schema) if each[:5] == "spec."]
            if missing := [path for path in lost if f"{path.rpartition('.')[2]}`" not in page]:
                unlisted[mine.kind.name] = missing
    assert unlisted == {}


async def test_a_running_trainer_keeps_its_jobs_until_its_crds_are_replaced(empty, supervisor):
    ours = (await farshore("crds", "training")).out
    apply = ["apply", "--server-side", "--force-conflicts", "-f", "-"]
    await kubectl(empty, *apply, "--selector=!farshore-optional", stdin=ours)
    for crd in their_crds("trainer/crds/trainer.*"):
        await kubectl(empty, *apply, stdin=crd.decode())
    await until_established(empty)
    await empty.control_plane.start_controllers()
    async with Worlds(empty, supervisor, "training").new(empty.control_plane.kubeconfig) as world:
        kube, env = world.kube, world.operator.env
        flags = [*world.operator.flags, "--enable=training"]
        theirs = deployment("kubeflow-trainer-controller-manager", namespace=kube.namespace)
        await kube.client.create(DEPLOYMENT, theirs)
        await submit_train_job(kube, runtime_spec())
        counts = dict.fromkeys(["active", "ready", "succeeded", "failed", "suspended"], 0)
        status = {"jobsStatus": [counts | {"name": "node", "active": 1}]}
        await kube.patch(TRAIN_JOB, "j", {"status": status}, "status")

        await world.start("--enable=training")
        await world.operator.until_idle()
        assert [each for each in world.proxy.requests if "trainjobs" in str(each)] == []
        done = await farshore("check", *flags, **env)
        assert done.code == 0, done.out
        assert "TrainJob in trainer.kubeflow.org is another operator's" in done.out

        world.operator.kill()
        await kubectl(empty, *apply, stdin=ours)
        await eventually(lambda: kube.client.serves(TRAIN_JOB, CATEGORY))
        done = await farshore("check", *flags, **env)
        assert re.search("^fail .*Kubeflow Trainer runs .* serves TrainJob too", done.out, re.M)
        await world.start("--enable=training")
        job = await kube.until(TRAIN_JOB, "j", lambda it: it.status.conditions)
        assert job.status.conditions[0].reason == "ManagedByJobSet"
        assert [each for each in await kube.list(POD) if each.name.startswith("j-")] == []
