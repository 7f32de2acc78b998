"""Which object to look at next."""

import asyncio
import itertools
from collections.abc import Callable

from farshore.core.backoff import backoff
from farshore.kube.objects import Key
from farshore.runtime.metrics import QueueMetrics


class WorkQueue:
    """Merges repeats, never hands out a key that is being worked on, and wakes keys on timers."""

    def __init__(self, name: str, priority: Callable[[Key], int] = lambda key: 0) -> None:
        self._priority = priority
        self._metrics = QueueMetrics(name)
        self._loop = asyncio.get_running_loop()
        self._line: asyncio.PriorityQueue[tuple[int, int, Key]] = asyncio.PriorityQueue()
        self._metrics.depth.set_function(self._line.qsize)
        self._tickets = itertools.count()
        self._wanted: dict[Key, float] = {}
        """Keys that need a pass, and since when. Those not active are in the line."""
        self._active: dict[Key, float] = {}
        self._timers: dict[Key, asyncio.TimerHandle] = {}
        self._failures: dict[Key, int] = {}

    def add(self, key: Key) -> None:
        if key not in self._wanted:
            self._wanted[key] = self._loop.time()
            self._metrics.adds.inc()
            if key not in self._active:
                self._line_up(key)

    async def take(self) -> Key:
        """Wait for a key. The caller must hand it back through `done`."""
        *_, key = await self._line.get()
        if timer := self._timers.pop(key, None):
            timer.cancel()
        self._active[key] = now = self._loop.time()
        self._metrics.waited.observe(now - self._wanted.pop(key))
        return key

    def done(
        self,
        key: Key,
        *,
        failed: bool = False,
        again_in: float | None = None,
        min_interval: float = 0,
    ) -> None:
        """End a pass. The key returns after a backoff if it `failed`, or `again_in`, if sooner.

        For `min_interval` seconds it does not return at all.
        """
        self._metrics.worked.observe(self._loop.time() - self._active[key])
        if failed:
            self._failures[key] = self._failures.get(key, 0) + 1
            self._metrics.retries.inc()
            pause = backoff(self._failures[key], first=0.01, limit=30)
            again_in = pause if again_in is None else min(pause, again_in)
        else:
            self._failures.pop(key, None)
        if again_in is not None:
            self._timers[key] = self._loop.call_later(again_in, self.add, key)
        if min_interval:
            self._loop.call_later(min_interval, self._release, key)
        else:
            self._release(key)

    def _release(self, key: Key) -> None:
        del self._active[key]
        if key in self._wanted:
            self._line_up(key)

    def _line_up(self, key: Key) -> None:
        self._line.put_nowait((-self._priority(key), next(self._tickets), key))
