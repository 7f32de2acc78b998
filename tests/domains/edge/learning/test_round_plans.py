from collections import Counter
from datetime import timedelta

import pytest
from msgspec.structs import replace

from farshore.domains.edge.api.proplet import Proplet
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.round import Round
from farshore.domains.edge.learning.group import CURRENT
from farshore.domains.edge.learning.plans import job as federated_job
from farshore.domains.edge.learning.plans.aggregation import Aggregate, Aggregated
from farshore.domains.edge.learning.plans.inspection import UpdateSummary
from farshore.domains.edge.learning.plans.job import plan_federated_job
from farshore.domains.edge.learning.plans.quorum import sample
from farshore.domains.edge.learning.plans.round import plan_round
from farshore.domains.edge.learning.plans.stages.common import ObservedRound
from farshore.domains.edge.plans.placement import Device
from farshore.runtime.plan import InvalidSpec, Outcome
from farshore.runtime.status import Condition
from tests.support.edge import proplet_spec
from tests.support.learning import federated_spec
from tests.support.plans import NOW, build, described

LATER = NOW + timedelta(minutes=1)


def a_round(**spec):
    given = {"roundId": "round-1", "federatedJobRef": {}, "modelRef": "m", "taskWasmImage": "g"}
    given |= {"participants": ["a", "b", "c"], "kOfN": 2, "timeoutSeconds": 60}
    return build(Round, "r", spec=given | spec, status={"startTime": NOW})


def seen(caught_up=True, outcomes=(), **participants):
    """Each is a task's phase, or else the layout of its good update."""
    tasks, inspections = {}, {}
    for name, state in participants.items():
        good = state.isupper()
        spec = {"name": name, "training": {"modelRef": "m"}}
        tasks[f"r-{name}"] = build(
            Task, f"r-{name}", spec=spec, status={"phase": "completed" if good else state}
        )
        inspections |= {name: UpdateSummary("ref", state, 10)} if good else {}
    return ObservedRound(CURRENT, tasks, inspections, caught_up, outcomes=outcomes)


CASES = {
    "one update of two is not enough": (seen(a="X", b="running", c="running"), NOW, "Running"),
    "the second is": (seen(a="X", b="X", c="running"), NOW, "Aggregating"),
    "two that disagree wait for a third": (seen(a="X", b="Y", c="running"), NOW, "Running"),
    "which decides": (seen(a="X", b="Y", c="Y"), NOW, "Aggregating"),
    "k is out of reach": (
        seen(a="failed", b="interrupted", c="running"),
        NOW,
        "InsufficientUpdates",
    ),
    "the timeout holds with no news": (seen(a="running"), LATER, "Timeout"),
    "but not while updates may wait at the broker": (seen(False, a="running"), LATER, "Running"),
    "updates beat the timeout": (seen(a="X", b="X"), LATER, "Aggregating"),
}


@pytest.mark.parametrize(("world", "now", "reason"), CASES.values(), ids=CASES.keys())
def test_plan_round(world, now, reason):
    assert plan_round(a_round(), world, now).status.condition("Ready").reason == reason


def test_the_updates_are_fixed_on_record_before_they_are_aggregated():
    first = plan_round(a_round(), seen(a="X", b="X", c="running"), NOW)
    assert not first.effects
    round = replace(a_round(), status=first.status)

    second = plan_round(round, seen(a="X", b="X", c="X"), NOW)
    assert described(second.effects) == ["aggregate r"]
    assert [each.update_received for each in second.status.participants] == [True, True, False]
    done = [Outcome(Aggregate(round), Aggregated("new", None))]
    last = plan_round(round, seen(outcomes=done), NOW).status
    assert (last.phase, last.aggregated_model_ref) == ("Completed", "new")


def test_an_evaluation_that_never_comes_does_not_fail_the_round():
    round = a_round(evaluate=True)
    round = replace(round, status=plan_round(round, seen(a="X", b="X"), NOW).status)
    stored = plan_round(
        round, seen(outcomes=[Outcome(Aggregate(round), Aggregated("new", None))]), NOW
    )
    assert described(stored.after) == ["create Task evaluate-r-a", "create Task evaluate-r-b"]
    assert (
        plan_round(replace(round, status=stored.status), seen(), LATER).status.phase == "Completed"
    )


def test_a_lost_device_is_waited_for_only_briefly():
    away = Condition("Scheduled", "False", NOW, "PropletOffline")
    world = seen(a="X", b="pending", c="failed")
    lost = replace(world.tasks["r-b"].status, retries=1, error="lost", conditions=(away,))
    world.tasks["r-b"] = replace(world.tasks["r-b"], status=lost)
    limit = plan_round(a_round(), world, NOW).wake_at
    assert limit == NOW + timedelta(seconds=30)
    assert (
        plan_round(a_round(), world, limit).status.condition("Ready").reason
        == "InsufficientUpdates"
    )


