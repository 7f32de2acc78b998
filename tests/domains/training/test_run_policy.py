"""Deadlines, cleaning, suspension and gang scheduling."""

from datetime import timedelta

import pytest

from farshore.domains.training.api.companions import PLUGINS_GROUP, VOLCANO_GROUP
from farshore.domains.training.plans.frameworks import JAX, MPI, PyTorch, TensorFlow
from farshore.kube.errors import NotFound
from farshore.kube.kinds import SERVICE
from tests.domains.training.world import World
from tests.support.plans import NOW
from tests.support.training import replicas

VOLCANO, PLUGINS = ({"gang_scheduler_name": name} for name in ("volcano", "coscheduler"))
BOTH = ["master-0", "worker-0"]


def test_a_quiet_job_fails_at_its_deadline_and_only_then_loses_its_pods():
    world = World(JAX, Worker=1, run={"activeDeadlineSeconds": 30}).start()
    assert world.wait(29).states[-1] == "Running"
    world.now += timedelta(seconds=1)
    assert not world.plan().effects
    assert world.wait(0).job.status.failure_cause == "DeadlineExceeded"
    assert world.objects == {}


def test_under_an_explicit_none_overdue_pods_are_stopped_but_kept():
    world = World(JAX, Worker=1, run={"activeDeadlineSeconds": 30, "cleanPodPolicy": "None"})
    assert world.start().wait(30).get("worker-0")["spec"]["activeDeadlineSeconds"] == 1


def test_a_deadline_beyond_any_date_is_none():
    assert (
        World(JAX, Worker=1, run={"activeDeadlineSeconds": 2**62}).start().states[-1] == "Running"
    )


@pytest.mark.parametrize(
    ("own", "default", "kept"),
    [
        ("", "None", BOTH),
        ("Running", "None", ["master-0"]),
        ("All", "None", []),
        ("", "Running", ["master-0"]),
        ("None", "All", BOTH),
    ],
)
def test_what_an_ended_job_keeps(own, default, kept):
    flags = {"default_clean_pod_policy": default}
    world = World(PyTorch, Master=1, Worker=1, run={"cleanPodPolicy": own}, flags=flags).start()
    assert world.report("master-0", "Succeeded").names() == world.names(SERVICE) == kept


def test_an_mpi_jobs_own_clean_policy_counts_unless_run_policy_has_one():
    for run, kept in ({}, ["launcher"]), ({"cleanPodPolicy": "All"}, []):
        world = World(MPI, Launcher=1, Worker=1, cleanPodPolicy="Running", run=run).start()
        assert world.report("launcher", "Succeeded").names() == kept


@pytest.mark.parametrize("inherited", [False, True])
def test_a_failed_job_is_deleted_when_its_time_is_over(inherited):
    world = World(JAX, Worker=1, policy="ExitCode", run={"ttlSecondsAfterFinished": 60}).start()
    world.report("worker-0", "Failed", 1)
    if inherited:
        del world.status["completionTime"]
    assert not world.settle().wait(59).deleted
    assert world.wait(1).deleted
    assert (world.counts["deleted"], world.reasons[-1]) == (1, "SuccessfulDeleteJob")


def test_a_suspended_job_is_active_until_its_pods_have_gone_and_resumes_with_a_new_clock():
    world = World(PyTorch, Master=1, Worker=1, run={"activeDeadlineSeconds": 30}).start()
    world.slow_deletion = True
    world.edit(runPolicy={"suspend": True})
    assert world.states == ["Created", "-Running", "Suspended"]
    assert world.job.status.condition("Running").reason == "PyTorchJobSuspended"
    assert world.names(SERVICE) == []
    assert world.job.status.replica_statuses["Worker"].active == 1
    world.report("master-0", "Succeeded").remove("master-0").remove("worker-0")
    assert [each.active for each in world.job.status.replica_statuses.values()] == [0, 0]

    world.wait(100).edit(runPolicy={"suspend": False}).start()
    assert world.states == ["Created", "-Suspended", "Running"]
    assert world.job.status.start_time == NOW + timedelta(seconds=100)
    assert {"PyTorchJobSuspended", "PyTorchJobResumed"} <= set(world.reasons)


