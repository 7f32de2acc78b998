"""TrainJobs, Kueue and restricted namespaces on a real API server, with the test as the kubelet."""

import asyncio
import json

import pytest

from farshore.client import catalog, steering
from farshore.core.errors import FarshoreError
from farshore.domains.training.api.runtime import RUNTIME
from farshore.domains.training.api.trainjob import TRAIN_JOB
from farshore.domains.training.plans.frameworks import FRAMEWORKS, MPI, PyTorch
from farshore.domains.training.views.kueue import explain_suspension
from farshore.install import jobset
from farshore.kube.errors import Invalid
from farshore.kube.kinds import CRD, NAMESPACE, SECRET, SERVICE_ACCOUNT
from farshore.kube.objects import Key
from farshore.kube.pods import POD
from farshore.runtime.progress import State, Step
from tests.support.command import farshore
from tests.support.kueue import QUEUED, WORKLOAD, Queued, install_workloads
from tests.support.training import job_spec, replicas, report
from tests.support.trainjob import (
    MPI_V2,
    RESTRICTED,
    replicated,
    runtime_spec,
    submit_train_job,
    until_train_job,
)
from tests.support.upstream import needs_upstream, upstream_manifests
from tests.support.waiting import eventually


@pytest.fixture
async def training(kube, operator):
    await operator.start()
    await kube.until(SERVICE_ACCOUNT, "default", bool)


@pytest.fixture
async def kueue(kube):
    await install_workloads(kube)
    yield
    await kube.client.delete(
        CRD, await kube.client.get(CRD, Key("", f"workloads.{WORKLOAD.group}"))
    )
    await eventually(lambda: kube.client.versions(WORKLOAD.group), lambda served: not served)


async def test_a_train_job_of_sixteen_nodes_costs_few_writes_and_the_commands_know_it(
    kube, training, operator, proxy, cli
):
    await submit_train_job(kube, runtime_spec(), nodes=16)
    await eventually(lambda: kube.list(POD), lambda pods: len(pods) == 16)
    for index in range(16):
        await report(kube, f"j-node-0-{index}", "Running")
        await asyncio.sleep(0.02)  # Pods that started together would share a write.
    await until_train_job(kube, "Running")
    await operator.until_idle()
    print(f"{len(proxy.writes())} writes")
    assert len(proxy.writes()) / 16 <= 1.5, list(map(str, proxy.writes()))
    assert await operator.metric('farshore_objects{kind="TrainJob"') == 1

    assert "node-0-15" in await cli.out("tree", "trainjob/j")
    await cli.out("suspend", "j")
    await until_train_job(kube, "Suspended")
    assert (await cli.why("j"))[1] == "It is suspended"


async def test_kueue_admits_evicts_and_readmits_both_kinds(kube, training, kueue):
    port = {"ports": [{"containerPort": 23456}], "livenessProbe": {"grpc": {"port": 23456}}}
    rank = replicas(PyTorch, **port)
    spec = job_spec(PyTorch, Master=rank, Worker=rank, run={"suspend": True})
    await kube.create(PyTorch.kind, "v1", metadata=QUEUED, spec=spec)
    runtime, trainer = runtime_spec(replicated(container=port)), {"numNodes": 2, "env": []}
    await submit_train_job(kube, runtime, name="v2", suspend=True, trainer=trainer)
    await kube.patch(TRAIN_JOB, "v2", {"metadata": QUEUED})

    for kind, name in (PyTorch.kind, "v1"), (TRAIN_JOB, "v2"):
        queued, job = Queued(kube, kind, name), await kube.get(kind, name)
        await queued.enqueue()
        why = await explain_suspension(job, Step(name, State.WAITING, ""), kube.client)
        assert why.cause.endswith(f"Workload {name} in the queue team: insufficient quota for cpu")
        for flavor in "spot", "reserved":
            for pod in await queued.admit(flavor):
                assert pod["spec"]["nodeSelector"] == {"flavor": flavor}
                await report(kube, pod["metadata"]["name"], "Running")
            await queued.until_ready()
            view = catalog.views_called(kind.plural)[0]
            with pytest.raises(FarshoreError, match="Deactivate its Workload"):
                await steering.suspend(kube.client, catalog.Found(view, job), True)
            await queued.evict()
            with pytest.raises(FarshoreError, match="Activate its Workload"):
                await steering.suspend(kube.client, catalog.Found(view, job), False)

    (finding,) = await jobset.check_kueue(kube.client, wanted=False)
    assert (finding.verdict, "--jobset-stand-in" in finding.advice) == ("fail", True)
    stand_in = await kube.client.create(CRD, jobset.stand_in_crd())
    await eventually(
        lambda: jobset.check_kueue(kube.client, wanted=True), lambda findings: not findings
    )
    await kube.client.delete(CRD, stand_in)


