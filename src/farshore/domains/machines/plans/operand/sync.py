"""Plans one pass over the operand, and the ClusterOperator's status."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.domains.machines.api.builtin import Part
from farshore.domains.machines.api.config import ClusterOperator, OperatorStatus
from farshore.domains.machines.api.machine import Machine
from farshore.domains.machines.api.machine_set import MachineSet
from farshore.domains.machines.plans.operand.drift import repairs
from farshore.domains.machines.plans.operand.inputs import BadInput, Inputs, LateInput, configure
from farshore.domains.machines.plans.operand.objects import CONTROLLERS, PartKey, operand
from farshore.domains.machines.plans.operand.rollout import wait_for_machines, wait_for_rollout
from farshore.kube.objects import Key
from farshore.runtime.blocker import Blocker, Severity, refusal
from farshore.runtime.plan import Effect, Event, Outcome, Plan

KEY = Key("", "machine-api")
ROLLED_OUT = "RolledOut"

_FINE = "AsExpected"
_INITIALIZING = ("Initializing", "Operator is initializing")
_PROGRESS_DEADLINE = timedelta(minutes=10)
_UPGRADE_PATIENCE = timedelta(minutes=20)


@dataclass(frozen=True)
class ObservedOperand:
    inputs: Inputs
    live: Mapping[PartKey, Part]
    sets: Sequence[MachineSet] = ()
    machines: Sequence[Machine] = ()
    outcomes: Sequence[Outcome] = ()


def plan_operand(operator: ClusterOperator, seen: ObservedOperand | None, now: datetime) -> Plan:
    if seen is None:
        return Plan()
    settings = seen.inputs.settings
    release = settings.release_version
    versions = ({"name": "operator", "version": release},) if release else ()
    upgrading = operator.status.versions != versions
    status = _opened(operator.status, settings.component_namespace, now)
    progress = ("SyncingResources", f"Progressing towards operator: {release}")
    if upgrading:
        status = status.with_condition("Progressing", True, *progress, now)
    elif not _is_first_install(status):
        status = status.with_condition("Progressing", False, _FINE, "", now)

    effects: list[Effect] = []
    # During an upgrade, problems that may resolve themselves are given more time.
    patience = _UPGRADE_PATIENCE if upgrading else timedelta()
    try:
        wanted = operand(configure(seen.inputs))
    except (BadInput, LateInput) as error:
        severity = Severity.STALLED if isinstance(error, BadInput) else Severity.WAITING
        wait: Blocker | None = Blocker(type(error).__name__, str(error), severity)
    else:
        effects = repairs(wanted, seen.live)
        if effects and (failure := refusal(seen.outcomes, "Refused", started=True)):
            wait = failure
        else:
            patience = _PROGRESS_DEADLINE + settings.rollout_settle_time
            live = {piece: part for piece, part in seen.live.items() if piece in wanted}
            wait = (
                Blocker("Updating", "The operand is being updated")
                if effects
                else _wait(status, live, seen, now)
            )
        if wait is None:
            state = f"available at operator: {release}" if wanted else "in NoOp mode"
            return _plan(operator, _succeeded(replace(status, versions=versions), state, now))

    assert wait
    status, wake_at = _waiting(status, wait, patience, seen.live.get(CONTROLLERS), now)
    return _plan(operator, status, effects, wake_at)


def _wait(
    status: OperatorStatus, live: Mapping[PartKey, Part], seen: ObservedOperand, now: datetime
) -> Blocker | None:
    if not live:
        return None
    wait = wait_for_rollout(live, seen.inputs.settings.rollout_settle_time, now)
    if wait is None and _is_first_install(status):
        return wait_for_machines(seen.sets, seen.machines)
    return wait


def _is_first_install(status: OperatorStatus) -> bool:
    available = status.condition("Available")
    return available is None or available.reason == "Initializing"


def _opened(status: OperatorStatus, namespace: str, now: datetime) -> OperatorStatus:
    for type, holds, cause in (
        ("Available", False, _INITIALIZING),
        ("Progressing", True, _INITIALIZING),
        ("Degraded", False, (_FINE, "")),
    ):
        if status.condition(type) is None:
            status = status.with_condition(type, holds, *cause, now)
    status = status.with_condition("Upgradeable", True, "", "", now)
    return replace(status, related_objects=_related(namespace))


def _succeeded(status: OperatorStatus, state: str, now: datetime) -> OperatorStatus:
    return (
        status.with_condition(
            "Available", True, _FINE, f"Cluster Machine API Operator is {state}", now
        )
        .with_condition("Progressing", False, _FINE, "", now)
        .with_condition("Degraded", False, _FINE, "", now)
        .with_condition(ROLLED_OUT, True, _FINE, "", now)
    )


def _waiting(
    status: OperatorStatus,
    wait: Blocker,
    patience: timedelta,
    deployment: Part | None,
    now: datetime,
) -> tuple[OperatorStatus, datetime | None]:
    status = status.with_condition(ROLLED_OUT, False, "Waiting", wait.message, now)
    if deployment and not deployment.status.available_replicas and not _is_first_install(status):
        message = f"Deployment {deployment.name} has no ready pod"
        status = status.with_condition("Available", False, "NoReadyPod", message, now)
    # Timed from the start of the wait, whatever its causes, so that a pod which crashes now and
    # then doesn't restart the clock.
    condition = status.condition(ROLLED_OUT)
    assert condition
    deadline = condition.last_transition_time + patience
    if wait.needs_user or now >= deadline:
        return status.with_condition(
            "Degraded", True, "SyncingFailed", wait.message, now
        ), wait.retry_at
    wake_at = min(deadline, wait.retry_at or deadline)
    return status.with_condition("Degraded", False, _FINE, "", now), wake_at


def _plan(
    operator: ClusterOperator,
    status: OperatorStatus,
    effects: Sequence[Effect] = (),
    wake_at: datetime | None = None,
) -> Plan:
    events = [
        Event(reason, new.message, warning=type == "Degraded")
        for type, reason in (("Progressing", "Status upgrade"), ("Degraded", "Status degraded"))
        if (new := status.condition(type))
        and new.status == "True"
        and new != operator.status.condition(type)
    ]
    return Plan(status, effects, events=events, wake_at=wake_at)


def _related(namespace: str) -> tuple[dict[str, str], ...]:
    rbac, machine = "rbac.authorization.k8s.io", "machine.openshift.io"
    inside = [
        *((machine, each) for each in ("machines", "machinesets", "machinehealthchecks")),
        (rbac, "roles"),
        ("metal3.io", "baremetalhosts"),
    ]
    roles = ("machine-api-operator", "machine-api-controllers")
    return (
        {"group": "", "resource": "namespaces", "name": namespace},
        *({"group": g, "resource": r, "name": "", "namespace": namespace} for g, r in inside),
        *({"group": rbac, "resource": "clusterroles", "name": name} for name in roles),
    )
