"""Remediates the Machines that a health check finds unhealthy, unless there are too many."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import msgspec
from msgspec.structs import replace

from farshore.core.errors import some_of
from farshore.domains.machines.api.health_check import HealthCheck, HealthCheckStatus
from farshore.domains.machines.api.machine import MACHINE, Machine, Phase
from farshore.domains.machines.plans.health import EXTERNAL, Rules
from farshore.kube.nodes import Node
from farshore.kube.objects import Kind, Manifest, Object, OwnerReference
from farshore.runtime.blocker import refusal
from farshore.runtime.plan import Create, Delete, Effect, Event, Outcome, Patch, Plan

ALLOWED = "RemediationAllowed"
HEALTHY = "MachinesHealthy"
TEMPLATE_AVAILABLE = "ExternalRemediationTemplateAvailable"
PAUSED = "cluster.x-k8s.io/paused"
_STRATEGY = "machine.openshift.io/remediation-strategy"
_TEMPLATE_PAUSE = timedelta(seconds=30)


@dataclass(frozen=True)
class Remediator:
    """A remediation template, and the requests of its kind."""

    kind: Kind[Object]
    template: Manifest
    requests: Mapping[str, Object] = field(default_factory=dict)


@dataclass(frozen=True)
class ObservedCheck:
    machines: Sequence[Machine]
    """All the Machines of the namespace."""
    nodes: Mapping[str, Node]
    """The Nodes, by the name of the Machine that each is linked to."""
    remediator: Remediator | None = None
    template_error: str = ""
    outcomes: Sequence[Outcome] = ()


def plan_check(check: HealthCheck, seen: ObservedCheck | None, now: datetime) -> Plan:
    if seen is None:
        return Plan()
    if PAUSED in check.metadata.annotations:
        return Plan(check.status.stating(ALLOWED, False, now, "Paused", f"Annotated {PAUSED}"))
    rules = Rules(check.spec)
    selected = [m for m in seen.machines if check.spec.selector.matches(m.metadata.labels)]
    machines = {each.name: each for each in sorted(selected, key=lambda each: each.name)}
    ailing = {
        name: unhealthy_reason
        for name, machine in machines.items()
        if (unhealthy_reason := rules.unhealthy_reason(machine, seen.nodes.get(name), now))
    }
    most = rules.most_unhealthy(len(machines))
    status = _with_template(check, _count(check, len(machines), len(ailing), most, now), seen, now)

    effects = _delete_requests(
        [each for name, each in machines.items() if name not in ailing], seen
    )
    events, ownerless = [], []
    failure = refusal(seen.outcomes, "RemediationFailed", started=True)
    due = [name for name, each in ailing.items() if each.due and each.due <= now]
    for name in due if len(ailing) <= most else ():
        remedy = _remedy(check, machines[name], seen)
        effects += remedy or ()
        if remedy is None:
            ownerless.append(name)
        elif remedy and not failure:
            reason = "MachineDeleted" if isinstance(remedy[0], Delete) else "RemediationRequested"
            events.append(Event(reason, f"{name} {ailing[name].cause}"))

    causes = some_of([f"{name} {each.cause}" for name, each in ailing.items()])
    if failure and effects:
        reason, causes = "RemediationFailed", failure.message
    elif ownerless:
        reason = "SkippedNoController"
        causes += f". Nothing would replace {some_of(ownerless)}, which is therefore kept"
    else:
        reason = "DetectedUnhealthy" if ailing else ""
    status = status.stating(HEALTHY, not reason, now, reason, causes)

    timers = [each.due for each in ailing.values() if each.due and each.due > now]
    if check.spec.remediation_template:  # The template's kind can be any, so it is polled.
        timers.append(now + _TEMPLATE_PAUSE)
    # Scaling up or down is no cause for a warning.
    alarming = due or any(not each.routine for each in ailing.values())
    events += _events(
        check.status, status, [TEMPLATE_AVAILABLE, *([ALLOWED, HEALTHY] if alarming else [])]
    )
    return Plan(status, effects, events=events, wake_at=min(timers, default=None))


def refuse_check(check: HealthCheck, cause: str, now: datetime) -> HealthCheckStatus:
    status = check.status.stating(ALLOWED, False, now, "InvalidSpec", cause)
    return replace(status, remediations_allowed=0)


def _count(
    check: HealthCheck, total: int, ailing: int, most: int, now: datetime
) -> HealthCheckStatus:
    status = replace(
        check.status,
        expected_machines=total,
        current_healthy=total - ailing,
        remediations_allowed=min(max(most - ailing, 0), 2**31 - 1),
    )
    limit = f"maxUnhealthy {check.spec.max_unhealthy} allows {most} of {total}"
    if most == 0 and total:
        limit += ", so no Machine is ever remediated at this size"
    if ailing > most:
        return status.stating(
            ALLOWED, False, now, "TooManyUnhealthy", f"{ailing} unhealthy: {limit}"
        )
    return status.stating(ALLOWED, True, now, "", limit)


def _with_template(
    check: HealthCheck, status: HealthCheckStatus, seen: ObservedCheck, now: datetime
) -> HealthCheckStatus:
    if check.spec.remediation_template is None:
        return status.without_conditions([TEMPLATE_AVAILABLE])
    reason = "" if seen.remediator else "ExternalRemediationTemplateNotFound"
    return status.stating(TEMPLATE_AVAILABLE, not reason, now, reason, seen.template_error)


def _remedy(check: HealthCheck, machine: Machine, seen: ObservedCheck) -> list[Effect] | None:
    """Choose the remediation. Return None if it is a deletion that nothing would replace."""
    if check.spec.remediation_template:
        remediator = seen.remediator
        if remediator is None or machine.name in remediator.requests:
            return []
        return [_request(remediator, machine)]
    by_host = check.metadata.annotations.get(_STRATEGY) == "external-baremetal"
    if by_host and machine.status.phase != Phase.FAILED:
        patch = Patch(MACHINE, machine, {"metadata": {"annotations": {EXTERNAL: ""}}})
        return [] if EXTERNAL in machine.metadata.annotations else [patch]
    return [Delete(MACHINE, machine)] if machine.owner else None


def _request(remediator: Remediator, machine: Machine) -> Create:
    given = remediator.template.get("metadata") or {}
    owner = OwnerReference(MACHINE.api_version, MACHINE.name, machine.name, machine.uid)
    metadata = {name: given[name] for name in ("labels", "annotations") if name in given}
    metadata["ownerReferences"] = [msgspec.to_builtins(owner)]
    manifest = remediator.kind.manifest(machine.key, metadata=metadata)
    return Create(remediator.kind, remediator.template | manifest)


def _delete_requests(healthy: Sequence[Machine], seen: ObservedCheck) -> list[Effect]:
    if (remediator := seen.remediator) is None:
        return []
    return [
        Delete(remediator.kind, request)
        for machine in healthy
        if (request := remediator.requests.get(machine.name))
        and not request.deleting
        and any(owner.uid == machine.uid for owner in request.metadata.owner_references)
    ]


def _events(old: HealthCheckStatus, new: HealthCheckStatus, types: Sequence[str]) -> list[Event]:
    """Return one Event for each change for the worse, however many passes see it."""
    return [
        Event("RemediationRestricted" if each.type == ALLOWED else each.reason, each.message)
        for each in new.conditions
        if each.type in types and each.status == "False" and each not in old.conditions
    ]
