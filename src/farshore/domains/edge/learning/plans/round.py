"""A round: train on the devices until k good updates are in, aggregate, and evaluate."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.core.errors import shorten, some_of
from farshore.domains.edge.api.task import Phase, Task
from farshore.domains.edge.learning.api import (
    MOST_PARTICIPANTS,
    Participant,
    ParticipantPhase,
    Round,
    RoundPhase,
    RoundStatus,
)
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.learning.plans.aggregation import (
    AGGREGATIONS,
    Aggregate,
    Aggregated,
    AggregationError,
    with_evaluations,
    with_model,
)
from farshore.domains.edge.learning.plans.buffer import EXHAUSTED, fill
from farshore.domains.edge.learning.plans.inspection import (
    Inspect,
    Inspections,
    Submission,
    failed,
    inspected,
    spec_key,
)
from farshore.domains.edge.learning.plans.quorum import check_async, check_quorum, minimum_updates
from farshore.domains.edge.learning.plans.tasks import (
    create_task,
    evaluates,
    task_name,
    task_of,
)
from farshore.domains.edge.plans.causes import NO_DEVICE, store_unavailable
from farshore.domains.edge.plans.children import FEW_CHILDREN, avoiding, cancel
from farshore.domains.edge.plans.outages import NO_OUTAGES, Outages
from farshore.kube.objects import ObjectReference
from farshore.runtime.blocker import Blocker, invalid_spec, refusal
from farshore.runtime.plan import (
    Create,
    Effect,
    Event,
    Outcome,
    Plan,
    Start,
    outcome_of,
)

_EVALUATION_SECONDS = 600
"""The limit on evaluation in a round with no timeout, so that a lost device cannot block it."""
_RETURN_PATIENCE = timedelta(seconds=30)
"""How long a device that was lost in mid-round has to come back."""
_PROGRESS_PERIOD = timedelta(seconds=15)
_OPEN = (ParticipantPhase.PENDING, ParticipantPhase.RUNNING)


@dataclass(frozen=True)
class ObservedRound:
    group: Group
    tasks: Mapping[str, Task] = field(default_factory=dict)
    """The round's own tasks, by name."""
    inspections: Inspections = field(default_factory=dict)
    """The updates that have been checked: by participant, or under async by the task's UID."""
    caught_up: bool = True
    """Whether no answer can be waiting at the broker, or to be written to its task."""
    outages: Outages = NO_OUTAGES
    hint: str = ""
    """A likely cause to report if the round times out."""
    outcomes: Sequence[Outcome] = ()
    """The outcomes of the last plan, and of the round's background tasks."""
    is_inspecting: bool = False
    name_holders: Mapping[str, Task] = field(default_factory=dict)
    """Other tasks that have a name which the round needs."""
    job_tasks: Sequence[Task] = ()
    """The tasks from which an asynchronous round takes its updates."""


def plan_round(round: Round, seen: ObservedRound, now: datetime) -> Plan:
    if round.status.phase.ended:
        return Plan(effects=cancel(seen.group, seen.tasks.values(), "The round has ended"))
    if round.status.phase is RoundPhase.AGGREGATING:
        return _plan_aggregation(round, seen, now)
    if round.is_async:
        return _plan_buffer(round, seen, now)
    return _plan_training(round, seen, now)


def refuse_round(round: Round, message: str, now: datetime) -> RoundStatus:
    """A bad edit blocks a round that has started, so that its updates are kept."""
    if not (blocker := invalid_spec(message, started=bool(round.status.start_time))).is_terminal:
        return round.status.blocked_by(blocker, now, "Ready")
    return _ended(round.status, RoundPhase.FAILED, "InvalidSpec", message, now)


def _uninspected(round: Round, seen: ObservedRound, waiting: Iterable[Participant]) -> Inspect:
    tasks = {each.proplet_id: task_of(round, seen.tasks, each.proplet_id) for each in waiting}
    done = {name: t for name, t in tasks.items() if t and t.status.phase is Phase.COMPLETED}
    updates = (Submission(n, t.status.results_ref, round.spec.model_ref) for n, t in done.items())
    return Inspect(round, tuple(updates), seen.inspections)


