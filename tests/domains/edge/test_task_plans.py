import json
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from farshore.domains.edge.api.group import CURRENT
from farshore.domains.edge.api.proplet import Proplet
from farshore.domains.edge.api.task import Phase, Task, TaskStatus
from farshore.domains.edge.fleet.scheduler import Scheduler
from farshore.domains.edge.plans import attempt
from farshore.domains.edge.plans.attempt import AttemptState
from farshore.domains.edge.plans.causes import Loss
from farshore.domains.edge.plans.effects import StoreResult, TaskInputs
from farshore.domains.edge.plans.placement import Device, feasible
from farshore.domains.edge.plans.task import ObservedTask, plan_removal, plan_task
from farshore.kube.errors import Invalid
from farshore.mqtt.messages import Result
from farshore.runtime.blocker import Blocker
from farshore.runtime.cache import Change
from farshore.runtime.plan import Effect, InvalidSpec, Outcome
from tests.support import guests
from tests.support.edge import place, proplet_spec, task_spec
from tests.support.plans import NOW, build, described

HOUR = timedelta(hours=1)


def a_task(name="t", status=None, **spec):
    return build(Task, name, spec=task_spec(name, **spec), status=status or {})


def running(since=NOW, attempt=1, **spec):
    status = {"phase": "running", "attempt": attempt, "assignedProplet": "d1", "startedAt": since}
    return a_task(status=status, **spec)


def a_device(name="d1", phase="Running", labels=None, **spec):
    fields = {"metadata": {"labels": labels or {}}, "status": {"phase": phase}}
    return Device.of(build(Proplet, name, spec=proplet_spec(name, **spec), **fields))


def after(*phases):
    return {
        f"dep{n}": phase and a_task(f"dep{n}", {"phase": phase}) for n, phase in enumerate(phases)
    }


@dataclass
class Case:
    task: Task
    seen: dict
    phase: str
    reason: str = ""
    effects: list = field(default_factory=list)
    after: list = field(default_factory=list)


FREE = {"placement": a_device()}
QUIET = {"caught_up": True}
UNSENT = {"resend": TaskInputs()}
REFUSED = Outcome(Effect(), error=Invalid(422, "no"))
LOST = Loss("PropletLost", "gone", NOW)

