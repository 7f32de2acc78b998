"""Carrying out the domain's effects, at the hub or at a direct site."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from farshore.domains.federation.controllers.direct_sites import DirectSiteObserver
from farshore.domains.federation.effects.keys import generate_keys
from farshore.domains.federation.plans.children import adoption
from farshore.domains.federation.plans.effects import GenerateKeys, Provide, Put, Remove
from farshore.kube.client import Client
from farshore.kube.errors import ApiError, Conflict
from farshore.kube.kinds import CONFIG_MAP, SECRET
from farshore.kube.objects import Key, Kind, Manifest, Object
from farshore.kube.secrets import may_quote_values
from farshore.runtime.cache import Cache
from farshore.runtime.controller import EffectHandlers

Caches = Callable[[Kind[Object]], Sequence[Cache[Any]]]


class Writer:
    def __init__(self, client: Client, caches: Caches, links: DirectSiteObserver) -> None:
        """`caches` gives the hub's of a kind, which are told of each write."""
        self._client = client
        self._caches = caches
        self._links = links

    @property
    def handlers(self) -> EffectHandlers:
        return {
            Put: self._put,
            Remove: self._remove,
            Provide: self._provide,
            GenerateKeys: self._generate_keys,
        }

    async def _put(self, effect: Put) -> None:
        client, caches = self._reach(effect)
        kind, manifest = effect.kind, effect.manifest
        # The caches hold only what bears our labels, so the name may be taken all the same.
        live = await client.get(kind, Key.of(manifest))
        if live is None:
            live = await _create(client, kind, manifest)
        elif patch := adoption(effect, live):
            live = await client.patch(kind, live, patch)
        elif kind is CONFIG_MAP:
            live = await client.patch(kind, live, manifest)
        for cache in caches:
            cache.wrote(live)

    async def _remove(self, effect: Remove) -> bool:
        """The value brings another pass, which an object that no cache holds would not."""
        client, caches = self._reach(effect)
        remains = await client.delete(effect.kind, effect.seen)
        for cache in caches:
            cache.removed(effect.seen, remains)
        return True

    async def _provide(self, effect: Provide) -> None:
        with suppress(Conflict):
            made = await self._client.create(effect.kind, effect.manifest)
            for cache in self._caches(effect.kind):
                cache.wrote(made)

    async def _generate_keys(self, effect: GenerateKeys) -> None:
        files = await asyncio.to_thread(generate_keys, effect.hosts, effect.nodes)
        await self._put(Put(effect.owner, SECRET, effect.secret | {"data": files}))

    def _reach(self, effect: Put | Remove) -> tuple[Client, Sequence[Cache[Any]]]:
        if not effect.site:
            return self._client, self._caches(effect.kind)
        link = self._links.get(effect.owner, effect.site)
        return link.client, [link.mirrors[effect.kind]]


async def _create(client: Client, kind: Kind[Object], manifest: Manifest) -> Object:
    try:
        return await client.create(kind, manifest)
    except ApiError as error:
        parts = [manifest, *manifest.get("spec", {}).get("workload", {}).get("manifests", ())]
        if not may_quote_values(error) or all(each["kind"] != SECRET.name for each in parts):
            raise
        message = f"HTTP {error.code}; the server's words are withheld, since they may quote a key"
        raise type(error)(error.code, message) from None
