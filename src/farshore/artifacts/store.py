"""The payload store.

Format 1 keeps each payload whole, at `v1/NAMESPACE/OWNER/DIGEST`. Format 2 adds payloads that are
a list of extents, at the same path with the suffix `.extents`.
"""

import asyncio
import hmac
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from weakref import WeakValueDictionary

import msgspec
import obstore

from farshore.artifacts import extents
from farshore.artifacts.backend import Backend, explained
from farshore.artifacts.errors import Missing, StoreError
from farshore.artifacts.extents import Extent, Match
from farshore.artifacts.refs import RETAINED, SCHEME, Ref
from farshore.core.allocator import expect_payload
from farshore.core.content import PIECE, Joined, OnDisk, Span, digest_of, write_file
from farshore.core.folders import private_folder

CLUSTER_STAMP = "v1-cluster"
_ROOT = "v1"
_SIGNING_KEY = "v1-signing-key"
_EXTENTS = ".extents"
_MOST_VERIFIED = 10_000
_CLAIM_LIFETIME = timedelta(hours=1)


@dataclass(frozen=True)
class Entry:
    namespace: str
    ref: Ref
    written: datetime
    has_extents: bool


class _Source:
    """One whole file of the store. Short reads from S3 are served from a longer one."""

    def __init__(self, backend: Backend, namespace: str, ref: Ref, size: int, ahead: int) -> None:
        self.size = size
        self._backend, self._path, self._ref = backend, _path(namespace, ref), ref
        self._ahead = ahead if backend.is_s3 else 0
        self._buffer = 0, b""

    def read(self, offset: int, length: int) -> bytes:
        start, data = self._buffer
        if not start <= offset <= start + len(data) - length:
            with explained(self._ref):
                count = min(max(length, self._ahead), self.size - offset)
                start, data = offset, self._backend.read(self._path, offset, count)
            if count > length:
                self._buffer = start, data
        return data[offset - start : offset - start + length]


class Payload(Joined):
    """A payload that is open for reading. Reads block, and do not check the digest."""

    def __init__(
        self, ref: Ref, parts: Sequence[Extent], sources: dict[Ref, _Source], version: str
    ) -> None:
        super().__init__(Span(sources[each.source], each.offset, each.length) for each in parts)
        expect_payload(self.size)
        self.ref = ref
        self.extents = parts
        self.version = version
        """Text that changes whenever one of the payload's files is written."""
        self._is_closed = False

    def read(self, offset: int, length: int) -> bytes:
        if self._is_closed:
            raise StoreError(f"{self.ref} was closed")
        return super().read(offset, length)

    def close(self) -> None:
        """Make further reads fail, which stops a thread whose work is no longer wanted."""
        self._is_closed = True


