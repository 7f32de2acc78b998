"""Plans a broadcast, which has one pinned Task per device and one overall result.

Each device thus gets an attempt of its own, with the retries, deadline and stop of any task.
"""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

import msgspec
from msgspec.structs import replace

from farshore.core.errors import shorten, some_of
from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.task import CANCEL, Phase, PropletSelector, Target, Task
from farshore.domains.edge.plans.causes import NO_DEVICE
from farshore.domains.edge.plans.children import cancel, create_child, refused_creation
from farshore.domains.edge.plans.outages import Outages
from farshore.domains.edge.plans.placement import Device
from farshore.domains.edge.plans.verdicts import (
    LARGEST_INLINE_RESULT,
    completed,
    plan_failure,
    started,
)
from farshore.models.references import PREFIX
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Create, Delete, Effect, InvalidSpec, Outcome, Plan

MOST_TARGETS = 2000
PATIENCE = timedelta(minutes=1)
"""How long a broadcast waits for a first device, or for one of its devices to come back."""


def plan_broadcast_start(task: Task, devices: Sequence[Device], now: datetime) -> Plan:
    """Record the devices in status. The next pass creates their tasks."""
    if len(devices) > MOST_TARGETS:
        raise InvalidSpec(f"{len(devices)} Proplets match; a broadcast takes {MOST_TARGETS}")
    # The hash separates runs, and earlier broadcasts of this name whose tasks still exist.
    run = hashlib.sha256(task.attempt_id(task.status.attempt + 1).encode()).hexdigest()[:6]
    targets = tuple(Target(each.name, f"{task.name}-{run}-{each.name}") for each in devices)
    return Plan(started(task, f"{len(devices)} Proplets", now, devices=targets))


def plan_broadcast(
    task: Task,
    group: Group,
    children: Mapping[str, Task],
    outcomes: Sequence[Outcome],
    now: datetime,
    outages: Outages,
) -> Plan:
    targets = tuple(_updated(each, children.get(each.task)) for each in task.status.devices or ())
    task = replace(task, status=replace(task.status, devices=targets))
    current = {target.task for target in targets}
    effects: list[Effect] = [
        Delete(group.task, child)
        for name, child in children.items()
        if name not in current and not child.deleting
    ]
    if all(target.phase for target in targets):
        verdict = _plan_verdict(task, children, now)
        return Plan(verdict.status, effects, events=verdict.events)

    status = task.status
    creates = [_create(task, group, t) for t in targets if not t.phase and t.task not in children]
    if creates and (refused := refused_creation(task, outcomes)):
        status = status.blocked_by(refused, now, "Started")
    else:
        message = f"Started on {len(targets)} Proplets"
        status = status.with_condition("Started", True, "Running", message, now)

    alarms = []
    for child in children.values():
        if (why := task.metadata.annotations.get(CANCEL)) is not None:
            effects += cancel(group, [child], why)
        elif (wait := child.status.condition("Scheduled")) and wait.reason in NO_DEVICE:
            if now >= (limit := outages.deadline(wait.last_transition_time, PATIENCE)):
                effects += cancel(group, [child], wait.message)
            else:
                alarms.append(limit)
    return Plan(status, [*effects, *creates], wake_at=min(alarms, default=None))


def _updated(target: Target, child: Task | None) -> Target:
    if target.phase or child is None or not child.status.phase.ended:
        return target
    cause = child.status.condition("Completed")
    error = shorten(cause.message, 200) if cause and cause.status == "False" else None
    return replace(target, phase=child.status.phase, error=error)


def _create(task: Task, group: Group, target: Target) -> Create:
    spec = replace(
        task.spec,
        proplet_selector=PropletSelector(target.proplet),
        model_ref=f"{PREFIX}{task.status.model}" if task.status.model else "",
        broadcast=False,
        schedule="",
        is_recurring=False,
    )
    labels = {group.qualify("broadcast"): task.name}
    return create_child(group.task, target.task, group.task, task, labels=labels, spec=spec)


def _plan_verdict(task: Task, children: Mapping[str, Task], now: datetime) -> Plan:
    targets = task.status.devices or ()
    results: dict[str, object] | None = {
        target.proplet: child.status.results_ref or child.status.results or ""
        for target in targets
        if target.phase is Phase.COMPLETED and (child := children.get(target.task))
    }
    if len(msgspec.json.encode(results)) > LARGEST_INLINE_RESULT:
        results = None  # Each device's task still has its own result.
    failed = [target.proplet for target in targets if target.phase is not Phase.COMPLETED]
    if not failed:
        return Plan(completed(task, now, results=results))
    task = replace(task, status=replace(task.status, results=results or None))
    message = f"{len(failed)} of {len(targets)} Proplets did not complete: {some_of(failed)}"
    return plan_failure(task, Blocker.terminal("Failed", message), now)
