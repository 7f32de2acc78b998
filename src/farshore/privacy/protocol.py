"""The messages of secure aggregation (SecAgg+: Bell et al., 2020), and who masks with whom."""

import functools
import hashlib
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta

from farshore.core.errors import FarshoreError

KEYS, SHARES, INPUT, UNMASK = range(4)
STAGE_NAMES = ("keys", "shares", "input", "unmask")

_ALL_PAIRS_UP_TO = 40
_MOST_NEIGHBOURS = 400
_CORRUPT, _DROPPING = 0.05, 0.33

PublicKey = Annotated[bytes, Meta(min_length=32, max_length=32)]
Sealed = Annotated[bytes, Meta(max_length=256)]


class Refused(FarshoreError):
    """A request breaks the protocol or the owner's policy."""


class _Message(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Terms(_Message, frozen=True):
    """What stays the same in all stages of one try of a round. Every key is bound to it."""

    job: str
    round: int
    attempt: str
    """The UID of the TrainingRound."""
    cohort: Annotated[int, Meta(ge=2, le=1000)]
    threshold: Annotated[int, Meta(ge=2)]
    """How many shares rebuild a secret. A device's own counts."""
    max_weight: Annotated[int, Meta(ge=1, le=2_000_000)]
    max_value: Annotated[float, Meta(gt=0, le=1e30)]
    clip_norm: Annotated[float, Meta(gt=0, le=1e30)] | None = None

    @property
    def levels(self) -> int:
        """Return the largest number that a device may send, so that no sum overflows."""
        return (2**31 - 1) // self.cohort


class Keys(_Message, frozen=True):
    """The reply in the first stage."""

    masking: PublicKey
    sealing: PublicKey


class Request(_Message, frozen=True):
    terms: Terms
    stage: Annotated[int, Meta(ge=KEYS, le=UNMASK)]
    keys: dict[str, Keys] = {}
    """For `SHARES`: those of the device and its neighbours."""
    shares: dict[str, Sealed] = {}
    """For `INPUT`: what each neighbour that has finished `SHARES` sealed for the device."""
    survivors: tuple[str, ...] = ()
    """For `UNMASK`: who of the device and its neighbours has finished `INPUT`."""
    reveal_to: PublicKey | None = None
    """For `UNMASK`: a key that only the operator's present process can open replies with."""


class Revelation(_Message, frozen=True):
    """The reply in the last stage: for each peer, a share of its seed or else of its key."""

    sender: PublicKey
    sealed: bytes


class Graph(NamedTuple):
    neighbours: dict[str, frozenset[str]]
    """Each device is among its own."""
    threshold: int


@functools.lru_cache(maxsize=8)
def graph_of(devices: Sequence[str], attempt: str, least: int) -> Graph:
    """Join all pairs of a few dozen devices, and else the nearest ones in a shuffled ring."""
    count = len(devices)
    if count <= _ALL_PAIRS_UP_TO or not (found := degree_and_threshold(count, least)):
        return Graph(dict.fromkeys(devices, frozenset(devices)), max(2 * count // 3 + 1, least))
    ring = sorted(devices, key=lambda name: hashlib.sha256(f"{attempt}/{name}".encode()).digest())
    reach = range(-found[0] // 2, found[0] // 2 + 1)
    around = {n: frozenset(ring[(at + d) % count] for d in reach) for at, n in enumerate(ring)}
    return Graph(around, found[1])


def degree_and_threshold(
    count: int, least: int = 2, dropping: float = _DROPPING
) -> tuple[int, int] | None:
    """Return the fewest neighbours, and the least threshold, that are safe and let a round finish.

    With 5% of the devices corrupt, an input leaks with a chance under 2^-40. With a third of them
    dropping out, a secret is lost with a chance under 2^-20.
    """
    others = count - 1

    def tail(marked: int, drawn: int, at_least: int) -> float:
        """Return the chance that this many of the drawn neighbours are marked."""
        ways = (
            math.comb(marked, hits) * math.comb(others - marked, drawn - hits)
            for hits in range(at_least, drawn + 1)
        )
        return sum(ways) / math.comb(others, drawn)

    corrupt, dropped = int(_CORRUPT * count), int(dropping * count)
    for degree in range(2, min(others, _MOST_NEIGHBOURS + 1), 2):
        # The ring falls apart only at two gaps, each of half as many devices as one has neighbours.
        places = count * (others - degree) // 2
        if places * math.comb(corrupt + dropped, degree) / math.comb(count, degree) >= 2**-41:
            continue
        safe = (t for t in range(least, degree + 1) if count * tail(corrupt, degree, t) < 2**-41)
        threshold = next(safe, None)
        if threshold and count * tail(dropped, degree, degree - threshold + 1) < 2**-20:
            return degree, threshold
    return None


@dataclass(frozen=True)
class Transcript:
    """All that the operator needs to take the masks off a sum, but for its own private key."""

    terms: Terms
    neighbours: Mapping[str, Collection[str]]
    keys: Mapping[str, Keys]
    survivors: Sequence[str]
    dropped: Sequence[str]
    """Those that have finished `SHARES`, and so are in others' masks, but not `INPUT`."""
    revelations: Mapping[str, Revelation]
