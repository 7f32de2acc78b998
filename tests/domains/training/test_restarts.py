"""Pods that die, vanish or are no longer wanted."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farshore.domains.training.plans.frameworks import JAX, MXNet, PyTorch, TensorFlow, XGBoost
from farshore.kube.kinds import SERVICE
from tests.domains.training.world import World
from tests.support.plans import NOW

GROUP = {"restartScope": "Group"}


def test_retries_back_off_and_end_at_the_limit():
    world = World(JAX, Worker=1, policy="ExitCode", run={"backoffLimit": 3}).start()
    for pause in 1, 2:
        assert world.report("worker-0", "Failed", 137).states == ["Created", "Restarting"]
        assert world.wait(pause - 0.1).names() == []
        assert world.wait(0.1).names() == ["worker-0"]
        assert world.start().states == ["Created", "Running"]
    assert world.report("worker-0", "Failed", 137).states[-1] == "Failed"
    assert (
        "backoff limit of 3: j-worker-0 failed: container jax exited with code 137" in world.message
    )
    assert world.names() == ["worker-0"]
    assert world.counts == {"created": 1, "restarted": 2, "failed": 1}


def test_restarts_in_place_count_too_and_outlive_their_pod():
    world = World(PyTorch, Master=1, Worker=1, run={"backoffLimit": 4}).start()
    world.report("worker-0", "Running", restarts=2).remove("worker-0").start()
    assert world.report("worker-0", "Failed").wait(60).start().job.status.restart_count == 3
    assert world.report("master-0", "Running", restarts=1).job.status.failure_cause == (
        "BackoffLimitExceeded"
    )
    stopped = ["activeDeadlineSeconds" in world.get(e)["spec"] for e in ("master-0", "worker-0")]
    assert stopped == [True, False]


def test_a_limit_of_zero_allows_a_run_but_no_retry():
    world = World(PyTorch, Master=1, run={"backoffLimit": 0}).start()
    assert world.states[-1] == "Running"
    assert world.report("master-0", "Running", restarts=1).states[-1] == "Failed"


def test_a_replica_that_has_succeeded_is_never_run_again():
    world = World(JAX, Worker=2).start().report("worker-1", "Succeeded").remove("worker-1")
    assert world.names() == ["worker-0"]
    assert world.job.status.replica_statuses["Worker"].succeeded == 1
    assert world.report("worker-0", "Succeeded").states[-1] == "Succeeded"


DISRUPTIONS = {
    "drained": lambda w: (
        w.terminate("worker-0").report("worker-0", "Failed", 143).remove("worker-0")
    ),
    "drained, exiting cleanly": lambda w: (
        w.terminate("worker-0").report("worker-0", "Succeeded").remove("worker-0")
    ),
    "preempted": lambda w: w.report("worker-0", "Failed", 1, disrupted=True),
    "gone unseen": lambda w: w.remove("worker-0"),
}


@pytest.mark.parametrize("disrupt", DISRUPTIONS.values(), ids=DISRUPTIONS.keys())
@pytest.mark.parametrize(
    ("framework", "lead"), [(TensorFlow, "PS"), (XGBoost, "Master"), (MXNet, "Scheduler")]
)
def test_a_disrupted_pod_is_replaced_at_once_and_at_no_cost(framework, lead, disrupt):
    world = World(framework, Worker=1, policy="OnFailure", run={"backoffLimit": 0}, **{lead: 1})
    assert disrupt(world.start()).states == ["Created", "Restarting"]
    assert world.start().states == ["Created", "Running"]
    assert (world.created["worker-0"], world.counts["restarted"]) == (2, 1)


def test_a_pod_that_succeeded_before_its_deletion_counts():
    world = World(JAX, Worker=1).start().mark("worker-0", "Succeeded").terminate("worker-0")
    end = world.get("worker-0")["status"]["containerStatuses"][0]["state"]["terminated"]
    end["finishedAt"] = NOW - timedelta(seconds=5)
    assert world.settle().states[-1] == "Succeeded"


def test_pods_that_we_delete_are_no_failures_even_if_the_job_grows_again():
    world = World(TensorFlow, Worker=3).start()
    world.slow_deletion = True
    assert world.scale(2).names(SERVICE) == ["worker-0", "worker-1"]
    world.scale(3).report("worker-2", "Failed", 143).remove("worker-2").start()
    assert world.states == ["Created", "Running"]
    assert world.counts == {"created": 1}


def test_a_pod_that_never_goes_away_is_named():
    world = World(JAX, Worker=1).start().terminate("worker-0").settle()
    assert world.wait(30).job.status.condition("Blocked").reason == "PodTerminating"


@pytest.mark.parametrize("asked", [{"run": GROUP}, {"flags": {"default_restart_scope": "Group"}}])
def test_a_group_is_replaced_whole_and_only_once_the_old_one_has_gone(asked):
    world = World(PyTorch, Master=1, Worker=2, **asked).start().report("worker-1", "Succeeded")
    assert world.get("master-0")["spec"]["restartPolicy"] == "Never"
    world.slow_deletion = True
    world.report("worker-0", "Failed", 137).report("master-0", "Failed").wait(5)
    assert world.remove("worker-0").remove("worker-1").names() == ["master-0"]
    assert world.states == ["Created", "Restarting"]
    assert world.remove("master-0").start().states == ["Created", "Running"]
    assert set(world.created.values()) == {2}
    assert (world.job.status.restart_count, world.counts["restarted"]) == (1, 1)


GROUP_DEATHS = {
    "a kind whose default is Never restarts too": (None, [("Failed", 1)], 1),
    "peers that die of a kill are not judged": ("ExitCode", [("Failed", 137), ("Failed", 1)], 1),
    "a restart in place takes the group along": ("Always", [("Running", None, 1)], 1),
    "a low exit code alone is still final": ("ExitCode", [("Failed", 1)], None),
    "and Never still means never": ("Never", [("Failed", 137)], None),
}


@pytest.mark.parametrize(
    ("policy", "ends", "count"), GROUP_DEATHS.values(), ids=GROUP_DEATHS.keys()
)
def test_group_restart(policy, ends, count):
    world = World(JAX, Worker=3, policy=policy, run=GROUP).start()
    for index, end in enumerate(ends):
        world.mark(f"worker-{index}", *end)
    world.settle().wait(5)
    if count is None:
        assert world.states[-1] == "Failed"
    else:
        assert (world.created["worker-2"], world.job.status.restart_count) == (2, count)


def test_the_operators_default_of_group_spares_elastic_jobs():
    world = World(PyTorch, Worker=2, elasticPolicy={}, flags={"default_restart_scope": "Group"})
    assert world.start().remove("worker-1").created == {"worker-0": 1, "worker-1": 2}


ACTS = [
    lambda world: None,
    lambda world: world.mark("worker-0", "Failed", 137),
    lambda world: world.mark("worker-1", "Running", restarts=1),
    lambda world: world.mark("worker-1", "Failed", disrupted=True),
    lambda world: world.spec["runPolicy"].update(suspend=True),
]


@given(
    scope=st.sampled_from(["Pod", "Group"]),
    acts=st.lists(
        st.tuples(st.sampled_from(ACTS), st.lists(st.integers(0, 6), max_size=3)), max_size=3
    ),
)
def test_a_crash_between_any_two_writes_changes_no_outcome(scope, acts):
    def outcome(*, crashing):
        world = World(PyTorch, Master=1, Worker=2, run={"restartScope": scope, "backoffLimit": 4})
        for act, crashes in acts:
            if world.start().job.status.verdict:
                break
            act(world)
            for writes in crashes if crashing else ():
                world.step(writes)
            world.settle().wait(60).edit(runPolicy={"suspend": False})
        return world.start().states, world.job.status.restart_count, world.created, world.names()

    assert outcome(crashing=True) == outcome(crashing=False)
