"""Results that are too large for a message. They wait in a folder until the operator has them."""

import asyncio
import hashlib
import logging
from collections.abc import Callable, Iterable
from pathlib import Path

from farshore.agent.exchange import CONNECT_SECONDS, SILENCE_SECONDS, Exchange
from farshore.core.content import Content, OnDisk
from farshore.core.errors import FarshoreError
from farshore.core.folders import private_folder
from farshore.mqtt.frames import LARGEST_INLINE, Data, Offer, Ready, Refusal, Want
from farshore.mqtt.messages import Blob

log = logging.getLogger(__name__)


class Uploads:
    def __init__(self, folder: Path, exchange: Exchange) -> None:
        self._folder = private_folder(folder)
        self._exchange = exchange
        self._announced: set[str] = set()
        self._sending: dict[str, asyncio.Task[None]] = {}

    def path(self, attempt: str) -> Path:
        return self._folder / hashlib.sha256(attempt.encode()).hexdigest()

    def keep_only(self, attempts: Iterable[str]) -> None:
        for path in set(self._folder.iterdir()) - set(map(self.path, attempts)):
            path.unlink()

    def discard(self, attempt: str) -> None:
        if sending := self._sending.pop(attempt, None):
            sending.cancel()
        self._announced.discard(attempt)
        for path in self._folder.glob(f"{self.path(attempt).name}*"):  # Its drafts go too.
            path.unlink(missing_ok=True)

    def send(self, ready: Ready, group: asyncio.TaskGroup) -> None:
        """Send a result directly if that is possible, and then tell the operator of it.

        The operator asks over MQTT for whatever it then still lacks.
        """
        if ready.attempt in self._announced:
            self._exchange.send(ready)
        elif ready.attempt not in self._sending:
            self._sending[ready.attempt] = group.create_task(self._send(ready))

    def answer(self, want: Want) -> None:
        try:
            content = OnDisk(self.path(want.attempt)).read(want.offset, want.length)
        except (OSError, OverflowError):
            self._exchange.send(
                Refusal(want.attempt, want.digest, "the device has lost the result")
            )
        else:
            self._exchange.send(Data(want.attempt, want.digest, want.offset, content))

    async def _send(self, ready: Ready) -> None:
        attempt, blob = ready.attempt, Blob(ready.digest, ready.size)
        try:
            if blob.size > LARGEST_INLINE:
                await self._send_directly(attempt, blob, OnDisk(self.path(attempt)))
        except (FarshoreError, OSError) as error:
            log.info("the direct upload stopped", extra={"error": error})
        del self._sending[attempt]
        self._announced.add(attempt)
        self._exchange.send(ready)

    async def _send_directly(self, attempt: str, blob: Blob, content: Content) -> None:
        """Use S3 and then the endpoint, each for as long as every try gets further."""
        exchange, report = self._exchange, self._exchange.reporter(attempt, blob, upload=True)
        in_s3, at_endpoint = _Way(), _Way()
        while True:
            offer = await exchange.open(attempt, blob, upload=True)
            if offer.parts and exchange.may_try(url := offer.parts[0][2]) and in_s3.is_open:
                way, sending = in_s3, _to_s3(offer, content, in_s3, report)
            elif exchange.may_try(url := offer.url) and at_endpoint.is_open:
                way, sending = at_endpoint, _to_endpoint(offer, content, at_endpoint)
            else:
                return
            from farshore.fetch.resumable import Unreachable  # Many agents never need aiohttp.

            way.is_open = False
            try:
                if await sending:
                    return
            except FarshoreError as error:
                log.info("the direct upload stopped", extra={"error": error})
                if isinstance(error, Unreachable):
                    exchange.note_unreachable(url)


class _Way:
    def __init__(self) -> None:
        self.is_open = True
        self._offset = -1

    def goes_on_from(self, offset: int) -> bool:
        """Record where a try begins. The way stays open only if that is further than before."""
        self.is_open, self._offset = offset > self._offset, offset
        return self.is_open


async def _to_s3(offer: Offer, content: Content, way: _Way, report: Callable[[int], None]) -> bool:
    """Send the offered parts, and return whether they were the last."""
    from farshore.fetch.resumable import TransferClient

    if not way.goes_on_from(offer.parts[0][0]):
        return False
    async with TransferClient(connect=CONNECT_SECONDS, silence=SILENCE_SECONDS) as web:
        for offset, length, url in offer.parts:
            await web.put(url, content, offset, offset + length, report)
    return offset + length >= content.size


async def _to_endpoint(offer: Offer, content: Content, way: _Way) -> bool:
    from farshore.fetch.resumable import TransferClient

    certificate = offer.certificate
    async with TransferClient(certificate, connect=CONNECT_SECONDS, silence=SILENCE_SECONDS) as web:
        if not way.goes_on_from(offset := await web.upload_offset(offer.url, content.size)):
            return False
        if offset < content.size:
            await web.upload_rest(offer.url, content, offset, lambda sent: None)
    return True