CASES = {
    "the assignment is recorded before the start is sent": Case(
        a_task(), FREE, "running", "Running", after=["start T on d1"]
    ),
    "a second attempt has an id of its own": Case(
        a_task(status={"attempt": 1}), FREE, "running", "Running", after=["start T-2 on d1"]
    ),
    "a task with no device says why": Case(
        a_task(), {"placement": Blocker("PropletOffline", "")}, "pending", "PropletOffline"
    ),
    "a task waits for all dependencies, even once one has failed": Case(
        a_task(), {"dependencies": after("failed", "running")}, "pending", "DependenciesPending"
    ),
    "a missing dependency is named": Case(
        a_task(), {"dependencies": after(None)}, "pending", "DependencyMissing"
    ),
    "an interrupted dependency skips the task": Case(
        a_task(), {"dependencies": after("completed", "interrupted")}, "skipped", "Skipped"
    ),
    "a failure handler is skipped when all went well": Case(
        a_task(runIf="failure"), {"dependencies": after("completed")}, "skipped", "Skipped"
    ),
    "a failure handler runs after a skipped dependency": Case(
        a_task(runIf="failure"),
        {"dependencies": after("skipped"), **FREE},
        "running",
        "Running",
        after=["start T on d1"],
    ),
    "a result completes the task": Case(
        running(), {"result": Result("T", "42")}, "completed", "Completed"
    ),
    "an empty error is no error": Case(
        running(), {"result": Result("T", "42", error="")}, "completed", "Completed"
    ),
    "an error fails it": Case(running(), {"result": Result("T", error="x")}, "failed", "Failed"),
    "a result beats a loss and a deadline": Case(
        running(NOW - 2 * HOUR),
        {"result": Result("T"), "loss": LOST, **QUIET},
        "completed",
        "Completed",
    ),
    "a result that is refused even by reference is acknowledged before the task is failed": Case(
        running(),
        {"result": Result("T"), "outcomes": [Outcome(StoreResult(running(), ""), "ref"), REFUSED]},
        "failed",
        "ResultRefused",
        effects=["acknowledge T"],
    ),
    "a lost device interrupts the task, which is then stopped": Case(
        running(), {"loss": LOST, **QUIET}, "interrupted", "PropletLost", after=["stop T on d1"]
    ),
    "a loss that is not yet due changes nothing": Case(
        running(), {"loss": Loss("PropletLost", "", NOW + HOUR), **QUIET}, "running"
    ),
    "nothing is concluded or resent before the broker's queue is in": Case(
        running(NOW - 2 * HOUR), {"loss": LOST, **UNSENT}, "running"
    ),
    "a start that may not have been sent is sent again": Case(
        running(), QUIET | UNSENT, "running", after=["start T on d1"]
    ),
    "a task that upstream started is resent under its UID": Case(
        running(attempt=0), QUIET | UNSENT, "running", after=["start T on d1"]
    ),
    "a spec edited into nonsense is not resent, and fails nothing": Case(
        running(file="!"), QUIET | UNSENT, "running"
    ),
    "a failure is tried again without ever showing as one": Case(
        running(restartPolicy="OnFailure"),
        {"result": Result("T", error="x")},
        "pending",
        "BackingOff",
    ),
    "so is an interruption, once the attempt is stopped": Case(
        running(restartPolicy="Always"),
        {"loss": LOST, **QUIET},
        "pending",
        "BackingOff",
        after=["stop T on d1"],
    ),
    "but not past the limit": Case(
        running(restartPolicy="OnFailure", backoffLimit=0),
        {"result": Result("T", error="x")},
        "failed",
        "Failed",
    ),
    "a module that can't be pulled fails the task": Case(
        a_task(), FREE | {"inputs": Blocker.terminal("PullFailed", "")}, "failed", "PullFailed"
    ),
    "a task waits for its schedule, though a device is free": Case(
        a_task(schedule="0 3 * * *"), FREE, "pending", "WaitingForSchedule"
    ),
    "a daemon that is lost after its launch is interrupted": Case(
        a_task(status={"phase": "completed", "assignedProplet": "d1"}, daemon=True),
        {"loss": LOST, **QUIET},
        "interrupted",
        "PropletLost",
        after=["stop T on d1"],
    ),
    "the default deadline interrupts": Case(
        running(NOW - HOUR), QUIET, "interrupted", "NoResult", after=["stop T on d1"]
    ),
    "a task's own deadline replaces the default": Case(
        running(NOW - HOUR, activeDeadlineSeconds=7200), QUIET, "running"
    ),
    "a daemon has no default deadline": Case(running(NOW - HOUR, daemon=True), QUIET, "running"),
    "an ended task stays as it is": Case(
        a_task(status={"phase": "failed"}), {"result": Result("T", "42")}, "failed"
    ),
}


def plan(task, seen, now=NOW):
    progress = {key: value for key, value in seen.items() if key in AttemptState.__annotations__}
    rest = {key: value for key, value in seen.items() if key not in progress}
    seen = ObservedTask(
        group=CURRENT, default_deadline=HOUR, progress=AttemptState(**progress), **rest
    )
    return plan_task(task, seen, now)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES.keys())
def test_plan_task(case):
    planned = plan(case.task, case.seen)
    status = planned.status or case.task.status

    assert status.phase == case.phase
    assert (status.conditions[-1].reason if status.conditions else "") == case.reason
    assert (described(planned.effects), described(planned.after)) == (case.effects, case.after)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES.keys())
