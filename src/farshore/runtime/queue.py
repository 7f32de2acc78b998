"""The work queue, which decides which object is reconciled next."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable

from farshore.core.backoff import backoff
from farshore.core.fairness import FairQueue
from farshore.kube.objects import Key
from farshore.runtime.metrics import QueueMetrics


class WorkQueue:
    """Merges repeats, never hands out a key that is being worked on, and wakes keys on timers.

    Namespaces take turns, and within one the highest priority goes first.
    """

    def __init__(
        self, name: str, priority: Callable[[Key], int] = lambda key: 0, per_namespace: int = 2**30
    ) -> None:
        """At most `per_namespace` keys of one namespace are worked on at once."""
        self._priority = priority
        self._per_namespace = per_namespace
        self._metrics = QueueMetrics(name)
        self._loop = asyncio.get_running_loop()
        self._ready: FairQueue[Key] = FairQueue()
        self._metrics.depth.set_function(self._ready.__len__)
        self._idle_workers: deque[asyncio.Future[None]] = deque()
        self._working: Counter[str] = Counter()
        self._dirty: dict[Key, float] = {}
        """The keys that need a pass, and since when. Those that are not active are in `_ready`."""
        self._active: dict[Key, float] = {}
        self._timers: dict[Key, asyncio.TimerHandle] = {}
        self._failures: dict[Key, int] = {}

    def add(self, key: Key) -> None:
        if key not in self._dirty:
            self._dirty[key] = self._loop.time()
            self._metrics.adds.inc()
            if key not in self._active:
                self._enqueue(key)

    async def take(self) -> Key:
        """Wait for a key. The caller must hand it back through `done`, and then call this again."""
        while (key := self._ready.pop(self._has_room)) is None:
            self._idle_workers.append(woken := self._loop.create_future())
            await woken
        if timer := self._timers.pop(key, None):
            timer.cancel()
        self._working[key.namespace] += 1
        self._active[key] = now = self._loop.time()
        self._metrics.waited.observe(now - self._dirty.pop(key))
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

        It does not return within `min_interval` seconds, whatever happens.
        """
        self._metrics.worked.observe(self._loop.time() - self._active[key])
        self._working -= Counter([key.namespace])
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

    def _has_room(self, namespace: str) -> bool:
        return self._working[namespace] < self._per_namespace

    def _release(self, key: Key) -> None:
        del self._active[key]
        if key in self._dirty:
            self._enqueue(key)

    def _enqueue(self, key: Key) -> None:
        self._ready.put(key.namespace, self._priority(key), key)
        while self._idle_workers and self._has_room(key.namespace):
            if not (woken := self._idle_workers.popleft()).cancelled():
                woken.set_result(None)
                break
