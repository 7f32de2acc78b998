"""How the CLI and the dashboard show and control Machines, their sets and health checks."""

from dataclasses import replace
from typing import Any

from farshore.domains.machines.api.builtin import POD
from farshore.domains.machines.api.health_check import HEALTH_CHECK, HealthCheck
from farshore.domains.machines.api.machine import MACHINE, Machine, Phase
from farshore.domains.machines.api.machine_set import MACHINE_SET, MachineSet
from farshore.domains.machines.plans.drain import DRAINED, SKIP
from farshore.domains.machines.plans.health import Rules
from farshore.domains.machines.plans.health_check import (
    ALLOWED,
    HEALTHY,
    PAUSED,
    TEMPLATE_AVAILABLE,
)
from farshore.domains.machines.plans.machine import EXISTS
from farshore.domains.machines.plans.machine_set import READY, check_set
from farshore.kube.kinds import DISRUPTION_BUDGET
from farshore.kube.objects import Key, Manifest, Model, Object
from farshore.kube.selectors import LabelSelector
from farshore.runtime.blocker import Blocker, Subject
from farshore.runtime.cluster import Cluster
from farshore.runtime.lookups import describe_node, look_for, look_up
from farshore.runtime.progress import Named, State, Step, View, Why
from farshore.runtime.status import Status

_SECTION = "Machines"
_MOST_MACHINES_ASKED_ABOUT = 32
_PROVIDER = "Fix the provider error. The operator retries automatically."
_REPLACE = "A failed Machine stays so. `farshore delete` it, and its set makes another."
_ADVICE = {
    "FailedValidate": "Correct the field that is named.",
    "HookPresent": "The hook's owner must take it out of spec.lifecycleHooks.",
    "DrainError": (
        "Give those pods room elsewhere, or loosen their disruption budget. "
        f"spec.nodeDrainTimeout limits the wait, and the annotation {SKIP} skips the drain."
    ),
    "DrainBlocked": "Wait for that Node, or `kubectl uncordon` it.",
    "InstanceNotCreated": _PROVIDER,
    "ErrorCheckingProvider": _PROVIDER,
    "DeleteError": _PROVIDER,
    "NoNode": "If that lasts, read the instance's boot log.",
    "NodeMissing": "`farshore delete` the Machine, unless a health check will.",
    "Ambiguous": "Give each Node and each Machine a providerID of its own.",
    "TooManyUnhealthy": "Repair some Machines by hand, or raise maxUnhealthy.",
    "ExternalRemediationTemplateNotFound": "Create the template that remediationTemplate names.",
    "SkippedNoController": "Repair or delete that Machine by hand.",
}
_UNSERVED = (
    "Check that an operator runs with --enable machines and a provider for its providerSpec. "
    "In openshift-machine-api, it needs --machine-controllers farshore too."
)


class _BudgetSpec(Model, frozen=True):
    selector: LabelSelector | None = None


class _BudgetStatus(Model, frozen=True):
    current_healthy: int = 0
    desired_healthy: int = 0


class _Budget(Object, frozen=True):
    spec: _BudgetSpec = _BudgetSpec()
    status: _BudgetStatus = _BudgetStatus()


_BUDGET = DISRUPTION_BUDGET.read_as(_Budget)


def _blocker(status: Status, *types: str) -> Blocker | None:
    """Return the blocker of the first of these conditions that does not hold."""
    found = (status.condition(type) for type in types)
    return next((each.blocker for each in found if each and each.status != "True"), None)


def _machine_step(machine: Machine) -> Step:
    status, node = machine.status, machine.status.node_ref
    step = Step(
        machine.name,
        State.WAITING,
        status.phase or "Submitted",
        about=Named(MACHINE.name, machine.name),
        facts={"Ready": "", "Node": node.name if node else ""},
    )
    if status.phase == Phase.FAILED:
        detail = status.error_message or ""
        return replace(step, state=State.FAILED, detail=detail, advice=_REPLACE)
    removal = ("Drainable", DRAINED, "Terminable", EXISTS)
    if blocker := _blocker(
        status, *(removal if machine.deleting else ("Valid", EXISTS, "NodeLinked"))
    ):
        return step.blocked_by(blocker, _ADVICE)
    if status.phase is None:
        return replace(step, detail="No controller has reconciled it", advice=_UNSERVED)
    healthy = status.phase == Phase.RUNNING and not machine.deleting
    return replace(step, state=State.SUCCEEDED if healthy else State.RUNNING)


def _members(group: MachineSet, cluster: Cluster) -> list[Machine]:
    return sorted(cluster.cache(MACHINE).owned_by(group), key=lambda each: each.name)


def _selected(check: HealthCheck, cluster: Cluster) -> list[Machine]:
    matches = check.spec.selector.matches
    here = cluster.cache(MACHINE).in_namespace(check.namespace)
    return sorted((each for each in here if matches(each.metadata.labels)), key=lambda m: m.name)


