"""Training jobs on a real API server, with the test as the kubelet."""

import asyncio

import pytest

from farshore.domains.training.api.companions import AUTOSCALER, CONFIG_MAP, VOLCANO_GROUP
from farshore.domains.training.api.pod import ROLE_LABEL
from farshore.domains.training.plans.frameworks import JAX, MPI, PyTorch, TensorFlow
from farshore.kube.kinds import CRD, SERVICE, SERVICE_ACCOUNT
from farshore.kube.objects import Key, Kind, Object
from farshore.kube.pods import POD
from farshore.runtime.election import LEASE
from tests.support.proxy import lose_reply
from tests.support.training import KINDS, env_of, job_spec, replicas, report, states, until_state
from tests.support.upstream import needs_upstream, upstream_manifests
from tests.support.waiting import eventually

QUOTA = Kind("v1", "ResourceQuota", "resourcequotas", Object)

MARKS = {
    "PyTorchJob": ("pytorchjob-port", "PET_NNODES"),
    "TFJob": ("tfjob-port", "TF_CONFIG"),
    "XGBoostJob": ("xgboostjob-port", "WORLD_SIZE"),
    "MXJob": ("mxjob-port", "MX_CONFIG"),
    "JAXJob": ("jaxjob-port", "NUM_PROCESSES"),
    "PaddleJob": ("master", "PADDLE_MASTER"),
}


@pytest.fixture(autouse=True)
async def namespace_takes_pods(kube, operator):
    operator.flags.append("--enable=training")
    await kube.until(SERVICE_ACCOUNT, "default", bool)


async def submit(kube, framework, name="j", **spec):
    return await kube.create(framework.kind, name, spec=job_spec(framework, **spec))


async def names(kube, kind=POD):
    return sorted(each.name for each in await kube.list(kind))


async def until_names(kube, expected, kind=POD):
    await eventually(lambda: names(kube, kind), lambda found: found == sorted(expected))


@needs_upstream
async def test_upstreams_samples_get_their_pods_and_services(kube, operator):
    await operator.start()
    samples = upstream_manifests("training/samples/**/*.yaml")
    assert len(samples) == 30
    for number, sample in enumerate(samples):
        await kube.create(KINDS[sample["kind"]].kind, f"s{number}", spec=sample["spec"])

    for number, sample in enumerate(samples):
        job, kind = f"s{number}", sample["kind"]
        (specs,) = (value for key, value in sample["spec"].items() if key.endswith("ReplicaSpecs"))
        # The launcher is last, and comes only once the workers run.
        for role, spec in sorted(specs.items(), key=lambda pair: pair[0] == "Launcher"):
            for index in range(spec.get("replicas", 1)):
                name = f"{job}-launcher" if role == "Launcher" else f"{job}-{role.lower()}-{index}"
                await kube.until(POD, name, bool)
                pod = await kube.raw(POD, name)
                main = pod["spec"]["containers"][0]
                assert main["image"] == spec["template"]["spec"]["containers"][0]["image"]
                labels = pod["metadata"]["labels"]
                assert labels["training.kubeflow.org/operator-name"] == f"{kind.lower()}-controller"
                assert labels["training.kubeflow.org/replica-type"] == role.lower()
                if kind == "MPIJob":
                    assert "/etc/mpi" in [mount["mountPath"] for mount in main["volumeMounts"]]
                    await report(kube, name, "Running")
                    continue
                port, variable = MARKS[kind]
                alone = [each.get("replicas", 1) for each in specs.values()] == [1]
                assert (variable in env_of(pod)) != (alone and kind == "TFJob")
                await kube.until(SERVICE, name, bool)
                service = (await kube.raw(SERVICE, name))["spec"]
                assert service["selector"].items() <= labels.items()
                assert port in [each["name"] for each in service["ports"]]
    await operator.until_idle()
    for framework in KINDS.values():
        for job in await kube.list(framework.kind):
            assert states(job) in (["Created"], ["Created", "Running"])


async def test_starting_sixteen_replicas_costs_few_writes_and_then_none(kube, operator, proxy):
    await operator.start()
    await submit(kube, PyTorch, Master=1, Worker=15)
    for name in ["j-master-0", *(f"j-worker-{index}" for index in range(15))]:
        await report(kube, name, "Running")
        await asyncio.sleep(0.02)  # Pods that started together would share a write.
    await until_state(kube, PyTorch.kind, "j", "Running")
    await operator.until_idle()

    writes = len(proxy.writes())
    print(f"{writes} writes")
    assert writes / 16 <= 2.5, list(map(str, proxy.writes()))
    reasons = sorted(reason for reason, _ in await kube.events("j"))
    assert reasons == ["SuccessfulCreatePod", "SuccessfulCreateService"]
    created = 'training_operator_jobs_created_total{framework="pytorch",job_namespace="'
    assert await operator.metric(created + kube.namespace) == 1

    operator.kill()
    await operator.start()
    await operator.until_metric("controller_runtime_reconcile_total", 1)
    await operator.until_idle()
    assert (len(proxy.writes()), await operator.metric(created)) == (writes, 0)


