"""The status of a task that starts, waits or ends, whatever it runs on."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.core.errors import shorten
from farshore.domains.edge.api.task import CANCEL, Phase, Task, TaskStatus
from farshore.domains.edge.plans.causes import Loss
from farshore.domains.edge.plans.outages import NO_OUTAGES, Outages
from farshore.domains.edge.plans.schedule import with_tick_used
from farshore.formats.units import format_duration
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Effect, Event, Plan

LARGEST_INLINE_RESULT = 128 * 1024
_LONGEST_ERROR = 4096
_LONGEST_BACKOFF_SECONDS = 300
_SETTLED_AFTER = timedelta(minutes=10)
"""A daemon that has run this long starts its count of retries afresh."""


def waiting(status: TaskStatus, wait: Blocker, now: datetime) -> TaskStatus:
    if (old := status.condition("Scheduled")) and old.reason != wait.reason:
        status = status.without_conditions(["Scheduled"])  # This resets the condition's time.
    return status.with_condition("Scheduled", False, wait.reason, wait.message, now)


def started(task: Task, where: str, now: datetime, **fields: object) -> TaskStatus:
    """Return the status that starts the task's next attempt."""
    blank: dict[str, object] = dict.fromkeys(
        ["assigned_proplet", "entity_id", "proplet_name", "batch_job", "devices", "module_ref"]
    )
    status = _wiped(with_tick_used(task, task.status, now).moved_to(Phase.RUNNING, now))
    return (
        replace(status, attempt=status.attempt + 1, started_at=now, **blank | fields)
        .with_condition("Scheduled", True, "Scheduled", f"Assigned to {where}", now)
        .with_condition("Started", True, "Running", f"Started on {where}", now)
    )


def rearmed(status: TaskStatus, now: datetime) -> TaskStatus:
    """Reset the status for a new run, at the next tick or after the spec was corrected."""
    status = _wiped(status.moved_to(Phase.PENDING, now)).without_conditions(["Started"])
    # Upstream's operator counts no attempts, but its run has used the first one's id.
    attempt = max(status.attempt, 1 if status.started_at else 0)
    return replace(status, attempt=attempt, retries=0, retry_at=None, started_at=None, model=None)


def ended(task: Task, phase: Phase, reason: str, message: str, now: datetime) -> TaskStatus:
    status = task.status.blocked_by(None, now)
    if status.phase.waiting:
        status = status.without_conditions(["Scheduled"])
    went_wrong = phase in (Phase.FAILED, Phase.INTERRUPTED)
    return replace(
        status.moved_to(phase, now),
        error=shorten(message, _LONGEST_ERROR) if went_wrong else None,
        retry_at=None,
        transfer=None,
        install_end_time=status.install_end_time and min(status.install_end_time, now),
    ).with_condition("Completed", phase is Phase.COMPLETED, reason, message, now)


def completed(task: Task, now: datetime, **fields: object) -> TaskStatus:
    return replace(ended(task, Phase.COMPLETED, "Completed", "The task completed", now), **fields)


def plan_failure(
    task: Task,
    failure: Blocker | Loss,
    now: datetime,
    phase: Phase = Phase.FAILED,
    *,
    effects: Sequence[Effect] = (),
    after: Sequence[Effect] = (),
) -> Plan:
    """End the task, or have it wait for a retry without ever being seen as ended."""
    launched = task.status.started_at
    if task.runs_on and launched and now - launched > _SETTLED_AFTER:
        task = replace(task, status=replace(task.status, retries=0))
    status = ended(task, phase, failure.reason, failure.message, now)
    if _tries_again(task, phase):
        pause = timedelta(seconds=min(2 ** min(status.retries, 16), _LONGEST_BACKOFF_SECONDS))
        wait = Blocker("BackingOff", f"Trying again after {format_duration(pause)}: {status.error}")
        status = replace(
            waiting(rearmed(status, now), wait, now),
            error=status.error,
            retries=status.retries + 1,
            retry_at=now + pause,
        )
    cancelled = failure.reason == "Cancelled"
    return Plan(
        status, effects, after, [] if cancelled else [Event(failure.reason, failure.message)]
    )


def first_ending(
    task: Task,
    default_deadline: timedelta,
    now: datetime,
    loss: Loss | None = None,
    outages: Outages = NO_OUTAGES,
) -> Loss | None:
    """Return what will end the running attempt first, unless its result comes before."""
    endings = [loss] if loss else []
    if (why := task.metadata.annotations.get(CANCEL)) is not None:
        endings.append(Loss("Cancelled", why or "The task was cancelled", now))
    since = task.status.started_at if task.status.phase is Phase.RUNNING else None
    since = since and (task.status.install_end_time or since)
    if since and (seconds := task.spec.active_deadline_seconds):
        message = f"No result within spec.activeDeadlineSeconds ({seconds})"
        due = outages.deadline(since, timedelta(seconds=seconds))
        endings.append(Loss("DeadlineExceeded", message, due))
    elif since and default_deadline and not task.spec.daemon:
        message = (
            f"No result within {format_duration(default_deadline)}, the operator's "
            "--task-deadline; the device may have dropped the task"
        )
        moved = task.status.transfer.last_progress_time if task.status.transfer else since
        due = outages.deadline(max(since, moved), default_deadline)
        endings.append(Loss("NoResult", message, due))
    return min(endings, key=lambda ending: ending.due, default=None)


def plan_ending(task: Task, ending: Loss, now: datetime, stop: Sequence[Effect]) -> Plan:
    phase = Phase.FAILED if ending.reason == "DeadlineExceeded" else Phase.INTERRUPTED
    return plan_failure(task, ending, now, phase, after=stop)


def _tries_again(task: Task, phase: Phase) -> bool:
    spec = task.spec
    # A broadcast's own tasks do the retrying.
    if spec.broadcast or CANCEL in task.metadata.annotations:
        return False
    if spec.restart_policy == "OnInterruption" and phase is not Phase.INTERRUPTED:
        return False
    if spec.daemon and spec.restart_policy == "Always":
        return True
    return spec.restarts and task.status.retries < spec.backoff_limit


def _wiped(status: TaskStatus) -> TaskStatus:
    status = replace(status, results=None, results_ref=None, error=None, latest_metrics=None)
    return replace(status, timing=None, install_end_time=None).without_conditions(["Completed"])
