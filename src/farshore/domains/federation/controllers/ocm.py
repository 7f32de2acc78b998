"""OCM's objects on the hub. They are watched only from the time that a resource needs them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from farshore.domains.federation.api.learning import FederatedLearning
from farshore.domains.federation.api.ocm import (
    BINDING,
    DECISION,
    MANAGED_CLUSTER,
    PLACEMENT,
    REPLICA_SET_LABEL,
    WORK,
    WORK_SET,
)
from farshore.domains.federation.api.spec import Via
from farshore.domains.federation.plans.children import OWNER_UID, Children, owner_key, owner_uid
from farshore.domains.federation.plans.effects import Remove
from farshore.domains.federation.plans.sites.ocm import OcmSites, set_label
from farshore.domains.federation.settings import FederationSettings
from farshore.kube.errors import NotFound
from farshore.kube.objects import Key, Kind, Object, T
from farshore.runtime.cache import Cache, Change
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import NotReady
from farshore.runtime.remote import RemoteCache, all_settled


class OcmObserver:
    def __init__(
        self,
        cluster: Cluster,
        learnings: Cache[FederatedLearning],
        settings: FederationSettings,
    ) -> None:
        self._cluster = cluster
        self._learnings = learnings
        self._settings = settings
        self._caches: list[RemoteCache[Any]] = []

        near = cluster.namespace
        self._placements = self._watch(PLACEMENT, near, OWNER_UID, self._namesakes)
        self._decisions = self._watch(DECISION, near, "", self._neighbours)
        self._bindings = self._watch(BINDING, near, "", self._neighbours)
        self._clusters = self._watch(MANAGED_CLUSTER, "", "", self._neighbours)
        self._works = self._watch(WORK, "", OWNER_UID, self._namesakes)
        self._set_works = self._watch(WORK, "", REPLICA_SET_LABEL, _owner_of_set)
        self._sets = self._watch(WORK_SET, "", OWNER_UID, self._namesakes)

    def caches(self, kind: Kind[T]) -> list[Cache[T]]:
        return [each for each in self._caches if each.kind == kind]

    def observe(self, learning: FederatedLearning) -> OcmSites | NotReady:
        if not all_settled(self._caches):
            return NotReady()
        serves_sets = not isinstance(self._sets.error, NotFound)
        needed = [each for each in self._caches if serves_sets or each is not self._sets]
        mine: Sequence[RemoteCache[Any]] = self._placements, self._works, self._sets
        children = Children(
            learning, [(m.kind, obj) for m in mine for obj in m.index(owner_uid)[learning.uid]]
        )
        placement = children.get(PLACEMENT, learning.name)
        strangers = [
            (cache.kind, obj)
            for cache in (self._works, self._sets)
            for obj in cache.index(_owner_name)[learning.name]
            if owner_uid(obj) != [learning.uid]
        ]
        return OcmSites(
            learning=learning,
            children=children,
            trouble=next(filter(None, map(_trouble, needed)), ""),
            serves_sets=serves_sets,
            bindable=self._settings.bind_cluster_set,
            is_trusted=bool({learning.namespace, "*"} & set(self._settings.trust_namespace)),
            bound=[each.name for each in self._bindings.in_namespace(learning.namespace)],
            decisions=self._decisions.owned_by(placement) if placement else (),
            clusters={each.name: each for each in self._clusters},
            set_works=self._set_works.index(_set_label)[set_label(learning)],
            namesakes=[obj for _, obj in strangers if owner_key(obj) != [learning.key]],
            earlier=[
                Remove(learning, kind, obj)
                for kind, obj in strangers
                if owner_key(obj) == [learning.key]
            ],
        )

    def _watch(
        self, kind: Kind[T], namespace: str, label: str, concerned: Callable[[T], Iterable[Key]]
    ) -> RemoteCache[T]:
        def on_change(change: Change[T]) -> None:
            self._wake(key for obj in change if obj for key in concerned(obj))

        selector = {label: None} if label else {}
        cache = RemoteCache(self._cluster.client, kind, selector, lambda: self._wake(self._users()))
        cache.changes.subscribe(on_change)
        self._cluster.spawn(cache.follow(namespace))
        self._caches.append(cache)
        return cache

    def _wake(self, keys: Iterable[Key]) -> None:
        for learning in filter(None, map(self._learnings.get, set(keys))):
            self._cluster.requeued.emit(learning)

    def _users(self) -> list[Key]:
        return self._learnings.index(_needs_ocm).keys(True)

    def _neighbours(self, obj: Object) -> list[Key]:
        return [key for key in self._users() if obj.namespace in ("", key.namespace)]

    def _namesakes(self, obj: Object) -> list[Key]:
        """Return the keys of a work's owner, and of resources that may be waiting for its name."""
        return [key for key in self._users() if key.name in _owner_name(obj)]


def _trouble(cache: RemoteCache[Any]) -> str:
    if isinstance(cache.error, NotFound):
        return (
            f"Open Cluster Management is not installed: this cluster has no {cache.kind.plural}. "
            "spec.client.via: Direct does without it"
        )
    return f"Cannot read OCM's {cache.kind.plural}: {cache.error}" if cache.error else ""


def _needs_ocm(learning: FederatedLearning) -> list[bool]:
    return [learning.status.via is Via.OCM and not learning.status.released]


def _owner_name(obj: Object) -> list[str]:
    return [key.name for key in owner_key(obj)]


def _set_label(work: Object) -> list[str]:
    return [work.metadata.labels.get(REPLICA_SET_LABEL, "")]


def _owner_of_set(work: Object) -> list[Key]:
    namespace, _, name = _set_label(work)[0].partition(".")
    return [Key(namespace, name.removesuffix("-clientapp"))]
