"""A queue and a semaphore in which groups take turns, with priority inside each group."""

import asyncio
import heapq
import itertools
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Generic, TypeVar

T = TypeVar("T")


class FairQueue(Generic[T]):
    def __init__(self) -> None:
        self._heaps: dict[str, list[tuple[int, int, T]]] = {}
        """The waiting items of each group. The group whose turn is next comes first."""
        self._arrivals = itertools.count()

    def __len__(self) -> int:
        return sum(map(len, self._heaps.values()))

    def put(self, group: str, priority: int, item: T) -> None:
        heapq.heappush(self._heaps.setdefault(group, []), (-priority, next(self._arrivals), item))

    def pop(self, is_eligible: Callable[[str], bool] = lambda group: True) -> T | None:
        """Take the most urgent item of the first eligible group, and move that group to the end."""
        if (group := next(filter(is_eligible, self._heaps), None)) is None:
            return None
        heap = self._heaps.pop(group)
        item = heapq.heappop(heap)[2]
        if heap:
            self._heaps[group] = heap
        return item


class FairSemaphore:
    def __init__(self, size: int) -> None:
        self._free = size
        self._waiters: FairQueue[asyncio.Future[None]] = FairQueue()

    @property
    def is_full(self) -> bool:
        return not self._free

    @asynccontextmanager
    async def slot(self, group: str = "", priority: int = 0) -> AsyncIterator[None]:
        turn = asyncio.get_running_loop().create_future()
        self._waiters.put(group, priority, turn)
        self._admit()
        try:
            await turn
            yield
        finally:
            if not turn.cancelled():
                self._free += 1
                self._admit()

    def _admit(self) -> None:
        while self._free and (turn := self._waiters.pop()):
            if not turn.cancelled():
                self._free -= 1
                turn.set_result(None)
