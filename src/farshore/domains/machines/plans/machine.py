"""Plans a Machine until it is deleted. Its one instance is never created a second time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.core.errors import shorten, some_of
from farshore.domains.machines.api.common import whole
from farshore.domains.machines.api.machine import (
    CLUSTER_LABEL,
    FINALIZER,
    INSTANCE_STATE,
    MACHINE,
    Machine,
    MachineStatus,
    Phase,
)
from farshore.domains.machines.plans.instances import CreateInstance, Instance, InvalidConfiguration
from farshore.kube.nodes import Node
from farshore.kube.objects import Manifest, Object
from farshore.runtime.plan import Event, Outcome, Patch, Plan, outcome_of

EXISTS = "InstanceExists"
_NOT_LISTED = "InstanceNotListed"
_MADE = (Phase.PROVISIONED, Phase.RUNNING)


@dataclass(frozen=True, kw_only=True)
class ObservedMachine:
    ours: bool = True
    """Whether a provider of ours serves the Machine, and no other controller does."""
    grace: timedelta
    instance: Instance | None = None
    provider_error: str = ""
    outcomes: Sequence[Outcome] = ()
    node: Node | None = None
    pods: Sequence[Object] = ()
    """The pods on the Node, once the Machine is being deleted."""
    cordoned_control_plane: Sequence[str] = ()
    gone: bool = False
    """Whether the Machine no longer exists, because somebody removed its finalizer."""

    def next_look(self, now: datetime) -> datetime:
        """Return when to poll the provider next, since providers send no events."""
        return now + max(self.grace / 2, timedelta(seconds=1))


def plan_machine(machine: Machine, seen: ObservedMachine, now: datetime) -> Plan:
    if not seen.ours:
        return Plan()
    if machine.status.phase == Phase.FAILED:
        return Plan(effects=_annotate_failed(machine))
    if message := _fault(machine):
        status = machine.status.stating("Valid", False, now, "FailedValidate", message)
        events = [Event("FailedValidate", message)] if status != machine.status else []
        return Plan(stamped(machine, status, now), events=events)

    status = with_hooks(machine, now).without_conditions(["Valid"])
    creation = outcome_of(CreateInstance, seen.outcomes)
    made = creation.value if creation and isinstance(creation.value, Instance) else None
    if instance := seen.instance or made:
        return _track(machine, status, instance, seen, now)
    if seen.provider_error:
        status = status.stating(EXISTS, None, now, "ErrorCheckingProvider", seen.provider_error)
        return Plan(stamped(machine, status, now), wake_at=seen.next_look(now))
    if machine.provider_id or status.addresses or status.phase in _MADE:
        return _miss(machine, status, seen, now)
    return _create(machine, status, creation.error if creation else None, now)


def stamped(machine: Machine, status: MachineStatus, now: datetime) -> MachineStatus:
    return status if status == machine.status else replace(status, last_updated=whole(now))


def with_hooks(machine: Machine, now: datetime) -> MachineStatus:
    status, hooks = machine.status, machine.spec.lifecycle_hooks
    for type, present in ("Drainable", hooks.pre_drain), ("Terminable", hooks.pre_terminate):
        names = some_of([f"{hook.name} of {hook.owner}" for hook in present])
        cause = ("HookPresent", f"Waiting for the hooks {names}") if present else ()
        status = status.stating(type, not present, now, *cause)
    return status


def describe(machine: Machine, instance: Instance) -> list[Patch]:
    """Return a patch that gives the Machine its instance's provider ID, labels and state."""
    metadata = machine.metadata
    if (
        machine.provider_id == instance.provider_id
        and instance.labels.items() <= metadata.labels.items()
        and metadata.annotations.get(INSTANCE_STATE) == instance.state
    ):
        return []
    marks = {"labels": dict(instance.labels), "annotations": {INSTANCE_STATE: instance.state}}
    patch: Manifest = {"metadata": marks, "spec": {"providerID": instance.provider_id}}
    return [Patch(MACHINE, machine, patch)]


def _fault(machine: Machine) -> str:
    if not machine.metadata.labels.get(CLUSTER_LABEL):
        return f"metadata.labels lacks {CLUSTER_LABEL}"
    return "" if machine.spec.provider_spec.value else "spec.providerSpec.value is missing"


def _create(
    machine: Machine, status: MachineStatus, error: Exception | None, now: datetime
) -> Plan:
    message = f"The instance cannot be created: {error}" if error else "It is being created"
    status = status.stating(EXISTS, False, now, "InstanceNotCreated", message)
    if isinstance(error, InvalidConfiguration):
        return _fail(machine, replace(status, error_reason="InvalidConfiguration"), str(error), now)
    status = replace(status, phase=Phase.PROVISIONING)
    return Plan(stamped(machine, status, now), after=[CreateInstance(machine)], keep_finalizer=True)


def _track(
    machine: Machine,
    status: MachineStatus,
    instance: Instance,
    seen: ObservedMachine,
    now: datetime,
) -> Plan:
    phase = Phase.RUNNING if status.node_ref else Phase.PROVISIONED
    status = replace(status.stating(EXISTS, True, now), phase=phase, addresses=instance.addresses)
    # Write the Machine once per pass, since a second write would have an outdated version.
    settled = status == machine.status and FINALIZER in machine.metadata.finalizers
    effects = describe(machine, instance) if settled else []
    return Plan(
        stamped(machine, status, now), effects, wake_at=seen.next_look(now), keep_finalizer=True
    )


def _miss(machine: Machine, status: MachineStatus, seen: ObservedMachine, now: datetime) -> Plan:
    """Handle a missing instance. A provider can lag, so only a lasting absence counts."""
    if status.reason(EXISTS) != _NOT_LISTED:
        status = status.without_conditions([EXISTS])  # A provider's errors prove no absence.
    status = status.stating(EXISTS, None, now, _NOT_LISTED, "The provider lists no such instance")
    condition = status.condition(EXISTS)
    assert condition
    if now < (deadline := condition.last_transition_time + seen.grace):
        wake_at = min(deadline, seen.next_look(now))
        return Plan(stamped(machine, status, now), wake_at=wake_at, keep_finalizer=True)
    message = "The instance is gone, and is never made again"
    return _fail(
        machine, status.stating(EXISTS, False, now, "InstanceMissing", message), message, now
    )


def _fail(machine: Machine, status: MachineStatus, message: str, now: datetime) -> Plan:
    status = replace(status, phase=Phase.FAILED, error_message=shorten(message))
    return Plan(
        stamped(machine, status, now), events=[Event("Failed", message)], keep_finalizer=True
    )


def _annotate_failed(machine: Machine) -> list[Patch]:
    if machine.metadata.annotations.get(INSTANCE_STATE) == "Unknown":
        return []
    return [Patch(MACHINE, machine, {"metadata": {"annotations": {INSTANCE_STATE: "Unknown"}}})]