def test_planning_again_finds_nothing_to_do(case):
    task = replace(case.task, status=plan(case.task, case.seen).status or case.task.status)
    again = plan(task, case.seen | {"resend": None})
    assert again.status in (None, task.status)
    assert not (again.effects or again.after or again.events)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"file": "AGFzbQ="}, "spec.file is not valid base64"),
        ({"file": "módulo"}, "spec.file is not valid base64"),
        ({"file": "add.wasm"}, "only `farshore run` reads a path"),
        ({"file": " "}, "no module to run"),
        ({"encrypted": True}, "spec.encrypted needs spec.imageUrl"),
        ({"resourceRequirements": {"custom": {"gpu": "one"}}}, "gpu: 'one' is not a quantity"),
        ({"inputs": ["$(tasks.other.results)"]}, "not in its dependsOn"),
        ({"schedule": "@daily"}, "five fields"),
        ({"schedule": "61 * * * *"}, "spec.schedule '61 .*': Bad minute"),
        ({"schedule": "* * * * *", "timezone": "Europe/Pariss"}, "no time zone 'Europe/Pariss'"),
        ({"isRecurring": True}, "needs spec.schedule"),
        ({"restartPolicy": "Sometimes"}, "spec.restartPolicy"),
        ({"broadcast": True, "on": "d1"}, "exclude each other"),
        ({"monitoringProfile": {"historySize": -1}}, "historySize"),
    ],
)
def test_a_spec_that_a_device_would_drop_is_refused_before_it_is_sent(spec, cause):
    with pytest.raises(InvalidSpec, match=cause):
        plan(a_task(**spec), FREE)


def test_base64_wrapped_into_lines_is_sent_in_one():
    text = guests.inline(guests.ADD)
    (start,) = plan(a_task(file=f"{text[:20]}\r\n{text[20:]}\n"), FREE).after
    assert start.message.file == text


def test_only_what_may_be_running_is_stopped_on_deletion():
    def stops(phase, **spec):
        task = a_task(status={"phase": phase, "assignedProplet": "d1"}, **spec)
        return described(plan_removal(task, ObservedTask(group=CURRENT), NOW).effects)

    assert stops("running") == stops("completed", daemon=True) == ["stop T on d1"]
    assert stops("completed") == stops("pending") == []


def test_an_ended_task_cannot_run_without_being_pending_again():
    with pytest.raises(ValueError, match="cannot go from skipped to running"):
        TaskStatus(phase=Phase.SKIPPED).moved_to(Phase.RUNNING, NOW)


def advance(task, seen, now):
    """Plan until nothing changes."""
    while (status := plan(task, seen, now).status) not in (None, task.status):
        task = replace(task, status=status)
    return task


def runs_between(task, *moments):
    """Show the task the clock at each moment, let every run succeed, and return when they began."""
    starts = []
    for moment in moments:
        while (task := advance(task, FREE, moment)).status.phase == "running":
            starts.append(moment)
            task = replace(task, status=plan(task, {"result": Result("T")}, moment).status)
    return starts


def test_each_tick_runs_once_even_if_the_clock_is_set_back():
    task = a_task(schedule="0 * * * *", isRecurring=True)
    moments = [NOW + hours * HOUR for hours in (0, 0.5, 1, 1, 0.9, 1, 1.5, 2)]
    assert runs_between(task, *moments) == [NOW + HOUR, NOW + 2 * HOUR]


def test_missed_ticks_are_made_up_by_one_run():
    task = a_task(schedule="0 * * * *", isRecurring=True)
    moments = [NOW + hours * HOUR for hours in (0, 9.5, 9.6, 10)]
    assert runs_between(task, *moments) == [moments[1], moments[3]]


def test_a_schedule_that_does_not_recur_runs_at_its_first_tick_in_its_zone():
    task = a_task(schedule="0 3 * * *", timezone="Asia/Tokyo")
    assert runs_between(task, *(NOW + n * HOUR for n in range(72))) == [NOW + 6 * HOUR]


@pytest.mark.parametrize("day", [datetime(2030, 3, 30, 12), datetime(2030, 10, 26, 12)])  # noqa: DTZ001
def test_a_daily_tick_runs_once_in_the_night_that_the_clocks_change(day):
    task = a_task(schedule="30 2 * * *", timezone="Europe/Berlin", isRecurring=True)
    moments = [day.replace(tzinfo=UTC) + n * HOUR / 4 for n in range(96)]
    assert len(runs_between(task, *moments)) == 1


