"""The controller of FederatedLearnings."""

from collections.abc import Sequence
from functools import cached_property
from importlib import resources
from typing import Any

from farshore.domains.federation import pod
from farshore.domains.federation.api.learning import FINALIZER, LEARNING, FederatedLearning
from farshore.domains.federation.api.spec import Via
from farshore.domains.federation.controllers.direct_sites import DirectSiteObserver
from farshore.domains.federation.controllers.legacy_children import (
    find_legacy_children,
    may_have_legacy_children,
)
from farshore.domains.federation.controllers.ocm import OcmObserver
from farshore.domains.federation.controllers.reports import Reports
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
from farshore.runtime.cache import Cache, Change
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, Trigger, watching
from farshore.runtime.plan import Outcome
from farshore.runtime.remote import RemoteCache, settled
from farshore.runtime.signals import Signal


def learning_controller(
    cluster: Cluster, settings: FederationSettings
) -> Controller[FederatedLearning, ObservedRun]:
    observer = _Observer(cluster, settings)
    return Controller(
        name="federatedlearning-controller",
        objects=observer.learnings,
        triggers=[
            Trigger(observer.wake, lambda key: [key]),
            *(watching(cache, owner_key) for cache in observer.children),
            watching(observer.claims, observer.neighbours),
            watching(observer.links.secrets, observer.neighbours),
        ],
        observe=observer.observe,
        plan=plan_learning,
        cleanup=plan_deletion,
        finalizer=FINALIZER,
        handlers=Writer(cluster.client, observer.caches, observer.links).handlers,
    )


class _Observer:
    def __init__(self, cluster: Cluster, settings: FederationSettings) -> None:
        self.wake: Signal[Key] = Signal()
        self.learnings = cluster.cache(LEARNING)
        self.children = [cluster.cache(kind, {OWNER_UID: None}) for kind in (*HUB_KINDS, POD)]
        self.claims = cluster.cache(CLAIM)
        self.links = DirectSiteObserver(cluster, self.wake)
        self._cluster = cluster
        self._settings = settings
        self._reports = Reports(cluster, self.wake)
        self._hub: OcmObserver | None = None
        self._keys: dict[str, tuple[int, dict[str, bytes]]] = {}
        """By the resource's UID, with the version of the Secret that they came from."""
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
    ) -> ObservedRun:
        status, storage = learning.status, learning.spec.server.storage
        hub, legacy_children = self._children_of(learning), []
        if may_have_legacy_children(learning):
            legacy_children = await find_legacy_children(self._cluster.client, learning)
        if status.layout is None or status.released or not self.learnings.holds(learning):
            self._forget(learning.uid)
            return ObservedRun(hub=hub, legacy_children=legacy_children, outcomes=outcomes)
        drivers = hub.pods_of(driver_name(learning.name))
        return ObservedRun(
            hub=hub,
            sites=await self._sites(learning),
            legacy_children=legacy_children,
            has_claim=bool(storage and self.claims.get(Key(learning.namespace, storage.name))),
            nodes=await self._read_nodes() if _lacks_host(learning) else (),
            keys=await self._read_keys(learning, hub),
            programs=self._programs,
            report=await self._reports.latest(learning, drivers[-1]) if drivers else None,
            outcomes=outcomes,
        )

    def _children_of(self, learning: FederatedLearning) -> Children:
        found = [(c.kind, obj) for c in self.children for obj in c.index(owner_uid)[learning.uid]]
        # Those in other namespaces are at sites that happen to be in this cluster.
        return Children(
            learning, [each for each in found if each[1].namespace == learning.namespace]
        )

    async def _sites(self, learning: FederatedLearning) -> Sites:
        if learning.status.via is Via.DIRECT:
            return await self.links.observe(learning)
        self.links.close(learning.uid)
        if self._hub is None:
            self._hub = OcmObserver(self._cluster, self.learnings, self._settings, self.wake)
        return await self._hub.observe(learning)

    async def _read_keys(self, learning: FederatedLearning, hub: Children) -> dict[str, bytes]:
        if (secret := hub.get(SECRET, link_name(learning.name))) is None:
            return {}
        version, values = self._keys.get(learning.uid, (0, {}))
        if version != secret.version:
            values = await read_secret(self._cluster.client, secret.key)
            self._keys[learning.uid] = secret.version, values
        return values

    async def _read_nodes(self) -> list[Node]:
        await settled([self._nodes])
        return sorted(self._nodes, key=lambda node: node.name)

    @cached_property
    def _nodes(self) -> RemoteCache[Node]:
        """Watched only once they are needed, since an operator for one namespace may not."""

        def waken(change: object = None) -> None:
            for learning in filter(_lacks_host, self.learnings):
                self.wake.emit(learning.key)

        nodes = RemoteCache(self._cluster.client, NODE, {}, waken)
        nodes.changes.subscribe(waken)
        self._cluster.spawn(nodes.follow(""))
        return nodes

    def _on_change(self, change: Change[FederatedLearning]) -> None:
        if change.old and change.new is None:
            self._forget(change.old.uid)

    def _forget(self, uid: str) -> None:
        self.links.close(uid)
        self._reports.close(uid)
        self._keys.pop(uid, None)


def _active_in(learning: FederatedLearning) -> list[str]:
    return [] if learning.status.released else [learning.namespace]


def _lacks_host(learning: FederatedLearning) -> bool:
    status = learning.status
    return needs_node(learning.spec) and not (status.listeners or status.sites or status.released)
