"""The receiving end of a transfer over MQTT, for the operator and the agent alike.

The receiver asks for every chunk, so the sender keeps no state and either end can restart. What it
has asked for and not yet got is its window. The window grows while answers come promptly, and
shrinks when they queue, so that a heartbeat on the same link waits less than a second.
"""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterable
from typing import NamedTuple

from farshore.core.errors import FarshoreError
from farshore.mqtt.frames import LARGEST_CHUNK, Data, Refusal, Want

MOST_CHUNKS_ASKED = 16
_SMALLEST_CHUNK = 16 * 1024
_FIRST_WINDOW = 2 * _SMALLEST_CHUNK
_LARGEST_WINDOW = 8 * LARGEST_CHUNK
_TOLERATED_DELAY = 0.25
FIRST_PATIENCE, LONGEST_PATIENCE = 3.0, 20.0
"""How many seconds to wait for an answer before asking again."""


class TransferRefused(FarshoreError):
    pass


class _Request(NamedTuple):
    stop: int
    length: int
    sent: float


class Receiver:
    def __init__(
        self,
        attempt: str,
        digest: str,
        send: Callable[[Want], None],
        budget: asyncio.Semaphore | None = None,
    ) -> None:
        """`budget` bounds the chunks that several receivers ask for together."""
        self._attempt, self._digest, self._send = attempt, digest, send
        self._budget = budget or asyncio.Semaphore(MOST_CHUNKS_ASKED)
        self._arrivals: asyncio.Queue[Data | Refusal | None] = asyncio.Queue()
        self._asked: deque[_Request] = deque()
        self._window = _FIRST_WINDOW
        self._best_round_trip = math.inf
        self._patience = FIRST_PATIENCE

    def receive(self, frame: Data | Refusal) -> None:
        if self._arrivals.qsize() < 2 * MOST_CHUNKS_ASKED:
            self._arrivals.put_nowait(frame)

    def ask_again(self) -> None:
        """Do not wait for what was asked, because a connection was lost meanwhile."""
        if self._asked:
            self._arrivals.put_nowait(None)

    async def pull(
        self, ranges: Iterable[tuple[int, int]]
    ) -> AsyncGenerator[tuple[int, bytes], None]:
        """Yield the bytes of ascending ranges in order, with their offsets. It never gives up."""
        missing = deque((start, stop) for start, stop in ranges if start < stop)
        try:
            while missing:
                await self._ask(missing)
                match await self._next_arrival():
                    case None:
                        self._forget_requests()
                        self._window = _SMALLEST_CHUNK
                    case Refusal(reason=reason):
                        raise TransferRefused(reason)
                    case Data(offset=offset, content=content):
                        start, stop = missing[0]
                        if offset <= start < offset + len(content):
                            new = content[start - offset : stop - offset]
                            missing[0] = start + len(new), stop
                            if start + len(new) == stop:
                                missing.popleft()
                            self._note_arrival(start + len(new))
                            yield start, new
        finally:
            self._forget_requests()

    async def _ask(self, missing: Iterable[tuple[int, int]]) -> None:
        chunk = min(LARGEST_CHUNK, max(_SMALLEST_CHUNK, self._window // 2))
        for start, stop in missing:
            offset = max(start, self._asked[-1].stop) if self._asked else start
            while offset < stop:
                length = min(chunk, stop - offset)
                if self._asked and not self._has_room_for(length):
                    return
                await self._budget.acquire()
                self._asked.append(_Request(offset + length, length, time.monotonic()))
                self._send(Want(self._attempt, self._digest, offset, length))
                offset += length

    def _has_room_for(self, length: int) -> bool:
        fits = length + sum(each.length for each in self._asked) <= self._window
        return fits and len(self._asked) < MOST_CHUNKS_ASKED and not self._budget.locked()

    async def _next_arrival(self) -> Data | Refusal | None:
        try:
            async with asyncio.timeout(self._patience):
                return await self._arrivals.get()
        except TimeoutError:
            # The link may be slow and not lossy, so ask again less and less often.
            self._patience = min(2 * self._patience, LONGEST_PATIENCE)
            return None

    def _note_arrival(self, position: int) -> None:
        while self._asked and self._asked[0].stop <= position:
            request = self._asked.popleft()
            self._budget.release()
            round_trip = time.monotonic() - request.sent
            self._best_round_trip = min(self._best_round_trip, round_trip)
            self._patience = min(max(FIRST_PATIENCE, 3 * round_trip), LONGEST_PATIENCE)
            delay = round_trip - self._best_round_trip
            if delay < _TOLERATED_DELAY:
                self._window = min(_LARGEST_WINDOW, self._window + request.length)
            elif delay > 2 * _TOLERATED_DELAY:
                self._window = max(_SMALLEST_CHUNK, self._window - request.length // 2)

    def _forget_requests(self) -> None:
        while self._asked:
            self._asked.pop()
            self._budget.release()
