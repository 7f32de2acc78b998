"""What a ServerApp's process and the operator say to each other, as JSON over HTTP.

A step is one batch of messages to devices. The process asks for each by its number, and gets the
replies from the job's journal. So a new process reaches the old one's state by asking again.
"""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from farshore.formats.settings import Settings
from farshore.mqtt.messages import Count, Digest, Text

URL, TOKEN, CERTIFICATE = (f"FARSHORE_APP_{each}" for each in ("URL", "TOKEN", "CERTIFICATE"))
"""The variables that tell the process how to reach the operator."""
ENVELOPE = "FLOWER_ENVELOPE"
"""The variable of a device's task that holds an `Envelope`."""
MOST_STEPS = 3000
LONGEST_WAIT_SECONDS = 20
"""After this long, the operator answers 202, and the process asks again."""
FIRST_NODE_ID = 2
"""The id of the node with partition 0. Flower's server has 1."""

_Name = Annotated[str, Meta(max_length=128)]


class _Message(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Run(_Message, frozen=True):
    id: int
    app: str
    """The bundle's reference."""
    nodes: int
    overrides: Settings
    seed: int
    """A secret, from which each process seeds its random generators alike."""


class Outgoing(_Message, frozen=True):
    partition: Count
    content: Digest
    type: _Name
    group: _Name
    ttl: float


class Envelope(_Message, frozen=True):
    """All that a device needs to run a message, but for its content."""

    run: int
    step: int
    partitions: int
    message: Outgoing


class Report(_Message, frozen=True):
    """The numbers in one reply."""

    partition: Count
    stage: Literal["train", "evaluate"]
    samples: Annotated[int, Meta(ge=0, le=10**12)]
    metrics: dict[str, Annotated[float, Meta(ge=-1e100, le=1e100)]]


class FinishedRound(_Message, frozen=True):
    number: Count
    seconds: Annotated[float, Meta(ge=0, le=1e9)]
    reports: tuple[Report, ...]
    missing: tuple[Count, ...]
    """The partitions that were asked to train, and gave no good reply."""


class Step(_Message, frozen=True):
    number: Annotated[int, Meta(ge=1)]
    fingerprint: Digest
    """A digest of the messages, which shows whether a replay sends the same."""
    messages: Annotated[tuple[Outgoing, ...], Meta(min_length=1, max_length=1000)]
    timeout_seconds: Annotated[int, Meta(ge=0, le=2**30)]
    opens_round: bool
    finished: FinishedRound | None
    log: Digest


class Ending(_Message, frozen=True):
    steps: Count
    error: Text | None = None
    model: Digest | None = None
    finished: FinishedRound | None = None
    log: Digest | None = None


class Reply(_Message, frozen=True):
    """With neither a digest nor an error, the device did not answer in time."""

    partition: int
    digest: str | None = None
    error: str | None = None


class JournalEntry(_Message, frozen=True):
    format: Literal[1]
    fingerprint: str
    seconds: float
    replies: tuple[Reply, ...]
