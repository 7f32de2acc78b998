"""Payloads that share bytes with earlier ones, so that a frozen tensor is stored only once.

Such a payload is a list of extents. Each is a range of a source, which is always a whole file.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec

from farshore.artifacts.refs import Ref

# These limits keep the list small enough for one MQTT message.
_SHORTEST_SHARED = 4096
_MOST_SHARED = 1000
_MOST_SOURCES = 16


class Extent(NamedTuple):
    source: Ref
    offset: int
    length: int


class Match(NamedTuple):
    """A range of a new file that has the same bytes as a range of an old one."""

    new_offset: int
    old_offset: int
    length: int


class _File(msgspec.Struct):
    format: Literal[1]
    extents: list[tuple[str, int, int]]


def encode(extents: Iterable[Extent]) -> bytes:
    listed = [(str(each.source), each.offset, each.length) for each in extents]
    return msgspec.json.encode(_File(1, listed))


def decode(content: bytes) -> list[Extent]:
    listed = msgspec.json.decode(content, type=_File).extents
    return [Extent(Ref.require(source), offset, length) for source, offset, length in listed]


def shared(matches: Iterable[Match], old: Sequence[Extent]) -> dict[int, Extent]:
    """Choose the extents that a new file takes from an old one's sources, by their new offset."""
    found: dict[int, Extent] = {}
    for match in _merged(matches):
        for skipped, extent in _within(old, match.old_offset, match.length):
            if extent.length >= _SHORTEST_SHARED:
                found[match.new_offset + skipped] = extent
    by_source = Counter[Ref]()
    for extent in found.values():
        by_source[extent.source] += extent.length
    sources = dict(by_source.most_common(_MOST_SOURCES))
    candidates = [(at, extent) for at, extent in found.items() if extent.source in sources]
    return dict(sorted(sorted(candidates, key=lambda each: -each[1].length)[:_MOST_SHARED]))


def gaps(taken: dict[int, Extent], size: int) -> list[tuple[int, int]]:
    """Return the offset and length of each range that the shared extents leave out."""
    starts = [0, *(at + extent.length for at, extent in taken.items())]
    ranges = zip(starts, [*taken, size], strict=True)
    return [(start, stop - start) for start, stop in ranges if stop > start]


def _merged(matches: Iterable[Match]) -> list[Match]:
    merged: list[Match] = []
    for match in sorted(matches):
        last = merged[-1] if merged else None
        if last and match[:2] == (last.new_offset + last.length, last.old_offset + last.length):
            merged[-1] = last._replace(length=last.length + match.length)
        else:
            merged.append(match)
    return merged


def _within(extents: Sequence[Extent], offset: int, length: int) -> Iterator[tuple[int, Extent]]:
    """Yield the parts of the extents that lie in a range, each with its offset in the range."""
    position = 0
    for extent in extents:
        start, stop = max(offset, position), min(offset + length, position + extent.length)
        if start < stop:
            yield (
                start - offset,
                Extent(extent.source, extent.offset + start - position, stop - start),
            )
        position += extent.length
