"""Sites through Open Cluster Management: a Placement picks them, and ManifestWorks supply them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from farshore.domains.federation.api.learning import FederatedLearning, Health, Site
from farshore.domains.federation.api.ocm import (
    BINDING,
    PLACEMENT,
    WORK,
    WORK_SET,
    Decision,
    ManagedCluster,
    Placement,
    Work,
)
from farshore.domains.federation.plans.children import Children, child, owned
from farshore.domains.federation.plans.effects import Provide, Remove
from farshore.domains.federation.plans.health import SiteHealth, WorkloadRef
from farshore.domains.federation.plans.placement import placement_of
from farshore.domains.federation.plans.sites.base import (
    Candidate,
    Delivery,
    Leftovers,
    Selection,
    Sites,
)
from farshore.domains.federation.plans.sites.works import examine_work, privilege, work, work_set
from farshore.kube.objects import LONGEST_LABEL, Key, Manifest, Object, without_nulls
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Effect

GATE_PATIENCE = timedelta(seconds=15)
"""A hub whose feature gate is off accepts a ManifestWorkReplicaSet, and never gives it a status."""


def set_name(learning: FederatedLearning) -> str:
    return f"{learning.name}-clientapp"


def set_label(learning: FederatedLearning) -> str:
    """Return the label that OCM puts on the works of the resource's set."""
    return f"{learning.namespace}.{set_name(learning)}"


