"""Downloads an attempt's inputs: from S3 or the payload endpoint if it can, and else over MQTT."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from farshore.agent.cache import Extent, FileCache, Piece
from farshore.agent.calls import GuestError, saving
from farshore.agent.exchange import CONNECT_SECONDS, SILENCE_SECONDS, Exchange
from farshore.core.allocator import expect_payload
from farshore.core.content import cuts, digest_of
from farshore.core.errors import FarshoreError
from farshore.core.partial import PartialFile
from farshore.mqtt.frames import LARGEST_INLINE, Offer
from farshore.mqtt.messages import LARGEST_RESULT, Blob
from farshore.mqtt.receiver import TransferRefused

log = logging.getLogger(__name__)

_SMALL = 256 * 1024

Chunks = AsyncGenerator[tuple[int, bytes], None]


class _CopyFailed(Exception):
    pass


class Downloads:
    def __init__(self, cache: FileCache, exchange: Exchange) -> None:
        self._cache = cache
        self._exchange = exchange
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def file(self, attempt: str, blob: Blob) -> Path:
        """Download what the device lacks of a payload, until the task is stopped."""
        async with self._turns.setdefault(blob.digest, asyncio.Lock()):
            try:
                if not await asyncio.to_thread(self._cache.has, blob.digest):
                    with saving():
                        await self._download(attempt, blob)
            except TransferRefused as error:
                raise GuestError(f"the operator did not send {blob.digest}: {error}") from None
        return self._cache.path(blob.digest)

    async def start_body(self, attempt: str, blob: Blob) -> bytes:
        """Download a large `start`. It stays in memory, since its variables may be secrets."""
        if blob.size > LARGEST_RESULT:
            raise GuestError(f"the start message has {blob.size} bytes, which is too many")
        body, report = bytearray(), self._exchange.reporter(attempt, blob, upload=False)
        try:
            async with aclosing(self._exchange.pull(attempt, blob, [(0, blob.size)])) as chunks:
                async for _, data in chunks:
                    body += data
                    report(len(body))
        except TransferRefused as error:
            raise GuestError(f"the operator did not send the start message: {error}") from None
        if digest_of(content := bytes(body)) != blob.digest:
            raise _wrong_digest(blob)
        return content

    async def _download(self, attempt: str, blob: Blob) -> None:
        expect_payload(blob.size)
        file = await asyncio.to_thread(self._cache.begin, blob)
        # If the digest is wrong, what was on disk may be to blame, so the second try uses none.
        for reuse in (True, False):
            extents = await self._fill_anyhow(attempt, blob, file, reuse)
            if file.digest == blob.digest:
                return await asyncio.to_thread(self._cache.finish, file, extents)
            file.clear()
        raise _wrong_digest(blob)

    async def _fill_anyhow(
        self, attempt: str, blob: Blob, file: PartialFile, reuse: bool
    ) -> Sequence[Extent]:
        """If a file that we copy from is pruned meanwhile, another may hold the same bytes."""
        for _ in range(3 if reuse else 0):
            with suppress(_CopyFailed):
                return await self._fill(attempt, blob, file, reuse=True)
        return await self._fill(attempt, blob, file, reuse=False)

    async def _fill(
        self, attempt: str, blob: Blob, file: PartialFile, reuse: bool
    ) -> Sequence[Extent]:
        exchange, offer = self._exchange, Offer(attempt, blob.digest)
        report = exchange.reporter(attempt, blob, upload=False)
        report(file.size)
        if blob.size > LARGEST_INLINE:
            offer = await exchange.open(attempt, blob, upload=False)
        extents = _extents(offer, blob)
        pieces = await asyncio.to_thread(
            self._cache.pieces, extents, reuse=reuse and bool(extents[1:])
        )
        assembly = _Assembly(file, pieces, report)
        while assembly.missing() and await self._download_directly(offer, assembly):
            if assembly.missing():  # It was cut short, or its addresses have expired.
                offer = await exchange.open(attempt, blob, upload=False)
        ranges = [(piece.start, piece.stop) for piece in assembly.missing()]
        await assembly.take(exchange.pull(attempt, blob, ranges))
        return extents

    async def _download_directly(self, offer: Offer, assembly: "_Assembly") -> bool:
        """Try S3 and then the endpoint, and return whether either has brought anything."""
        missing = assembly.missing()
        if len(missing) > 8 and sum(p.stop - p.start for p in missing) < _SMALL * len(missing):
            return False  # Each piece would be a request of its own, while chunks overlap.
        in_s3 = dict(offer.sources)
        ways: dict[str, Callable[[Piece], tuple[str, int]]] = {
            next(iter(in_s3.values()), ""): lambda each: (in_s3[each.source], each.source_offset),
            offer.url: lambda each: (offer.url, each.start),
        }
        for url, locate in ways.items():
            if self._exchange.may_try(url):
                from farshore.fetch.resumable import Unreachable  # Many agents never need aiohttp.

                before = assembly.downloaded
                try:
                    await assembly.take(_from_web(offer.certificate, assembly.missing(), locate))
                except FarshoreError as error:
                    log.info("the direct download stopped", extra={"error": error})
                    if isinstance(error, Unreachable):
                        self._exchange.note_unreachable(url)
                if assembly.downloaded > before:
                    return True
        return False


class _Assembly:
    """Appends a payload's pieces to its file in order, whether they are on disk or arrive."""

    def __init__(
        self, file: PartialFile, pieces: Sequence[Piece], report: Callable[[int], None]
    ) -> None:
        self.downloaded = 0
        self._file, self._pieces, self._report = file, pieces, report
        self._local = deque(piece for piece in pieces if piece.local)

    def missing(self) -> list[Piece]:
        """Return what has yet to be downloaded."""
        found = []
        for piece in self._pieces:
            if not piece.local and piece.stop > self._file.size:
                done = max(0, self._file.size - piece.start)
                start, offset = piece.start + done, piece.source_offset + done
                found.append(piece._replace(start=start, source_offset=offset))
        return found

    async def take(self, chunks: Chunks) -> None:
        async with aclosing(chunks):
            async for offset, data in chunks:
                await self._copy_local()
                await asyncio.to_thread(self._file.write, offset, data)
                self.downloaded += len(data)
                self._report(self._file.size)
        await self._copy_local()

    async def _copy_local(self) -> None:
        while self._local and self._local[0].start <= self._file.size:
            piece = self._local.popleft()
            for offset, length in cuts(self._file.size, piece.stop, 8 * 2**20):
                await asyncio.to_thread(self._copy, piece, offset, length)
                self._report(self._file.size)

    def _copy(self, piece: Piece, offset: int, length: int) -> None:
        assert piece.local
        try:
            data = piece.local.content.read(piece.local.offset + offset - piece.start, length)
        except OSError:
            raise _CopyFailed from None
        self._file.write(offset, data)


async def _from_web(
    certificate: str, pieces: Sequence[Piece], locate: Callable[[Piece], tuple[str, int]]
) -> Chunks:
    from farshore.fetch.resumable import TransferClient

    async with TransferClient(certificate, connect=CONNECT_SECONDS, silence=SILENCE_SECONDS) as web:
        for piece in pieces:
            (url, offset), position = locate(piece), piece.start
            async with aclosing(web.download(url, offset, offset + piece.stop - position)) as body:
                async for data in body:
                    yield position, data
                    position += len(data)


def _extents(offer: Offer, blob: Blob) -> list[Extent]:
    if not offer.extents:
        return [(blob.digest, 0, blob.size)]
    is_whole = sum(length for _, _, length in offer.extents) == blob.size
    if not (is_whole and all(index < len(offer.sources) for index, _, _ in offer.extents)):
        raise GuestError(f"the operator's list of the extents of {blob.digest} is not valid")
    return [(offer.sources[index][0], offset, length) for index, offset, length in offer.extents]


def _wrong_digest(blob: Blob) -> GuestError:
    return GuestError(f"what the operator sent for {blob.digest} has another digest")