async def test_kueue_admits_preempts_and_resumes(kube, operator):
    async def admit(flavor):
        template = {"template": {"spec": {"nodeSelector": {"flavor": flavor}}}}
        specs = dict.fromkeys(["Master", "Worker"], template)
        edit = {"runPolicy": {"suspend": False}, "pytorchReplicaSpecs": specs}
        await kube.patch(PyTorch.kind, "j", {"spec": edit})
        await report(kube, "j-master-0", "Running")
        assert not (await until_active(1)).status.holds("Running")
        await report(kube, "j-worker-0", "Running")
        for pod in (await kube.raw(POD))["items"]:
            assert pod["spec"]["nodeSelector"] == {"flavor": flavor}
        return await until_state(kube, PyTorch.kind, "j", "Running")

    async def until_active(count):
        def active(job):
            return sum(each.active for each in job.status.replica_statuses.values())

        return await kube.until(PyTorch.kind, "j", lambda job: active(job) == count)

    await operator.start()
    await submit(kube, PyTorch, Master=1, Worker=1, run={"suspend": True})
    await until_state(kube, PyTorch.kind, "j", "Suspended")
    assert await names(kube) == []
    await admit("spot")

    await kube.patch(POD, "j-worker-0", {"metadata": {"finalizers": ["example.com/slow"]}})
    await kube.patch(PyTorch.kind, "j", {"spec": {"runPolicy": {"suspend": True}}})
    assert states(await until_active(1)) == ["Created", "-Running", "Suspended"]
    await until_names(kube, [], SERVICE)
    await kube.patch(POD, "j-worker-0", {"metadata": {"finalizers": None}})
    await until_active(0)
    assert await names(kube) == []

    assert states(await admit("reserved")) == ["Created", "-Suspended", "Running"]
    await report(kube, "j-master-0", "Succeeded")
    assert (await until_state(kube, PyTorch.kind, "j", "Succeeded")).status.restart_count == 0


async def test_deadlines_retries_and_successes_survive_the_operator(kube, operator, proxy):
    proxy.spoil(lambda request: request.method in ("POST", "PATCH"), lose_reply, times=3)
    await operator.start()
    await submit(kube, JAX, Worker=2, policy="ExitCode", run={"backoffLimit": 2})
    await submit(kube, JAX, "slow", Worker=1)
    await report(kube, "slow-worker-0", "Running")
    await report(kube, "j-worker-1", "Succeeded")
    await report(kube, "j-worker-0", "Failed", 137)
    await until_state(kube, JAX.kind, "j", "Restarting")
    await until_state(kube, JAX.kind, "slow", "Running")

    operator.kill()
    await kube.delete(POD, "j-worker-1")
    run = {"activeDeadlineSeconds": 5, "ttlSecondsAfterFinished": 3600}
    await kube.patch(JAX.kind, "slow", {"spec": {"runPolicy": run}})
    await operator.start()
    await report(kube, "j-worker-0", "Failed", 137)
    status = (await until_state(kube, JAX.kind, "j", "Failed")).status
    assert (status.failure_cause, status.restart_count) == ("BackoffLimitExceeded", 2)
    assert status.replica_statuses["Worker"].succeeded == 1

    status = (await until_state(kube, JAX.kind, "slow", "Failed")).status
    assert (status.completion_time - status.start_time).total_seconds() >= 5
    await until_names(kube, ["j-worker-0"])
    await kube.patch(JAX.kind, "slow", {"spec": {"runPolicy": {"ttlSecondsAfterFinished": 1}}})
    await kube.until_gone(JAX.kind, "slow")
    await operator.until_metric("training_operator_jobs_deleted_total", 1)


async def test_a_misspelt_field_and_a_full_quota_show_in_status(kube, operator):
    await operator.start()
    await submit(kube, TensorFlow, "typo", Worker=replicas(TensorFlow, comand=["x"]))
    message = (await until_state(kube, TensorFlow.kind, "typo", "Failed")).status.verdict.message
    assert message.startswith("spec.tfReplicaSpecs.Worker.template: ")
    assert 'unknown field "spec.containers[0].comand"' in message

    await kube.create(QUOTA, "quota", spec={"hard": {"pods": 1}})
    await eventually(lambda: kube.raw(QUOTA, "quota"), lambda quota: quota["status"].get("used"))
    await submit(kube, JAX, Worker=2)
    blocked = await kube.until_reason(JAX.kind, "j", "Blocked", "FailedCreatePod")
    assert "exceeded quota" in blocked.message
    await kube.delete(QUOTA, "quota")
    await until_names(kube, ["j-worker-0", "j-worker-1"])
    await kube.until(JAX.kind, "j", lambda job: states(job) == ["Created"])


