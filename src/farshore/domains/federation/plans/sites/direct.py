"""Sites without OCM: each is a labelled Secret with a kubeconfig, in the resource's namespace."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from farshore.domains.federation.api.learning import FederatedLearning, Health, Site
from farshore.domains.federation.plans.children import Children
from farshore.domains.federation.plans.health import SiteHealth, WorkloadRef, examine
from farshore.domains.federation.plans.placement import placement_of
from farshore.domains.federation.plans.sites.base import (
    Candidate,
    Delivery,
    Leftovers,
    Selection,
    Sites,
)
from farshore.kube.objects import Manifest, Object

SITE_LABEL = "farshore/site"
CLAIM_PREFIX = "claim.farshore/"
"""The prefix of the annotations that stand for a site's cluster claims."""


def claims_of(secret: Object) -> dict[str, str]:
    return {
        name.removeprefix(CLAIM_PREFIX): value
        for name, value in secret.metadata.annotations.items()
        if name.startswith(CLAIM_PREFIX)
    }


def matching(learning: FederatedLearning, secrets: Iterable[Object]) -> list[Object]:
    placement = placement_of(learning.spec)
    admitted = (each for each in secrets if placement.admit(each.metadata.labels, claims_of(each)))
    return sorted(admitted, key=lambda each: each.name)


@dataclass(frozen=True)
class SiteState:
    """What is known of a site."""

    children: Children
    namespace: str = ""
    """The namespace of its kubeconfig's context."""
    trouble: str = ""
    """Why `children` may be incomplete."""


def without_twins(site_states: Mapping[str, SiteState]) -> dict[str, SiteState]:
    """Mark a site as troubled if it sees an earlier site's objects, as they share a namespace."""
    finders: dict[str, str] = {}
    distinct = {}
    for name, site_state in site_states.items():
        twins = {finders.setdefault(obj.uid, name) for _, obj in site_state.children.objects} - {
            name
        }
        trouble = f"its kubeconfig leads to the same namespace as that of {min(twins or {''})}"
        distinct[name] = replace(site_state, trouble=trouble) if twins else site_state
    return distinct


@dataclass(frozen=True)
class DirectSites(Sites):
    learning: FederatedLearning
    secrets: Sequence[Object]
    site_states: Mapping[str, SiteState]
    """The states of the chosen sites, or of all that match until they are chosen."""

    def select(self, namespace: str) -> Selection:
        candidates, notes = [], []
        for secret in matching(self.learning, self.secrets):
            site_state = self.site_states[secret.name]
            if site_state.trouble:
                notes.append(f"{secret.name} is unreachable: {site_state.trouble}")
            else:
                candidates.append(
                    Candidate(secret.name, namespace or site_state.namespace, claims_of(secret))
                )
        if not self.secrets:
            notes.append(f"no Secret in this namespace has the label {SITE_LABEL}")
        return Selection(candidates[: placement_of(self.learning.spec).number_of_clusters], notes)

    def deliver(
        self, by_site: Mapping[Site, Sequence[Manifest]], now: datetime, *, alike: bool
    ) -> Delivery:
        return Delivery(
            [
                effect
                for site, manifests in by_site.items()
                if not (site_state := self.site_states[site.name]).trouble
                for effect in site_state.children.ensure(manifests)
            ]
        )

    def examine(self, site: Site, role: WorkloadRef) -> SiteHealth:
        site_state = self.site_states[site.name]
        if site_state.trouble:
            return SiteHealth(Health.UNREACHABLE, site_state.trouble)
        return examine(role, site_state.children)

    def leftovers(self) -> Leftovers:
        site_states = {
            site.name: self.site_states[site.name] for site in self.learning.status.sites
        }
        within_reach = [each.children for each in site_states.values() if not each.trouble]
        removals = (removal for children in within_reach for removal in children.removals())
        return Leftovers(
            # A site may be the resource's own namespace. What the resource owns there is the hub's.
            [r for r in removals if not (r.seen.owner and r.seen.owner.uid == self.learning.uid)],
            [f"{name} ({each.trouble})" for name, each in site_states.items() if each.trouble],
        )
