"""Payloads that are still arriving.

An upload grows in one file of the scratch folder, whether its bytes come over HTTP, over MQTT, or
as parts that a device has put into S3. So a sender can change its way without starting again.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta

import obstore

from farshore.artifacts.backend import UNFINISHED, explained
from farshore.artifacts.errors import WrongDigest
from farshore.artifacts.refs import LARGEST_PAYLOAD, Ref
from farshore.artifacts.store import Store
from farshore.core.allocator import expect_payload
from farshore.core.content import cuts, format_size
from farshore.core.errors import FarshoreError
from farshore.core.partial import PartialFile, check_room

_PART = 8 * 2**20
_PARTS_AT_ONCE = 8
_ABANDONED_AFTER = timedelta(hours=1)


class TooLarge(FarshoreError):
    """An upload is past its limit."""


class Upload:
    def __init__(self, store: Store, namespace: str, ref: Ref, size: int | None) -> None:
        self.size = size
        """The size that the sender has announced. The CLI of an earlier release announces none."""
        self.turn = asyncio.Lock()
        self.file: PartialFile | None = None
        self._store, self._namespace, self._ref = store, namespace, ref

    @property
    def received(self) -> int:
        return self.file.size if self.file else 0

    async def write(self, offset: int, data: bytes) -> None:
        assert self.file
        if offset + len(data) > (limit := LARGEST_PAYLOAD if self.size is None else self.size):
            raise TooLarge(f"the upload has more than {format_size(limit)}")
        with explained(self._ref):
            await asyncio.to_thread(self.file.write, offset, data)

    async def finish(self) -> None:
        """Make a payload of what has arrived. If it has another digest, it is dropped."""
        async with self.turn:
            assert self.file
            if self.file.digest != self._ref.digest:
                with explained(self._ref):
                    self.file.clear()
                raise WrongDigest("the upload does not have its digest")
            if self.file.path.exists():  # Otherwise, another request has finished it.
                await self._store.move_in(self._namespace, self._ref, self.file.path)


class Uploads:
    def __init__(self, store: Store) -> None:
        self._store, self._backend = store, store.backend
        self._open: dict[str, Upload] = {}
        self._users = Counter[str]()

    async def is_finished(self, namespace: str, ref: Ref) -> bool:
        return await self._store.has(namespace, ref)

    @asynccontextmanager
    async def resume(self, namespace: str, ref: Ref, size: int | None) -> AsyncIterator[Upload]:
        """Open an upload with all that has arrived so far. It raises if the rest cannot fit."""
        if (size or 0) > LARGEST_PAYLOAD:
            raise TooLarge(f"the upload is over the limit of {format_size(LARGEST_PAYLOAD)}")
        name = _name(namespace, ref)
        upload = self._open.setdefault(name, Upload(self._store, namespace, ref, size))
        self._users[name] += 1
        try:
            async with upload.turn:
                upload.size = size
                await self._prepare(name, upload)
            yield upload
        finally:
            self._users[name] -= 1
            if not self._users[name]:
                del self._users[name], self._open[name]

    async def missing_parts(
        self, namespace: str, ref: Ref, size: int, lifetime: timedelta
    ) -> list[tuple[int, int, str]]:
        """Return the offset, length and S3 address of the next few parts that a sender may put.

        It raises if the upload cannot fit, so that nothing is sent in vain.
        """
        name = _name(namespace, ref)
        path = await self._store.scratch() / name
        with explained("an upload"):
            start = path.stat().st_size if path.exists() else 0
            check_room(path.parent, size - start, "the upload", self._reserved(name))
        if not self._backend.is_s3:
            return []
        lengths = await self._parts(name)
        while lengths.get(start):
            start += lengths[start]
        ranges = list(cuts(start, size, _PART))[:_PARTS_AT_ONCE]
        return [
            (offset, length, await self._backend.presign("PUT", _part(name, offset), lifetime))
            for offset, length in ranges
        ]

    async def collect(self, namespace: str, owners: set[str], since: datetime) -> None:
        """Delete what has not grown for long, or not `since` a moment when its owner was gone."""
        long_ago = datetime.now(UTC) - _ABANDONED_AFTER

        def is_abandoned(name: str, written: datetime) -> bool:
            scope, owner = [*name.split("_"), ""][:2]
            is_orphan = owner and owner not in owners and namespace in ("", scope)
            return name not in self._open and written < (since if is_orphan else long_ago)

        with explained("its unfinished uploads"):
            for path in set(self._backend.scratch.glob("*")) - self._store.drafts:
                with suppress(FileNotFoundError):
                    if is_abandoned(path.name, datetime.fromtimestamp(path.stat().st_mtime, UTC)):
                        path.unlink()
            if self._backend.is_s3:
                parts = await obstore.list(self._backend.client, UNFINISHED).collect_async()
                parts = sorted(parts, key=lambda part: part["last_modified"])
                latest = {part["path"].split("/")[1]: part["last_modified"] for part in parts}
                for part in parts:
                    if is_abandoned(name := part["path"].split("/")[1], latest[name]):
                        await self._backend.delete(part["path"])

    async def _prepare(self, name: str, upload: Upload) -> None:
        scratch, size = await self._store.scratch(), upload.size or 0
        expect_payload(size)
        with explained("an upload"):
            if upload.file is None or not upload.file.path.exists():
                upload.file = await asyncio.to_thread(PartialFile, scratch / name)
            if upload.size is not None and upload.received > size:
                upload.file.clear()
            check_room(scratch, size - upload.received, "the upload", self._reserved(name))
            for start, length in sorted((await self._parts(name)).items()):
                part = _part(name, start)
                if start <= upload.received:
                    for offset, count in cuts(upload.received, min(start + length, size), _PART):
                        read = asyncio.to_thread(self._backend.read, part, offset - start, count)
                        await upload.write(offset, await read)
                await self._backend.delete(part)

    def _reserved(self, name: str) -> int:
        """Return how many bytes the other uploads have yet to write."""
        others = (each for key, each in self._open.items() if each.file and key != name)
        return sum(max(0, (each.size or 0) - each.received) for each in others)

    async def _parts(self, name: str) -> dict[int, int]:
        """Return the length of each part that lies in S3, by its offset."""
        if not self._backend.is_s3:
            return {}
        with explained("an upload"):
            listed = await obstore.list(
                self._backend.client, f"{UNFINISHED}/{name}"
            ).collect_async()
        return {int(each["path"].rpartition("/")[2]): each["size"] for each in listed}


def _name(namespace: str, ref: Ref) -> str:
    return f"{namespace}_{ref.owner}_{ref.digest.replace(':', '-')}"


def _part(name: str, offset: int) -> str:
    return f"{UNFINISHED}/{name}/{offset}"
