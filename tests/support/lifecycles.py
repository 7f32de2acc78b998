"""For every kind, one life from its creation to its end. The test plays kubelet and user.

Each waits only for lasting states, and never speaks to the operator, which may be down at any time.
"""

import asyncio
import json
from collections.abc import Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from farshore.artifacts.refs import UPLOADED, Ref
from farshore.core.content import digest_of
from farshore.domains.edge.models.api import ROLLOUT
from farshore.domains.edge.plans.deployment import DEPLOYMENT
from farshore.domains.federation.api.builtin import JOB as BATCH_JOB
from farshore.domains.federation.api.learning import LEARNING
from farshore.domains.machines.api.health_check import HEALTH_CHECK
from farshore.domains.machines.api.machine import CLUSTER_LABEL, MACHINE
from farshore.domains.machines.api.machine_set import MACHINE_SET
from farshore.domains.platform.api import KFDEF
from farshore.domains.training.api.companions import CONFIG_MAP
from farshore.domains.training.api.trainjob import TRAIN_JOB
from farshore.kube.kinds import CLAIM, ROLE, ROLE_BINDING, SECRET, SERVICE
from farshore.kube.nodes import NODE
from farshore.kube.objects import Kind
from farshore.kube.pods import POD
from farshore.models.api import MODEL, MODEL_CLAIM
from tests.domains.platform.repos import application, config_map, directory
from tests.support import federation, guests
from tests.support.edge import FEDERATED_JOB, JOB, PROPLET, ROUND, TASK, proplet_spec, task_spec
from tests.support.learning import federated_spec, model_bytes
from tests.support.training import KINDS, job_spec, report, until_state
from tests.support.trainjob import (
    MPI_V2,
    replicated,
    runtime_spec,
    submit_train_job,
    until_train_job,
)
from tests.support.waiting import eventually

TRAINER = """
import numpy as np

def train(weights, config):
    return {"w": weights.get("w", np.zeros(2)) + config["round"]}, 10, {"loss": 1 / config["round"]}
"""
JUDGE = """
def evaluate(weights, config):
    return 10, {"accuracy": weights["w"][0]}
"""
FLAKY_TRAINER = """
from pathlib import Path

def train(weights, config):
    if not (marker := Path(config["marker"] + ".tried")).exists():
        marker.touch()
        raise MemoryError
    return {"w": [1.0]}, 10, {}
"""


@dataclass(frozen=True)
class Lifecycle:
    domain: str
    kinds: Sequence[Kind]
    """Its own kinds, and those of the objects that the operator makes for them."""
    live: Callable
    flags: Sequence[str] = ()
    runs_once: bool = True
    """Whether devices do all work once. A rollout's orders are safe to repeat, and may be."""
    roots: int = 1
    """How many of `kinds`, from the first, the user creates. Nothing owns their objects."""


async def proplet(world):
    kube = world.kube
    await world.edge.agent()
    spec = proplet_spec("pod", type="k8s", k8s={"image": "agent:1"})
    spec["connectionConfig"]["apiKeySecretRef"] = {"name": "pod", "key": "key"}
    await kube.create(PROPLET, "pod", spec=spec)
    await kube.until(DEPLOYMENT, "pod-proplet", bool)
    await kube.patch(PROPLET, "pod", {"spec": {"k8s": {"image": "agent:2"}}})
    await eventually(lambda: kube.raw(DEPLOYMENT, "pod-proplet"), lambda it: "agent:2" in str(it))


async def task(world):
    await world.edge.agent()
    await world.edge.task()
    assert (await world.edge.ended()).results == "42"


async def daemon(world):
    await world.edge.agent()
    await world.edge.task(module=guests.NAP, inputs=[600_000], daemon=True)
    assert (await world.edge.ended()).phase == "completed"
    await world.kube.delete(TASK, "task")
    await world.kube.until_gone(TASK, "task")