def test_a_skipped_run_does_not_end_a_recurring_task():
    task = advance(a_task(schedule="0 * * * *", isRecurring=True), {}, NOW)
    task = advance(task, {"dependencies": after("failed")}, NOW + HOUR)
    assert (task.status.phase, task.status.next_run) == ("skipped", NOW + 2 * HOUR)
    assert runs_between(task, NOW + 2 * HOUR) == [NOW + 2 * HOUR]


def test_retries_wait_ever_longer_and_then_the_task_fails():
    task, now, pauses = a_task(restartPolicy="OnFailure"), NOW, []
    while not task.status.phase.ended:
        task = advance(advance(task, FREE, now), {"result": Result("T", error="boom")}, now)
        if task.status.retry_at:
            pauses.append((task.status.retry_at - now).total_seconds())
            now = task.status.retry_at
    assert (pauses, task.status.attempt, task.status.error) == ([1, 2, 4], 4, "boom")


def test_a_broadcast_that_finds_no_device_for_a_minute_fails():
    nobody = {"placement": Blocker("NoPropletMatches", "There is none")}
    task = advance(a_task(broadcast=True), nobody, NOW)
    assert task.status.phase == "pending"
    assert advance(task, nobody, NOW + timedelta(minutes=1)).status.error == "There is none"


def test_a_result_too_deep_to_store_fails_its_task():
    deep = json.loads('{"a":[' * 300 + "]}" * 300)
    assert "nested more than 100" in plan(running(), {"result": Result("T", deep)}).status.error


def test_the_priority_scheduler_spreads_the_load_where_round_robin_takes_turns():
    def picks(policy):
        scheduler = Scheduler(policy)
        for name in ("a", "b"):
            online = build(Proplet, name, spec=proplet_spec(name), status={"phase": "Running"})
            scheduler.follow_proplet(Change(None, online))
        for name in ("busy-1", "busy-2"):
            busy = a_task(name, {"phase": "running", "assignedProplet": "a"})
            scheduler.follow_task(Change(None, busy))
        return "".join(place(scheduler, a_task(f"t{n}")).name for n in range(4))

    assert (picks("round-robin"), picks("priority")) == ("abab", "bbab")


def test_a_result_past_the_limit_fails_its_task(monkeypatch):
    monkeypatch.setattr(attempt, "LARGEST_RESULT", 10)
    status = plan(running(), {"result": Result("T", "x" * 20)}).status
    assert status.error == "The result has 22 bytes; the limit is 10"


FLEET = [
    a_device("pi", labels={"zone": "a"}, external={"deviceType": "pi", "capabilities": ["camera"]}),
    a_device("box", labels={"zone": "b"}, external={"capabilities": ["camera", "gpu"]}),
    a_device("pod", type="k8s", k8s={"image": "proplet"}, resources={"cpu": "500m", "npu": 1}),
    a_device("off", phase="Offline", labels={"zone": "c"}),
]


def select(**selector):
    return {"propletSelector": selector}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({}, "pi box pod"),
        (select(matchLabels={"zone": "a"}), "pi"),
        (select(matchDeviceTypes=["pi", "jetson"]), "pi"),
        (select(matchCapabilities=["camera", "gpu"]), "box"),
        (select(propletId="box", matchLabels={"zone": "a"}), "box"),
        ({"preferredPropletType": "k8s"}, "pod"),
        ({"resourceRequirements": {"cpu": "1"}}, "pi box"),
        ({"resourceRequirements": {"custom": {"npu": "1"}}}, "pod"),
        (select(propletId="ghost"), "No Proplet in this namespace is named ghost"),
        (select(propletId="off"), "Proplet off is not Running"),
        (select(matchLabels={"zone": "c"}), "No matching Proplet is Running"),
        (select(matchLabels={"zone": "d"}), "No Proplet in this namespace has the labels zone=d"),
    ],
)
def test_feasibility(spec, expected):
    found = feasible(a_task(**spec).spec, FLEET, lambda device: {})
    names = found.message if isinstance(found, Blocker) else " ".join(each.name for each in found)
    assert names == expected
