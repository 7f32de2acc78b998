"""Deletes a Machine in order: hooks, the drain, more hooks, the instance, and the Node."""

import dataclasses
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.domains.machines.api.machine import Machine, MachineStatus, Phase
from farshore.domains.machines.plans.drain import DRAINED, Evict, plan_drain
from farshore.domains.machines.plans.instances import DeleteInstance
from farshore.domains.machines.plans.machine import (
    EXISTS,
    ObservedMachine,
    describe,
    stamped,
    with_hooks,
)
from farshore.kube.nodes import NODE
from farshore.runtime.plan import THEN, Delete, Effect, Plan, outcome_of

_DELETED = "InstanceDeleted"
_PAUSE = timedelta(seconds=5)


def plan_removal(machine: Machine, seen: ObservedMachine, now: datetime) -> Plan:
    if not seen.ours:
        # Every provider uses the same finalizer, and this one belongs to another provider.
        return Plan(keep_finalizer=True)
    if seen.gone:
        return Plan(effects=[DeleteInstance(machine), THEN, *_forget_node(seen)])
    if seen.instance and not machine.provider_id:  # Without it, the Node would be left behind.
        return Plan(effects=describe(machine, seen.instance), keep_finalizer=True)

    status = replace(with_hooks(machine, now), phase=Phase.DELETING)
    hooks = machine.spec.lifecycle_hooks
    if status.reason(EXISTS) == _DELETED:
        return _release(seen)
    if not status.holds(DRAINED):
        step = Plan(status) if hooks.pre_drain else plan_drain(machine, status, seen, now)
    else:
        step = Plan(status) if hooks.pre_terminate else _terminate(machine, status, seen, now)
    assert isinstance(step.status, MachineStatus)
    return dataclasses.replace(step, status=stamped(machine, step.status, now), keep_finalizer=True)


def _terminate(
    machine: Machine, status: MachineStatus, seen: ObservedMachine, now: datetime
) -> Plan:
    """Delete the instance, even if none is listed, since a half-made one leaves resources too."""
    tried = outcome_of(DeleteInstance, seen.outcomes)
    if tried and tried.error:
        message = f"The instance cannot be deleted: {tried.error}"
        status = status.stating(EXISTS, None, now, "DeleteError", message)
    if tried is None or tried.error:
        return Plan(status, after=[DeleteInstance(machine)])
    if seen.provider_error:
        status = status.stating(EXISTS, None, now, "ErrorCheckingProvider", seen.provider_error)
    elif seen.instance:
        status = status.stating(EXISTS, True, now, "Terminating", "Waiting for the instance to go")
    else:
        status = status.stating(EXISTS, False, now, _DELETED, "The instance is deleted")
    return Plan(status, wake_at=now + _PAUSE)


def _release(seen: ObservedMachine) -> Plan:
    # Nothing runs there now, so pods that wait for their kubelet can be deleted, and
    # be replaced a minute before the garbage collector would allow it.
    stuck = [pod for pod in seen.pods if pod.deleting]
    if stuck and not outcome_of(Evict, seen.outcomes):
        return Plan(effects=[Evict(stuck, 0)], keep_finalizer=True)
    return Plan(effects=_forget_node(seen))


def _forget_node(seen: ObservedMachine) -> list[Effect]:
    return [Delete(NODE, seen.node)] if seen.node else []