async def job(world):
    await world.edge.agent()
    tasks = [task_spec("a"), task_spec("b", dependsOn=["a"]), task_spec("c", guests.TRAP)]
    await world.edge.job("job", tasks)
    status = await world.edge.ended("job", JOB)
    assert (status.phase, status.completed_count, status.failed_count) == ("Failed", 2, 1)


async def federated_job(world):
    (world.folder / "trainer.py").write_text(TRAINER)
    agents = await world.edge.agents(2, lambda name: ["--trainer=trainer:train"])
    await world.kube.create(FEDERATED_JOB, "job", spec=federated_spec(agents, 2, modelRef="none"))
    status = await world.edge.ended("job", FEDERATED_JOB)
    assert (status.phase, [each.samples for each in status.rounds]) == ("Completed", [20, 20])


async def retried_round(world):
    """The job waits for its device, whose first try fails."""
    (world.folder / "flaky.py").write_text(FLAKY_TRAINER)
    fields = {"modelRef": "none", "minUpdates": 1, "evaluate": False}
    spec = federated_spec(["agent-1"], hyperparams={"marker": world.kube.namespace}, **fields)
    await world.kube.create(FEDERATED_JOB, "job", spec=spec)
    await world.kube.until_reason(FEDERATED_JOB, "job", "Ready", "QuorumNotMet")
    await world.edge.agent("agent-1", "--trainer=flaky:train")
    status = await world.edge.ended("job", FEDERATED_JOB)
    assert (status.phase, [each.retries for each in status.rounds]) == ("Completed", [1])


def stored(world, **weights):
    """Put a model into the store as an upload would, and return its reference."""
    namespace, content = world.kube.namespace, model_bytes(**weights)
    ref = Ref(UPLOADED, digest_of(content))
    folder = world.folder / f"payloads-{namespace}/v1/{namespace}/{ref.owner}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ref.digest.replace(":", "-")).write_bytes(content)
    return str(ref)


async def until_versions(world, *numbers):
    """Wait for a Model's versions, and check that the store has each."""
    kube = world.kube
    model = await kube.until(
        MODEL, "net", lambda it: tuple(each.version for each in it.status.versions) == numbers
    )
    folder = world.folder / f"payloads-{kube.namespace}/v1/{kube.namespace}/models"
    assert all((folder / e.digest.replace(":", "-")).exists() for e in model.status.versions)


async def model(world):
    """An import, a federated job and a pod each add a version, and only one in use is spared."""
    kube = world.kube
    (world.folder / "trainer.py").write_text(TRAINER)
    await world.edge.agent("agent-1", "--trainer=trainer:train")
    await kube.create(MODEL, "net", spec={"source": stored(world, w=[0, 0]), "historyLimit": 1})
    fields = {"modelRef": "model/net", "publish": "net", "evaluate": False}
    await kube.create(FEDERATED_JOB, "job", spec=federated_spec(["agent-1"], **fields))
    assert (await world.edge.ended("job", FEDERATED_JOB)).published == "net@2"
    await until_versions(world, 1, 2)

    await kube.create(MODEL_CLAIM, "pods", spec={"publish": "net"})
    await kube.until_reason(MODEL_CLAIM, "pods", "Ready", "Bound")
    output = {"output": {"ref": stored(world, w=[7, 7])}}
    await kube.patch(MODEL_CLAIM, "pods", {"status": output}, "status")
    await kube.patch(MODEL_CLAIM, "pods", {"spec": {"completed": True}})
    await kube.until(MODEL_CLAIM, "pods", lambda claim: claim.status.published == "net@3")
    await until_versions(world, 1, 3)


