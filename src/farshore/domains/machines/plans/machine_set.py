"""Keeps a MachineSet at its size."""

import base64
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, islice

import msgspec
from msgspec.structs import replace

from farshore.core.errors import some_of
from farshore.domains.machines.api.machine import MACHINE, Machine
from farshore.domains.machines.api.machine_set import MACHINE_SET, MachineSet, MachineSetStatus
from farshore.kube.nodes import Node
from farshore.runtime.blocker import refusal
from farshore.runtime.plan import THEN, Create, Delete, Effect, InvalidSpec, Outcome, Patch, Plan

READY = "MachinesReady"
_MARKS = ("machine.openshift.io/delete-machine", "machine.openshift.io/cluster-api-delete-machine")
_BURST = 50


@dataclass(frozen=True)
class ObservedSet:
    machines: Sequence[Machine]
    """All the Machines of the namespace."""
    nodes: Mapping[str, Node]
    """The Nodes, by the name of the Machine that each is linked to."""
    outcomes: Sequence[Outcome] = ()


def plan_set(group: MachineSet, seen: ObservedSet | None, now: datetime) -> Plan:
    if seen is None:
        return Plan()
    check_set(group)
    members = [machine for machine in seen.machines if _is_member(group, machine)]
    taken = {machine.name for machine in seen.machines}
    used = next(n for n in count(group.status.names_used) if _name(group, n) not in taken)

    adoptions = [_adopt(group, machine) for machine in members if machine.owner is None]
    lacking = group.spec.replicas - len(members)
    scaling: list[Effect]
    if lacking >= 0:
        names = islice(_free_names(group, used, taken), min(lacking, _BURST))
        scaling = [_create(group, name) for name in names]
    else:
        leaving = _in_leaving_order(group, members, now)[: min(-lacking, _BURST)]
        scaling = [Delete(MACHINE, machine) for machine in leaving]
    effects = [*adoptions, THEN, *scaling] if adoptions else scaling

    status, wake_at = _tally(group, members, seen.nodes, now)
    if effects and (refused := refusal(seen.outcomes, "ScalingFailed", started=True)):
        status = status.stating(READY, False, now, "ScalingFailed", refused.message)
    return Plan(replace(status, names_used=used), effects, wake_at=wake_at)


def refuse_set(group: MachineSet, cause: str, now: datetime) -> MachineSetStatus:
    return replace(
        group.status.stating(READY, False, now, "InvalidSpec", cause),
        observed_generation=group.metadata.generation,
        error_reason="InvalidConfiguration",
        error_message=cause,
    )


def check_set(group: MachineSet) -> None:
    spec = group.spec
    if spec.replicas < 0:
        raise InvalidSpec("spec.replicas is negative")
    if fault := spec.selector.fault:
        raise InvalidSpec(fault)
    if not str(spec.selector):
        raise InvalidSpec("spec.selector is empty, and would take every Machine")
    if not spec.selector.matches(spec.template.metadata.labels):
        raise InvalidSpec("spec.selector does not match spec.template.metadata.labels")


def _is_member(group: MachineSet, machine: Machine) -> bool:
    free = machine.owner is None or machine.owner.uid == group.uid
    return free and not machine.deleting and group.spec.selector.matches(machine.metadata.labels)


def _name(group: MachineSet, number: int) -> str:
    """Derive a Machine's name, so that a create whose reply was lost repeats with the same name."""
    digest = hashlib.sha256(f"{group.uid}/{number}".encode()).digest()
    return f"{group.name[:57].rstrip('.')}-{base64.b32encode(digest).decode()[:5].lower()}"


def _free_names(group: MachineSet, first: int, taken: set[str]) -> Iterator[str]:
    return (name for number in count(first) if (name := _name(group, number)) not in taken)


def _create(group: MachineSet, name: str) -> Create:
    template = group.spec.template
    metadata = {
        "generateName": f"{group.name}-",
        "labels": template.metadata.labels,
        "annotations": template.metadata.annotations,
    }
    return Create.child(MACHINE, name, MACHINE_SET, group, metadata, spec=template.spec)


def _adopt(group: MachineSet, machine: Machine) -> Patch:
    others = [each for each in machine.metadata.owner_references if each.uid != group.uid]
    owners = msgspec.to_builtins([*others, MACHINE_SET.owner_reference(group)])
    return Patch(MACHINE, machine, {"metadata": {"ownerReferences": owners}})


def _in_leaving_order(group: MachineSet, members: list[Machine], now: datetime) -> list[Machine]:
    def rank(machine: Machine) -> tuple[bool, bool, float, str]:
        marked = any(mark in machine.metadata.annotations for mark in _MARKS)
        failed = bool(machine.status.error_reason or machine.status.error_message)
        born = (machine.metadata.creation_timestamp or now).timestamp()
        by_policy = {"Oldest": born, "Newest": -born}.get(
            group.spec.delete_policy or "", float(machine.status.node_ref is not None)
        )
        return not marked, not failed, by_policy, machine.name

    return sorted(members, key=rank)


def _tally(
    group: MachineSet, members: list[Machine], nodes: Mapping[str, Node], now: datetime
) -> tuple[MachineSetStatus, datetime | None]:
    """Return the status, and when the next Machine will become available."""
    spec = group.spec
    available_at = {
        machine.name: (node.readiness.last_transition_time or now)
        + timedelta(seconds=min(spec.min_ready_seconds, 2**31))
        for machine in members
        if (node := nodes.get(machine.name)) and node.readiness.status == "True"
    }
    pending = [at for at in available_at.values() if at > now and spec.min_ready_seconds > 0]
    labels = spec.template.metadata.labels.items()
    status = replace(
        group.status,
        replicas=len(members),
        fully_labeled_replicas=sum(labels <= each.metadata.labels.items() for each in members),
        ready_replicas=len(available_at),
        available_replicas=len(available_at) - len(pending),
        observed_generation=group.metadata.generation,
        label_selector=str(spec.selector),
        error_reason=None,
        error_message=None,
    )
    late = sorted((each for each in members if each.name not in available_at), key=lambda m: m.name)
    if failed := [f"{m.name}: {m.status.error_message}" for m in late if m.status.error_message]:
        status = status.stating(READY, False, now, "MachineFailed", some_of(failed, 3))
    elif late:
        message = f"No Ready Node yet for {some_of([each.name for each in late])}"
        status = status.stating(READY, False, now, "WaitingForNodes", message)
    elif len(members) != spec.replicas:
        status = status.stating(READY, False, now, "Scaling", f"Scaling to {spec.replicas}")
    else:
        status = status.stating(READY, True, now)
    return status, min(pending, default=None)
