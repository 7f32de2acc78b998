"""Plans the cleanup after a run ends, before it starts again, and when it is deleted."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.core.errors import some_of
from farshore.domains.federation.api.builtin import DEPLOYMENT, JOB, SERVICE
from farshore.domains.federation.api.learning import (
    FederatedLearning,
    Health,
    LearningStatus,
    Phase,
)
from farshore.domains.federation.plans.effects import Remove
from farshore.domains.federation.plans.observed import ObservedRun
from farshore.domains.federation.plans.sites.base import Leftovers
from farshore.kube.kinds import SECRET
from farshore.kube.pods import POD
from farshore.runtime.plan import Event, Plan

PATIENCE = timedelta(minutes=5)
"""How long a deletion or a new start waits for objects that cannot be reached or removed."""


def plan_release(learning: FederatedLearning, seen: ObservedRun, now: datetime) -> Plan:
    """Remove all that still runs. A Job that ends by itself stays, so that its log can be read."""
    if learning.status.released:
        return Plan(keep_finalizer=True)
    status, removals = learning.status, seen.hub.removals(DEPLOYMENT, SERVICE, SECRET)
    said_its_last = seen.report is not None and seen.report.ending is not None
    if status.phase is Phase.FAILED and not said_its_last:
        removals += [each for each in seen.hub.removals(JOB) if not _has_ended(each, seen)]
    left = _leftovers(removals, seen)
    effects = _effects(left.removals)
    names = [*left.unknown, *_terminating(left)]
    if effects or names:
        waiting = _waiting(status, names, now) if names else None
        return Plan(waiting, effects, wake_at=_next_look(seen, now), keep_finalizer=True)
    sites = tuple(
        each if each.health is Health.FAILED else replace(each, health=Health.RELEASED, message="")
        for each in status.sites
    )
    status = replace(status, sites=sites)
    return Plan(
        status.with_condition("Released", True, "Released", "Nothing runs", now),
        keep_finalizer=True,
    )


def plan_reset(
    learning: FederatedLearning, seen: ObservedRun, now: datetime, then: LearningStatus
) -> Plan:
    """Remove everything, and wait until it has gone: an old executor could take the new run."""
    left = _leftovers(seen.hub.removals(), seen)
    places = sorted({_kind_at(each) for each in left.removals})
    names = [*left.unknown, *_terminating(left), *places]
    waiting = _until_clear(learning, names, left, seen, now)
    return waiting or Plan(then, events=_abandoned(names), keep_finalizer=True)


def plan_deletion(learning: FederatedLearning, seen: ObservedRun, now: datetime) -> Plan:
    """Remove what the garbage collector cannot reach, before the resource is deleted."""
    left = _leftovers([], seen)
    if not left.unknown and (effects := _effects(left.removals)):
        return Plan(effects=effects, keep_finalizer=True)
    names = [*left.unknown, *_terminating(left)]
    return _until_clear(learning, names, left, seen, now) or Plan(events=_abandoned(names))


def _until_clear(
    learning: FederatedLearning,
    names: Sequence[str],
    left: Leftovers,
    seen: ObservedRun,
    now: datetime,
) -> Plan | None:
    if not names:
        return None
    status = _waiting(learning.status, names, now)
    wait = status.condition(_wait_type(learning.status))
    assert wait
    limit, effects = wait.last_transition_time + PATIENCE, _effects(left.removals)
    if now >= limit and _refusals(seen).keys() >= set(map(str, effects)):
        return None
    wake_at = _next_look(seen, now) or (limit if now < limit else None)
    return Plan(status, effects, wake_at=wake_at, keep_finalizer=True)


def _terminating(left: Leftovers) -> list[str]:
    """Name what a finalizer holds. A ManifestWork stays until its cluster has removed the pods."""
    return [
        f"{each.what} (held by {', '.join(each.seen.metadata.finalizers)})"
        for each in left.removals
        if each.seen.deleting and each.seen.metadata.finalizers and each.kind is not POD
    ]


def _next_look(seen: ObservedRun, now: datetime) -> datetime | None:
    """Poll what upstream's controller left, since no cache watches it."""
    return now + timedelta(seconds=2) if seen.legacy_children else None


def _abandoned(names: Sequence[str]) -> list[Event]:
    return [Event("Abandoned", f"Objects may be left: {some_of(names, 3)}")] if names else []


def _leftovers(at_hub: Sequence[Remove], seen: ObservedRun) -> Leftovers:
    """List what is left. A refused removal counts as an unreachable site, and is retried."""
    left = seen.sites.leftovers() if seen.sites else Leftovers()
    removals, refusals = [*at_hub, *seen.legacy_children, *left.removals], _refusals(seen)
    stuck = [f"{each.what} ({refusals[str(each)]})" for each in removals if str(each) in refusals]
    return Leftovers(removals, [*left.unknown, *stuck])


def _refusals(seen: ObservedRun) -> dict[str, Exception]:
    return {str(each.effect): each.fault for each in seen.outcomes if each.fault}


def _effects(removals: Sequence[Remove]) -> list[Remove]:
    """Return the removals. Pods need none, since they are deleted with their owners."""
    return [each for each in removals if each.kind is not POD and not each.seen.deleting]


def _kind_at(removal: Remove) -> str:
    return f"{removal.kind.plural} at {removal.site or 'the hub'}"


def _waiting(status: LearningStatus, names: Sequence[str], now: datetime) -> LearningStatus:
    message = f"Still to be cleared: {some_of(names, 3)}"
    return status.with_condition(_wait_type(status), status.released, "Clearing", message, now)


def _wait_type(status: LearningStatus) -> str:
    """Choose the condition for this wait. It must not overwrite that a run was released."""
    return "Blocked" if status.released else "Released"


def _has_ended(removal: Remove, seen: ObservedRun) -> bool:
    job = seen.hub.get(JOB, removal.seen.name)
    return bool(job and (job.status.having("Complete") or job.status.having("Failed")))