def test_samples_follow_the_seed_and_give_everyone_a_turn():
    names = [f"d{n}" for n in range(10)]
    draws = [sample(names, 3, 7, round) for round in range(1, 101)]
    assert draws == [sample(names[::-1], 3, 7, round) for round in range(1, 101)]
    assert draws != [sample(names, 3, 8, round) for round in range(1, 101)]
    assert min(Counter(name for draw in draws for name in draw)[name] for name in names) > 15


def plan_job(devices=(), now=NOW, status=None, **spec):
    job = build(FederatedJob, "j", spec=federated_spec(**spec), status=status or {})
    running = {"status": {"phase": "Running"}}
    found = [
        Device.of(build(Proplet, name, spec=proplet_spec(name), **running)) for name in devices
    ]
    return plan_federated_job(job, federated_job.ObservedFederatedJob(CURRENT, devices=found), now)


def test_a_selector_waits_for_a_quorum_for_as_long_as_a_round_may_take():
    spec = {
        "participants": [],
        "participantSelector": {},
        "participantsPerRound": 2,
        "timeoutSeconds": 60,
    }
    waiting = plan_job("a", **spec).status
    assert waiting.condition("Ready").reason == "QuorumNotMet"
    assert plan_job("a", LATER, waiting, **spec).status.phase == "Failed"
    (create,) = plan_job("abcde", NOW, waiting, **spec).effects
    assert list(create.manifest["spec"]["participants"]) == sample("abcde", 2, 0, 1)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"kOfN": 2}, "kOfN must be from 1 to 1"),
        ({"kOfN": 0}, "kOfN must be from 1 to 1"),
        ({"participants": []}, "participants is empty"),
        ({"participants": "aa"}, "names a twice"),
        ({"participantSelector": {}}, "not both"),
        ({"modelRef": ""}, "modelRef is empty"),
        ({"modelRef": "farshore://../other"}, "not of the form"),
        ({"rounds": 0}, "total must be from 1"),
    ],
)
def test_a_job_that_cannot_work_is_refused(spec, cause):
    with pytest.raises(InvalidSpec, match=cause):
        plan_job(**spec)


def test_each_participant_names_its_task():
    ref = plan_round(a_round(), seen(), NOW).status.participants[0].task_ref
    assert (ref.namespace, ref.name) == ("ns", "r-a")


@pytest.mark.parametrize(
    ("others", "now", "reason"),
    [
        ({"b": "X", "c": "running"}, NOW, "Running"),
        ({"b": "X", "c": "running"}, LATER, "Aggregating"),
        ({"b": "X", "c": "failed"}, NOW, "Aggregating"),
        ({"b": "failed", "c": "failed"}, NOW, "InsufficientUpdates"),
    ],
)
def test_a_device_without_samples_counts_towards_k_only_if_no_other_can(others, now, reason):
    world = seen(a="X", **others)
    world.inspections["a"] = UpdateSummary("ref", "", 0)
    assert plan_round(a_round(), world, now).status.condition("Ready").reason == reason


def test_a_taken_name_is_freed_if_it_is_garbage_and_else_avoided():
    def effect(**metadata):
        holder = build(Task, "r-a", metadata=metadata, spec={"name": "a"})
        world = ObservedRound(CURRENT, name_holders={"r-a": holder})
        return str(plan_round(a_round(), world, NOW).effects[0])

    namesake = {"apiVersion": "", "kind": "TrainingRound", "name": "r", "uid": "OLD"}
    owners = [namesake | {"controller": True}]
    assert effect(ownerReferences=owners) == "delete Task r-a"
    assert (
        effect()
        == effect(ownerReferences=owners, deletionTimestamp=NOW)
        == "create Task r-a-8c2574"
    )


def test_a_quorum_that_an_edit_put_out_of_reach_is_waited_for():
    spec = federated_spec([], 3, participantSelector={}, kOfN=3, timeoutSeconds=60)
    job = build(
        FederatedJob, "j", metadata={"generation": 2}, spec=spec, status={"completedRounds": 1}
    )
    world = federated_job.ObservedFederatedJob(CURRENT, {1: a_round()})
    job = replace(job, status=plan_federated_job(job, world, NOW).status)
    assert plan_federated_job(job, world, LATER).status.condition("Ready").reason == "QuorumNotMet"


@pytest.mark.parametrize("recorded", [None, "b"], ids=["no status was stored", "an earlier one"])
def test_the_initial_model_is_the_one_that_round_1_was_given(recorded):
    refs = {each: f"farshore://uploaded/sha256:{each * 64}" for each in "abc"}
    spec, status = federated_spec(modelRef=refs["c"]), {"initialModelRef": refs.get(recorded)}
    job = build(FederatedJob, "j", spec=spec, status=status)
    world = federated_job.ObservedFederatedJob(CURRENT, {1: a_round(modelRef=refs["a"])})
    assert plan_federated_job(job, world, NOW).status.initial_model_ref == refs["a"]
