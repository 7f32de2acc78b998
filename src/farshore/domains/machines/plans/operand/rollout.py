"""What the operand's rollout still waits for."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from farshore.core.errors import some_of
from farshore.domains.machines.api.builtin import Part
from farshore.domains.machines.api.machine import Machine, Phase
from farshore.domains.machines.api.machine_set import MachineSet
from farshore.domains.machines.plans.operand.objects import CONTROLLERS, HANDLER, PartKey
from farshore.runtime.blocker import Blocker, Severity

_WAITING, _STUCK = "RollingOut", "RolloutStuck"


def wait_for_rollout(
    live: Mapping[PartKey, Part], settle_time: timedelta, now: datetime
) -> Blocker | None:
    """Return what the rollout waits for, given objects that exist and have not drifted."""
    for piece, part in live.items():
        if part.deleting:
            return Blocker(
                _STUCK, f"{piece.kind.name} {part.name} is being deleted", Severity.STALLED
            )
    deployment = live[CONTROLLERS]
    status, name = deployment.status, f"Deployment {deployment.name}"
    if status.observed_generation < deployment.metadata.generation:
        return Blocker(_WAITING, f"{name} has not been picked up yet")
    if status.condition("Progressing").reason == "ProgressDeadlineExceeded":
        return Blocker(_STUCK, f"{name} has exceeded its progress deadline", Severity.STALLED)
    available = status.condition("Available")
    updated = status.updated_replicas == status.replicas == deployment.spec["replicas"]
    if not updated or status.unavailable_replicas or available.status != "True":
        return Blocker(
            _WAITING, f"{name} has no ready pod of its newest version, or still an older pod"
        )
    if now < (settled := (available.last_transition_time or now) + settle_time):
        return Blocker(_WAITING, f"{name} has not been available for long yet", retry_at=settled)
    if (handler := live.get(HANDLER)) and (
        handler.status.observed_generation < handler.metadata.generation
        or handler.status.updated_number_scheduled != handler.status.desired_number_scheduled
        or handler.status.number_unavailable
    ):
        return Blocker(_WAITING, f"DaemonSet {handler.name} is not rolled out")
    return None


def wait_for_machines(sets: Sequence[MachineSet], machines: Sequence[Machine]) -> Blocker | None:
    """Wait for the first workers, since an installer takes Available to mean that they exist."""
    members = {
        group.name: [each for each in machines if group.spec.selector.matches(each.metadata.labels)]
        for group in sets
    }
    if off := [each.name for each in sets if len(members[each.name]) != each.spec.replicas]:
        return Blocker(
            _WAITING, f"These MachineSets do not have their replicas: {some_of(sorted(off))}"
        )
    running = {m.uid for each in members.values() for m in each if m.status.phase == Phase.RUNNING}
    if sum(each.spec.replicas for each in sets) > 1 and len(running) < 2:
        return Blocker(_WAITING, "Fewer than 2 Machines are Running")
    return None
