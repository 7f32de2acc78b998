"""Watching submitted runs, and describing them as they stand."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from farshore.frontend.submit import Submission
from farshore.kube.client import Client
from farshore.kube.errors import Forbidden
from farshore.runtime.cache import Change
from farshore.runtime.cluster import Cluster, Spawn, background
from farshore.runtime.progress import State, Step

DELETED = Step("", State.FAILED, "deleted", "it was deleted before it ended")

_FRAME_SECONDS = 0.05
_OPERATOR_PATIENCE = 5


@asynccontextmanager
async def following(client: Client, runs: Sequence[Submission]) -> AsyncIterator["Follower"]:
    """Enter this before the runs are applied: one may end, and expire, in milliseconds."""
    async with background() as spawn:
        follower = Follower(client, spawn, runs)
        await follower.filled()
        yield follower


class Follower:
    def __init__(self, client: Client, spawn: Spawn, runs: Sequence[Submission]) -> None:
        self._runs = runs
        self._changed = asyncio.Event()
        self._began = asyncio.get_running_loop().time()
        namespaces = {each.key.namespace for each in runs}
        self._clusters = {name: Cluster(client, spawn, name) for name in namespaces}
        for each in runs:
            assert each.runnable
            for kind in (each.runnable.kind, *each.runnable.reads):
                self._clusters[each.key.namespace].cache(kind)
        self._caches = [cache for cluster in self._clusters.values() for cache in cluster.caches]
        for cache in self._caches:
            cache.changes.subscribe(self._on_change)
        self._last_seen: dict[str, Step] = {}
        """By UID, of the runs that have been deleted."""

    async def filled(self) -> None:
        for cache in self._caches:
            while not cache.filled.is_set():
                if isinstance(cache.error, Forbidden):
                    raise cache.error
                await asyncio.sleep(_FRAME_SECONDS / 5)

    async def next_change(self) -> None:
        await asyncio.sleep(_FRAME_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await self._changed.wait()
        self._changed.clear()

    def describe(self) -> list[Step]:
        return [self._describe(each) for each in self._runs]

    def _on_change(self, change: Change[Any]) -> None:
        self._changed.set()
        if change.new is None and (gone := change.old):
            for run in self._runs:
                if (
                    run.runnable
                    and run.key == gone.key
                    and isinstance(gone, run.runnable.kind.model)
                ):
                    cluster = self._clusters[run.key.namespace]
                    self._last_seen[gone.uid] = run.runnable.describe(gone, cluster)

    def _describe(self, run: Submission) -> Step:
        assert run.runnable and run.applied
        cluster = self._clusters[run.key.namespace]
        cache = cluster.cache(run.runnable.kind)
        cache.wrote(run.applied)  # In case the watch is behind.
        obj = cache.get(run.key)
        if obj is None or obj.uid != run.applied.uid:
            last = self._last_seen.get(run.applied.uid)
            return last if last and last.state.finished else replace(DELETED, name=run.key.name)
        step = run.runnable.describe(obj, cluster)
        waited = asyncio.get_running_loop().time() - self._began
        if cache.error and not step.state.finished:
            return replace(step, detail=str(cache.error))
        if step.state is State.WAITING and not step.detail and waited > _OPERATOR_PATIENCE:
            return replace(step, detail="No operator has taken it up. Is one running?")
        return step
