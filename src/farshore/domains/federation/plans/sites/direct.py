"""Sites without OCM: each is a labelled Secret with a kubeconfig, in the resource's namespace."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from farshore.domains.federation.api.learning import Health, Learning, Site
from farshore.domains.federation.plans.children import Children
from farshore.domains.federation.plans.health import Finding, Role, examine
from farshore.domains.federation.plans.placement import wishes_of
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
"""Of the annotations that stand for a site's cluster claims."""


def claims_of(secret: Object) -> dict[str, str]:
    return {
        name.removeprefix(CLAIM_PREFIX): value
        for name, value in secret.metadata.annotations.items()
        if name.startswith(CLAIM_PREFIX)
    }


def matching(learning: Learning, secrets: Iterable[Object]) -> list[Object]:
    wishes = wishes_of(learning.spec)
    admitted = (each for each in secrets if wishes.admit(each.metadata.labels, claims_of(each)))
    return sorted(admitted, key=lambda each: each.name)


@dataclass(frozen=True)
class Outpost:
    """What is known of a site."""

    children: Children
    namespace: str = ""
    """That of its kubeconfig's context."""
    trouble: str = ""
    """Why `children` may not be all there are."""


def without_twins(outposts: Mapping[str, Outpost]) -> dict[str, Outpost]:
    """Sites that share a namespace would fight over one Deployment. An address wouldn't tell."""
    finders: dict[str, str] = {}
    distinct = {}
    for name, outpost in outposts.items():
        twins = {finders.setdefault(obj.uid, name) for _, obj in outpost.children.objects} - {name}
        trouble = f"its kubeconfig leads to the same namespace as that of {min(twins or {''})}"
        distinct[name] = replace(outpost, trouble=trouble) if twins else outpost
    return distinct


@dataclass(frozen=True)
class DirectSites(Sites):
    learning: Learning
    secrets: Sequence[Object]
    outposts: Mapping[str, Outpost]
    """Of the chosen sites, or until they are chosen, of those that match."""

    def select(self, namespace: str) -> Selection:
        candidates, notes = [], []
        for secret in matching(self.learning, self.secrets):
            outpost = self.outposts[secret.name]
            if outpost.trouble:
                notes.append(f"{secret.name} is unreachable: {outpost.trouble}")
            else:
                candidates.append(
                    Candidate(secret.name, namespace or outpost.namespace, claims_of(secret))
                )
        if not self.secrets:
            notes.append(f"no Secret in this namespace has the label {SITE_LABEL}")
        return Selection(candidates[: wishes_of(self.learning.spec).number_of_clusters], notes)

    def deliver(
        self, parcels: Mapping[Site, Sequence[Manifest]], now: datetime, *, alike: bool
    ) -> Delivery:
        return Delivery(
            [
                effect
                for site, manifests in parcels.items()
                if not (outpost := self.outposts[site.name]).trouble
                for effect in outpost.children.supply(manifests)
            ]
        )

    def examine(self, site: Site, role: Role) -> Finding:
        outpost = self.outposts[site.name]
        if outpost.trouble:
            return Finding(Health.UNREACHABLE, outpost.trouble)
        return examine(role, outpost.children)

    def leftovers(self) -> Leftovers:
        outposts = {site.name: self.outposts[site.name] for site in self.learning.status.sites}
        within_reach = [each.children for each in outposts.values() if not each.trouble]
        removals = (removal for children in within_reach for removal in children.removals())
        return Leftovers(
            # A site may be the resource's own namespace. What the resource owns there is the hub's.
            [r for r in removals if not (r.seen.owner and r.seen.owner.uid == self.learning.uid)],
            [f"{name} ({each.trouble})" for name, each in outposts.items() if each.trouble],
        )
