"""The modules and models that a device keeps on disk, each under its digest.

Beside a model lies the list of its extents. The next model names the same extents for the tensors
that did not change, so those are copied from here and do not travel again.
"""

import hashlib
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import msgspec

from farshore.core.content import OnDisk, Span, digest_of
from farshore.core.folders import private_folder, prune_cache, write_private
from farshore.core.partial import NoRoom, PartialFile, check_room
from farshore.mqtt.messages import Blob

_KEPT_ON_DISK = 2**30
"""This much is kept beyond two files of the largest size."""
_MOST_DONORS = 8
_EXTENTS = ".extents"

Extent = tuple[str, int, int]
"""The digest of a source in the operator's store, and an offset and a length in it."""


class Piece(NamedTuple):
    """A range of a payload that is being put together."""

    start: int
    stop: int
    source: str
    source_offset: int
    local: Span | None
    """Where the device has these bytes already, if it does."""


class FileCache:
    """Its methods block, except `path` and `using`."""

    def __init__(self, folder: Path, device: str) -> None:
        self._folder = folder
        # Agents on one machine share the folder, but not their unfinished files.
        self._suffix = f".{hashlib.sha256(device.encode()).hexdigest()[:12]}.part"
        self._in_use = Counter[str]()
        self._verified: dict[Path, tuple[int, int, int]] = {}

    def path(self, digest: str) -> Path:
        return self._folder / digest.removeprefix("sha256:")

    @contextmanager
    def using(self, digests: Sequence[str]) -> Iterator[None]:
        """Spare some files from pruning."""
        names = Counter(self.path(digest).name for digest in digests)
        self._in_use += names
        try:
            yield
        finally:
            self._in_use -= names

    def has(self, digest: str) -> bool:
        """Whether a file is there and intact. It is hashed again only if it may have changed."""
        path = self.path(digest)
        try:
            if self._verified.get(path) != _version(path) and digest_of(OnDisk(path)) != digest:
                return False
            path.touch()
            self._note_verified(path)
        except OSError:
            return False
        return True

    def keep(self, content: bytes) -> Path:
        path = private_folder(self._folder) / hashlib.sha256(content).hexdigest()
        write_private(path, content)
        self._prune()
        return path

    def begin(self, blob: Blob) -> PartialFile:
        """Open a payload's unfinished file. It raises if the rest cannot fit."""
        private_folder(self._folder)
        file = PartialFile(self.path(blob.digest).with_suffix(self._suffix))
        if file.size > blob.size:
            file.clear()
        try:
            check_room(self._folder, blob.size - file.size, "the download")
        except NoRoom:
            prune_cache(self._folder, 0, self._is_in_use)
            check_room(self._folder, blob.size - file.size, "the download")
        return file

    def finish(self, file: PartialFile, extents: Sequence[Extent]) -> None:
        path = file.path.replace(self.path(file.digest))
        self._note_verified(path)
        if len(extents) > 1:
            path.with_suffix(_EXTENTS).write_bytes(msgspec.json.encode(extents))
        self._prune()

    def pieces(self, extents: Sequence[Extent], *, reuse: bool) -> list[Piece]:
        """Cut a payload's extents into what the device has and what it lacks."""
        held = self._held({source for source, _, _ in extents}) if reuse else {}
        reach = {
            source: list(accumulate((start + span.length for start, span in spans), max))
            for source, spans in held.items()
        }
        pieces, position = [], 0

        def add(source: str, offset: int, length: int, local: Span | None) -> None:
            nonlocal position
            if length > 0:
                pieces.append(Piece(position, position + length, source, offset, local))
                position += length

        for source, offset, length in extents:
            end = offset + length
            spans = held.get(source, [])
            for start, span in spans[bisect_right(reach.get(source, []), offset) :]:
                if max(start, offset) >= end:
                    break
                first, last = max(start, offset), min(start + span.length, end)
                if first < last:
                    add(source, offset, first - offset, None)
                    local = Span(span.content, span.offset + first - start, last - first)
                    add(source, first, last - first, local)
                    offset = last
            add(source, offset, end - offset, None)
        return pieces

    def _held(self, sources: set[str]) -> dict[str, list[tuple[int, Span]]]:
        """Find the ranges of some sources that files here hold, by their offset in the source."""
        held: dict[str, list[tuple[int, Span]]] = defaultdict(list)
        for source in sources:
            with suppress(OSError):
                held[source].append((0, Span.whole(OnDisk(self.path(source)))))
        with suppress(OSError):
            lists = sorted(self._folder.glob(f"*{_EXTENTS}"), key=lambda p: -p.stat().st_mtime)
            for path in lists[:_MOST_DONORS]:
                with suppress(OSError, msgspec.DecodeError):
                    content, position = OnDisk(path.with_suffix("")), 0
                    extents = msgspec.json.decode(path.read_bytes(), type=list[Extent])
                    for source, offset, length in extents:
                        held[source].append((offset, Span(content, position, length)))
                        position += length
        return {source: sorted(held[source], key=lambda each: each[0]) for source in sources}

    def _is_in_use(self, path: Path) -> bool:
        return path.name.partition(".")[0] in self._in_use

    def _prune(self) -> None:
        with suppress(OSError):
            largest = max(each.stat().st_size for each in self._folder.iterdir())
            prune_cache(self._folder, _KEPT_ON_DISK + 2 * largest, self._is_in_use)

    def _note_verified(self, path: Path) -> None:
        if len(self._verified) > 1000:
            self._verified.clear()
        self._verified[path] = _version(path)


def _version(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_ctime_ns
