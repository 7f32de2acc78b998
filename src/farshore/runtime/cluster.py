"""One cluster as controllers see it: shared caches, and writes that keep them current."""

import asyncio
import logging
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from farshore.core.errors import FarshoreError, shorten
from farshore.kube.client import Client
from farshore.kube.errors import Forbidden, KubeError, NotFound
from farshore.kube.kinds import EVENT
from farshore.kube.objects import Key, Kind, Object, T
from farshore.kube.watch import Watcher
from farshore.runtime.background import BackgroundTasks
from farshore.runtime.cache import Cache, Selector
from farshore.runtime.plan import Create, Delete, Event, Patch
from farshore.runtime.remote import RemoteClusters
from farshore.runtime.signals import Signal, Spawn

log = logging.getLogger(__name__)

_DISCOVERY_SECONDS = 10


@asynccontextmanager
async def spawning() -> AsyncIterator[Spawn]:
    """Yield a `Spawn` whose coroutines are cancelled when the block ends."""
    tasks: set[asyncio.Task[None]] = set()

    def spawn(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        tasks.add(task := group.create_task(work))
        task.add_done_callback(tasks.discard)
        return task

    async with asyncio.TaskGroup() as group:
        yield spawn
        for task in tasks:
            task.cancel()


class Cluster:
    def __init__(self, client: Client, spawn: Spawn, namespace: str = "") -> None:
        """`spawn` runs background work, which ends with its task group. No namespace means all."""
        self.client = client
        self.spawn = spawn
        self.namespace = namespace
        self.caches: list[Cache[Any]] = []
        self.requeued: Signal[Object] = Signal()
        """Emits an object that should be reconciled because of something outside the caches."""
        self.trouble: Callable[[], str] = lambda: ""
        """Says what the domain lacks outside Kubernetes, such as its broker."""
        self.background = BackgroundTasks(spawn, self.requeued.emit)
        self.remotes = RemoteClusters(client, spawn, self.requeued.emit)

    def spawn_service(self, run: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Start something that acts by itself, such as a server. A dry run starts none."""
        if not self.client.transport.read_only:
            self.spawn(run())

    def release(self, owner: Object) -> None:
        """Stop an object's background tasks and close its connections."""
        self.background.stop(owner)
        self.remotes.disconnect(owner)

    def cache(
        self,
        kind: Kind[T],
        selector: Selector | None = None,
        once_served: Kind[Object] | None = None,
        category: str = "",
    ) -> Cache[T]:
        """Return the shared cache of a kind, which starts to fill when it is first asked for.

        With `once_served`, it counts as not installed until the cluster serves that kind, in
        the `category` if there is one.
        """
        for cache in self._caches_of(kind):
            if cache.selector == (selector or {}):
                return cache
        cache = Cache(kind, selector)
        self.spawn(self._watch(cache, once_served, category))
        self.caches.append(cache)
        return cache

    async def create(self, effect: Create) -> None:
        self._wrote(effect.kind, await self.client.create(effect.kind, effect.manifest))

    async def patch(self, effect: Patch) -> Object:
        obj = await self.client.patch(effect.kind, effect.seen, effect.patch, effect.subresource)
        self._wrote(effect.kind, obj)
        return obj

    async def delete(self, effect: Delete) -> None:
        if effect.dependents:
            kind, labels = effect.dependents
            with suppress(Forbidden):  # The roles of an earlier release do not allow it.
                await self.client.delete_all(kind, effect.seen.namespace, labels)
        remains = await self.client.delete(effect.kind, effect.seen)
        for cache in self._caches_for(effect.kind, effect.seen):
            cache.removed(effect.seen, remains)

    async def record(self, kind: Kind[Object], about: Object, event: Event, source: str) -> None:
        """Write an Event. One that cannot be written is logged and dropped."""
        now = datetime.now(UTC).replace(microsecond=0)
        name = f"{about.name[:230].rstrip('-.')}.{uuid.uuid4().hex[:16]}"
        manifest = EVENT.manifest(
            Key(about.namespace or "default", name),
            involvedObject={
                "apiVersion": kind.api_version,
                "kind": kind.name,
                "namespace": about.namespace,
                "name": about.name,
                "uid": about.uid,
            },
            type="Warning" if event.warning else "Normal",
            reason=event.reason,
            message=shorten(event.message),
            source={"component": source},
            firstTimestamp=now,
            lastTimestamp=now,
            count=1,
        )
        try:
            await self.client.create(EVENT, manifest)
        except FarshoreError as error:
            log.warning("event dropped", extra={"object": str(about.key), "error": error})

    async def _watch(
        self, cache: Cache[T], once_served: Kind[Object] | None, category: str
    ) -> None:
        while once_served:
            try:
                if await self.client.serves(once_served, category):
                    break
            except KubeError as error:
                cache.failed(error)
                await asyncio.sleep(1)
            else:
                cache.absent(NotFound(404, f"{once_served.name} is not installed"))
                await asyncio.sleep(_DISCOVERY_SECONDS)
        path = cache.kind.path(self.namespace)
        await Watcher(self.client.transport, path, cache.query, cache).run()

    def _caches_of(self, kind: Kind[T]) -> list[Cache[T]]:
        return [cache for cache in self.caches if cache.kind == kind]

    def _caches_for(self, kind: Kind[T], obj: Object) -> list[Cache[T]]:
        is_watched = self.namespace in ("", obj.namespace) or not kind.namespaced
        return self._caches_of(kind) if is_watched else []

    def _wrote(self, kind: Kind[T], obj: T) -> None:
        for cache in self._caches_for(kind, obj):
            cache.wrote(obj)
