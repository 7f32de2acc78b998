"""What passes between the agent and a worker process, and how it is framed."""

import struct

import msgspec

HEADER = struct.Struct("!I")


class Call(msgspec.Struct, frozen=True, kw_only=True):
    module: bytes
    function: str = ""
    exact: bool = False
    """Whether a conventional entry point may not stand in for `function`."""
    inputs: tuple[str, ...] = ()
    env: dict[str, str] = {}
    folders: tuple[str, ...] = ()
    daemon: bool = False
    memory_limit: int
    output_limit: int


class Answer(msgspec.Struct, frozen=True, kw_only=True):
    output: str = ""
    error: str = ""
    launched: bool = False
    """A daemon is about to be entered. Another answer follows if it ever ends."""
    last: bool = False
    """The worker exits after this answer."""


class GuestError(Exception):
    """The task can't run, or went wrong. The message becomes its error."""


def frame(message: Call | Answer) -> bytes:
    body = msgspec.msgpack.encode(message)
    return HEADER.pack(len(body)) + body