def _plan_buffer(round: Round, seen: ObservedRound, now: datetime) -> Plan:
    """Plan an asynchronous round, which has no deadline, and starts no training itself."""
    check_async(round.spec)
    goal = round.spec.k_of_n or 1
    participants, unchecked = fill(round, seen.job_tasks, seen.inspections, goal)
    received = sum(each.update_received for each in participants)
    status = _collecting(round, participants, received, goal, now)
    if received >= goal:
        return Plan(_aggregating(status, now))
    if lost := _lost_payload(seen, seen.job_tasks):
        return _plan_failure(status, "PayloadMissing", lost, now)
    if EXHAUSTED in round.metadata.annotations or len(participants) > goal + MOST_PARTICIPANTS:
        message = f"Too many devices have failed for {goal} updates. {_causes(participants)}"
        return _plan_failure(status, "InsufficientUpdates", message, now)
    inspect = Inspect(round, tuple(unchecked), seen.inspections)
    status = _waiting(status, _store_trouble(inspect, seen, now), now)
    return Plan(status, after=_inspections(inspect, seen))


def _plan_training(round: Round, seen: ObservedRound, now: datetime) -> Plan:
    required = check_quorum(round.spec, round.spec.participants)
    minimum = minimum_updates(round.spec, required)
    participants = [_updated(round, each, seen, now) for each in _participants(round)]
    # Without a model of ours to compare with, the shape that most updates share is the right one.
    layouts = Counter(each.layout for each in participants if each.update_received)
    layout, received = max(layouts.items(), key=lambda pair: pair[1], default=(None, 0))
    status = _collecting(round, participants, received, required, now)
    unfinished = [each for each in participants if each.status in _OPEN]
    timeout = timedelta(seconds=round.spec.timeout_seconds)
    deadline = seen.outages.deadline(status.start_time or now, timeout)
    inspect = _uninspected(round, seen, unfinished)
    # An update that has come counts, however long it takes to store and read.
    has_all = seen.caught_up and not inspect.updates
    is_over = bool(round.spec.timeout_seconds) and now >= deadline and has_all
    # A device with no samples counts towards k only once no real update can take its place.
    answered = received + sum(each.status == ParticipantPhase.SKIPPED for each in participants)
    if received >= required or (received and answered >= minimum and (is_over or not unfinished)):
        final = tuple(_closed(each, layout) for each in participants)
        return Plan(_aggregating(replace(status, participants=final), now))

    if lost := _lost_payload(seen, seen.tasks.values()):
        return _plan_failure(status, "PayloadMissing", lost, now)
    if all(each.status == ParticipantPhase.SKIPPED for each in participants):
        return _plan_failure(status, "InsufficientUpdates", "No participant has any samples", now)
    if answered + len(unfinished) < minimum or not unfinished:
        causes = _causes(each for each in participants if each.status not in _OPEN)
        message = f"{minimum} good updates can no longer come. {causes or 'Their shapes differ'}"
        return _plan_failure(status, "InsufficientUpdates", message, now)
    if is_over:
        late = some_of([each.proplet_id for each in unfinished])
        message = (
            f"{received} of {minimum} updates came within {round.spec.timeout_seconds} s, "
            f"and none from {late}. {_causes(participants)}"
        )
        return _plan_failure(status, "Timeout", f"{message.strip()} {seen.hint}".strip(), now)

    creates = _creates(round, seen, [each.proplet_id for each in unfinished], evaluate=False)
    refused = (each for each in seen.outcomes if creates and isinstance(each.effect, Create))
    blocker = refusal(refused, "CreateRefused", started=round.metadata.generation > 1)
    if blocker and blocker.is_terminal:
        return _plan_failure(status, blocker.reason, blocker.message, now)
    status = _waiting(status, blocker or _store_trouble(inspect, seen, now), now)
    status, due = _paced(round.status, status, now)
    alarm = _next_alarm(round, seen, now, deadline, due)
    return Plan(status, creates, _inspections(inspect, seen), wake_at=alarm)