async def test_an_elastic_job_is_scaled_through_its_subresource(kube, operator):
    await operator.start()
    target = {"type": "Utilization", "averageUtilization": 80}
    metrics = [{"type": "Resource", "resource": {"name": "cpu", "target": target}}]
    policy = {"minReplicas": 1, "maxReplicas": 3, "metrics": metrics}
    await submit(kube, PyTorch, Worker=2, elasticPolicy=policy)
    await report(kube, "j-worker-0", "Running")
    await report(kube, "j-worker-1", "Running")
    await until_names(kube, ["j"], AUTOSCALER)

    await kube.patch(PyTorch.kind, "j", {"spec": {"replicas": 1}}, "scale")
    await until_names(kube, ["j-worker-0"])
    await until_names(kube, ["j-worker-0"], SERVICE)
    scale = await kube.client.transport.request("GET", PyTorch.kind.path(*kube.key("j"), "scale"))
    assert b'"status":{"replicas":1,"selector":"training.kubeflow.org/job-name=j,' in scale

    await kube.patch(PyTorch.kind, "j", {"spec": {"elasticPolicy": {"maxReplicas": 5}}})
    await eventually(lambda: kube.raw(AUTOSCALER, "j"), lambda it: it["spec"]["maxReplicas"] == 5)
    await report(kube, "j-worker-0", "Succeeded")
    await until_names(kube, [], AUTOSCALER)
    assert await operator.metric("training_operator_jobs_restarted_total") == 0


async def test_a_missing_pod_group_crd_is_named_until_it_is_installed(kube, operator):
    await operator.start("--gang-scheduler-name=volcano")
    await submit(kube, JAX, Worker=1)
    blocked = await kube.until_reason(JAX.kind, "j", "Blocked", "FailedCreatePodGroup")
    assert "podgroups.scheduling.volcano.sh is not installed" in blocked.message

    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": VOLCANO_GROUP.group,
        "scope": "Namespaced",
        "names": {"kind": "PodGroup", "plural": "podgroups"},
        "versions": [{"name": "v1beta1", "served": True, "storage": True, "schema": schema}],
    }
    await kube.client.create(
        CRD, CRD.manifest(Key("", "podgroups.scheduling.volcano.sh"), spec=spec)
    )
    await kube.until_reason(JAX.kind, "j", "Blocked", "Queued")
    assert await names(kube) == []
    await kube.patch(VOLCANO_GROUP, "j", {"status": {"phase": "Inqueue"}})
    await report(kube, "j-worker-0", "Succeeded")
    await until_names(kube, [], VOLCANO_GROUP)


async def test_a_job_of_the_replaced_operator_carries_on_under_its_flags(kube, operator, proxy):
    job = await submit(kube, MPI, Launcher=1, Worker=1)
    await submit(kube, JAX, "unserved", Worker=1)
    owned = {"ownerReferences": [MPI.kind.owner_reference(job)]}
    await kube.create(CONFIG_MAP, "j-config", metadata=owned | {"labels": {"app": "j"}})
    labels = {"training.kubeflow.org/operator-name": "mpijob-controller", ROLE_LABEL: "master"}
    for name in "j-launcher", "j-worker-0":
        spec = replicas(MPI)["template"]["spec"]
        await kube.create(POD, name, metadata=owned | {"labels": labels}, spec=spec)
        await report(kube, name, "Running")
    running = {"type": "Running", "status": "True", "reason": "MPIJobRunning"}
    conditions = [{"type": "Created", "status": "True", "reason": "MPIJobCreated"}, running]
    await kube.patch(MPI.kind, "j", {"status": {"conditions": conditions}}, "status")

    await operator.start(
        *("--enable-scheme", "MPIJob", "--enable-scheme=tfjob", "--kube-api-qps=50"),
        *("--leader-elect", f"--leader-election-id={kube.namespace}", "--controller-threads=1"),
    )
    await eventually(lambda: kube.raw(CONFIG_MAP, "j-config"), lambda it: "data" in it)
    await report(kube, "j-launcher", "Succeeded")
    assert states(await until_state(kube, MPI.kind, "j", "Succeeded"))[1] == "-Running"
    assert proxy.writes("/pods") == proxy.writes("jaxjobs") == []
    assert await kube.client.get(LEASE, Key("default", kube.namespace))
