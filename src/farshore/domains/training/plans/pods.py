"""Classifies a job's pods by their outcome, with the help of the records in status."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from farshore.domains.training.api.job import PodOutcome, PodRecord, ReplicaStatus
from farshore.domains.training.plans.layout import Layout, Slot
from farshore.domains.training.plans.master_wait import is_stranded
from farshore.kube.pods import Pod


@dataclass
class PodClassification:
    records: dict[str, PodRecord] = field(default_factory=dict)
    """What status must remember from now on."""
    running: list[Slot] = field(default_factory=list)
    ready: set[Slot] = field(default_factory=set)
    """Those of the running replicas that are ready."""
    succeeded: set[Slot] = field(default_factory=set)
    failed: dict[Slot, Pod] = field(default_factory=dict)
    lost: list[Slot] = field(default_factory=list)
    """Replicas whose pod had started, and has been deleted by someone else since the last pass."""
    crashed: list[Slot] = field(default_factory=list)
    """Replicas whose main container has been restarted in place since then."""
    restarts: int = 0
    """How many restarts in place there have been since then."""


def classify_pods(layout: Layout[Any], pods: Mapping[str, Pod]) -> PodClassification:
    classified = PodClassification()
    # We delete these ourselves, so even if the job grows again, their end is no failure.
    classified.records = {
        name: discarded(pod) for name, pod in pods.items() if name not in layout.slots
    }
    for name, slot in layout.slots.items():
        pod, record = pods.get(name), layout.job.status.pods.get(name)
        if record and record.fate is PodOutcome.SUCCEEDED:
            classified.records[name] = record
            classified.succeeded.add(slot)
            continue
        if record and not (pod and pod.uid == record.uid):
            if record.fate is PodOutcome.STARTED:
                classified.lost.append(slot)
            record = None
        if record and record.fate is PodOutcome.DISCARDED:
            classified.records[name] = record
        elif pod and pod.interrupted:
            classified.records[name] = discarded(pod)
            if record or pod.phase != "Pending":
                classified.lost.append(slot)
        elif pod and is_stranded(layout, slot, pod):
            classified.records[name] = discarded(pod)
        elif pod:
            _enter(classified, layout, slot, pod, record.restarts if record else 0)
    return classified


def _enter(
    classified: PodClassification, layout: Layout[Any], slot: Slot, pod: Pod, counted: int
) -> None:
    role = layout.roles[slot.role]
    spec = role.template.spec
    theirs = {each.name for each in (*spec.init_containers, *spec.containers)}
    restarts = max(counted, sum(c.restart_count for c in pod.containers if c.name in theirs))
    if restarts > counted and role.restart_policy != "Never":
        classified.restarts += restarts - counted
        if (main := pod.container(role.main.name)) and main.restart_count:
            classified.crashed.append(slot)
    # A sidecar would hide the failure for ever. After a success, it may still have work to do.
    hides_failure = pod.outliving(role.main.name) and pod.exit_code(role.main.name)
    phase = "Failed" if hides_failure else pod.phase
    if phase == "Succeeded":
        classified.succeeded.add(slot)
    elif phase == "Failed":
        classified.failed[slot] = pod
    elif phase == "Running":
        classified.running.append(slot)
        if pod.status.having("Ready"):
            classified.ready.add(slot)
    if phase != "Pending" or restarts:
        fate = PodOutcome(phase) if phase in ("Succeeded", "Failed") else PodOutcome.STARTED
        classified.records[slot.name] = PodRecord(pod.uid, fate, restarts)


def discarded(pod: Pod) -> PodRecord:
    return PodRecord(pod.uid, PodOutcome.DISCARDED)


def tally(layout: Layout[Any], classified: PodClassification) -> dict[str, ReplicaStatus]:
    active, succeeded, failed = (
        Counter(slot.role for slot in slots)
        for slots in (classified.running, classified.succeeded, classified.failed)
    )

    def selector(role: str) -> str:
        labels = layout.labels(role) if layout.scalable else {}
        return ",".join(f"{name}={value}" for name, value in labels.items())

    return {
        role: ReplicaStatus(active[role], succeeded[role], failed[role], selector(role))
        for role in layout.roles
    }


def is_under_way(layout: Layout[Any], classified: PodClassification) -> bool:
    """Whether the job is Running. Kueue takes that to mean that it has all the pods it needs."""
    started = Counter(
        slot.role for slot in (*classified.running, *classified.succeeded, *classified.failed)
    )
    enough = all(started[role] >= layout.fewest(role) for role in layout.roles)
    return enough and bool(classified.running)
