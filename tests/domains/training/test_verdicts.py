"""When a job runs, succeeds and fails."""

import pytest

from farshore.domains.training.plans.frameworks import (
    JAX,
    MPI,
    MXNet,
    Paddle,
    PyTorch,
    TensorFlow,
    XGBoost,
)
from farshore.kube.errors import Conflict, Forbidden, Invalid
from tests.domains.training.world import World
from tests.support.plans import described
from tests.support.training import replicas

OK, BAD, KILLED = ("Succeeded",), ("Failed", 1), ("Failed", 137)


def policy(name):
    return {"run": {"successPolicy": name}}


CASES = {
    "the master's success is the job's": (
        World(PyTorch, Master=1, Worker=1), {"master-0": OK}, "Succeeded"),
    "a worker's is not": (World(XGBoost, Master=1, Worker=1), {"worker-0": OK}, "Running"),
    "without a master, one worker is not enough": (
        World(JAX, Worker=2), {"worker-0": OK}, "Running"),
    "but all are": (World(Paddle, Worker=2), {"worker-0": OK, "worker-1": OK}, "Succeeded"),
    "any one elastic worker is": (
        World(PyTorch, Worker=2, elasticPolicy={}), {"worker-1": OK}, "Succeeded"),
    "TensorFlow's worker 0 decides": (
        World(TensorFlow, PS=1, Worker=2), {"worker-0": OK}, "Succeeded"),
    "unless all workers must": (
        World(TensorFlow, Worker=2, successPolicy="AllWorkers"), {"worker-0": OK}, "Running"),
    "which a chief overrules": (
        World(TensorFlow, Chief=1, Worker=1, successPolicy="AllWorkers"),
        {"chief-0": OK}, "Succeeded"),
    "MXNet ends with its scheduler": (
        World(MXNet, Scheduler=1, Server=1, Worker=1), {"scheduler-0": OK}, "Succeeded"),
    "or its only worker": (World(MXNet, Worker=1), {"worker-0": OK}, "Succeeded"),
    "or its tuner": (
        World(MXNet, TunerTracker=1, TunerServer=1, Tuner=1), {"tuner-0": OK}, "Succeeded"),
    "MPI ends with its launcher, whatever the operator's default": (
        World(MPI, Launcher=1, Worker=1, flags={"default_success_policy": "AllWorkers"}),
        {"launcher": OK}, "Succeeded"),
    "a failure under Never fails the job": (
        World(XGBoost, Master=1, Worker=1), {"worker-0": KILLED}, "Failed"),
    "under OnFailure it restarts": (
        World(PyTorch, Master=1, Worker=1), {"worker-0": BAD}, "Restarting"),
    "under ExitCode a low code is final": (
        World(JAX, Worker=2, policy="ExitCode"), {"worker-0": ("Failed", 127)}, "Failed"),
    "and a signal is not": (
        World(JAX, Worker=2, policy="ExitCode"), {"worker-0": ("Failed", 128)}, "Restarting"),
    "for a launcher neither": (
        World(MPI, Launcher=1, policy="ExitCode"), {"launcher": KILLED}, "Restarting"),
    "success wins over a failure in the same pass": (
        World(XGBoost, Master=1, Worker=1), {"worker-0": BAD, "master-0": OK}, "Succeeded"),
    "each pod is judged by its own type's policy": (
        World(TensorFlow, Worker=replicas(TensorFlow, 1, "ExitCode"), PS=1),
        {"worker-0": KILLED, "ps-0": BAD}, "Failed"),
    "a dynamic worker may fail": (
        World(TensorFlow, Worker=2, enableDynamicWorker=True), {"worker-1": BAD}, "Running"),
    "but not all of them": (
        World(TensorFlow, PS=1, Worker=2, enableDynamicWorker=True),
        {"worker-0": BAD, "worker-1": BAD}, "Failed"),
    "AllWorkers waits past the master": (
        World(PyTorch, Master=1, Worker=1, **policy("AllWorkers")), {"master-0": OK}, "Running"),
    "and for the master": (
        World(PyTorch, Master=1, Worker=1, **policy("AllWorkers")), {"worker-0": OK}, "Running"),
    "the operator's default policy holds": (
        World(JAX, Worker=2, flags={"default_success_policy": "AnyWorker"}),
        {"worker-1": OK}, "Succeeded"),
    "unless the job has its own": (
        World(JAX, Worker=2, flags={"default_success_policy": "AnyWorker"}, **policy("Default")),
        {"worker-1": OK}, "Running"),
    "a share is rounded up": (
        World(JAX, Worker=3, **policy("50%")), {"worker-0": OK, "worker-1": BAD}, "Running"),
    "and is enough": (
        World(JAX, Worker=3, **policy("50%")), {"worker-0": OK, "worker-2": OK}, "Succeeded"),
    "and fails the job once it is out of reach": (
        World(JAX, Worker=3, **policy("50%")), {"worker-0": BAD, "worker-2": BAD}, "Failed"),
}  # fmt: skip


