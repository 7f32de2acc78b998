"""Plans a task while a device runs it."""

from collections.abc import Sequence, ValuesView
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

import msgspec
from msgspec.structs import replace

from farshore.artifacts.refs import Ref
from farshore.domains.edge.api.metrics import Usage
from farshore.domains.edge.api.task import Phase, Task, TaskStatus, Timing, Transfer
from farshore.domains.edge.plans.causes import Loss, store_unavailable
from farshore.domains.edge.plans.effects import (
    Acknowledge,
    Pulling,
    SendStop,
    StoreResult,
    TaskInputs,
    start_command,
)
from farshore.domains.edge.plans.outages import NO_OUTAGES, Outages
from farshore.domains.edge.plans.verdicts import (
    LARGEST_INLINE_RESULT,
    completed,
    first_ending,
    plan_ending,
    plan_failure,
)
from farshore.kube.errors import Invalid
from farshore.mqtt.messages import LARGEST_RESULT, LONGEST_INSTALL_SECONDS, Durations, Result
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Effect, InvalidSpec, Outcome, Plan, outcome_of

_DEEPEST_RESULT = 100
_FIRST_SAMPLE_AFTER = timedelta(seconds=5)
_SAMPLE_PERIOD = timedelta(minutes=1)
_TRANSFER_PERIOD = timedelta(seconds=15)


@dataclass(frozen=True, kw_only=True)
class AttemptState:
    """What the link knows of the attempt."""

    caught_up: bool = False
    """Whether we are connected, and have taken in all that the broker had queued for us."""
    outages: Outages = NO_OUTAGES
    result: Result | Ref | Blocker | None = None
    """What the device answered, the payload that it sent as its answer, or why it cannot."""
    transfer: Transfer | None = None
    loss: Loss | None = None
    usage: Usage | None = None
    durations: Durations | None = None
    is_installing: bool | None = None
    resend: TaskInputs | Pulling | Blocker | None = None
    """The inputs with which to send the `start` again, if it may not have reached the device."""
    outcomes: Sequence[Outcome] = ()


def plan_attempt(
    task: Task, progress: AttemptState, default_deadline: timedelta, now: datetime
) -> Plan:
    task = _with_install_time(task, progress.is_installing, now)
    stored = task.status
    if progress.result and stored.phase is Phase.RUNNING:
        measured = replace(stored, latest_metrics=progress.usage or stored.latest_metrics)
        return _plan_result(replace(task, status=measured), progress, now)
    if not progress.caught_up:
        return Plan()  # The result may be waiting at the broker, so silence proves nothing.

    latest = replace(stored, transfer=progress.transfer or stored.transfer)
    ending = first_ending(
        replace(task, status=latest), default_deadline, now, progress.loss, progress.outages
    )
    if ending and now >= ending.due:
        return plan_ending(task, ending, now, stop(task))

    status = latest if _is_transfer_due(stored, progress.transfer, now) else stored
    resend: list[Effect] = (
        [progress.resend.pull.start] if isinstance(progress.resend, Pulling) else []
    )
    if isinstance(progress.resend, TaskInputs) and task.device:
        if module := progress.resend.module:
            status = replace(status, module_ref=str(module.ref))
        # The attempt may be running, so an invalid edit of the spec does not fail it.
        with suppress(InvalidSpec):
            resend.append(start_command(task, task.attempt_id(), task.device, progress.resend))

    alarms = [ending.due] if ending else []
    if isinstance(progress.resend, Blocker) and progress.resend.retry_at:
        alarms.append(progress.resend.retry_at)
    if progress.usage and progress.usage != stored.latest_metrics:
        if now >= (due := _next_sample(task, now)):
            status = replace(status, latest_metrics=progress.usage)
        else:
            alarms.append(due)
    return Plan(status, after=resend, wake_at=min(alarms, default=None))


def _with_install_time(task: Task, is_installing: bool | None, now: datetime) -> Task:
    """While a device installs, status has the latest time at which that may end."""
    end, training = task.status.install_end_time, task.spec.training
    if is_installing and end is None and training and training.app:
        end = now + timedelta(seconds=LONGEST_INSTALL_SECONDS)
    elif end and is_installing is False:
        end = min(end, now)
    else:
        return task
    return replace(task, status=replace(task.status, install_end_time=end))


