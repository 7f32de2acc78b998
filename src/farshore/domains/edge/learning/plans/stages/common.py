"""What the stages of a round share: its tasks, its participants and its deadlines."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.core.errors import shorten
from farshore.domains.edge.api.task import Phase, Task
from farshore.domains.edge.learning.api.round import (
    Participant,
    ParticipantPhase,
    Round,
    RoundPhase,
    RoundStatus,
)
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.learning.plans.aggregation import (
    AggregationError,
)
from farshore.domains.edge.learning.plans.inspection import (
    Inspect,
    Inspections,
    Submission,
    failed,
    inspected,
)
from farshore.domains.edge.learning.plans.tasks import (
    create_task,
    task_name,
    task_of,
)
from farshore.domains.edge.plans.causes import NO_DEVICE, store_unavailable
from farshore.domains.edge.plans.children import FEW_CHILDREN, avoiding, cancel
from farshore.domains.edge.plans.outages import NO_OUTAGES, Outages
from farshore.kube.objects import ObjectReference
from farshore.runtime.blocker import Blocker, refusal
from farshore.runtime.plan import (
    Create,
    Effect,
    Event,
    Outcome,
    Patch,
    Plan,
    Start,
    outcome_of,
)

_RETURN_PATIENCE = timedelta(seconds=30)
"""How long a device that was lost in mid-round has to come back."""
_PROGRESS_PERIOD = timedelta(seconds=15)
OPEN = (ParticipantPhase.PENDING, ParticipantPhase.RUNNING)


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
    charged_round: str | None = None
    """The last round that the job's privacy account has paid for. None means no account."""
    unmasking_key: bytes = b""


def plan_failure(status: RoundStatus, reason: str, message: str, now: datetime) -> Plan:
    return Plan(
        ended(status, RoundPhase.FAILED, reason, message, now), events=[Event(reason, message)]
    )


def ended(
    status: RoundStatus, phase: RoundPhase, reason: str, message: str, now: datetime
) -> RoundStatus:
    participants = tuple(closed(each, each.layout) for each in status.participants)
    status = replace(status, phase=phase, end_time=now, participants=participants)
    return status.blocked_by(None, now).with_condition(
        "Ready", phase is RoundPhase.COMPLETED, reason, message, now
    )


def is_over_for(round: Round, seen: ObservedRound, task: Task, now: datetime) -> bool:
    """Whether the task has ended, or its device was lost and has not come back in time."""
    limit = _return_limit(round, seen, task)
    return task.status.phase.ended or (limit is not None and now >= limit)


def next_alarm(
    round: Round, seen: ObservedRound, now: datetime, *others: datetime | None
) -> datetime | None:
    alarms = [*others, *(_return_limit(round, seen, task) for task in seen.tasks.values())]
    return min((each for each in alarms if each and each > now), default=None)


def _return_limit(round: Round, seen: ObservedRound, task: Task) -> datetime | None:
    """A round with no minimum waits without limit for a device that has not had its task yet."""
    wait = task.status.condition("Scheduled")
    is_optional = (
        task.status.retries
        or round.spec.min_updates
        or round.is_async
        or round.spec.step
        or round.spec.privacy
    )
    if wait and wait.reason in NO_DEVICE and is_optional:
        return seen.outages.deadline(wait.last_transition_time, _RETURN_PATIENCE)
    return None