@pytest.mark.parametrize(("world", "ends", "state"), CASES.values(), ids=CASES.keys())
def test_verdict(world, ends, state):
    assert world.start().states == ["Created", "Running"]
    for name, end in ends.items():
        world.mark(name, *end)
    ended = state in ("Succeeded", "Failed")
    assert world.settle().states == ["Created", *["-Running"] * ended, state]
    assert world.job.status.conditions[-1].reason == world.framework.kind.name + state
    assert (world.job.status.completion_time is not None) == ended


def test_a_job_runs_only_once_all_its_replicas_have_started():
    world = World(PyTorch, Master=1, Worker=2).settle()
    assert world.report("master-0", "Running").report("worker-0", "Running").states == ["Created"]
    assert world.report("worker-1", "Running").states == ["Created", "Running"]
    counts = world.report("master-0", "Succeeded").job.status.replica_statuses["Worker"]
    assert (counts.active, counts.succeeded) == (0, 2)


def test_an_elastic_job_runs_with_its_minimum_and_stays_running_above_it():
    world = World(PyTorch, Worker=3, elasticPolicy={"minReplicas": 2, "maxReplicas": 3}).settle()
    assert world.report("worker-0", "Running").states == ["Created"]
    assert world.report("worker-1", "Running").states == ["Created", "Running"]
    assert world.start().remove("worker-2").states == ["Created", "Running"]
    assert world.remove("worker-1").states == ["Created", "Restarting"]


def test_each_transition_is_counted_and_announced_once():
    world = World(PyTorch, Master=1, Worker=3).start().report("master-0", "Succeeded").settle()
    assert world.counts == {"created": 1, "successful": 1}
    created = ["SuccessfulCreatePod", "SuccessfulCreateService"]
    assert world.reasons == [*created, "ExitedWithCode", "PyTorchJobSucceeded"]


def test_an_eviction_is_named():
    world = World(MPI, Launcher=1).start().mark("launcher", "Failed", 137, disrupted=True)
    world.get("launcher")["status"]["reason"] = "Evicted"
    assert world.settle().message == "j-launcher failed (Evicted)"
    assert world.reasons[-3:] == ["ExitedWithCode", "MPIJobEvicted", "MPIJobFailed"]


def test_a_job_that_another_controller_manages_is_left_alone():
    world = World(PyTorch, Master=1, run={"managedBy": "kueue.x-k8s.io/multikueue"}).settle()
    assert (world.status, world.objects, world.events) == ({}, {}, [])


def test_the_count_of_started_pods_may_lag_but_not_for_long():
    world = (
        World(JAX, Worker=8).settle().report("worker-0", "Running").report("worker-1", "Running")
    )
    assert world.job.status.replica_statuses["Worker"].active == 1
    assert world.wait(10).job.status.replica_statuses["Worker"].active == 2


def test_a_large_job_is_created_in_turns():
    world = World(JAX, Worker=250)
    assert len(world.plan().effects) == 200
    assert len(world.settle().names()) == 250


def template(**spec):
    return {"template": {"spec": spec}}


