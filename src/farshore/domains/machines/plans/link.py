"""Finds a Machine's Node, and keeps the Machine's labels, annotations and taints on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import msgspec
from msgspec.structs import replace

from farshore.core.errors import some_of
from farshore.domains.machines.api.machine import Machine
from farshore.domains.machines.plans.machine import stamped
from farshore.kube.nodes import NODE, Node, Taint
from farshore.kube.objects import Manifest, ObjectReference
from farshore.runtime.blocker import refusal
from farshore.runtime.plan import Outcome, Patch, Plan

MACHINE_ANNOTATION = "machine.openshift.io/machine"
RECORD = "machine.openshift.io/applied-by-farshore"
LINKED = "NodeLinked"


@dataclass(frozen=True)
class Match:
    node: Node | None = None
    doubt: str = ""
    """Why no Node is linked, although some would match."""


@dataclass(frozen=True)
class ObservedLink:
    match: Match
    outcomes: Sequence[Outcome] = ()


class _Applied(msgspec.Struct, omit_defaults=True):
    """The keys that we have put on a Node, and so may change or remove."""

    labels: list[str] = []
    annotations: list[str] = []
    taints: list[str] = []


def is_linked(machine: Machine, node: Node) -> bool:
    ref = machine.status.node_ref
    return ref is not None and ref.name == node.name and ref.uid in ("", node.uid)


def find_node(machine: Machine, nodes: Sequence[Node], machines: Sequence[Machine]) -> Match:
    """Find a Machine's Node, given all Nodes and Machines with its provider ID or address."""
    fitting = [node for node in nodes if _fits(machine, node)]
    if held := next((node for node in fitting if is_linked(machine, node)), None):
        return Match(held)
    fitting = [node for node in fitting if _same_id(machine, node)] or fitting
    if len(fitting) > 1:
        return Match(doubt=f"Several Nodes match: {some_of(sorted(n.name for n in fitting))}")
    if not fitting:
        return Match()
    (node,) = fitting
    rivals = [each for each in machines if each.uid != machine.uid and _fits(each, node)]
    if _same_id(machine, node):
        rivals = [each for each in rivals if _same_id(each, node)]
    return Match(doubt=f"Another Machine matches {node.name} too") if rivals else Match(node)


def plan_link(machine: Machine, seen: ObservedLink | None, now: datetime) -> Plan:
    if seen is None:
        return Plan()
    status, node = machine.status, seen.match.node
    if node is None:
        if seen.match.doubt:
            status = status.stating(LINKED, False, now, "Ambiguous", seen.match.doubt)
        elif status.node_ref:
            status = status.stating(LINKED, False, now, "NodeMissing", "Its Node is gone")
        elif machine.provider_id or machine.internal_ip:
            status = status.stating(LINKED, False, now, "NoNode", "No Node has joined for it yet")
        return Plan(stamped(machine, status, now))

    patch = _node_patch(machine, node)
    refused = refusal(seen.outcomes, "NodeNotUpdated", started=True) if patch else None
    cause = ("NodeNotUpdated", refused.message) if refused else ()
    status = status.stating(LINKED, not refused, now, *cause)
    status = replace(status, node_ref=ObjectReference(kind="Node", name=node.name, uid=node.uid))
    status = stamped(machine, status, now)
    flipped = node.readiness.last_transition_time
    if flipped and status.last_updated and flipped > status.last_updated:
        status = replace(status, last_updated=flipped)
    return Plan(status, [Patch(NODE, node, patch)] if patch else [])


def _same_id(machine: Machine, node: Node) -> bool:
    return bool(machine.provider_id) and machine.provider_id == node.provider_id


def _fits(machine: Machine, node: Node) -> bool:
    if machine.provider_id and node.provider_id:
        return _same_id(machine, node)
    if machine.status.node_ref:  # Addresses and names are reused, so only a first link uses them.
        return is_linked(machine, node)
    return bool(machine.internal_ip) and machine.internal_ip == node.internal_ip


def _node_patch(machine: Machine, node: Node) -> Manifest:
    present, wanted = node.metadata, machine.spec.metadata
    try:
        before = msgspec.json.decode(present.annotations.get(RECORD, "{}"), type=_Applied)
    except msgspec.DecodeError:
        before = _Applied()
    own = (MACHINE_ANNOTATION, RECORD)
    notes = {name: value for name, value in wanted.annotations.items() if name not in own}
    labels, our_labels = _changes(present.labels, wanted.labels, before.labels)
    annotations, our_annotations = _changes(present.annotations, notes, before.annotations)
    taints, our_taints = _taints(node.spec.taints, machine.spec.taints, before.taints)

    record = msgspec.json.encode(_Applied(our_labels, our_annotations, our_taints)).decode()
    bookkeeping = {MACHINE_ANNOTATION: str(machine.key), RECORD: record}
    annotations |= _changes(present.annotations, bookkeeping, ())[0]
    patch: Manifest = {}
    if labels or annotations:
        patch["metadata"] = {"labels": labels, "annotations": annotations}
    if taints != list(node.spec.taints):
        patch["spec"] = {"taints": msgspec.to_builtins(taints)}
    return patch


def _changes(
    present: Mapping[str, str], wanted: Mapping[str, str], ours: Sequence[str]
) -> tuple[dict[str, str | None], list[str]]:
    """Return a merge patch, and the keys that are ours after it."""
    changes: dict[str, str | None] = {n: None for n in ours if n in present and n not in wanted}
    changes |= {name: value for name, value in wanted.items() if present.get(name) != value}
    return changes, sorted(name for name in wanted if name in changes or name in ours)


def _taints(
    present: Sequence[Taint], wanted: Sequence[Taint], ours: Sequence[str]
) -> tuple[list[Taint], list[str]]:
    had = {f"{each.key}:{each.effect}": each for each in present}
    asked = {f"{each.key}:{each.effect}": each for each in wanted}
    mine = {name: each for name, each in asked.items() if name in ours or name not in had}
    result = {name: each for name, each in had.items() if name in mine or name not in ours}
    for name, each in mine.items():
        if name not in had or had[name].value != each.value:
            result[name] = each
    return list(result.values()), sorted(mine)
