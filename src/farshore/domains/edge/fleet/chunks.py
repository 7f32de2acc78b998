"""Serves payloads to devices over MQTT. It sends only what a running attempt needs."""

import logging
import math
from collections.abc import Coroutine, Hashable, Iterable, Iterator
from typing import Any

from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Store
from farshore.core.errors import FarshoreError
from farshore.domains.edge.fleet.gauges import DROPPED
from farshore.domains.edge.fleet.ledger import Attempt
from farshore.domains.edge.fleet.link import Link
from farshore.domains.edge.plans.effects import chunk_name
from farshore.mqtt.messages import Chunk, ChunkRequest
from farshore.mqtt.topics import CHUNK_SIZE, Topic
from farshore.runtime.signals import Spawn

log = logging.getLogger(__name__)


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
        self, request: ChunkRequest, device: str | None, namespace: str, ref: Ref
    ) -> None:
        total = math.ceil(await self._store.size(namespace, ref) / CHUNK_SIZE)
        for index in range(total):
            if request.chunk_idx in (None, index):
                data = await self._store.part(namespace, ref, index * CHUNK_SIZE, CHUNK_SIZE)
                chunk = Chunk(request.app_name, index, total, data)
                await self._link.publish(device, Topic.CHUNK, chunk)


def _offers(attempts: Iterable[Attempt], name: str) -> Iterator[tuple[str, Ref]]:
    for attempt in attempts:
        task, training = attempt.task, attempt.task.spec.training
        module = Ref.parse(task.status.module_ref)
        model = Ref.parse(training.model_ref) if training else None
        digest = module.digest if module else ""
        if module and name in (digest, chunk_name(attempt.id, digest), task.spec.image_url):
            yield task.namespace, module
        elif model and name == model.digest:
            yield task.namespace, model
