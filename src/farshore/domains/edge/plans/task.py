"""Plans a Task, which waits, starts, and ends exactly once per run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.core.errors import shorten
from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.task import CANCEL, LastRun, PastRun, Phase, Task, TaskStatus
from farshore.domains.edge.plans import broadcast
from farshore.domains.edge.plans.attempt import AttemptState, plan_attempt, stop
from farshore.domains.edge.plans.batch import Batch, plan_batch, plan_batch_start, runs_as_batch_job
from farshore.domains.edge.plans.causes import NO_DEVICE
from farshore.domains.edge.plans.children import cancel
from farshore.domains.edge.plans.dependencies import Dependencies, Skip, gate
from farshore.domains.edge.plans.effects import Pulling, TaskInputs, check_spec, start_command
from farshore.domains.edge.plans.expiry import plan_expiry, time_to_live
from farshore.domains.edge.plans.placement import Device
from farshore.domains.edge.plans.schedule import alarm_for, with_schedule, with_tick_used
from farshore.domains.edge.plans.steering import RETRY, plan_retry
from farshore.domains.edge.plans.verdicts import ended, plan_failure, rearmed, started, waiting
from farshore.models.references import Pin
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import InvalidSpec, Outcome, Plan

_RECENT_RUNS = 10
_RECHECK_NEEDED = timedelta(seconds=10)
_QUICK_PULL = timedelta(seconds=1)
"""If a pull ends within this time, its task needs no status write to say that it waits."""


@dataclass(frozen=True, kw_only=True)
class ObservedTask:
    group: Group
    default_deadline: timedelta = timedelta()
    default_ttl: timedelta = timedelta()

    # These are for a waiting task. Each is read only if all before it allow the task to run.
    dependencies: Dependencies = field(default_factory=dict)
    cycle: Sequence[str] = ()
    model: Pin | None = None
    """The version that the task would fix if it started now."""
    placement: Device | list[Device] | Blocker | None = None
    """The chosen device, or a list of devices for a broadcast."""
    inputs: TaskInputs | Pulling | Blocker = field(default_factory=TaskInputs)

    # These are for a task that runs on a device, as a batch Job or as a broadcast.
    progress: AttemptState = field(default_factory=AttemptState)
    batch: Batch = field(default_factory=Batch)
    children: Mapping[str, Task] = field(default_factory=dict)
    outcomes: Sequence[Outcome] = ()

    needed: bool = False
    """Whether an unfinished task or job still needs this task's result."""


def plan_task(task: Task, seen: ObservedTask, now: datetime) -> Plan:
    status = task.status
    if RETRY in task.metadata.annotations:
        again = status.phase.ended and status.phase is not Phase.COMPLETED
        return plan_retry(seen.group.task, task, rearmed(status, now) if again else None)
    if status.phase.waiting:
        return _plan_waiting(_prepared(task, now), seen, now)
    if status.phase.ended:
        return _plan_ended(task, seen, now)
    if status.devices:
        return broadcast.plan_broadcast(
            task, seen.group, seen.children, seen.outcomes, now, seen.progress.outages
        )
    if status.batch_job:
        return plan_batch(task, seen.group, seen.batch, seen.default_deadline, now)
    return plan_attempt(task, seen.progress, seen.default_deadline, now)


def is_due(task: Task, dependencies: Dependencies, now: datetime) -> bool:
    """Whether the task lacks only a device. Only then should it reserve one."""
    task = _prepared(task, now)
    steered = CANCEL in task.metadata.annotations or RETRY in task.metadata.annotations
    return not (steered or _not_before(task, now) or gate(task, dependencies))


def plan_removal(task: Task, seen: ObservedTask, now: datetime) -> Plan:
    """Stop a deleted task. A daemon runs on after it completes, so it is stopped in any phase."""
    may_run = task.status.phase is Phase.RUNNING or task.spec.daemon
    return Plan(effects=stop(task) if may_run else [])


def refuse_task(task: Task, message: str, now: datetime) -> TaskStatus:
    if task.status.phase.ended:  # Its schedule was made invalid between two runs.
        task = replace(task, status=rearmed(task.status, now))
    status = ended(task, Phase.FAILED, "InvalidSpec", message, now)
    *others, verdict = sorted(status.conditions, key=lambda each: each.type == "Completed")
    return replace(
        status,
        conditions=(*others, replace(verdict, observed_generation=task.metadata.generation)),
        created_at=task.metadata.creation_timestamp,
        next_run=None,
        schedule=None,
    )


def _prepared(task: Task, now: datetime) -> Task:
    check_spec(task.spec)
    status = replace(task.status, created_at=task.metadata.creation_timestamp)
    return replace(task, status=with_schedule(task, status, now))


def _not_before(task: Task, now: datetime) -> datetime | None:
    moment = task.status.retry_at or task.status.next_run
    return moment if moment and moment > now else None


