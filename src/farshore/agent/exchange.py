"""The agent's frames to and from the operator, which downloads and uploads share."""

import asyncio
import ipaddress
import time
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing, suppress
from urllib.parse import urlsplit

from farshore.agent.settings import AgentSettings
from farshore.mqtt.frames import LARGEST_INLINE, Data, Frame, Offer, Open, Progress, Refusal
from farshore.mqtt.messages import Blob
from farshore.mqtt.receiver import FIRST_PATIENCE, LONGEST_PATIENCE, Receiver, TransferRefused

CONNECT_SECONDS, SILENCE_SECONDS = 3, 30
"""How long the direct way may take to connect, and then to move anything."""
_UNREACHABLE_SECONDS = 600
_PROGRESS_SECONDS = 1


class Exchange:
    def __init__(self, settings: AgentSettings, send: Callable[[Frame], None]) -> None:
        self.send = send
        self._settings = settings
        self._receivers: dict[tuple[str, str], Receiver] = {}
        self._offers: dict[tuple[str, str], asyncio.Queue[Offer | Refusal | None]] = {}
        self._unreachable_until: dict[str, float] = {}

    def receive(self, frame: Offer | Data | Refusal) -> None:
        key = frame.attempt, frame.digest
        if key in self._offers and not isinstance(frame, Data):
            self._offers[key].put_nowait(frame)
        elif key in self._receivers and not isinstance(frame, Offer):
            self._receivers[key].receive(frame)

    def ask_again(self, attempt: str | None = None) -> None:
        """Repeat open requests, since we have reconnected or the operator has restarted."""
        for (owner, _), receiver in self._receivers.items():
            if attempt in (None, owner):
                receiver.ask_again()
        for (owner, _), offers in self._offers.items():
            if attempt in (None, owner):
                offers.put_nowait(None)

    async def open(self, attempt: str, blob: Blob, *, upload: bool) -> Offer:
        """Ask how a payload can move, until the operator answers."""
        key, patience = (attempt, blob.digest), FIRST_PATIENCE
        self._offers[key] = offers = asyncio.Queue[Offer | Refusal | None]()
        try:
            while True:
                self.send(Open(attempt, blob.digest, blob.size, upload))
                with suppress(TimeoutError):
                    async with asyncio.timeout(patience):
                        answer = await offers.get()
                    if isinstance(answer, Refusal):
                        raise TransferRefused(answer.reason)
                    if answer:
                        return answer
                patience = min(2 * patience, LONGEST_PATIENCE)
        finally:
            del self._offers[key]

    async def pull(
        self, attempt: str, blob: Blob, ranges: Iterable[tuple[int, int]]
    ) -> AsyncGenerator[tuple[int, bytes], None]:
        key = attempt, blob.digest
        self._receivers[key] = receiver = Receiver(attempt, blob.digest, self.send)
        try:
            async with aclosing(receiver.pull(ranges)) as chunks:
                async for chunk in chunks:
                    yield chunk
        finally:
            del self._receivers[key]

    def reporter(self, attempt: str, blob: Blob, *, upload: bool) -> Callable[[int], None]:
        """Return a function that tells the operator how far a transfer is, about once a second."""
        due = 0.0

        def report(done: int) -> None:
            nonlocal due
            if blob.size > LARGEST_INLINE and (done == blob.size or time.monotonic() >= due):
                due = time.monotonic() + _PROGRESS_SECONDS
                self.send(Progress(attempt, blob.digest, done, blob.size, upload))

        return report

    def may_try(self, url: str) -> bool:
        """Whether to try an address. It must be as well protected as the broker's connection."""
        try:
            address = urlsplit(url)
        except ValueError:
            return False
        is_plain_enough = not self._settings.uses_tls or _is_loopback(address.hostname or "")
        return (
            self._settings.direct_transfers
            and (address.scheme == "https" or (address.scheme == "http" and is_plain_enough))
            and time.monotonic() >= self._unreachable_until.get(address.netloc, 0)
        )

    def note_unreachable(self, url: str) -> None:
        self._unreachable_until[urlsplit(url).netloc] = time.monotonic() + _UNREACHABLE_SECONDS


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
