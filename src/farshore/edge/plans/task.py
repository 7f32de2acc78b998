"""A task's life: wait, start, and end in exactly one verdict."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import msgspec
from msgspec.structs import replace

from farshore.edge.api.task import Phase, Task, TaskStatus
from farshore.edge.plans.causes import Loss, Wait
from farshore.edge.plans.commands import Acknowledge, SendStop, check_spec, start_command
from farshore.edge.plans.dependencies import Dependencies, Skip, gate
from farshore.edge.plans.placement import Device
from farshore.errors import shorten
from farshore.runtime.plan import Effect, Event, InvalidSpec, Plan
from farshore.units import format_duration
from farshore.wire.messages import Result

LARGEST_RESULT = 256 * 1024
_LONGEST_ERROR = 4096


@dataclass(frozen=True, kw_only=True)
class Seen:
    default_deadline: timedelta

    # Of a task that waits:
    dependencies: Dependencies = field(default_factory=dict)
    cycle: Sequence[str] = ()
    placement: Device | Wait | None = None
    """Asked for only once the dependencies allow the task to run."""

    # Of one that runs:
    sent: bool = False
    result: Result | None = None
    loss: Loss | None = None
    caught_up: bool = False
    """Whether we are connected, and have taken in all that the broker had queued for us."""
    refusal: str = ""
    """Why the API server refused the last status."""


def plan_task(task: Task, seen: Seen, now: datetime) -> Plan:
    if task.status.phase.waiting:
        return _plan_waiting(task, seen, now)
    if task.status.phase is Phase.RUNNING:
        return _plan_running(task, seen, now)
    return Plan()


def plan_removal(task: Task, seen: Seen, now: datetime) -> Plan:
    """A daemon completes at its launch and runs on, so it is stopped whatever its phase."""
    may_run = task.status.phase is Phase.RUNNING or task.spec.daemon
    return Plan(effects=_stop(task) if may_run else [])


def refuse_task(task: Task, message: str, now: datetime) -> TaskStatus:
    return _ended(_dated(task), Phase.FAILED, "InvalidSpec", message, now)


def _plan_waiting(task: Task, seen: Seen, now: datetime) -> Plan:
    check_spec(task.spec)
    if seen.cycle:
        raise InvalidSpec(f"spec.dependsOn forms a cycle: {' -> '.join(seen.cycle)}")

    match gate(task, seen.dependencies) or seen.placement:
        case Skip(message):
            return Plan(_ended(_dated(task), Phase.SKIPPED, "Skipped", message, now))
        case Wait(reason, message):
            return Plan(_dated(task).with_condition("Scheduled", False, reason, message, now))
        case Device() as device:
            return _plan_start(task, device, seen, now)
        case None:
            raise ValueError("a task that is due was given no placement")


def _plan_start(task: Task, device: Device, seen: Seen, now: datetime) -> Plan:
    attempt = task.status.attempt + 1
    status = (
        replace(
            _dated(task).moved_to(Phase.RUNNING, now),
            attempt=attempt,
            assigned_proplet=device.id,
            proplet_name=device.name,
            started_at=now,
            results=None,
            error=None,
        )
        .with_condition("Scheduled", True, "Scheduled", f"Assigned to {device.name}", now)
        .with_condition("Started", True, "Running", f"Started on {device.name}", now)
        .without_conditions(["Completed"])
    )
    start = start_command(task, task.attempt_id(attempt), device.id, seen.dependencies)
    return Plan(status, after=[start], hold=task.spec.daemon)


def _plan_running(task: Task, seen: Seen, now: datetime) -> Plan:
    if seen.result:
        return _plan_result(task, seen.result, seen.refusal, now)
    if not seen.caught_up:
        return Plan()  # The result may be waiting at the broker, so no silence means anything.

    endings = [each for each in (seen.loss, _deadline(task, seen.default_deadline)) if each]
    first = min(endings, key=lambda ending: ending.due, default=None)
    if first and now >= first.due:
        phase = Phase.FAILED if first.reason == "DeadlineExceeded" else Phase.INTERRUPTED
        return _plan_failure(task, phase, first.reason, first.message, now, after=_stop(task))

    resend = []
    if not seen.sent and (device := task.status.assigned_proplet):
        # The attempt may well be under way, so a start that can't be built again fails nothing.
        with suppress(InvalidSpec):
            resend.append(start_command(task, task.attempt_id(), device, seen.dependencies))
    return Plan(effects=resend, wake_at=first.due if first else None)


def _plan_result(task: Task, result: Result, refusal: str, now: datetime) -> Plan:
    if refusal:
        # Acknowledged first: if this status is refused too, other results must still get through.
        message = f"The result could not be stored: {refusal}"
        effects = [Acknowledge(task.attempt_id())]
        return _plan_failure(task, Phase.FAILED, "ResultRefused", message, now, effects=effects)
    if result.error and result.interrupted:
        return _plan_failure(task, Phase.INTERRUPTED, "PropletRestarted", result.error, now)
    if result.error:
        return _plan_failure(task, Phase.FAILED, "Failed", result.error, now)
    if (size := len(msgspec.json.encode(result.results))) > LARGEST_RESULT:
        message = f"The result has {size} bytes; the limit is {LARGEST_RESULT}"
        return _plan_failure(task, Phase.FAILED, "ResultTooLarge", message, now)
    status = _ended(task.status, Phase.COMPLETED, "Completed", "The task completed", now)
    return Plan(replace(status, results=None if result.results == "" else result.results))


def _plan_failure(
    task: Task,
    phase: Phase,
    reason: str,
    message: str,
    now: datetime,
    *,
    effects: Sequence[Effect] = (),
    after: Sequence[Effect] = (),
) -> Plan:
    status = _ended(task.status, phase, reason, message, now)
    return Plan(status, effects=effects, after=after, events=[Event(reason, message)])


def _deadline(task: Task, default: timedelta) -> Loss | None:
    started = task.status.started_at
    if started and (seconds := task.spec.active_deadline_seconds):
        message = f"No result within spec.activeDeadlineSeconds ({seconds})"
        return Loss("DeadlineExceeded", message, started + timedelta(seconds=seconds))
    if started and default and not task.spec.daemon:
        message = (
            f"No result within {format_duration(default)}, the operator's --task-deadline; "
            "the device may have dropped the task"
        )
        return Loss("NoResult", message, started + default)
    return None


def _ended(
    status: TaskStatus, phase: Phase, reason: str, message: str, now: datetime
) -> TaskStatus:
    went_wrong = phase in (Phase.FAILED, Phase.INTERRUPTED)
    if status.phase.waiting:
        status = status.without_conditions(["Scheduled"])
    return replace(
        status.moved_to(phase, now), error=shorten(message, _LONGEST_ERROR) if went_wrong else None
    ).with_condition("Completed", phase is Phase.COMPLETED, reason, message, now)


def _dated(task: Task) -> TaskStatus:
    return replace(task.status, created_at=task.metadata.creation_timestamp)


def _stop(task: Task) -> list[Effect]:
    device = task.status.assigned_proplet
    return [SendStop(task.attempt_id(), device)] if device else []
