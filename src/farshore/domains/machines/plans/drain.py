"""Drains a Node through the eviction API, which honours disruption budgets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from farshore.core.errors import some_of
from farshore.domains.machines.api.machine import Machine, MachineStatus
from farshore.domains.machines.plans.machine import ObservedMachine
from farshore.formats.units import parse_duration
from farshore.kube.nodes import NODE, Node
from farshore.kube.objects import Object
from farshore.runtime.blocker import Subject
from farshore.runtime.plan import Effect, Event, Patch, Plan, outcome_of

DRAINED = "Drained"
SKIP = "machine.openshift.io/exclude-node-draining"
_REFUSED = "DrainError"
_PAUSE = timedelta(seconds=1)
_PAUSE_AFTER_REFUSAL = timedelta(seconds=5)


@dataclass(frozen=True)
class Evict(Effect):
    """Evict pods. The outcome maps each pod that was refused to the cause."""

    pods: Sequence[Object]
    grace_seconds: int | None = None

    def __str__(self) -> str:
        grace = "" if self.grace_seconds is None else f" within {self.grace_seconds}s"
        return f"evict {_names(self.pods)}{grace}"


def plan_drain(
    machine: Machine, status: MachineStatus, seen: ObservedMachine, now: datetime
) -> Plan:
    """Plan the next step of a drain. The drain is over once its status says so."""

    def over(reason: str, message: str, *, warning: bool = False) -> Plan:
        done = status.stating(DRAINED, True, now, reason, message)
        return Plan(done, events=[Event(reason, message, warning)])

    def waiting(
        reason: str, message: str, pause: timedelta, *effects: Effect, pod: Subject | None = None
    ) -> Plan:
        held = status.stating(DRAINED, False, now, reason, message, pod)
        events = [Event("DrainRequeued", message)] if reason == _REFUSED and held != status else []
        return Plan(held, after=effects, events=events, wake_at=now + pause)

    node = seen.node
    if SKIP in machine.metadata.annotations or node is None:
        return over("DrainSkipped", f"It is annotated {SKIP}" if node else "It has no Node")
    # A kubelet that is silent or gone will never confirm that a pod has stopped.
    silent = node.readiness.status == "Unknown" or not (seen.instance or seen.provider_error)
    pods = [pod for pod in seen.pods if _must_go(pod) and not (silent and pod.deleting)]
    if _overdue(machine, status, now):
        message = f"spec.nodeDrainTimeout has passed. Left behind: {_names(pods) or 'no pod'}"
        return over("DrainTimedOut", message, warning=True)
    if not node.spec.unschedulable:
        if node.in_control_plane and seen.cordoned_control_plane:
            others = some_of(seen.cordoned_control_plane)
            message = f"Waiting while another control-plane Node is cordoned: {others}"
            return waiting("DrainBlocked", message, _PAUSE_AFTER_REFUSAL)
        return waiting("Draining", f"Cordoning {node.name}", _PAUSE, _cordon(node))
    if not pods:
        return over("DrainSucceeded", f"{node.name} is drained")

    tried = outcome_of(Evict, seen.outcomes)
    if tried and isinstance(tried.value, Mapping) and tried.value:
        causes = [f"{pod} ({cause})" for pod, cause in sorted(tried.value.items())]
        namespace, _, name = min(tried.value).partition("/")
        message, first = f"Cannot evict {some_of(causes, 5)}", Subject("Pod", name, namespace)
        return waiting(_REFUSED, message, _PAUSE_AFTER_REFUSAL, pod=first)
    staying = [pod for pod in pods if not pod.deleting]
    effects = [Evict(staying, 1 if silent else None)] if staying and not tried else []
    if effects and status.reason(DRAINED) == _REFUSED:  # The refusal stands until it is lifted.
        return Plan(status, after=effects)
    return waiting("Draining", f"Waiting for the pods of {node.name} to stop", _PAUSE, *effects)


def _cordon(node: Node) -> Patch:
    return Patch(NODE, node, {"spec": {"unschedulable": True}})


def _must_go(pod: Object) -> bool:
    mirror = "kubernetes.io/config.mirror" in pod.metadata.annotations
    return not mirror and not (pod.owner and pod.owner.kind == "DaemonSet")


def _overdue(machine: Machine, status: MachineStatus, now: datetime) -> bool:
    started = status.condition(DRAINED)
    try:
        limit = parse_duration(machine.spec.node_drain_timeout or "0")
    except ValueError:  # The CRD accepts a timeout that is too long to represent.
        return False
    return bool(started and limit and now >= started.last_transition_time + limit)


def _names(pods: Sequence[Object]) -> str:
    return some_of(sorted(str(pod.key) for pod in pods))
