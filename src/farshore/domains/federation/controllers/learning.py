"""The controller of FederatedLearnings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import resources
from typing import Any

from farshore.domains.federation import pod
from farshore.domains.federation.api.learning import (
    FINALIZER,
    LEARNING,
    FederatedLearning,
    SavedModel,
)
from farshore.domains.federation.api.spec import Via
from farshore.domains.federation.controllers.direct_sites import DirectSiteObserver
from farshore.domains.federation.controllers.legacy_children import (
    find_legacy_children,
    may_have_legacy_children,
)
from farshore.domains.federation.controllers.ocm import OcmObserver
from farshore.domains.federation.controllers.reports import ReadReports, latest_report, read_reports
from farshore.domains.federation.effects.writer import Writer
from farshore.domains.federation.plans.children import (
    HUB_KINDS,
    OWNER_UID,
    Children,
    owner_key,
    owner_uid,
)
from farshore.domains.federation.plans.flower.base import driver_name
from farshore.domains.federation.plans.flower.dedicated import link_name
from farshore.domains.federation.plans.learning import plan_learning
from farshore.domains.federation.plans.listener import needs_node
from farshore.domains.federation.plans.observed import ObservedRun
from farshore.domains.federation.plans.release import plan_deletion
from farshore.domains.federation.plans.sites.base import Sites
from farshore.domains.federation.settings import FederationSettings
from farshore.kube.kinds import CLAIM, SECRET
from farshore.kube.nodes import NODE, Node
from farshore.kube.objects import Key, Kind, Object
from farshore.kube.pods import POD
from farshore.kube.secrets import read_secret
from farshore.models.api import MODEL_CLAIM
from farshore.models.catalog import optional_cache, optionally_owning
from farshore.runtime.cache import Cache, Change
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, watching
from farshore.runtime.plan import Effect, NotReady, Outcome
from farshore.runtime.remote import RemoteCache


class _WatchOcm(Effect):
    """Start watching OCM's kinds. This waits until needed, since most clusters lack them."""


class _WatchNodes(Effect):
    """Start watching Nodes. This waits until needed, since a namespaced operator may not."""


def start(
    cluster: Cluster, settings: FederationSettings
) -> list[Controller[FederatedLearning, ObservedRun]]:
    observer = _Observer(cluster, settings)
    controller = Controller(
        name="federatedlearning-controller",
        objects=observer.learnings,
        triggers=[
            *(watching(cache, owner_key) for cache in observer.children),
            optionally_owning(observer.model_claims, LEARNING),
            watching(observer.claims, observer.neighbours),
            watching(observer.direct.secrets, observer.neighbours),
        ],
        observe=observer.observe,
        plan=plan_learning,
        cleanup=plan_deletion,
        finalizer=FINALIZER,
        handlers={
            **Writer(cluster, observer.caches).handlers,
            ReadReports: partial(read_reports, cluster.client),
            _WatchOcm: lambda effect: observer.watch_ocm(),
            _WatchNodes: lambda effect: observer.watch_nodes(),
        },
    )
    return [controller]


