"""Downloads in JSON chunks, from upstream's operator or from an earlier release of ours."""

import asyncio
import io
import math
from collections.abc import Callable
from pathlib import Path
from weakref import WeakValueDictionary

from farshore.agent.cache import FileCache
from farshore.agent.calls import GuestError
from farshore.fetch.urls import read_url
from farshore.mqtt.messages import Blob, Chunk, ChunkRequest
from farshore.mqtt.topics import CHUNK_SIZE

_LARGEST = 100 * 2**20
_WINDOW = 4
_FIRST_WAIT_SECONDS = 2
_LONGEST_WAIT_SECONDS = 60


class ChunkClient:
    def __init__(self, cache: FileCache, ask: Callable[[ChunkRequest], None]) -> None:
        self._cache = cache
        self._ask = ask
        self._arrivals: dict[str, asyncio.Queue[Chunk]] = {}
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def receive(self, chunk: Chunk) -> None:
        if arrivals := self._arrivals.get(chunk.app_name):
            arrivals.put_nowait(chunk)

    async def blob(self, blob: Blob) -> Path:
        """Download from our operator, a few chunks at a time, until the task is stopped."""
        path = self._cache.path(blob.digest)
        if blob.size > _LARGEST:
            raise GuestError(f"{blob.digest} is larger than {_LARGEST // 2**20} MiB")
        async with self._turns.setdefault(blob.digest, asyncio.Lock()):
            is_cached = await asyncio.to_thread(self._cache.has, blob.digest)
            if not is_cached and await self._keep(await self._pull(blob)) != path:
                raise GuestError(f"what the operator sent for {blob.digest} has another digest")
        return path

    async def image(self, url: str) -> Path:
        """Download as the stock proplet does, for upstream's operator and `fetchOnDevice`."""
        if url.startswith(("http://", "https://")):
            return await self._keep(await _download(url))
        async with self._turns.setdefault(url, asyncio.Lock()):
            self._arrivals[url] = arrivals = asyncio.Queue[Chunk]()
            self._ask(ChunkRequest(url))
            parts: dict[int, bytes] = {}
            try:
                while True:
                    async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                        chunk = await arrivals.get()
                    if chunk.chunk_idx < chunk.total_chunks:
                        parts[chunk.chunk_idx] = chunk.data
                    if sum(map(len, parts.values())) > _LARGEST:
                        raise GuestError(f"{url} is larger than {_LARGEST // 2**20} MiB")
                    if len(parts) >= chunk.total_chunks:
                        return await self._keep(b"".join(parts[index] for index in sorted(parts)))
            except TimeoutError:
                raise GuestError(f"no registry proxy sent the chunks of {url}") from None
            finally:
                del self._arrivals[url]

    async def _pull(self, blob: Blob) -> bytes:
        self._arrivals[blob.digest] = arrivals = asyncio.Queue[Chunk]()
        missing = dict.fromkeys(range(math.ceil(blob.size / CHUNK_SIZE)))
        parts: dict[int, bytes] = {}
        asked: set[int] = set()
        patience: float = _FIRST_WAIT_SECONDS
        try:
            while missing:
                unasked = [index for index in missing if index not in asked]
                for index in unasked[: _WINDOW - len(asked)]:
                    asked.add(index)
                    self._ask(ChunkRequest(blob.digest, index))
                try:
                    async with asyncio.timeout(patience):
                        chunk = await arrivals.get()
                except TimeoutError:
                    # The link may be slow and not lossy, so ask again less and less often.
                    patience = min(patience * 2, _LONGEST_WAIT_SECONDS)
                    asked.clear()
                    continue
                if chunk.chunk_idx in missing:
                    parts[chunk.chunk_idx] = chunk.data
                    del missing[chunk.chunk_idx]
                    asked.discard(chunk.chunk_idx)
        finally:
            del self._arrivals[blob.digest]
        return b"".join(parts[index] for index in sorted(parts))

    async def _keep(self, content: bytes) -> Path:
        return await asyncio.to_thread(self._cache.keep, content)


async def _download(url: str) -> bytes:
    from farshore.fetch.http import Fetcher, FetchError  # Most agents never need aiohttp.

    content = io.BytesIO()
    try:
        async with Fetcher(allow_link_local=True, use_proxy=True, seconds=None) as fetcher:
            await fetcher.download(read_url(url, encoded=True), content, _LARGEST)
    except FetchError as error:
        raise GuestError(f"cannot download the module: {error}") from None
    return content.getvalue()