@dataclass(frozen=True, kw_only=True)
class OcmSites(Sites):
    learning: FederatedLearning
    children: Children
    trouble: str = ""
    """Why OCM can't be read."""
    serves_sets: bool = True
    bindable: Collection[str] = ()
    bound: Collection[str] = ()
    is_trusted: bool = False
    """Whether an administrator allows its pods every privilege that OCM's agents can grant."""
    decisions: Sequence[Decision] = ()
    """The decisions of this generation's Placement."""
    clusters: Mapping[str, ManagedCluster] = field(default_factory=dict)
    set_works: Sequence[Work] = ()
    """The works that OCM has made from the resource's set."""
    namesakes: Sequence[Object] = ()
    """Sets and works that resources of the same name in other namespaces have made."""
    earlier: Sequence[Remove] = ()
    """Sets and works of a deleted resource that had this name, but another UID."""

    def select(self, namespace: str) -> Selection:
        if self.trouble:
            return Selection(blocker=Blocker("NoOCM", self.trouble))
        learning, namespace = self.learning, namespace or self.learning.namespace
        if not self.is_trusted and (wish := privilege(learning, namespace)):
            message = (
                f"Through OCM, {wish} needs the operator's --trust-namespace={learning.namespace}"
            )
            return Selection(blocker=Blocker("NotTrusted", message))
        unbound = [
            each for each in placement_of(learning.spec).cluster_sets if each not in self.bound
        ]
        allowed = [each for each in unbound if {each, "*"} & set(self.bindable)]
        notes = [
            f"the cluster set {each} is not bound to this namespace: create a {BINDING.name}, "
            f"or give the operator --bind-cluster-set={each}"
            for each in unbound
            if each not in allowed
        ]
        effects = [*map(self._binding, allowed), *self._ensure_placement()]
        placement = self.children.get(PLACEMENT, learning.name)
        if placement is None:
            return Selection([], notes, effects)
        candidates = self._candidates(namespace)
        if not (self.bound or unbound or candidates):
            notes.append(f"the namespace has no {BINDING.name}, so the Placement sees no cluster")
        return Selection(candidates, notes or _complaints(placement), effects)

    def deliver(
        self, by_site: Mapping[Site, Sequence[Manifest]], now: datetime, *, alike: bool
    ) -> Delivery:
        if self.trouble:
            return Delivery(blocker=Blocker("NoOCM", self.trouble))
        learning, effects = self.learning, self._ensure_placement()
        names = {site.name for site in by_site}
        if remains := self._remains(names):
            message = f"Waiting for the deletion of an earlier run's {remains[0].what}"
            effects += [each for each in self.earlier if not each.seen.deleting]
            return Delivery(effects, Blocker("EarlierRun", message))
        if alike and (rival := self._rival()):
            # Both would run a Deployment of one name beside each cluster's SuperNode.
            message = f"A FederatedLearning of this name in another namespace holds {rival.key}"
            withdrawals = [e for e in self.children.removals(WORK_SET) if not e.seen.deleting]
            return Delivery([*effects, *withdrawals], Blocker("NameTaken", message))
        if alike and not learning.status.plain_works:
            if self._decided() not in (None, names):  # A set would follow the Placement.
                return Delivery(effects, plain_works=True)
            return self._deliver_set(next(iter(by_site.values())), effects, now)
        if all(map(self._can_do_without_set, names)):
            effects += [e for e in self.children.removals(WORK_SET) if not e.seen.deleting]
        works = [work(learning, site.name, each) for site, each in by_site.items() if each]
        return Delivery([*effects, *self.children.ensure(works)])

    def examine(self, site: Site, role: WorkloadRef) -> SiteHealth:
        if self.trouble:
            return SiteHealth(Health.UNREACHABLE, self.trouble)
        plain = self.children.get(WORK, self.learning.name, site.name)
        works = [each for each in (plain, self._set_work(site.name)) if each and not each.deleting]
        found = max(works, key=lambda each: bool(each.feedback), default=None)
        finding = examine_work(role, found) if found else None
        if finding and finding.health in (Health.SUCCEEDED, Health.FAILED):
            return finding
        if lost := self._lost(site.name):  # The work's feedback is then out of date.
            return SiteHealth(Health.UNREACHABLE, lost)
        return finding or SiteHealth(Health.PENDING, "it has no ManifestWork")

    def leftovers(self) -> Leftovers:
        if self.trouble:
            return Leftovers(
                unknown=[f"OCM ({self.trouble})"] if self.learning.status.sites else []
            )
        # While their set is there, OCM would make these again.
        orphans = [] if self.children.removals(WORK_SET) else self.set_works
        # A cluster that is none of our sites may be away for good, so its work is not waited for.
        sites = {site.name for site in self.learning.status.sites}
        removals = [
            Remove(self.learning, WORK, each)
            for each in orphans
            if each.namespace in sites or not each.deleting
        ]
        return Leftovers([*self.children.removals(), *removals])

    def _has_set(self) -> bool:
        return bool(self.children.removals(WORK_SET)) or self.learning.status.from_upstream

    def _set_work(self, cluster: str) -> Work | None:
        """Return the set's work. Its label has no UID, so it is ours only while we have a set."""
        works = (each for each in self.set_works if each.namespace == cluster and not each.deleting)
        return next(works, None) if self._has_set() else None

    def _remains(self, clusters: Collection[str]) -> list[Remove]:
        """Return what an earlier run still has at our sites. Its executors could take this run."""
        is_ours = self._has_set() or self.learning.status.plain_works
        of_set = [Remove(self.learning, WORK, each) for each in self.set_works if not is_ours]
        return [
            each
            for each in (*self.earlier, *of_set)
            if each.kind is WORK_SET or each.seen.namespace in clusters
        ]

    def _can_do_without_set(self, cluster: str) -> bool:
        """Whether deleting the set leaves a site's executor alone, as a plain work holds it too."""
        plain = self.children.get(WORK, self.learning.name, cluster)
        is_held = plain is not None and plain.status.having("Applied") is not None
        return is_held or self._set_work(cluster) is None or bool(self._lost(cluster))

    def _decided(self) -> set[str] | None:
        """Return the clusters that the Placement picks now, or None while that is unsettled."""
        placement = self.children.get(PLACEMENT, self.learning.name)
        names = {c.cluster_name for each in self.decisions for c in each.status.decisions or ()}
        # OCM writes a hundred decisions to a page, and the count last. Wait until they agree.
        if placement is None or len(names) != placement.status.number_of_selected_clusters:
            return None
        return names if names or placement.status.conditions else None

    def _binding(self, name: str) -> Effect:
        key = Key(self.learning.namespace, name)
        return Provide(BINDING, BINDING.manifest(key, spec={"clusterSet": name}))

    def _ensure_placement(self) -> list[Effect]:
        learning = self.learning
        spec = without_nulls(learning.spec.client.placement)
        placement = owned(learning, child(learning, PLACEMENT, learning.key, spec=spec))
        return self.children.ensure([placement])

    def _candidates(self, namespace: str) -> list[Candidate]:
        names = self._decided() or set()
        return [
            Candidate(
                name,
                namespace,
                {claim.name: claim.value for claim in self.clusters[name].status.cluster_claims},
            )
            for name in sorted(names & self.clusters.keys())
        ]

    def _deliver_set(
        self, manifests: Sequence[Manifest], effects: list[Effect], now: datetime
    ) -> Delivery:
        learning, name = self.learning, set_name(self.learning)
        if not self.serves_sets or len(set_label(learning)) > LONGEST_LABEL:
            return Delivery(effects, plain_works=True)
        effects = [*effects, *self.children.ensure([work_set(learning, name, manifests)])]
        found = self.children.get(WORK_SET, name)
        if not (found and found.metadata.creation_timestamp) or found.status.conditions:
            return Delivery(effects)
        if now >= (limit := found.metadata.creation_timestamp + GATE_PATIENCE):
            return Delivery(effects, plain_works=True)
        message = (
            f"OCM has not taken up the {WORK_SET.name} {name}. If its feature gate is off, "
            "plain ManifestWorks will take its place"
        )
        return Delivery(effects, Blocker("FeatureGate", message), limit)

    def _rival(self) -> Object | None:
        """Return the oldest set or work of a resource of the same name, if it predates ours."""

        def seniority(obj: Object) -> tuple[str, str]:
            return str(obj.metadata.creation_timestamp), obj.uid

        ours = [seniority(each.seen) for each in self.children.removals(WORK_SET, WORK)]
        elders = (each for each in self.namesakes if not ours or seniority(each) < min(ours))
        return min(elders, key=seniority, default=None)

    def _lost(self, name: str) -> str:
        if (cluster := self.clusters.get(name)) is None:
            return "it is no longer a managed cluster"
        available = cluster.status.condition("ManagedClusterConditionAvailable")
        if available.status not in ("", "True"):
            return f"OCM cannot reach it: {available.message or available.reason}"
        return ""


def _complaints(placement: Placement) -> list[str]:
    status = placement.status
    if not status.conditions:
        return ["OCM has not scheduled the Placement"]
    found = status.having("PlacementMisconfigured") or status.having("PlacementSatisfied", "False")
    return [f"the Placement says: {found.message or found.reason}"] if found else []