def _describe_set(group: MachineSet, cluster: Cluster) -> Step:
    status, machines = group.status, _members(group, cluster)
    step = Step(
        group.name,
        State.WAITING,
        "Submitted",
        steps=[_machine_step(each) for each in machines],
        facts={"Ready": f"{status.ready_replicas}/{group.spec.replicas}", "Node": ""},
    )
    if blocker := _blocker(status, READY):
        broken = blocker.reason in ("InvalidSpec", "ScalingFailed", "MachineFailed")
        state = State.FAILED if broken else State.RUNNING
        return replace(step, state=state, phase=blocker.reason).blocked_by(blocker, _ADVICE)
    if not status.observed_generation:
        return replace(step, detail="No controller has reconciled it", advice=_UNSERVED)
    if status.ready_replicas != group.spec.replicas or any(each.deleting for each in machines):
        return replace(step, state=State.RUNNING, phase="Scaling")
    return replace(step, state=State.SUCCEEDED, phase="Ready")


def _describe_check(check: HealthCheck, cluster: Cluster) -> Step:
    status = check.status
    step = Step(
        check.name,
        State.SUCCEEDED if status.conditions else State.WAITING,
        "Healthy" if status.conditions else "Submitted",
        steps=[_machine_step(each) for each in _selected(check, cluster)],
        facts={"Ready": f"{status.current_healthy}/{status.expected_machines}", "Node": ""},
    )
    if (blocker := _blocker(status, ALLOWED, TEMPLATE_AVAILABLE, HEALTHY)) is None:
        return step
    state = State.WAITING if blocker.reason in ("Paused", "DetectedUnhealthy") else State.FAILED
    return replace(step, state=state, phase=blocker.reason).blocked_by(blocker, _ADVICE)


async def _explain_machine(machine: Machine, cluster: Cluster) -> Why:
    step, ref = _machine_step(machine), machine.status.node_ref
    node = await describe_node(cluster.client, ref.name if ref else "")
    path = [step, node] if node else [step]
    if node and step.blocker and step.blocker.reason == "DrainError":
        held = await _held_pod(step.blocker.subject, cluster)
        budgets = "".join(f". {each.about}: {each.detail}" for each in held[1:])
        return Why([*path, *held], f"The drain is blocked. {step.detail}{budgets}", step.advice)
    if node and node.state is State.FAILED and not step.detail:
        cause = f"The node {node.name} is not ready: {node.detail}"
        return Why(path, cause, _ADVICE["NodeMissing"])
    return Why(path, step.detail, step.advice)


async def _held_pod(subject: Subject | None, cluster: Cluster) -> list[Step]:
    """Return steps for the pod that cannot be evicted, and for the budget that protects it."""
    key = Key(subject.namespace, subject.name) if subject else None
    if key is None or (pod := await look_up(cluster.client, POD, key)) is None:
        return []
    steps = [Step(pod.name, State.WAITING, "NotEvicted", about=Named(POD.name, pod.name))]
    for budget in await look_for(cluster.client, _BUDGET, pod.namespace) or []:
        if budget.spec.selector and budget.spec.selector.matches(pod.metadata.labels):
            has, needs = budget.status.current_healthy, budget.status.desired_healthy
            detail = f"needs {needs} healthy, and has {has}"
            about = Named(_BUDGET.name, budget.name)
            return [*steps, Step(budget.name, State.WAITING, "Blocking", detail, about=about)]
    return steps


async def _explain_through(step: Step, machines: list[Machine], cluster: Cluster) -> Why:
    suspects = sorted(machines, key=lambda each: not _machine_step(each).detail)
    for machine in () if step.advice else suspects[:_MOST_MACHINES_ASKED_ABOUT]:
        if (why := await _explain_machine(machine, cluster)).cause:
            return why.under(step)
    return Why.of(step)


async def _explain_set(group: MachineSet, cluster: Cluster) -> Why:
    return await _explain_through(_describe_set(group, cluster), _members(group, cluster), cluster)


async def _explain_check(check: HealthCheck, cluster: Cluster) -> Why:
    step = _describe_check(check, cluster)
    return await _explain_through(step, _selected(check, cluster), cluster)


def _pause(check: HealthCheck, paused: bool) -> Manifest:
    return {"metadata": {"annotations": {PAUSED: "" if paused else None}}}


VIEWS: list[View[Any]] = [
    View(
        MACHINE_SET,
        _describe_set,
        [MACHINE],
        section=_SECTION,
        explain=_explain_set,
        check=check_set,
    ),
    View(
        MACHINE,
        lambda machine, cluster: _machine_step(machine),
        section=_SECTION,
        explain=_explain_machine,
    ),
    View(
        HEALTH_CHECK,
        _describe_check,
        [MACHINE],
        section=_SECTION,
        explain=_explain_check,
        suspend=_pause,
        check=lambda check: Rules(check.spec),
    ),
]