class _Observer:
    def __init__(self, cluster: Cluster, settings: FederationSettings) -> None:
        self.learnings = cluster.cache(LEARNING)
        self.children = [cluster.cache(kind, {OWNER_UID: None}) for kind in (*HUB_KINDS, POD)]
        self.claims = cluster.cache(CLAIM)
        self.model_claims = optional_cache(cluster, MODEL_CLAIM)
        self.direct = DirectSiteObserver(cluster)
        self._cluster = cluster
        self._settings = settings
        self._hub: OcmObserver | None = None
        self._nodes: RemoteCache[Node] | None = None
        self._keys: dict[str, tuple[int, dict[str, bytes]]] = {}
        """By the resource's UID, a cache of its Secret's version and values."""
        files = sorted(resources.files(pod).iterdir(), key=lambda each: each.name)
        self._programs = {f.name: f.read_text("utf-8") for f in files if f.name.endswith(".py")}
        self.learnings.changes.subscribe(self._on_change)

    def caches(self, kind: Kind[Object]) -> Sequence[Cache[Any]]:
        ours = [cache for cache in (*self.children, self.claims) if cache.kind == kind]
        return ours or (self._hub.caches(kind) if self._hub else [])

    def neighbours(self, obj: Object) -> list[Key]:
        return self.learnings.index(_active_in).keys(obj.namespace)

    async def observe(
        self, learning: FederatedLearning, outcomes: Sequence[Outcome]
    ) -> ObservedRun | NotReady:
        status, storage = learning.status, learning.spec.server.storage
        legacy = []
        if may_have_legacy_children(learning):
            legacy = await find_legacy_children(self._cluster.client, learning)
        hub = self._children_of(learning)
        claim = self.claims.get(Key(learning.namespace, storage.name)) if storage else None
        model_claim = self.model_claims.get(Key(learning.namespace, learning.model_claim))
        seen = ObservedRun(
            hub=hub, legacy_children=legacy, claim=claim, model_claim=model_claim, outcomes=outcomes
        )
        if status.layout is None or status.released or not self.learnings.holds(learning):
            return seen
        if isinstance(sites := await self._sites(learning), NotReady):
            return sites
        if _lacks_host(learning) and not (self._nodes and self._nodes.settled.is_set()):
            return NotReady([] if self._nodes else [_WatchNodes()])
        drivers = hub.pods_of(driver_name(learning.name))
        report = latest_report(self._cluster.background, learning, drivers[-1]) if drivers else None
        if isinstance(report, NotReady):
            return report
        return replace(
            seen,
            sites=sites,
            other_models=[] if status.destination else self._other_models(learning),
            nodes=sorted(self._nodes or (), key=lambda node: node.name),
            keys=await self._read_keys(learning, hub),
            programs=self._programs,
            report=report,
        )

    def watch_ocm(self) -> None:
        self._hub = self._hub or OcmObserver(self._cluster, self.learnings, self._settings)

    def watch_nodes(self) -> None:
        def wake(change: object = None) -> None:
            for learning in filter(_lacks_host, self.learnings):
                self._cluster.requeued.emit(learning)

        self._nodes = RemoteCache(self._cluster.client, NODE, {}, wake)
        self._nodes.changes.subscribe(wake)
        self._cluster.spawn(self._nodes.follow(""))

    def _children_of(self, learning: FederatedLearning) -> Children:
        found = [(c.kind, obj) for c in self.children for obj in c.index(owner_uid)[learning.uid]]
        # Objects in other namespaces belong to sites that happen to be in this cluster.
        return Children(
            learning, [each for each in found if each[1].namespace == learning.namespace]
        )

    def _other_models(self, learning: FederatedLearning) -> list[SavedModel]:
        others = (
            e for e in self.learnings.in_namespace(learning.namespace) if e.uid != learning.uid
        )
        return [model for each in others if (model := each.status.model or each.status.destination)]

    async def _sites(self, learning: FederatedLearning) -> Sites | NotReady:
        if learning.status.via is Via.DIRECT:
            return await self.direct.observe(learning)
        return self._hub.observe(learning) if self._hub else NotReady([_WatchOcm()])

    async def _read_keys(self, learning: FederatedLearning, hub: Children) -> dict[str, bytes]:
        if (secret := hub.get(SECRET, link_name(learning.name))) is None:
            return {}
        version, values = self._keys.get(learning.uid, (0, {}))
        if version != secret.version:
            values = await read_secret(self._cluster.client, secret.key)
            self._keys[learning.uid] = secret.version, values
        return values

    def _on_change(self, change: Change[FederatedLearning]) -> None:
        """Close a run's connections and forget its keys once it is released or deleted."""
        old, new = change
        if old and (new is None or new.status.released or new.status.via != old.status.via):
            self._cluster.release(old)
            self._keys.pop(old.uid, None)


def _active_in(learning: FederatedLearning) -> list[str]:
    return [] if learning.status.released else [learning.namespace]


def _lacks_host(learning: FederatedLearning) -> bool:
    status = learning.status
    return needs_node(learning.spec) and not (status.listeners or status.sites or status.released)