def stop(task: Task) -> list[Effect]:
    return [SendStop(task.attempt_id(), task.device)] if task.device else []


def _is_transfer_due(status: TaskStatus, transfer: Transfer | None, now: datetime) -> bool:
    """Whether to write a transfer's progress. One that takes only seconds costs no write."""
    if transfer is None:
        return False
    if (last := status.transfer) and not last.is_done:
        return transfer.is_done or now >= last.last_progress_time + _TRANSFER_PERIOD
    return not transfer.is_done and now >= (status.started_at or now) + _FIRST_SAMPLE_AFTER


def _next_sample(task: Task, now: datetime) -> datetime:
    """Return when to write usage next. A short task's usage is written with its result."""
    if (last := task.status.latest_metrics) and last.timestamp:
        return last.timestamp + _SAMPLE_PERIOD
    return task.status.started_at + _FIRST_SAMPLE_AFTER if task.status.started_at else now


def _timing(task: Task, durations: Durations | None, now: datetime) -> Timing | None:
    if not (task.spec.makes_update and task.status.started_at):
        return None
    total = max(0, round((now - task.status.started_at).total_seconds(), 3))
    if durations is None:
        return Timing(total)
    return Timing(total, durations.fetch, durations.run, max(0, round(total - durations.total, 3)))


def _plan_result(task: Task, progress: AttemptState, now: datetime) -> Plan:
    result, outcomes = progress.result, progress.outcomes
    assert result
    timing = _timing(task, progress.durations, now)
    if isinstance(result, Blocker):
        return plan_failure(task, result, now, after=stop(task))
    if isinstance(result, Ref):
        return Plan(completed(task, now, results_ref=str(result), timing=timing))
    if result.error and result.interrupted:
        return plan_failure(
            task, Blocker.terminal("PropletRestarted", result.error), now, Phase.INTERRUPTED
        )
    store = StoreResult(task, result.results)
    stored = outcome_of(store, outcomes)
    refusals = [each.error for each in outcomes if isinstance(each.error, Invalid)]
    if refusals and not (stored or result.error):
        return Plan(effects=[store])  # An inline module may have left it no room.
    if stored and stored.error:
        # The broker is acknowledged, so that other results get through. The receipt is held back.
        blocker = store_unavailable(f"The result waits to be stored: {stored.error}", now)
        status = task.status if refusals else task.status.blocked_by(blocker, now)
        return Plan(status, [Acknowledge(task.attempt_id()), store], wake_at=blocker.retry_at)
    if refusal := next(iter(refusals), None):
        # Acknowledge first: if this status is refused too, other results must still get through.
        failure = Blocker.terminal("ResultRefused", f"The result could not be stored: {refusal}")
        return plan_failure(task, failure, now, effects=[Acknowledge(task.attempt_id())])
    if result.error:
        return plan_failure(task, Blocker.terminal("Failed", result.error), now)
    if stored:
        return Plan(completed(task, now, results_ref=str(stored.value), timing=timing))

    if _nests_deeper(result.results, _DEEPEST_RESULT):
        message = f"The result is nested more than {_DEEPEST_RESULT} levels deep"
        return plan_failure(task, Blocker.terminal("ResultTooLarge", message), now)
    size = len(msgspec.json.encode(result.results))
    if size > LARGEST_RESULT:
        message = f"The result has {size} bytes; the limit is {LARGEST_RESULT}"
        return plan_failure(task, Blocker.terminal("ResultTooLarge", message), now)
    if task.spec.makes_update or size > LARGEST_INLINE_RESULT:
        return Plan(effects=[store])
    return Plan(completed(task, now, results=None if result.results == "" else result.results))


def _nests_deeper(value: object, limit: int) -> bool:
    """Whether a value nests too deeply. What just decodes may be too deep to encode again."""
    level = [value]
    for _ in range(limit):
        parts = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for part in parts if isinstance(part, list | ValuesView) for item in part]
        if not level:
            return False
    return True
