"""Downloads modules and models to the device, and keeps each on disk under its digest."""

import asyncio
import hashlib
import io
import math
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from farshore.agent.calls import GuestError
from farshore.core.folders import private_folder, prune_cache, write_private
from farshore.fetch.urls import read_url
from farshore.mqtt.messages import Blob, Chunk, ChunkRequest
from farshore.mqtt.topics import CHUNK_SIZE

_LARGEST = 100 * 2**20
_KEPT_ON_DISK = 2**30
_WINDOW = 4
_FIRST_WAIT_SECONDS = 2
_LONGEST_WAIT_SECONDS = 60


class Downloads:
    def __init__(self, folder: Path, ask: Callable[[ChunkRequest], None]) -> None:
        self._folder = folder
        self._ask = ask
        self._arrivals: dict[str, asyncio.Queue[Chunk]] = {}
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def receive(self, chunk: Chunk) -> None:
        if arrivals := self._arrivals.get(chunk.app_name):
            arrivals.put_nowait(chunk)

    async def blob(self, blob: Blob) -> Path:
        """Download from our operator, a few chunks at a time, until the task is stopped."""
        path = self._folder / blob.digest.removeprefix("sha256:")
        if blob.size > _LARGEST:
            raise GuestError(f"{blob.digest} is larger than {_LARGEST // 2**20} MiB")
        async with self._turns.setdefault(blob.digest, asyncio.Lock()):
            if await asyncio.to_thread(_is_intact, path):
                path.touch()
            elif await self._keep(await self._pull(blob)) != path:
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
        def write() -> Path:
            path = private_folder(self._folder) / hashlib.sha256(content).hexdigest()
            write_private(path, content)
            with suppress(OSError):
                prune_cache(self._folder, _KEPT_ON_DISK)
            return path

        return await asyncio.to_thread(write)


def _is_intact(path: Path) -> bool:
    """Whether a cached file is there and still has the digest that it is named after."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == path.name
    except OSError:
        return False


async def _download(url: str) -> bytes:
    from farshore.fetch.http import Fetcher, FetchError  # Most agents never need aiohttp.

    content = io.BytesIO()
    try:
        async with Fetcher(allow_link_local=True, use_proxy=True, seconds=None) as fetcher:
            await fetcher.download(read_url(url, encoded=True), content, _LARGEST)
    except FetchError as error:
        raise GuestError(f"cannot download the module: {error}") from None
    return content.getvalue()