async def model_rollout(world):
    """A good version reaches both devices, and a bad one only the canary."""
    kube = world.kube
    (world.folder / "judge.py").write_text(JUDGE)
    for file in world.folder.glob("state/**/models/net.safetensors"):
        file.unlink()  # An earlier world has left it.
    await world.edge.agents(2, lambda name: ["--trainer=judge:evaluate"])
    await kube.create(MODEL, "net", spec={"source": stored(world, w=[0.9])})
    steps = [{"share": 1, "gate": {"metric": "accuracy"}}]
    await kube.create(ROLLOUT, "net", spec={"model": "net", "steps": steps})
    await kube.until_phase(ROLLOUT, "net", "Completed")
    await kube.patch(MODEL, "net", {"spec": {"source": stored(world, w=[0.1])}})
    await kube.until_phase(ROLLOUT, "net", "RolledBack")
    files = list(world.folder.glob("state/**/models/net.safetensors"))
    await eventually(lambda: [each.read_bytes() for each in files] == 2 * [model_bytes(w=[0.9])])
    await until_versions(world, 1, 2)


async def async_job(world):
    """Two updates from one device make each model, so one that is used twice or lost shows."""
    (world.folder / "trainer.py").write_text(TRAINER)
    await world.edge.agent("agent-1", "--trainer=trainer:train")
    spec = federated_spec(["agent-1"], modelRef=stored(world, w=[0, 0]), kOfN=2, evaluate=False)
    spec["rounds"] = {"total": 2, "strategy": "async"}
    await world.kube.create(FEDERATED_JOB, "job", spec=spec)
    status = await world.edge.ended("job", FEDERATED_JOB)
    assert status.aggregated_model_ref.endswith(digest_of(model_bytes(w=[3, 3])))
    await eventually(lambda: world.kube.list(TASK), lambda left: not left)


async def training_job(framework, types, world):
    """One replica dies and is replaced, and then all succeed."""
    kube, kind = world.kube, framework.kind
    spec = job_spec(framework, "ExitCode", {"cleanPodPolicy": "All"}, **dict.fromkeys(types, 1))
    await kube.create(kind, "j", spec=spec)
    pods = [f"j-{name.lower()}" + "-0" * (name != "Launcher") for name in types]
    for name in pods:
        await report(kube, name, "Running")
    await until_state(kube, kind, "j", "Running")

    first = await kube.get(POD, pods[0])
    await report(kube, pods[0], "Failed", 137)
    await kube.until(POD, pods[0], lambda pod: pod.uid != first.uid)
    await report(kube, pods[0], "Running")
    await until_state(kube, kind, "j", "Running")

    for name in pods:
        if await kube.get(POD, name):  # The verdict may not wait for all.
            await report(kube, name, "Succeeded")
    assert (await until_state(kube, kind, "j", "Succeeded")).status.restart_count == 1
    await eventually(lambda: kube.list(POD), lambda left: not left)


async def train_job(world):
    """After its initializer, a node fails, all pods are replaced once, and then all succeed."""
    kube, first = world.kube, "dataset-initializer"
    runtime = runtime_spec(
        replicated(first, first),
        replicated(after={first: "Complete"}, pod={"restartPolicy": "Never"}, backoffLimit=0),
        failurePolicy={"maxRestarts": 1},
        ttlSecondsAfterFinished=0,
    )
    await submit_train_job(kube, runtime, nodes=1)
    for ending in "Failed", "Succeeded":
        await report(kube, f"j-{first}-0-0", "Succeeded")
        await report(kube, "j-node-0-0", "Running")
        await until_train_job(kube, "Running")
        await report(kube, "j-node-0-0", ending)
    assert (await until_train_job(kube, "Complete")).status.restart_count == 1
    await eventually(lambda: kube.list(POD), lambda left: not left)
    await eventually(lambda: kube.list(SERVICE), lambda left: not left)


