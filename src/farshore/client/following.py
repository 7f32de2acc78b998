"""Watches objects, and describes their current state."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, Protocol

from farshore.kube.client import Client
from farshore.kube.errors import Forbidden, Unreachable
from farshore.kube.objects import Key, Object
from farshore.runtime.blocker import Blocker
from farshore.runtime.cache import Cache, Change
from farshore.runtime.cluster import Cluster, spawning
from farshore.runtime.progress import Named, State, Step, View, Why, trace
from farshore.runtime.signals import Spawn

DELETED = Step("", State.FAILED, "deleted", "it was deleted before it ended")

_FRAME_SECONDS = 0.05
_OPERATOR_PATIENCE = timedelta(seconds=5)
_UNTOUCHED = Blocker("NoOperator", "No operator has reconciled it. Is one running?")
START_OPERATOR = (
    "Start `farshore operator` with this kind's domain in --enable, and for this namespace. "
    "`farshore up` starts the local one again."
)


class Followed(Protocol):
    @property
    def view(self) -> View[Any]: ...
    @property
    def key(self) -> Key: ...
    @property
    def obj(self) -> Object:
        """Return the object as it was last read or written."""


def describe(view: View[Any], obj: Object, cluster: Cluster) -> Step:
    step = replace(view.describe(obj, cluster), about=Named(view.kind.name, obj.name))
    born = obj.metadata.creation_timestamp
    is_old = born and datetime.now(UTC) - born > _OPERATOR_PATIENCE
    if step.state is State.WAITING and is_old and not step.detail and not _has_conditions(obj):
        return step.blocked_by(_UNTOUCHED, {}, START_OPERATOR)
    return step


async def explain(view: View[Any], obj: Object, cluster: Cluster) -> Why:
    await filled(map(cluster.cache, (*view.reads, *view.consults)))
    step = describe(view, obj, cluster)
    if view.explain is None or step.blocker is _UNTOUCHED:
        why = trace(step)
    else:
        why = await view.explain(obj, cluster)
    if obj.deleting and not why.cause and (finalizers := obj.metadata.finalizers):
        cause = f"Its deletion waits for {', '.join(finalizers)}"
        return Why([step], cause, "If that lasts, check that the finalizer's controller runs.")
    return replace(why, path=[step, *why.path[1:]])


async def filled(caches: Iterable[Cache[Any]], *, forgiving: bool = False) -> None:
    """Wait for the caches. If `forgiving`, one that the user may not list stays empty."""
    for cache in list(caches):
        while not (cache.settled.is_set() or (forgiving and isinstance(cache.error, Forbidden))):
            if isinstance(cache.error, Forbidden | Unreachable):
                raise cache.error
            await asyncio.sleep(_FRAME_SECONDS / 5)


def _has_conditions(obj: Object) -> bool:
    return bool(getattr(getattr(obj, "status", None), "conditions", ()))


@asynccontextmanager
async def following(client: Client, followed: Sequence[Followed]) -> AsyncIterator["Follower"]:
    """Start the watches. Enter this before applying runs, since one may end and expire at once."""
    async with spawning() as spawn:
        follower = Follower(client, spawn, followed)
        await follower.filled()
        yield follower


class Follower:
    def __init__(self, client: Client, spawn: Spawn, followed: Sequence[Followed]) -> None:
        self.client = client
        self.followed = followed
        self._changed = asyncio.Event()
        namespaces = {each.key.namespace for each in followed}
        self._clusters = {name: Cluster(client, spawn, name) for name in namespaces}
        for each in followed:
            for kind in (each.view.kind, *each.view.reads):
                self._clusters[each.key.namespace].cache(kind)
        self._caches = [cache for cluster in self._clusters.values() for cache in cluster.caches]
        for cache in self._caches:
            cache.changes.subscribe(self._on_change)
        self._last_seen: dict[str, Step] = {}
        """The last state of each deleted object, by UID."""

    async def filled(self) -> None:
        await filled(self._caches)

    async def next_change(self) -> None:
        await asyncio.sleep(_FRAME_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await self._changed.wait()
        self._changed.clear()

    def describe(self) -> list[Step]:
        return [self._describe(each) for each in self.followed]

    async def describe_from_lists(self) -> list[Step]:
        """Describe runs from new lists, since a job's watch can be ahead of that of its tasks."""
        async with following(self.client, self.followed) as fresh:
            pairs = zip(fresh.describe(), self.describe(), strict=True)
            return [old if new.phase == DELETED.phase else new for new, old in pairs]

    async def explain(self, each: Followed) -> Why:
        if (obj := self.current(each)) is None:
            return trace(self._describe(each))
        return await explain(each.view, obj, self._clusters[each.key.namespace])

    def _on_change(self, change: Change[Any]) -> None:
        self._changed.set()
        if change.new is None and (gone := change.old):
            for each in self.followed:
                if each.key == gone.key and isinstance(gone, each.view.kind.model):
                    cluster = self._clusters[each.key.namespace]
                    self._last_seen[gone.uid] = describe(each.view, gone, cluster)

    def current(self, each: Followed) -> Object | None:
        """Return the object's latest state, or None once it is deleted."""
        cache = self._clusters[each.key.namespace].cache(each.view.kind)
        cache.wrote(each.obj)  # Our own copy may be newer than the watch's.
        obj: Object | None = cache.get(each.key)
        return obj if obj and obj.uid == each.obj.uid else None

    def _describe(self, each: Followed) -> Step:
        if (obj := self.current(each)) is None:
            last = self._last_seen.get(each.obj.uid)
            return last if last and last.state.finished else replace(DELETED, name=each.key.name)
        cluster = self._clusters[each.key.namespace]
        step = describe(each.view, obj, cluster)
        if (error := cluster.cache(each.view.kind).error) and not step.state.finished:
            return replace(step, detail=str(error))
        return step

    def is_gone(self, each: Followed) -> bool:
        return self.current(each) is None