class Store:
    def __init__(self, location: str, cluster: str = "") -> None:
        """Describe a store in a folder, or at `s3://BUCKET/PREFIX` with the AWS_* variables.

        Nothing is opened yet. `cluster` identifies the cluster that uses the store.
        """
        self.backend = Backend(location)
        self.drafts: set[Path] = set()
        """The files in the scratch folder that are being written now."""
        self._cluster = cluster.encode()
        self._is_stamped = False
        self._key = b""
        self._verified: dict[str, None] = {}
        self._verifying: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._claims: dict[tuple[str, Ref], datetime] = {}

    async def put(self, namespace: str, owner: str, content: bytes) -> Ref:
        await self._stamp()
        ref = Ref(owner, await asyncio.to_thread(digest_of, content))
        self.claim(namespace, ref)
        with explained(ref):
            await self.backend.put(_path(namespace, ref), content)
        return ref

    async def scratch(self) -> Path:
        """Return the folder in which files are written before they become payloads."""
        await self._stamp()
        with explained("its scratch folder"):
            return private_folder(self.backend.scratch)

    @contextmanager
    def draft(self, scratch: Path) -> Iterator[Path]:
        """Name a new file in the scratch folder, and delete it afterwards if it is still there."""
        self.drafts.add(path := scratch / f"draft-{secrets.token_hex(8)}")
        try:
            yield path
        finally:
            self.drafts.remove(path)
            path.unlink(missing_ok=True)

    async def move_in(self, namespace: str, ref: Ref, file: Path) -> None:
        """Make a payload of a file in the scratch folder. The caller has checked its digest."""
        self.claim(namespace, ref)
        with explained(ref):
            await self.backend.move_in(file, _path(namespace, ref))
        self._note_verified(await self.open(namespace, ref))

    async def put_file(self, namespace: str, owner: str, file: Path) -> Ref:
        with explained("a new payload"):
            ref = Ref(owner, await asyncio.to_thread(digest_of, OnDisk(file)))
        await self.move_in(namespace, ref, file)
        return ref

    async def put_sharing(
        self, namespace: str, owner: str, file: Path, old: Payload, matches: Sequence[Match]
    ) -> Ref:
        """Store a file without the ranges that match an earlier payload."""
        if not (parts := await asyncio.to_thread(extents.shared, matches, old.extents)):
            return await self.put_file(namespace, owner, file)
        with explained("a new payload"), self.draft(file.parent) as rest:
            content = OnDisk(file)
            ref = Ref(owner, await asyncio.to_thread(digest_of, content))
            gaps = extents.gaps(parts, content.size)
            await asyncio.to_thread(write_file, rest, Joined(Span(content, *gap) for gap in gaps))
            source, position = await self.put_file(namespace, owner, rest), 0
        for offset, length in gaps:
            parts[offset], position = Extent(source, position, length), position + length
        await self._put_extents(namespace, ref, [parts[offset] for offset in sorted(parts)])
        self._note_verified(await self.open(namespace, ref))
        return ref

    async def retain(self, namespace: str, ref: Ref, owner: str = RETAINED) -> Ref:
        """Copy a payload to where the collector leaves it alone."""
        await self.verify(payload := await self.open(namespace, ref))
        copy = Ref(owner, ref.digest)
        if [each.source for each in payload.extents] != [ref]:
            await self._put_extents(namespace, copy, payload.extents)
        elif copy != ref:
            with explained(ref):
                await self.backend.copy(_path(namespace, ref), _path(namespace, copy))
        return copy

    async def open(self, namespace: str, ref: Ref, read_ahead: int = PIECE) -> Payload:
        async def head(source: Ref) -> "obstore.ObjectMeta":
            return await obstore.head_async(self.backend.client, _path(namespace, source))

        with explained(ref):
            try:
                files = {ref: await head(ref)}
                parts = [Extent(ref, 0, files[ref]["size"])]
            except FileNotFoundError:
                parts = await self.extents(namespace, ref)
                files = {each: await head(each) for each in dict.fromkeys(e.source for e in parts)}
        if any(each.offset + each.length > files[each.source]["size"] for each in parts):
            raise _damaged(ref)
        sources = {
            source: _Source(self.backend, namespace, source, file["size"], read_ahead)
            for source, file in files.items()
        }
        tags = [(file["path"], file["e_tag"], file["last_modified"]) for file in files.values()]
        return Payload(ref, parts, sources, digest_of(repr((ref.digest, parts, tags)).encode()))

    async def extents(self, namespace: str, ref: Ref) -> list[Extent]:
        with explained(ref):
            content = await self.backend.get(_path(namespace, ref) + _EXTENTS)
        try:
            return extents.decode(content)
        except msgspec.DecodeError:
            raise _damaged(ref) from None

    async def verify(self, payload: Payload) -> None:
        """Check a payload's digest, unless this process has done so since it was last written."""
        async with self._verifying.setdefault(payload.version, asyncio.Lock()):
            if payload.version not in self._verified:
                if await asyncio.to_thread(digest_of, payload) != payload.ref.digest:
                    raise _damaged(payload.ref)
                self._note_verified(payload)

    async def has(self, namespace: str, ref: Ref) -> bool:
        """Whether a payload is there and intact. If so, it is kept as if it were just written."""
        self.claim(namespace, ref)
        with suppress(Missing):
            await self.verify(await self.open(namespace, ref))
            return True
        return False

    async def get(self, namespace: str, ref: Ref) -> bytes:
        """Read a small payload into memory."""
        payload = await self.open(namespace, ref)
        content = await asyncio.to_thread(payload.read, 0, payload.size)
        if await asyncio.to_thread(digest_of, content) != ref.digest:
            raise _damaged(ref)
        return content

    async def size(self, namespace: str, ref: Ref) -> int:
        return (await self.open(namespace, ref)).size

    async def presign(self, namespace: str, source: Ref, lifetime: timedelta) -> str:
        return await self.backend.presign("GET", _path(namespace, source), lifetime)

    async def delete(self, namespace: str, ref: Ref) -> None:
        with suppress(Missing), explained(ref):
            for suffix in ("", _EXTENTS):
                await self.backend.delete(_path(namespace, ref) + suffix)

    async def entries(self, namespace: str = "") -> list[Entry]:
        """List the payloads of one namespace, or of all."""
        if not self.backend.exists:
            return []
        with explained("the list"):
            listed = await obstore.list(self.backend.client, f"{_ROOT}/{namespace}").collect_async()
        found = []
        for item in listed:
            _, scope, rest = [*item["path"].split("/", 2), "", ""][:3]
            name = rest.removesuffix(_EXTENTS)
            if ref := Ref.parse(SCHEME + name.replace("/sha256-", "/sha256:")):
                found.append(Entry(scope, ref, item["last_modified"], name != rest))
        return found

    def claim(self, namespace: str, ref: Ref) -> None:
        """Tell the collector that an object is about to name a payload."""
        self._claims.pop((namespace, ref), None)
        self._claims[namespace, ref] = now = datetime.now(UTC)
        while self._claims[oldest := next(iter(self._claims))] < now - _CLAIM_LIFETIME:
            del self._claims[oldest]

    def last_wanted(self, entry: Entry) -> datetime:
        return max(entry.written, self._claims.get((entry.namespace, entry.ref), entry.written))

    async def signing_key(self) -> bytes:
        """Return the secret that all replicas share. It is created on first use."""
        self._key = self._key or await self.backend.once(_SIGNING_KEY, secrets.token_bytes(32))
        return self._key

    async def sign(self, text: str, *, purpose: str = "") -> str:
        """Return an HMAC of the text in hex, which is the same on every replica.

        The key itself signs a task's token, whose text users choose. Each purpose has a key that is
        derived from it, so that no such token can pass for another signature.
        """
        key = await self.signing_key()
        if purpose:
            key = hmac.digest(key, purpose.encode(), "sha256")
        return hmac.digest(key, text.encode(errors="replace"), "sha256").hex()

    async def is_ours(self) -> bool:
        """Whether this cluster was the first to use the store."""
        first = await self.backend.once(CLUSTER_STAMP, self._cluster)
        self._is_stamped = True
        return first == self._cluster

    async def _stamp(self) -> None:
        if not self._is_stamped:
            await self.is_ours()

    async def _put_extents(self, namespace: str, ref: Ref, parts: Sequence[Extent]) -> None:
        for each in {ref, *(part.source for part in parts)}:
            self.claim(namespace, each)
        with explained(ref):
            await self.backend.put(_path(namespace, ref) + _EXTENTS, extents.encode(parts))

    def _note_verified(self, payload: Payload) -> None:
        self._verified[payload.version] = None
        if len(self._verified) > _MOST_VERIFIED:
            del self._verified[next(iter(self._verified))]


def _path(namespace: str, ref: Ref) -> str:
    return f"{_ROOT}/{namespace}/{ref.owner}/{ref.digest.replace(':', '-')}"


def _damaged(ref: Ref) -> Missing:
    return Missing(f"{ref} is damaged in the payload store")


def is_signature(given: str, expected: str) -> bool:
    """Compare in constant time. `given` comes from a request, and may be any text."""
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