async def ssh_job(world):
    """An MPIJob of v2beta1, whose keys are made once."""
    kube = world.kube
    spec = job_spec(KINDS["MPIJob"], run={"cleanPodPolicy": "All"}, Launcher=1, Worker=1)
    await kube.create(MPI_V2, "j", spec=spec)
    await report(kube, "j-worker-0", "Running")
    keys = (await kube.raw(SECRET, "j-ssh"))["data"]
    await report(kube, "j-launcher", "Running")
    await until_state(kube, MPI_V2, "j", "Running")
    await report(kube, "j-launcher", "Succeeded")
    await until_state(kube, MPI_V2, "j", "Succeeded")
    await eventually(lambda: kube.list(POD), lambda left: not left)
    await eventually(lambda: kube.list(SERVICE), lambda left: not left)
    assert (await kube.raw(SECRET, "j-ssh"))["data"] == keys


async def federated_learning(world):
    """A Flower run at one direct site, which is this namespace as the operator reaches it."""
    kube, config = world.kube, json.loads(world.proxy.kubeconfig.read_text())
    await federation.add_site(kube, "site", config, kube.namespace)
    spec = federation.shared_spec(client={"via": "Direct", "supernode": "supernode:9094"})
    await kube.create(LEARNING, "fl", spec=spec)
    for executor in ("fl-serverapp", "fl-clientapp"):
        await federation.start_pod(kube, executor)
    last_words = federation.report_line(runId="7", ending=federation.TRAINED)
    await federation.end_pod(kube, "fl-run", 0, last_words)
    status = await federation.until_released(kube, "fl")
    assert (status.phase, status.run.id, status.model.claim) == ("Completed", "7", "models")
    assert not await kube.list(DEPLOYMENT)
    assert await kube.get(BATCH_JOB, "fl-run"), "it stays for its log"


async def kfdef(world):
    """Installed, changed, repaired and removed, with no more than a tenant's rights."""
    kube = world.kube
    rule = {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["*"]}
    await kube.create(ROLE, "tenant", rules=[rule])
    role = {"apiGroup": ROLE.group, "kind": ROLE.name, "name": "tenant"}
    account = {"kind": "ServiceAccount", "name": "default", "namespace": kube.namespace}
    await kube.create(ROLE_BINDING, "tenant", roleRef=role, subjects=[account])

    def spec(*names):
        uri = world.repos.publish(directory("app", *map(config_map, names)), f"/{names[-1]}.tar.gz")
        return {"repos": [{"name": "repo", "uri": uri}], "applications": [application("app")]}

    async def until_installed(*names):
        def holds(kfdef):
            ready = kfdef.status.condition("Ready")
            listed = sorted(each.name for each in kfdef.status.inventory)
            return ready and ready.status == "True" and listed == list(names)

        await kube.until(KFDEF, "kf", holds)

    await kube.create(KFDEF, "kf", spec=spec("a", "b"))
    await until_installed("a", "b")
    await kube.patch(KFDEF, "kf", {"spec": spec("a", "c")})
    await until_installed("a", "c")
    assert await kube.get(CONFIG_MAP, "b") is None
    await eventually(lambda: kube.list(SECRET), lambda revisions: len(revisions) == 1)
    await kube.delete(CONFIG_MAP, "a")
    await kube.until(CONFIG_MAP, "a", bool)
    await kube.delete(KFDEF, "kf")
    await kube.until_gone(KFDEF, "kf")
    await eventually(lambda: kube.list(SECRET), lambda revisions: not revisions)