def _plan_waiting(task: Task, seen: ObservedTask, now: datetime) -> Plan:
    status = task.status
    if seen.cycle:
        raise InvalidSpec(f"spec.dependsOn forms a cycle: {' -> '.join(seen.cycle)}")
    if (why := task.metadata.annotations.get(CANCEL)) is not None:
        # A task that has failed before stays failed, and is not marked as skipped.
        phase = Phase.FAILED if status.error else Phase.SKIPPED
        return Plan(ended(task, phase, "Cancelled", status.error or why or "Cancelled", now))
    if moment := _not_before(task, now):
        if not status.retry_at:
            status = waiting(status, Blocker("WaitingForSchedule", "Waiting for nextRun"), now)
        return Plan(status, wake_at=alarm_for(moment, now))

    given_up = replace(task, status=with_tick_used(task, status, now))
    task = replace(task, status=replace(status, model=status.model or seen.model))
    match gate(task, seen.dependencies) or seen.placement, seen.inputs:
        case Skip(message), _:
            return Plan(ended(given_up, Phase.SKIPPED, "Skipped", message, now))
        case Blocker() as wait, _ if task.spec.broadcast and wait.reason in NO_DEVICE:
            status = waiting(status, wait, now)
            since = max(each.last_transition_time for each in status.conditions)
            limit = seen.progress.outages.deadline(since, broadcast.PATIENCE)
            if now >= limit:
                return plan_failure(given_up, Blocker.terminal(wait.reason, wait.message), now)
            return Plan(status, wake_at=limit)
        case (Blocker() as blocker, _) | (_, Blocker() as blocker):
            if blocker.is_terminal:
                return plan_failure(given_up, blocker, now)
            return Plan(waiting(status, blocker, now), wake_at=blocker.retry_at)
        case _, Pulling(pull, since):
            if now < (slow_from := (since or now) + _QUICK_PULL):
                return Plan(effects=[pull.start], wake_at=slow_from)
            return Plan(waiting(status, Blocker("Pulling", f"Pulling {pull.shown}"), now))
        case list(devices), _:
            return broadcast.plan_broadcast_start(task, devices, now)
        case Device() as device, TaskInputs() as inputs:
            return _plan_start(task, seen.group, device, inputs, now)
    return Plan(status, wake_at=now)  # It became due between the observation and the plan.


def _plan_start(
    task: Task, group: Group, device: Device, inputs: TaskInputs, now: datetime
) -> Plan:
    if group.legacy and runs_as_batch_job(task, device):
        if task.spec.model_ref:
            raise InvalidSpec("spec.modelRef needs our agent, and this task would be a batch Job")
        return plan_batch_start(task, device, now)
    status = started(
        task,
        device.name,
        now,
        assigned_proplet=device.name if group.legacy else device.id,
        entity_id=device.id,
        proplet_name=device.name,
        module_ref=str(inputs.module.ref) if inputs.module else None,
    )
    start = start_command(task, task.attempt_id(status.attempt), device.id, inputs)
    return Plan(status, after=[start], keep_finalizer=task.spec.daemon)


def _plan_ended(task: Task, seen: ObservedTask, now: datetime) -> Plan:
    status, verdict = task.status, task.status.condition("Completed")
    if verdict and verdict.reason == "InvalidSpec":
        if verdict.observed_generation != task.metadata.generation:
            return Plan(rearmed(status, now))
    elif task.spec.recurs and CANCEL not in task.metadata.annotations:
        status = with_schedule(task, status, now)
        if status.next_run and now < status.next_run:
            return Plan(status, wake_at=alarm_for(status.next_run, now))
        last = LastRun(
            status.phase, status.finished_at, status.results, status.results_ref, status.error
        )
        error = status.error and shorten(status.error, 200)
        past = PastRun(status.phase, status.started_at, status.finished_at, error)
        recent = (past, *(status.recent_runs or ()))[:_RECENT_RUNS]
        return Plan(
            replace(rearmed(status, now), last_run=last, recent_runs=recent),
            after=stop(task) if task.occupied_device else [],
        )

    if task.occupied_device:
        return plan_attempt(task, seen.progress, seen.default_deadline, now)
    if (why := task.metadata.annotations.get(CANCEL)) is not None and task.spec.daemon:
        if stops := cancel(seen.group, seen.children.values(), why):  # A broadcast has such tasks.
            return Plan(effects=stops)
        if task.runs_on:
            return plan_failure(task, Blocker.terminal("Cancelled", why), now, Phase.INTERRUPTED)
    ttl = time_to_live(task.spec.ttl_seconds_after_finished, seen.default_ttl)
    if ttl is None or task.owner or (task.spec.daemon and status.devices):
        return Plan()
    if seen.needed:
        return Plan(wake_at=now + _RECHECK_NEEDED)
    return plan_expiry(seen.group.task, task, status.finished_at, ttl, now)