def _collecting(
    round: Round, participants: Sequence[Participant], received: int, goal: int, now: datetime
) -> RoundStatus:
    return replace(
        round.status,
        phase=RoundPhase.RUNNING,
        start_time=round.status.start_time or now,
        participants=tuple(participants),
        updates_received=received,
        updates_required=goal,
    )


def _waiting(status: RoundStatus, blocker: Blocker | None, now: datetime) -> RoundStatus:
    message = blocker.message if blocker else "Waiting for updates"
    return status.with_condition("Ready", False, "Running", message, now).blocked_by(blocker, now)


def _aggregating(status: RoundStatus, now: datetime) -> RoundStatus:
    status = replace(status, phase=RoundPhase.AGGREGATING).blocked_by(None, now)
    return status.with_condition("Ready", False, "Aggregating", "Aggregating the updates", now)


def _paced(
    old: RoundStatus, new: RoundStatus, now: datetime
) -> tuple[RoundStatus, datetime | None]:
    """Hold back mere progress in a large round, and say until when. Its tasks have all of it."""
    if len(new.participants) <= FEW_CHILDREN or new == old:
        return new, None
    is_progress = (new.conditions, new.updates_required) == (old.conditions, old.updates_required)
    if is_progress and old.progress_time and now < (due := old.progress_time + _PROGRESS_PERIOD):
        return old, due
    return replace(new, progress_time=now), None


def _inspections(inspect: Inspect, seen: ObservedRound) -> list[Start]:
    return [inspect.start] if inspect.updates and not seen.is_inspecting else []


def _store_trouble(inspect: Inspect, seen: ObservedRound, now: datetime) -> Blocker | None:
    tried = outcome_of(Inspect, seen.outcomes)
    if inspect.updates and tried and tried.error:
        return store_unavailable(str(tried.error), now)
    return None


def _lost_payload(seen: ObservedRound, tasks: Iterable[Task]) -> str | None:
    """Say what the store has lost, since no device is to blame for that."""
    if (tried := outcome_of(Inspect, seen.outcomes)) and isinstance(tried.error, AggregationError):
        return str(tried.error)
    for task in tasks:
        if (verdict := task.status.condition("Completed")) and verdict.reason == "PayloadMissing":
            return f"The round's model or module cannot be read: {verdict.message}"
    return None


def _participants(round: Round) -> list[Participant]:
    known = {each.proplet_id: each for each in round.status.participants}
    return [
        known.get(name)
        or Participant(
            name,
            ObjectReference(name=task_name(round, name), namespace=round.namespace),
            ParticipantPhase.PENDING,
        )
        for name in round.spec.participants
    ]


def _updated(
    round: Round, participant: Participant, seen: ObservedRound, now: datetime
) -> Participant:
    """Update a participant. Once it has ended, a repeated or late update changes nothing."""
    task = task_of(round, seen.tasks, participant.proplet_id)
    if participant.status not in _OPEN or task is None:
        return participant
    reference = ObjectReference(name=task.name, namespace=round.namespace)
    participant = replace(participant, task_ref=reference)
    if participant.proplet_id in seen.inspections:
        return inspected(participant, task, seen.inspections[participant.proplet_id])
    if _is_over(round, seen, task, now) and task.status.phase is not Phase.COMPLETED:
        return failed(participant, task)
    if task.status.phase.waiting:
        wait = task.status.condition("Scheduled")
        return replace(
            participant, status=ParticipantPhase.PENDING, message=wait.message if wait else None
        )
    transfer = task.status.transfer
    moving = str(transfer) if transfer and not transfer.is_done else None
    if blocked := task.status.condition("Blocked"):
        moving = shorten(blocked.message, 300)
    return replace(participant, status=ParticipantPhase.RUNNING, message=moving)


def _is_over(round: Round, seen: ObservedRound, task: Task, now: datetime) -> bool:
    """Whether the task has ended, or its device was lost and has not come back in time."""
    limit = _return_limit(round, seen, task)
    return task.status.phase.ended or (limit is not None and now >= limit)


def _next_alarm(
    round: Round, seen: ObservedRound, now: datetime, *others: datetime | None
) -> datetime | None:
    alarms = [*others, *(_return_limit(round, seen, task) for task in seen.tasks.values())]
    return min((each for each in alarms if each and each > now), default=None)