def test_a_job_born_suspended_has_no_pods_and_no_start():
    world = World(JAX, Worker=1, run={"suspend": True}, flags=VOLCANO).settle()
    assert (world.states, world.objects) == (["Created", "Suspended"], {})
    assert world.job.status.start_time is None


def test_suspending_a_finished_job_changes_nothing():
    world = World(JAX, Worker=1).start().report("worker-0", "Succeeded")
    assert world.edit(runPolicy={"suspend": True}).states[-1] == "Succeeded"
    assert world.names() == ["worker-0"]


def test_volcano_admits_the_group_before_any_pod_exists():
    world = World(JAX, Worker=2, flags=VOLCANO, run={"schedulingPolicy": {"priorityClass": "top"}})
    group = world.settle().get("j", VOLCANO_GROUP)
    expected = {"minMember": 2, "minResources": {}, "queue": "default", "priorityClassName": "top"}
    assert group["spec"] == expected
    assert (world.names(), world.job.status.start_time) == ([], None)
    assert world.job.status.condition("Blocked").reason == "Queued"

    group["status"], group["spec"]["queue"] = {"phase": "Inqueue"}, "moved"
    pod = world.start().get("worker-0")
    assert pod["spec"]["schedulerName"] == "volcano"
    marks = {"scheduling.k8s.io/group-name": "j", "volcano.sh/task-spec": "worker"}
    assert pod["metadata"]["annotations"] == marks
    spec = world.scale(1).get("j", VOLCANO_GROUP)["spec"]
    assert spec == expected | {"minMember": 1, "queue": "moved"}
    assert world.report("worker-0", "Succeeded").names(VOLCANO_GROUP) == []
    assert world.reasons[-2:] == ["SuccessfulDeletePodGroup", "JobTerminated"]


def test_scheduler_plugins_get_the_whole_gang_at_once_a_launcher_included():
    policy = {"scheduleTimeoutSeconds": 9, "minResources": {"cpu": 1}}
    world = World(MPI, Launcher=1, Worker=1, flags=PLUGINS, run={"schedulingPolicy": policy})
    assert world.settle().get("j", PLUGINS_GROUP)["spec"] == policy | {"minMember": 2}
    pod = world.get("launcher")
    assert pod["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"] == "j"
    assert pod["spec"]["schedulerName"] == "coscheduler"
    world.edit(runPolicy={"schedulingPolicy": {"minResources": {"cpu": None, "memory": "1Gi"}}})
    assert world.get("j", PLUGINS_GROUP)["spec"]["minResources"] == {"memory": "1Gi"}


@pytest.mark.parametrize(
    ("priorities", "needs"),
    [
        ({}, {"cpu": "1", "memory": "1Gi", "nvidia.com/gpu": "2"}),
        ({"top": 9}, {"cpu": "3500m", "memory": "512Mi", "nvidia.com/gpu": "1"}),
    ],
)
def test_a_group_needs_each_request_or_else_limit_of_its_first_pods(priorities, needs):
    resources = {
        "requests": {"cpu": "500m", "memory": "512Mi"},
        "limits": {"cpu": 9, "nvidia.com/gpu": 1},
    }
    server = replicas(TensorFlow, resources={"limits": {"cpu": 3}})
    server["template"]["spec"]["priorityClassName"] = "top"
    types = {"PS": server, "Worker": replicas(TensorFlow, 3, resources=resources)}
    world = World(TensorFlow, flags=PLUGINS, run={"schedulingPolicy": {"minAvailable": 2}}, **types)
    world.priorities = priorities
    assert world.settle().get("j", PLUGINS_GROUP)["spec"]["minResources"] == needs


def test_no_pod_is_made_without_its_group():
    world = World(JAX, Worker=1, flags=PLUGINS)
    world.refusals["create PodGroup j"] = NotFound(404, "not found")
    assert world.settle().message.endswith("podgroups.scheduling.x-k8s.io is not installed")
    assert world.objects == {}
