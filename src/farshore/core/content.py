"""Bytes that are read a piece at a time, so that a large model is never in memory whole."""

import hashlib
import itertools
import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

PIECE = 2**20
"""How much is read or written at once."""


class Content(Protocol):
    @property
    def size(self) -> int: ...

    def read(self, offset: int, length: int) -> bytes:
        """Return exactly these bytes, which must lie within the size. This may block."""


class InMemory:
    def __init__(self, data: bytes) -> None:
        self.size = len(data)
        self._data = data

    def read(self, offset: int, length: int) -> bytes:
        return self._data[offset : offset + length]


class OnDisk:
    """A file. It is opened for each read, so a thousand of these hold no descriptors."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.size = path.stat().st_size

    def read(self, offset: int, length: int) -> bytes:
        with self.path.open("rb", buffering=0) as file:
            data = os.pread(file.fileno(), length, offset)
        if len(data) < length:
            raise OSError(f"{self.path} became shorter while it was read")
        return data


class Span(NamedTuple):
    content: Content
    offset: int
    length: int

    @classmethod
    def whole(cls, content: Content) -> "Span":
        return cls(content, 0, content.size)


class Joined:
    """Spans of other contents, one after the other."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = [span for span in spans if span.length]
        self._starts = [0, *itertools.accumulate(span.length for span in self._spans)]
        self.size = self._starts[-1]

    def read(self, offset: int, length: int) -> bytes:
        parts, index = [], bisect_right(self._starts, offset) - 1
        while length:
            span, skipped = self._spans[index], offset - self._starts[index]
            count = min(length, span.length - skipped)
            parts.append(span.content.read(span.offset + skipped, count))
            offset, length, index = offset + count, length - count, index + 1
        return b"".join(parts)


def cuts(start: int, stop: int, step: int = PIECE) -> Iterator[tuple[int, int]]:
    """Yield the offset and length of each piece from `start` to `stop`."""
    return ((offset, min(step, stop - offset)) for offset in range(start, stop, step))


def pieces(content: Content) -> Iterator[bytes]:
    return itertools.starmap(content.read, cuts(0, content.size))


def digest_of(content: bytes | Content) -> str:
    hashed = hashlib.sha256()
    for piece in [content] if isinstance(content, bytes) else pieces(content):
        hashed.update(piece)
    return f"sha256:{hashed.hexdigest()}"


def write_file(path: Path, content: Content) -> None:
    with path.open("wb") as file:
        file.writelines(pieces(content))


def format_size(size: int) -> str:
    for unit, scale in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if size >= scale:
            return f"{size / scale:.4g} {unit}"
    return f"{size} bytes"
