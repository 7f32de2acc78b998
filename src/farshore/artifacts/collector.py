"""Deletes the payloads that no object refers to, and the uploads that were never finished."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, Protocol

from farshore.artifacts.errors import Missing, StoreError
from farshore.artifacts.refs import MODELS, PULLED, UPLOADED, Ref, all_of
from farshore.artifacts.store import CLUSTER_STAMP, Entry, Store
from farshore.artifacts.uploads import Uploads
from farshore.runtime.cache import Cache

log = logging.getLogger(__name__)

_PERIOD_SECONDS = 300
_GATHERING_SECONDS = 2
_TOO_YOUNG = timedelta(minutes=15)
"""Younger payloads are kept, because a payload is written before the object that names it."""


class Holder(Protocol):
    @property
    def namespace(self) -> str: ...
    @property
    def uid(self) -> str: ...
    @property
    def payloads(self) -> list[str | None]:
        """Return references, or `all_of` an owner."""


class Collector:
    def __init__(
        self, store: Store, uploads: Uploads, namespace: str, in_use: Callable[[], set[Ref]]
    ) -> None:
        self._holders: list[Iterable[Holder]] = []
        """Every object that can name a payload. All must be known before `run` is called."""
        self._store = store
        self._uploads = uploads
        self._namespace = namespace
        self._in_use = in_use
        self._wanted = asyncio.Event()
        self._models_known = asyncio.Event()

    def follow(self, cache: Cache[Any]) -> None:
        """Count the objects of a cache among those that keep payloads alive."""
        self._holders.append(cache)
        cache.changes.subscribe(lambda change: self._on_change(*change))

    def follow_models(self, cache: Cache[Any]) -> None:
        """Follow the Models. While they cannot be listed, none of their payloads is deleted."""
        self.follow(cache)
        self._models_known = cache.filled

    def _on_change(self, old: Holder | None, new: Holder | None) -> None:
        if old and new is None and any(map(Ref.parse, old.payloads)):
            self._wanted.set()

    async def run(self) -> None:
        while True:
            self._wanted.clear()
            try:
                await self.sweep()
            except StoreError as error:
                log.warning("unused payloads were not deleted", extra={"error": error})
            with suppress(TimeoutError):
                async with asyncio.timeout(_PERIOD_SECONDS):
                    await self._wanted.wait()
            await asyncio.sleep(_GATHERING_SECONDS)  # Deletions come in bursts, so wait.

    async def sweep(self) -> None:
        # List first, so that a payload which is written meanwhile cannot be deleted.
        began = datetime.now(UTC)
        entries = await self._store.entries(self._namespace)
        if entries and not await self._store.is_ours():
            raise StoreError(
                "another cluster has used the store, and its payloads would look like garbage. "
                f"If it no longer does, delete {CLUSTER_STAMP} in the store"
            )
        holders = [holder for each in self._holders for holder in each]
        named = {(each.namespace, text) for each in holders for text in each.payloads if text}
        owners = {UPLOADED, PULLED, MODELS, *(each.uid for each in holders)}
        in_use, spared = self._in_use(), () if self._models_known.is_set() else (MODELS,)

        def is_kept(entry: Entry) -> bool:
            ref, wanted = entry.ref, self._store.last_wanted(entry)
            is_young = wanted >= (began - _TOO_YOUNG if ref.owner in owners else began)
            is_named = any(
                (entry.namespace, each) in named for each in (str(ref), all_of(ref.owner))
            )
            return is_named or is_young or ref.is_retained or ref in in_use or ref.owner in spared

        sources = set()
        for entry in entries:
            if entry.has_extents and is_kept(entry):
                with suppress(Missing):
                    extents = await self._store.extents(entry.namespace, entry.ref)
                    sources |= {(entry.namespace, each.source) for each in extents}
        for entry in entries:
            # Ask again, since a new model may have claimed the payload meanwhile.
            if (entry.namespace, entry.ref) not in sources and not is_kept(entry):
                await self._store.delete(entry.namespace, entry.ref)
        await self._uploads.collect(self._namespace, owners, began)
