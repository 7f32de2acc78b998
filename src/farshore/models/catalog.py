"""Looks Models up for a controller, in a cluster that may have no CRD for them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from farshore.kube.objects import Key, Kind, Object, T
from farshore.models.api import MODEL, resolve
from farshore.models.claims import NOT_SERVED
from farshore.models.references import Pin, Reference
from farshore.runtime.blocker import Blocker
from farshore.runtime.cache import Cache
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Trigger, owning, watching


def optional_cache(cluster: Cluster, kind: Kind[T]) -> Cache[T]:
    """Return a cache that needs no rights until its kind is installed."""
    return cluster.cache(kind, once_served=kind)


def optionally_watching(cache: Cache[T], keys: Callable[[T], Iterable[Key]]) -> Trigger[Any]:
    """Return a trigger that does not hold its controller up while the kind cannot be listed."""
    return replace(watching(cache, keys), ready=cache.answered)


def optionally_owning(cache: Cache[T], parent: Kind[Object]) -> Trigger[Any]:
    return replace(owning(cache, parent), ready=cache.answered)


class Catalog:
    def __init__(self, cluster: Cluster) -> None:
        self.models = optional_cache(cluster, MODEL)
        self._client = cluster.client

    async def resolve(self, namespace: str, reference: Reference) -> Pin | Blocker:
        """The CRD may be newer than the cache knows, so the server says whether there is one."""
        if not (self.models.filled.is_set() or await self._client.serves(MODEL)):
            return NOT_SERVED
        return resolve(reference, self.models.get(Key(namespace, reference.name)))
