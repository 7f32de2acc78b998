"""Creates what a job lacks, and names what blocks that."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from farshore.core.errors import FarshoreError, some_of
from farshore.domains.training.api.companions import AUTOSCALER, ROLE_BINDING
from farshore.domains.training.api.job import PodOutcome
from farshore.domains.training.plans import companions
from farshore.domains.training.plans.gang import is_queued, pod_groups
from farshore.domains.training.plans.layout import Layout, Progress, Slot
from farshore.domains.training.plans.models import plan_claim
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.plans.pods import PodClassification
from farshore.domains.training.plans.replicas import pod_for, service_for
from farshore.kube.errors import Conflict, Forbidden, Invalid, NotFound
from farshore.kube.kinds import SERVICE
from farshore.kube.objects import Key
from farshore.kube.pods import POD, Pod
from farshore.models.pods import PUBLISHER
from farshore.runtime.blocker import Blocker, Severity, Subject, classify
from farshore.runtime.plan import THEN, Create, Delete, Effect, InvalidSpec, Outcome, Patch

REPLICAS_PER_PASS = 100
"""Each creation wakes the job again, so a large job is built in turns and blocks no other."""

_TERMINATION_PATIENCE = timedelta(seconds=30)
_CREATION_PATIENCE = timedelta(minutes=1)


@dataclass(frozen=True)
class CreationPlan:
    effects: Sequence[Effect]
    blocker: Blocker | None
    wake_at: datetime | None


def plan_creation(
    layout: Layout[Any],
    classified: PodClassification,
    seen: ObservedJob,
    now: datetime,
    *,
    paused: bool,
    before: Sequence[Create] = (),
) -> CreationPlan:
    """Plan the job's children. No pod is created until all of `before` has been."""
    if (claiming := plan_claim(layout, seen)).blocker:
        return CreationPlan(claiming.effects, claiming.blocker, None)
    due = _due(layout, classified, seen)
    wanted = [*pod_groups(layout, seen, due), *layout.companions(classified.running)]
    upkeep = companions.keep(wanted, seen)
    first: list[Effect] = [each for each in upkeep if each.kind not in (AUTOSCALER, ROLE_BINDING)]
    # The API server refuses to bind a role that it doesn't have yet.
    bindings = [each for each in upkeep if each.kind is ROLE_BINDING]
    first += [THEN, *bindings] if first and bindings else bindings
    rest: list[Effect] = [each for each in upkeep if each.kind is AUTOSCALER]
    queued = is_queued(layout, seen)
    if not (queued or paused):
        vacant, service = _vacant(layout, classified, seen, due), layout.shared_service()
        if service and _name(service) not in seen.services:
            before = [*before, service]
        before = [*before, *(layout.prerequisites() if vacant else ())]
        rest += [pod_for(layout, slot, seen.claim) for slot in vacant]
        rest += [service_for(layout, slot) for slot in _unserved(layout, classified, seen)]
    first = [*before, *first]

    blocker = None
    if refused := _refusal([*first, *rest], seen.outcomes):
        blocker = _explain(layout, refused)
        if isinstance(refused.error, Forbidden):
            # While a quota is full, one request tells us as much as a hundred.
            kind = getattr(refused.effect, "kind", None)
            rest = [e for e in rest if getattr(e, "kind", None) != kind or e == refused.effect]
    elif queued:
        blocker = Blocker("Queued", f"Waiting for Volcano to admit the PodGroup {layout.job.name}")
    elif not layout.slots:
        blocker = Blocker("NoReplicas", f"{layout.field()} asks for no replicas")
    stuck, wake_at = _stuck_pod(layout, seen, now)
    return CreationPlan([*first, THEN, *rest] if first else rest, blocker or stuck, wake_at)


def plan_removals(
    layout: Layout[Any], classified: PodClassification, seen: ObservedJob
) -> list[Delete]:
    """Return the pods and Services to delete, which must wait until the records are stored."""
    names = [
        name for name, record in classified.records.items() if record.fate is PodOutcome.DISCARDED
    ]
    shared = layout.shared_service()
    removals = [
        *(Delete(POD, seen.pods[name]) for name in names),
        *(
            Delete(SERVICE, each)
            for name, each in seen.services.items()
            if name not in layout.slots and not (shared and name == _name(shared))
        ),
    ]
    return [each for each in removals if not each.seen.deleting]


def _name(effect: Create) -> str:
    return Key.of(effect.manifest).name


def _due(layout: Layout[Any], classified: PodClassification, seen: ObservedJob) -> set[str]:
    """Return the replica types whose pods may be created."""
    records, done = classified.records, classified.succeeded
    created = {
        slot.role
        for name, slot in layout.slots.items()
        if name in seen.pods
        and not (name in records and records[name].fate is PodOutcome.DISCARDED)
    }
    progress = Progress({*classified.running, *done}, classified.ready | done, done, created)
    return {role for role in layout.roles if layout.is_due(role, progress)}