ELASTIC = {"minReplicas": 1, "maxReplicas": 11}
INVALID = {
    "spec.jaxReplicaSpecs must hold": World(JAX),
    "spec.jaxReplicaSpecs.Master: the types are Worker": World(JAX, Master=1),
    "spec.jaxReplicaSpecs asks for more than 10,000": World(JAX, Worker=2**31 - 1),
    "Worker.template.spec.containers must hold": World(JAX, Worker={}),
    "Worker.template.spec.containers: Expected `array`": World(
        JAX, Worker=template(containers="x")
    ),
    "Worker.template: Object contains unknown field `sepc`": World(
        JAX, Worker={"template": {"sepc": {}}}
    ),
    "containers[0].image must be set": World(JAX, Worker=replicas(JAX, image=None)),
    "has no container named jax": World(JAX, Worker=replicas(JAX, name="main")),
    "containers[0].resources: '2 GB' is not a quantity": World(
        JAX, Worker=replicas(JAX, resources={"limits": {"memory": "2 GB"}})
    ),
    "Worker.restartPolicy must be one of": World(JAX, Worker=1, policy="Sometimes"),
    "spec.runPolicy.cleanPodPolicy": World(JAX, Worker=1, run={"cleanPodPolicy": "Some"}),
    "must start with a letter": World(JAX, Worker=1, name="3d"),
    "-worker-10 would have more than 63": World(PyTorch, Worker=11, name="j" * 54),
    "metadata.name is too long": World(PyTorch, Worker=1, name="j" * 54, elasticPolicy=ELASTIC),
    "Master must have exactly 1": World(PyTorch, Master=2),
    "Worker must have at least 1": World(PyTorch, Master=1, elasticPolicy={}),
    "spec.nprocPerNode must be": World(PyTorch, Master=1, nprocPerNode="-1"),
    "spec.nprocPerNode excludes": World(
        PyTorch, Worker=1, nprocPerNode="1", elasticPolicy={"nProcPerNode": 1}
    ),
    "spec.elasticPolicy.minReplicas": World(
        PyTorch, Worker=1, elasticPolicy={"minReplicas": 3, "maxReplicas": 2}
    ),
    "a Chief or a Master": World(TensorFlow, Chief=1, Master=1),
    "spec.tfReplicaSpecs.Ps repeats": World(TensorFlow, PS=1, Ps=1),
    "spec.xgbReplicaSpecs.Master must": World(XGBoost, Worker=1),
    "spec.mpiReplicaSpecs.Launcher must": World(MPI, Worker=1),
}


@pytest.mark.parametrize(("cause", "world"), INVALID.items(), ids=INVALID.keys())
def test_an_invalid_job_fails_with_the_fields_name_and_gets_no_pod(cause, world):
    assert world.settle().states == ["Created", "Failed"]
    assert cause in world.message
    assert world.objects == {}
    assert world.reasons == [f"{world.framework.kind.name}FailedValidation"]


def test_a_pod_that_the_server_refuses_fails_the_job_and_its_peers_are_stopped():
    world = World(PyTorch, Master=1, Worker=1)
    world.refusals["create Pod j-worker-0"] = Invalid(400, 'unknown field "spec.x"')
    assert (
        world.settle().message == 'spec.pytorchReplicaSpecs.Worker.template: unknown field "spec.x"'
    )
    assert (world.states[-1], world.objects) == ("Failed", {})


def test_a_bad_edit_does_not_cost_a_running_job_its_work():
    world = World(PyTorch, Master=1, Worker=1).start().scale(0)
    assert world.states == ["Created", "Blocked", "Running"]
    assert world.names() == ["master-0", "worker-0"]
    assert world.scale(1).states == ["Created", "Running"]


def test_a_full_quota_is_named_and_asked_with_one_pod_until_it_has_room():
    world = World(JAX, Worker=3)
    world.refusals = {f"create Pod j-worker-{n}": Forbidden(403, "exceeded quota") for n in (1, 2)}
    assert world.settle().states == ["Created", "Blocked"]
    assert world.message == "Cannot create Pod j-worker-1: exceeded quota"
    assert described(world.plan().effects) == ["create Pod j-worker-1"]
    assert world.reasons.count("FailedCreatePod") == 1
    world.refusals = {}
    assert world.start().states == ["Created", "Running"]


def test_a_name_that_is_taken_is_reported():
    world = World(JAX, Worker=1)
    world.refusals["create Service j-worker-0"] = Conflict(409, "already exists")
    assert world.settle().job.status.condition("Blocked").reason == "ErrResourceExists"


def test_a_pods_own_trouble_is_reported_under_its_own_reason():
    world = World(JAX, Worker=1).settle()
    waiting = {"waiting": {"reason": "ImagePullBackOff", "message": "no such image"}}
    world.get("worker-0")["status"] = {"containerStatuses": [{"name": "jax", "state": waiting}]}
    assert world.settle().message == "j-worker-0: no such image"
    assert world.reasons[-1] == "ImagePullBackOff"
    assert world.report("worker-0", "Running").states == ["Created", "Running"]