def creations(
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


def causes_of(participants: Iterable[Participant]) -> str:
    return "; ".join(
        [f"{each.proplet_id}: {each.message}" for each in participants if each.message][:3]
    )


def collecting(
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


def waiting(status: RoundStatus, blocker: Blocker | None, now: datetime) -> RoundStatus:
    message = blocker.message if blocker else "Waiting for updates"
    return status.with_condition("Ready", False, "Running", message, now).blocked_by(blocker, now)


def aggregating(status: RoundStatus, now: datetime) -> RoundStatus:
    status = replace(status, phase=RoundPhase.AGGREGATING).blocked_by(None, now)
    return status.with_condition("Ready", False, "Aggregating", "Aggregating the updates", now)


def paced(old: RoundStatus, new: RoundStatus, now: datetime) -> tuple[RoundStatus, datetime | None]:
    """Hold back mere progress in a large round, and say until when. Its tasks have all of it."""
    if len(new.participants) <= FEW_CHILDREN or new == old:
        return new, None
    is_progress = (new.conditions, new.updates_required) == (old.conditions, old.updates_required)
    if is_progress and old.progress_time and now < (due := old.progress_time + _PROGRESS_PERIOD):
        return old, due
    return replace(new, progress_time=now), None


def inspections_due(inspect: Inspect, seen: ObservedRound) -> list[Start]:
    return [inspect.start] if inspect.updates and not seen.is_inspecting else []


def store_trouble(inspect: Inspect, seen: ObservedRound, now: datetime) -> Blocker | None:
    tried = outcome_of(Inspect, seen.outcomes)
    if inspect.updates and tried and tried.error:
        return store_unavailable(str(tried.error), now)
    return None


def lost_payload(seen: ObservedRound, tasks: Iterable[Task]) -> str | None:
    """Say what the store has lost, since no device is to blame for that."""
    if (tried := outcome_of(Inspect, seen.outcomes)) and isinstance(tried.error, AggregationError):
        return str(tried.error)
    for task in tasks:
        if (verdict := task.status.condition("Completed")) and verdict.reason == "PayloadMissing":
            return f"The round's model or module cannot be read: {verdict.message}"
    return None


def participants_of(round: Round) -> list[Participant]:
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


def updated(
    round: Round, participant: Participant, seen: ObservedRound, now: datetime
) -> Participant:
    """Update a participant. Once it has ended, a repeated or late update changes nothing."""
    task = task_of(round, seen.tasks, participant.proplet_id)
    if participant.status not in OPEN or task is None:
        return participant
    reference = ObjectReference(name=task.name, namespace=round.namespace)
    participant = replace(participant, task_ref=reference)
    if participant.proplet_id in seen.inspections:
        return inspected(participant, task, seen.inspections[participant.proplet_id])
    if is_over_for(round, seen, task, now) and task.status.phase is not Phase.COMPLETED:
        return failed(participant, task)
    if task.status.phase.waiting:
        wait = task.status.condition("Scheduled")
        return replace(
            participant, status=ParticipantPhase.PENDING, message=wait.message if wait else None
        )
    transfer = task.status.transfer
    moving = str(transfer) if transfer and not transfer.is_done else None
    if (end := task.status.install_end_time) and end > now:
        moving = "Installing the app's dependencies"
    if blocked := task.status.condition("Blocked"):
        moving = shorten(blocked.message, 300)
    return replace(participant, status=ParticipantPhase.RUNNING, message=moving)


def closed(participant: Participant, layout: str | None) -> Participant:
    if participant.status in OPEN:
        return replace(participant, status=ParticipantPhase.STOPPED)
    if participant.update_received and participant.layout != layout:
        message = "Its update was left out: its names or shapes differ from the others'"
        return replace(
            participant, status=ParticipantPhase.REJECTED, update_received=False, message=message
        )
    return participant


def deadline_of(round: Round, seen: ObservedRound, now: datetime) -> datetime:
    """The time in which devices install an app's dependencies does not count."""
    installed = filter(None, (task.status.install_end_time for task in seen.tasks.values()))
    began = max([round.status.start_time or now, *installed])
    return seen.outages.deadline(began, timedelta(seconds=round.spec.timeout_seconds))


def creation_blocker(
    round: Round, seen: ObservedRound, creates: Sequence[Effect]
) -> Blocker | None:
    refused = (each for each in seen.outcomes if creates and isinstance(each.effect, Create))
    return refusal(refused, "CreateRefused", started=round.metadata.generation > 1)


def stop_stragglers(seen: ObservedRound) -> list[Patch]:
    training = [t for t in seen.tasks.values() if t.spec.training and not t.spec.training.evaluate]
    return cancel(seen.group, training, "The round has enough updates")


def uninspected(round: Round, seen: ObservedRound, waiting: Iterable[Participant]) -> Inspect:
    tasks = {each.proplet_id: task_of(round, seen.tasks, each.proplet_id) for each in waiting}
    done = {name: t for name, t in tasks.items() if t and t.status.phase is Phase.COMPLETED}
    updates = (Submission(n, t.status.results_ref, round.spec.model_ref) for n, t in done.items())
    return Inspect(round, tuple(updates), seen.inspections)