def _vacant(
    layout: Layout[Any], classified: PodClassification, seen: ObservedJob, due: Collection[str]
) -> list[Slot]:
    leaving = (
        name for name, record in classified.records.items() if record.fate is PodOutcome.DISCARDED
    )
    if layout.restarts_group and any(name in layout.slots for name in leaving):
        return []  # A new rank could otherwise join what is left of the old group.
    return [
        slot
        for name, slot in layout.slots.items()
        if slot.role in due and name not in seen.pods and slot not in classified.succeeded
    ][:REPLICAS_PER_PASS]


def _unserved(layout: Layout[Any], classified: PodClassification, seen: ObservedJob) -> list[Slot]:
    return [
        slot
        for name, slot in layout.slots.items()
        if layout.port_name and name not in seen.services and slot not in classified.succeeded
    ][:REPLICAS_PER_PASS]


def _refusal(effects: Sequence[Effect], outcomes: Sequence[Outcome]) -> Outcome | None:
    """Return the most severe refusal of an object that we are about to create again."""
    errors = {str(each.effect): each for each in outcomes if isinstance(each.error, FarshoreError)}
    refusals = []
    for effect in effects:
        if (last := errors.get(str(effect))) is None:
            continue
        stale = isinstance(effect, Patch) and isinstance(last.error, Conflict)
        corrected = isinstance(last.error, Invalid) and last.effect != effect
        if not (stale or corrected):
            refusals.append(Outcome(effect, error=last.error))
    return max(refusals, key=lambda each: isinstance(each.error, Invalid), default=None)


def _explain(layout: Layout[Any], refused: Outcome) -> Blocker | None:
    effect, error = refused.effect, refused.error
    if not isinstance(effect, Create):
        return Blocker("FailedUpdate", f"Cannot {effect}: {error}", Severity.RETRYING)
    if isinstance(error, Conflict):
        message = f"Cannot {effect}: another object has that name"
        return Blocker("ErrResourceExists", message, Severity.STALLED)
    if isinstance(error, NotFound) and effect.kind.name == "PodGroup":
        cause = FarshoreError(f"the CRD podgroups.{effect.kind.group} is not installed")
        refused = Outcome(effect, error=cause)
    reason = f"FailedCreate{effect.kind.name}"
    blocker = classify(refused, reason, started=layout.job.status.has_run)
    slot = layout.slots.get(_name(effect)) if effect.kind in (POD, SERVICE) else None
    if blocker and blocker.needs_user and slot:
        role = layout.roles[slot.role]
        blocker = replace(blocker, message=f"{role.field}.template: {error}")
    if blocker and blocker.is_terminal:
        raise InvalidSpec(blocker.message)
    return blocker


def _stuck_pod(
    layout: Layout[Any], seen: ObservedJob, now: datetime
) -> tuple[Blocker | None, datetime | None]:
    """Return the first pod that is stuck, or else when a slow one will count as stuck."""
    overdue = []
    for name, pod in sorted(seen.pods.items()):
        if not (pod.ended or pod.deleting) and (trouble := pod.trouble):
            message = f"{name}: {trouble[1] or trouble[0]}"
            return Blocker(trouble[0], message, subject=Subject("Pod", name)), None
        if delay := _delay(layout, pod):
            blocker, limit = delay
            if now >= limit:
                return replace(blocker, subject=Subject("Pod", name)), None
            overdue.append(limit)
    return None, min(overdue, default=None)


def _delay(layout: Layout[Any], pod: Pod) -> tuple[Blocker, datetime] | None:
    """Return why a pod is slow, and from when that is worth reporting."""
    name = pod.name
    if limit := pod.metadata.deletion_timestamp:
        message = f"{name} does not go away. Is its node down, or has it a finalizer?"
        return Blocker("PodTerminating", message), limit + _TERMINATION_PATIENCE
    if since := pod.creating_since:
        message = f"{name} still waits for an image or a volume. See kubectl describe pod {name}"
        return Blocker("ContainerCreating", message), since + _CREATION_PATIENCE
    if slot := layout.slots.get(name):
        main = layout.roles[slot.role].main.name
        if (
            pod.exit_code(main) == 0
            and (others := [each for each in pod.outliving(main) if each != PUBLISHER])
            and (since := pod.ended_at(main))
        ):
            message = (
                f"{name}: container {main} has succeeded, but {some_of(others)} runs on. "
                "Make a sidecar an init container with restartPolicy: Always"
            )
            return Blocker("SidecarRunning", message), since + _TERMINATION_PATIENCE
    return None
