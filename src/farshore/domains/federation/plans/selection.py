"""Chooses the sites once, and says which of them block the run."""

from collections.abc import Sequence
from typing import NamedTuple

from farshore.core.errors import some_of
from farshore.domains.federation.api.learning import Health, Site
from farshore.domains.federation.plans.placement import placement_of
from farshore.domains.federation.plans.sites.base import Selection
from farshore.domains.federation.plans.workload import Workload
from farshore.runtime.blocker import Blocker, Subject


class ChosenSites(NamedTuple):
    sites: tuple[Site, ...]
    left_out: str
    """Why more sites were not chosen, if the placement asks for more."""


def choose(workload: Workload, selection: Selection) -> ChosenSites | Blocker:
    if selection.blocker:
        return selection.blocker
    spec = workload.learning.spec
    claim, sites, notes = placement_of(spec).data_claim, [], list(selection.notes)
    for each in selection.candidates:
        data = each.claims.get(claim, "")
        if workload.needs_data_claim and not data:
            notes.append(f"{each.name} has no value for the claim {claim}")
        else:
            sites.append(Site(each.name, each.namespace, data, Health.PENDING))
    if len(sites) >= spec.quorum:
        return ChosenSites(tuple(sites), some_of(notes, 3) if notes else "")
    message = f"Expected {spec.quorum} clusters, but only {len(sites)} meet the criteria"
    return Blocker("NoQuorum", f"{message}: {some_of(notes, 3)}" if notes else message)


def stragglers(sites: Sequence[Site], needed: int | None = None) -> Blocker | None:
    """Describe the unhealthy sites, if fewer than `needed` (by default all) are healthy."""
    unwell = [each for each in sites if each.health not in (Health.READY, Health.SUCCEEDED)]
    if not unwell or (needed is not None and len(sites) - len(unwell) >= needed):
        return None
    lost = [each for each in unwell if each.health is Health.UNREACHABLE]
    causes = [f"{each.name} ({each.message})" for each in lost or unwell]
    site = Subject("Site", (lost or unwell)[0].name)
    if lost:
        return Blocker("SiteUnreachable", f"Cannot reach {some_of(causes, 3)}", subject=site)
    return Blocker("SiteNotReady", f"Waiting for {some_of(causes, 3)}", subject=site)