async def test_a_job_of_every_kind_gets_its_pods_in_a_restricted_namespace(kube, training):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    await kube.patch(NAMESPACE, kube.namespace, {"metadata": {"labels": labels}})
    context, pods = {"securityContext": RESTRICTED | {"runAsUser": 1000680000}}, []
    for name, kind, each in [*((f.framework, f.kind, f) for f in FRAMEWORKS), ("ssh", MPI_V2, MPI)]:
        types = ["Worker", *(role for role in each.types[:1] if role != "Worker")]
        spec = job_spec(each, **dict.fromkeys(types, replicas(each, **context)))
        await kube.create(kind, name, spec=spec)
        pods += [f"{name}-{role.lower()}" + "-0" * (role != "Launcher") for role in types]
    await submit_train_job(kube, runtime_spec(replicated(container=context)), nodes=1)
    for pod in *pods, "j-node-0-0":
        await report(kube, pod, "Running")
    assert (await kube.raw(SECRET, "ssh-ssh"))["data"].keys() == {"ssh-privatekey", "ssh-publickey"}


async def test_the_version_that_an_mpijob_is_created_in_fixes_how_it_launches(kube):
    for name, kind, mode in ("old", MPI.kind, "Exec"), ("new", MPI_V2, "SSH"):
        await kube.create(kind, name, spec=job_spec(MPI, Launcher=1))
        for version in MPI.kind, MPI_V2:
            await kube.patch(version, name, {"spec": {"slotsPerWorker": 2}})
            assert (await kube.get(version, name)).spec.launch_mode == mode
    with pytest.raises(Invalid, match="launchMode is immutable"):
        await kube.patch(MPI_V2, "new", {"spec": {"launchMode": "Exec"}})


async def test_the_server_refuses_a_train_job_that_could_not_work(kube):
    await submit_train_job(kube, runtime_spec())
    refusals = {
        "numNodes: Invalid value: -1": {"trainer": {"numNodes": -1}},
        "numProcPerNode: Invalid value: 0": {"trainer": {"numProcPerNode": 0}},
        "numProcPerNode is immutable": {"trainer": {"numProcPerNode": 2}},
        "spec.trainer.numNodes is immutable": {"trainer": None},
        "only while the job is suspended": {"runtimePatches": [{"manager": "a/b"}]},
        "numNodes is immutable": {"trainer": {"numNodes": 3}},
        "runtimeRef is immutable": {"runtimeRef": {"name": "other"}},
        "storageUri": {"initializer": {"model": {"storageUri": "bucket/model"}}},
        "managedBy must be": {"managedBy": "someone"},
    }
    for cause, change in refusals.items():
        with pytest.raises(Invalid, match=cause):
            await kube.patch(TRAIN_JOB, "j", {"spec": change})
    with pytest.raises(Invalid, match="only one of"):
        await kube.patch(RUNTIME, "j", {"spec": {"mlPolicy": {"jax": {}}}})
    claims = [{"templates": [{"spec": {"accessModes": "ReadWriteOnce"}}]}]
    with pytest.raises(Invalid, match="accessModes"):
        await kube.create(RUNTIME, "claims", spec=runtime_spec(volumeClaimPolicies=claims))


@needs_upstream
async def test_the_server_and_lint_take_upstreams_runtimes_and_samples(kube):
    manifests = upstream_manifests("trainer/[rs]*/**/*.yaml")
    for each in manifests:
        kind = await kube.client.discover(each["apiVersion"], each["kind"])
        each["metadata"] |= {"namespace": kube.namespace} if kind.namespaced else {}
        await kube.client.apply(kind, each, dry_run=True)

    manifests.append(manifests[-1] | {"apiVersion": "trainer.kubeflow.org/v2", "kind": "TrainJob"})
    manifests.append(manifests[-1] | {"apiVersion": "kubeflow.org/v1alpha2", "kind": "MPIJob"})
    manifests.append(RUNTIME.manifest(kube.key("r"), spec=runtime_spec(coordinator={})))
    done = await farshore("lint", "-", stdin="\n---\n".join(map(json.dumps, manifests)).encode())
    problems = [line.partition(": ")[2] for line in (done.out + done.err).splitlines()]
    assert problems[:3] == [
        "apiVersion of a TrainJob must be trainer.kubeflow.org/v1alpha1",
        "apiVersion of a MPIJob must be kubeflow.org/v1 or kubeflow.org/v2beta1",
        "spec.template.spec.coordinator is not supported",
    ]
    assert "not checked" not in done.err
