"""Carries out the domain's effects, at the hub or at a direct site."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from farshore.domains.federation.effects.keys import generate_keys
from farshore.domains.federation.plans.children import adoption
from farshore.domains.federation.plans.effects import GenerateKeys, Provide, Put, Remove
from farshore.kube.client import Client
from farshore.kube.errors import ApiError, Conflict
from farshore.kube.kinds import CONFIG_MAP, SECRET
from farshore.kube.objects import Key, Kind, Manifest, Object
from farshore.kube.secrets import may_quote_values
from farshore.runtime.cache import Cache
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import EffectHandlers
from farshore.runtime.remote import RemoteCluster

Caches = Callable[[Kind[Object]], Sequence[Cache[Any]]]


class Writer:
    """Writes to the hub as a `RemoteCluster` does to a site, so that effects can use either."""

    def __init__(self, cluster: Cluster, caches: Caches) -> None:
        """`caches` gives the hub's caches of a kind."""
        self.client = cluster.client
        self._remotes = cluster.remotes
        self._caches = caches

    def wrote(self, kind: Kind[Any], obj: Object) -> None:
        for cache in self._caches(kind):
            cache.wrote(obj)

    async def delete(self, kind: Kind[Object], obj: Object) -> None:
        remains = await self.client.delete(kind, obj)
        for cache in self._caches(kind):
            cache.removed(obj, remains)

    @property
    def handlers(self) -> EffectHandlers:
        return {
            Put: self._put,
            Remove: self._remove,
            Provide: self._provide,
            GenerateKeys: self._generate_keys,
        }

    async def _put(self, effect: Put) -> None:
        target, kind, manifest = self._target(effect), effect.kind, effect.manifest
        client = target.client
        # The caches hold only objects with our labels, so the name may still be taken.
        live = await client.get(kind, Key.of(manifest))
        if live is None:
            live = await _create(client, kind, manifest)
        elif patch := adoption(effect, live):
            live = await client.patch(kind, live, patch)
        elif kind is CONFIG_MAP:
            live = await client.patch(kind, live, manifest)
        target.wrote(kind, live)

    async def _remove(self, effect: Remove) -> None:
        await self._target(effect).delete(effect.kind, effect.seen)

    async def _provide(self, effect: Provide) -> None:
        with suppress(Conflict):
            self.wrote(effect.kind, await self.client.create(effect.kind, effect.manifest))

    async def _generate_keys(self, effect: GenerateKeys) -> None:
        files = await asyncio.to_thread(generate_keys, effect.hosts, effect.nodes)
        await self._put(Put(effect.owner, SECRET, effect.secret | {"data": files}))

    def _target(self, effect: Put | Remove) -> "Writer | RemoteCluster":
        return self._remotes.of(effect.owner)[effect.site] if effect.site else self


async def _create(client: Client, kind: Kind[Object], manifest: Manifest) -> Object:
    try:
        return await client.create(kind, manifest)
    except ApiError as error:
        parts = [manifest, *manifest.get("spec", {}).get("workload", {}).get("manifests", ())]
        if not may_quote_values(error) or all(each["kind"] != SECRET.name for each in parts):
            raise
        message = f"HTTP {error.code}; the server's message is withheld, since it may quote a key"
        raise type(error)(error.code, message) from None
