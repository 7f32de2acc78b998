"""The frames of the transfer protocol, which moves payloads between the operator and our agent.

A frame is one byte with the protocol's version, and then a MessagePack array whose first item is
the frame's kind. Items may be added at the end of an array without a new version. The protocol is
described in docs/transfers.md.
"""

from typing import Annotated

import msgspec
from msgspec import Meta

from farshore.mqtt.messages import Count, Digest, Durations, Id, MalformedMessage, Text

VERSION = 1
LARGEST_CHUNK = 120 * 1024
"""With its frame and topic, this fits a broker's limit of 128 KiB."""
LARGEST_INLINE = 64 * 1024
"""A `start`, result or payload up to this size is not worth another way than one message."""

_Address = Annotated[str, Meta(max_length=8192)]


class Frame(msgspec.Struct, frozen=True, array_like=True):
    attempt: Id
    digest: Digest


class Open(Frame, frozen=True, tag=1):
    """The device asks how it can move a payload: one of its inputs, or else its output."""

    size: Count
    upload: bool


class Offer(Frame, frozen=True, tag=2):
    """The operator's answer to `Open`. Its addresses expire."""

    url: _Address = ""
    """The payload's address at the payload endpoint."""
    certificate: str = ""
    """The endpoint's certificate, if it serves TLS."""
    sources: tuple[tuple[Digest, _Address], ...] = ()
    """For a download, the digest and the S3 address of each file that the extents lie in."""
    extents: tuple[tuple[Count, Count, Count], ...] = ()
    """For a download, the payload's ranges in order: an index of `sources`, offset and length."""
    parts: tuple[tuple[Count, Count, _Address], ...] = ()
    """For an upload, the offset, length and S3 address of the next parts that are missing."""


class Want(Frame, frozen=True, tag=3):
    """The receiver asks for one chunk."""

    offset: Count
    length: Annotated[int, Meta(ge=1, le=LARGEST_CHUNK)]


class Data(Frame, frozen=True, tag=4):
    """The sender's answer to `Want`."""

    offset: Count
    content: Annotated[bytes, Meta(max_length=LARGEST_CHUNK)]


class Ready(Frame, frozen=True, tag=5):
    """The device has the attempt's result as this payload. It takes the place of a `Result`."""

    size: Count
    durations: Durations | None = None


class Progress(Frame, frozen=True, tag=6):
    """The device says how far a transfer has come, as the operator may not see it."""

    done: Count
    size: Count
    upload: bool


class Refusal(Frame, frozen=True, tag=7):
    """The sender cannot send this payload, and asking again will not help."""

    reason: Text


AnyFrame = Open | Offer | Want | Data | Ready | Progress | Refusal
_DECODER = msgspec.msgpack.Decoder(AnyFrame)


def pack(frame: Frame) -> bytes:
    return bytes([VERSION]) + msgspec.msgpack.encode(frame)


def unpack(payload: bytes) -> AnyFrame:
    if payload[:1] != bytes([VERSION]):
        raise MalformedMessage(f"it is not a frame of version {VERSION}")
    try:
        frame: AnyFrame = _DECODER.decode(memoryview(payload)[1:])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise MalformedMessage(str(error)) from None
    return frame
