"""Pods that Kubernetes alone would leave as they are for ever."""

import pytest

from farshore.domains.training.plans.frameworks import PyTorch, TensorFlow
from tests.domains.training.world import World

CREATING = {"waiting": {"reason": "ContainerCreating"}}


def outlived(world, name, code):
    """The main container ends, and a second one runs on."""
    reports = world.mark(name, "Running", code).get(name)["status"]["containerStatuses"]
    reports[0]["state"]["terminated"]["finishedAt"] = world.now
    reports.append({"name": "proxy", "state": {"running": {}}})
    return world.settle()


@pytest.mark.parametrize(
    ("world", "state"),
    [
        (World(TensorFlow, Worker=1), "Failed"),
        (World(PyTorch, Worker=1, run={"restartScope": "Group"}), "Restarting"),
        (World(PyTorch, Worker=1), "Running"),  # The kubelet restarts it.
    ],
)
def test_a_sidecar_does_not_hide_a_failure(world, state):
    assert outlived(world.start(), "worker-0", 1).states[-1] == state


def test_a_sidecar_that_holds_up_a_success_is_named():
    world = outlived(World(TensorFlow, Worker=1).start(), "worker-0", 0)
    assert "Blocked" not in world.wait(29).states
    assert "proxy runs on" in world.wait(1).job.status.condition("Blocked").message
    assert world.report("worker-0", "Succeeded").states[-1] == "Succeeded"


def test_a_pod_whose_containers_are_never_created_is_named():
    world = World(TensorFlow, Worker=1).settle()
    world.get("worker-0")["status"] = {
        "conditions": [{"type": "PodScheduled", "status": "True", "lastTransitionTime": world.now}],
        "containerStatuses": [{"name": "tensorflow", "state": CREATING}],
    }
    assert "Blocked" not in world.settle().wait(59).states
    assert "describe pod j-worker-0" in world.wait(1).job.status.condition("Blocked").message


def test_a_worker_stops_waiting_for_a_master_that_has_succeeded():
    world = World(PyTorch, Master=1, Worker=1, run={"successPolicy": "AllWorkers"}).settle()
    waiting = [{"name": "init-pytorch", "state": {"running": {}}}]
    world.get("worker-0")["status"] = {"initContainerStatuses": waiting}
    assert "initContainers" not in world.report("master-0", "Succeeded").get("worker-0")["spec"]
    assert world.report("worker-0", "Succeeded").states[-1] == "Succeeded"
    assert (world.created["worker-0"], world.job.status.restart_count) == (2, 0)


def test_a_slip_in_an_edit_spares_a_job_that_is_half_started():
    world = World(TensorFlow, Chief=1, Worker=1).settle().report("chief-0", "Running")
    world.edit(runPolicy={"cleanPodPolicy": "Runing"})
    assert (world.states[-1], len(world.names())) == ("Blocked", 2)


def test_a_failed_job_stops_counting_the_pods_that_have_gone():
    world = World(TensorFlow, Worker=1, run={"activeDeadlineSeconds": 5}).start().wait(5)
    assert (world.states[-1], world.names()) == ("Failed", [])
    assert world.job.status.replica_statuses["Worker"].active == 0


def test_a_word_is_no_number_of_processes():
    assert "nprocPerNode" in World(PyTorch, Worker=1, nprocPerNode="two").settle().message