async def machines(world):
    """A set's one Machine falls sick and is replaced, and then the set is emptied."""
    kube, labels = world.kube, {CLUSTER_LABEL: "c"}
    template = {"metadata": {"labels": labels}, "spec": {"providerSpec": {"value": {"kind": "F"}}}}
    selector = {"matchLabels": labels}
    sick = {"type": "Sick", "status": "True"}

    async def until_running(other_than=None):
        def holds(found):
            phases = [each.status.phase for each in found if each.uid != other_than]
            return len(found) == 1 and phases == ["Running"]

        (machine,) = await eventually(lambda: kube.list(MACHINE), holds)
        await kube.until(MACHINE_SET, "set", lambda each: each.status.ready_replicas == 1)
        return machine

    async with _kubelets(world):
        await kube.create(MACHINE_SET, "set", spec={"selector": selector, "template": template})
        check = {"selector": selector, "unhealthyConditions": [sick | {"timeout": "1s"}]}
        await kube.create(HEALTH_CHECK, "check", spec=check)
        first = await until_running()
        condition = sick | {"lastTransitionTime": "2020-01-01T00:00:00Z"}
        await kube.patch(NODE, first.uid, {"status": {"conditions": [condition]}}, "status")
        second = await until_running(other_than=first.uid)
        await kube.patch(MACHINE_SET, "set", {"spec": {"replicas": 0}}, "scale")
        await eventually(lambda: kube.list(MACHINE), lambda left: not left)
    for machine in first, second:
        assert await kube.get(NODE, machine.uid) is None
        assert (world.folder / "creations").read_text().count(machine.uid) == 1
    assert not list(world.folder.glob("instances/*"))


@asynccontextmanager
async def _kubelets(world):
    """Register a Node, named as its Machine's UID, for each new instance."""

    async def register():
        known = set()
        while True:
            for name in {path.name for path in world.folder.glob("instances/*")} - known:
                known.add(name)
                status = {"conditions": [{"type": "Ready", "status": "True"}]}
                spec = {"providerID": f"folder://{name}"}
                await world.kube.create(NODE, name, spec=spec, status=status)
            await asyncio.sleep(0.02)

    registering = asyncio.create_task(register())
    try:
        yield
    finally:
        registering.cancel()


def _training(kind, *types):
    framework = KINDS[kind]
    made = [POD, SERVICE, CONFIG_MAP, ROLE, ROLE_BINDING]
    return Lifecycle("training", [framework.kind, *made], partial(training_job, framework, types))


LIFECYCLES = {
    "Proplet": Lifecycle("edge", [PROPLET, DEPLOYMENT], proplet),
    "Task": Lifecycle("edge", [TASK], task),
    "Daemon": Lifecycle("edge", [TASK], daemon),
    "PropellerJob": Lifecycle("edge", [JOB, TASK], job),
    "FederatedJob": Lifecycle("edge", [FEDERATED_JOB, ROUND, TASK], federated_job),
    "RetriedRound": Lifecycle("edge", [FEDERATED_JOB, ROUND, TASK], retried_round),
    "AsyncJob": Lifecycle("edge", [FEDERATED_JOB, ROUND, TASK], async_job),
    "Model": Lifecycle(
        "edge",
        [MODEL, FEDERATED_JOB, MODEL_CLAIM],
        model,
        ["--payload-bind-address=127.0.0.1:0"],
        roots=3,
    ),
    "ModelRollout": Lifecycle("edge", [ROLLOUT, MODEL], model_rollout, runs_once=False, roots=2),
    "PyTorchJob": _training("PyTorchJob", "Worker", "Master"),
    "TFJob": _training("TFJob", "Worker", "Chief"),
    "XGBoostJob": _training("XGBoostJob", "Worker", "Master"),
    "MXJob": _training("MXJob", "Worker", "Server", "Scheduler"),
    "JAXJob": _training("JAXJob", "Worker"),
    "PaddleJob": _training("PaddleJob", "Worker", "Master"),
    "MPIJob": _training("MPIJob", "Worker", "Launcher"),
    "MPIJobOverSSH": Lifecycle("training", [MPI_V2, POD, SERVICE, CONFIG_MAP], ssh_job),
    "TrainJob": Lifecycle("training", [TRAIN_JOB, POD, SERVICE, CONFIG_MAP], train_job),
    "FederatedLearning": Lifecycle(
        "federation", [LEARNING, DEPLOYMENT, BATCH_JOB, CONFIG_MAP, CLAIM], federated_learning
    ),
    "KfDef": Lifecycle("platform", [KFDEF, CONFIG_MAP, SECRET], kfdef),
    "Machine": Lifecycle("machines", [MACHINE_SET, MACHINE, HEALTH_CHECK], machines),
}
