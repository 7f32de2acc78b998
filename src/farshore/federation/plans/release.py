"""Clearing up: after the end, before a new start, and on deletion."""

from collections.abc import Sequence
from dataclasses import replace as with_changes
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.errors import some_of
from farshore.federation.api.builtin import DEPLOYMENT, JOB, SERVICE
from farshore.federation.api.learning import Health, Learning, LearningStatus, Phase
from farshore.federation.plans.effects import Remove
from farshore.federation.plans.seen import Seen
from farshore.federation.plans.sites.base import Leftovers
from farshore.kube.kinds import SECRET
from farshore.kube.pods import POD
from farshore.runtime.plan import Event, Plan

PATIENCE = timedelta(minutes=5)
"""How long a site that is out of reach holds up a deletion or a new start."""


def plan_release(learning: Learning, seen: Seen, now: datetime) -> Plan:
    """End all that runs. A Job that ends by itself stays, for its log."""
    if learning.status.released:
        return Plan(hold=True)
    status, removals = learning.status, seen.hub.removals(DEPLOYMENT, SERVICE, SECRET)
    said_its_last = seen.report is not None and seen.report.ending is not None
    if status.phase is Phase.FAILED and not said_its_last:
        removals += [each for each in seen.hub.removals(JOB) if not _has_ended(each, seen)]
    left = _leftovers(removals, seen)
    if effects := _effects(left.removals):
        return Plan(effects=effects, hold=True)
    if left.unknown:
        return Plan(_waiting(status, left.unknown, now), hold=True)
    sites = tuple(
        each if each.health is Health.FAILED else replace(each, health=Health.RELEASED, message="")
        for each in status.sites
    )
    status = replace(status, sites=sites)
    return Plan(status.with_condition("Released", True, "Released", "Nothing runs", now), hold=True)


def plan_clearance(learning: Learning, seen: Seen, now: datetime) -> Plan | None:
    """Remove everything, and wait until it has gone: an old executor could take the new run."""
    left = _leftovers(seen.hub.removals(), seen)
    names = [*left.unknown, *sorted({_kind_at(each) for each in left.removals})]
    return _until_clear(learning, names, left.removals, now)


def plan_deletion(learning: Learning, seen: Seen, now: datetime) -> Plan:
    """What the garbage collector can't reach must go before the resource does."""
    left = _leftovers([], seen)
    if effects := _effects(left.removals):
        return Plan(effects=effects, hold=True)
    if plan := _until_clear(learning, left.unknown, [], now):
        return plan
    if not left.unknown:
        return Plan()
    return Plan(events=[Event("Abandoned", f"Objects may be left at {some_of(left.unknown, 3)}")])


def _until_clear(
    learning: Learning, names: Sequence[str], removals: Sequence[Remove], now: datetime
) -> Plan | None:
    if not names:
        return None
    status = _waiting(learning.status, names, now)
    if learning.status.released:  # Then its sites are known to be clear, which must stay known.
        return Plan(effects=_effects(removals), hold=True)
    released = status.condition("Released")
    assert released
    limit = released.last_transition_time + PATIENCE
    if now >= limit and not _effects(removals):
        return None
    return Plan(status, _effects(removals), wake_at=limit if now < limit else None, hold=True)


def _leftovers(at_hub: Sequence[Remove], seen: Seen) -> Leftovers:
    left = seen.sites.leftovers() if seen.sites else Leftovers()
    return with_changes(left, removals=[*at_hub, *seen.bequests, *left.removals])


def _effects(removals: Sequence[Remove]) -> list[Remove]:
    """Pods go with their owners."""
    return [each for each in removals if each.kind is not POD and not each.seen.deleting]


def _kind_at(removal: Remove) -> str:
    return f"{removal.kind.plural} at {removal.site or 'the hub'}"


def _waiting(status: LearningStatus, names: Sequence[str], now: datetime) -> LearningStatus:
    message = f"Still to be cleared: {some_of(names, 3)}"
    return status.with_condition("Released", False, "Clearing", message, now)


def _has_ended(removal: Remove, seen: Seen) -> bool:
    job = seen.hub.get(JOB, removal.seen.name)
    conditions = job.status.conditions if job else ()
    return any(each.type in ("Complete", "Failed") and each.status == "True" for each in conditions)
