"""Serves JSON chunks to stock proplets and released agents. It sends only what an attempt needs."""

import asyncio
import logging
from collections.abc import Coroutine, Hashable, Iterable, Iterator
from typing import Any

from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Store
from farshore.core.content import cuts
from farshore.core.errors import FarshoreError
from farshore.domains.edge.fleet.gauges import DROPPED
from farshore.domains.edge.fleet.ledger import Attempt
from farshore.domains.edge.fleet.link import Link
from farshore.domains.edge.plans.effects import chunk_name
from farshore.mqtt.connection import TooLarge
from farshore.mqtt.messages import Chunk, ChunkRequest
from farshore.mqtt.topics import CHUNK_SIZE, Topic
from farshore.runtime.signals import Spawn

log = logging.getLogger(__name__)

_JSON_OVERHEAD = 2048


class ChunkServer:
    def __init__(self, link: Link, store: Store, spawn: Spawn) -> None:
        self._link = link
        self._store = store
        self._spawn = spawn
        self._under_way: set[Hashable] = set()
        link.inbox.chunk_wanted.subscribe(self._on_request)

    def _on_request(self, asked: tuple[ChunkRequest, str | None]) -> None:
        request, owner = asked
        ledger = self._link.ledger
        # A request on the shared topic is answered there, for all to read.
        shared = (each for each in ledger if not self._link.has_own_topics(each.device))
        found = next(_offers(ledger.on(owner) if owner else shared, request.app_name), None)
        if found is None:
            DROPPED.labels("unknown_module").inc()
        elif asked not in self._under_way:
            self._under_way.add(asked)
            self._spawn(self._guarded(asked, self._serve(request, owner, *found)))

    async def _guarded(self, key: Hashable, serving: Coroutine[Any, Any, None]) -> None:
        try:
            await serving
        except FarshoreError as error:
            log.warning("chunks not served", extra={"error": error})
        finally:
            self._under_way.remove(key)

    async def _serve(
        self, request: ChunkRequest, device: str | None, attempt: Attempt, ref: Ref
    ) -> None:
        payload, size = await self._store.open(attempt.task.namespace, ref, 0), CHUNK_SIZE
        if request.chunk_idx is None:  # A device that asks for one chunk has assumed its size.
            room = self._link.room_for(device, Topic.CHUNK) - _JSON_OVERHEAD
            size = min(size, max(_JSON_OVERHEAD, room * 3 // 4))
        chunks = list(cuts(0, payload.size, size))
        for index, cut in enumerate(chunks):
            if request.chunk_idx in (None, index):
                data = await asyncio.to_thread(payload.read, *cut)
                chunk = Chunk(request.app_name, index, len(chunks), data)
                try:
                    await self._link.publish(device, Topic.CHUNK, chunk)
                except TooLarge as error:
                    self._link.fail_as_too_large(attempt, "its inputs", error)
                    return


def _offers(attempts: Iterable[Attempt], name: str) -> Iterator[tuple[Attempt, Ref]]:
    for attempt in attempts:
        module = Ref.parse(attempt.task.status.module_ref)
        for ref in attempt.inputs:
            aliases = chunk_name(attempt.id, ref.digest), attempt.task.spec.image_url
            if name == ref.digest or (ref == module and name in aliases):
                yield attempt, ref