def _return_limit(round: Round, seen: ObservedRound, task: Task) -> datetime | None:
    """A round with no minimum waits without limit for a device that has not had its task yet."""
    wait = task.status.condition("Scheduled")
    is_optional = task.status.retries or round.spec.min_updates or round.is_async
    if wait and wait.reason in NO_DEVICE and is_optional:
        return seen.outages.deadline(wait.last_transition_time, _RETURN_PATIENCE)
    return None


def _closed(participant: Participant, layout: str | None) -> Participant:
    if participant.status in _OPEN:
        return replace(participant, status=ParticipantPhase.STOPPED)
    if participant.update_received and participant.layout != layout:
        message = "Its update was left out: its names or shapes differ from the others'"
        return replace(
            participant, status=ParticipantPhase.REJECTED, update_received=False, message=message
        )
    return participant


def _causes(participants: Iterable[Participant]) -> str:
    return "; ".join(
        [f"{each.proplet_id}: {each.message}" for each in participants if each.message][:3]
    )


def _creates(
    round: Round, seen: ObservedRound, names: Sequence[str], *, evaluate: bool
) -> list[Effect]:
    return [
        avoiding(
            seen.name_holders.get(task_name(round, name, evaluate=evaluate)),
            create_task(round, seen.group, name, evaluate=evaluate),
            round,
        )
        for name in names
        if task_of(round, seen.tasks, name, evaluate=evaluate) is None
    ]


def _plan_aggregation(round: Round, seen: ObservedRound, now: datetime) -> Plan:
    training = [t for t in seen.tasks.values() if t.spec.training and not t.spec.training.evaluate]
    stops = cancel(seen.group, training, "The round has enough updates")
    status = round.status
    if status.aggregated_model_ref is None:
        outcome = outcome_of(Aggregate, seen.outcomes)
        if outcome and isinstance(outcome.error, AggregationError):
            return _plan_failure(status, "AggregationFailed", f"No model: {outcome.error}", now)
        if not (outcome and isinstance(outcome.value, Aggregated)):
            message = f"Trying again: {outcome.error}" if outcome else "Aggregating the updates"
            status = status.with_condition("Ready", False, "Aggregating", message, now)
            status = status.blocked_by(store_unavailable(message, now) if outcome else None, now)
            start = Start(round, AGGREGATIONS, (spec_key(round),), Aggregate(round))
            return Plan(status, [*stops, start])
        status = with_model(round, outcome.value, now).blocked_by(None, now)

    round = replace(round, status=status)
    accepted = [each.proplet_id for each in status.participants if each.update_received]
    names = list(dict.fromkeys(accepted)) if evaluates(round.spec) else []
    tasks = {name: task_of(round, seen.tasks, name, evaluate=True) for name in names}
    patience = timedelta(seconds=round.spec.timeout_seconds or _EVALUATION_SECONDS)
    deadline = seen.outages.deadline(status.aggregation_time or now, patience)
    if all(task and _is_over(round, seen, task, now) for task in tasks.values()) or (
        now >= deadline and seen.caught_up
    ):
        status = with_evaluations(round, tasks)
        return Plan(
            _ended(status, RoundPhase.COMPLETED, "Completed", "The model is aggregated", now)
        )
    status = status.with_condition("Ready", False, "Aggregating", "Evaluating the model", now)
    # The model is on record before anything refers to it.
    creates = _creates(round, seen, names, evaluate=True)
    return Plan(status, stops, after=creates, wake_at=_next_alarm(round, seen, now, deadline))


def _plan_failure(status: RoundStatus, reason: str, message: str, now: datetime) -> Plan:
    return Plan(
        _ended(status, RoundPhase.FAILED, reason, message, now), events=[Event(reason, message)]
    )


def _ended(
    status: RoundStatus, phase: RoundPhase, reason: str, message: str, now: datetime
) -> RoundStatus:
    participants = tuple(_closed(each, each.layout) for each in status.participants)
    status = replace(status, phase=phase, end_time=now, participants=participants)
    return status.blocked_by(None, now).with_condition(
        "Ready", phase is RoundPhase.COMPLETED, reason, message, now
    )
