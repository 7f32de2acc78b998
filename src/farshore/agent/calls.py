"""What passes between the agent and a worker process, and how it is framed."""

import struct
from typing import Protocol

import msgspec

HEADER = struct.Struct("!I")
WITHHELD = "The text is in the device's log, and the agent's --share-logs would send it here"


class Call(msgspec.Struct, frozen=True, kw_only=True):
    module: bytes = b""
    module_path: str = ""
    """The downloaded module's file, named after its digest. It replaces `module`."""
    function: str = ""
    exact: bool = False
    """Whether only `function` may be called, and not a conventional entry point."""
    inputs: tuple[str, ...] = ()
    env: dict[str, str] = {}
    daemon: bool = False
    model_path: str = ""
    """A federated round's global model, which a guest reads from its stdin."""

    # The device's owner sets the limits below.
    folders: tuple[str, ...] = ()
    data: str = ""
    http: bool = False
    private: bool = False
    """Whether logs and the text of errors stay on the device, since they may quote its data."""
    memory_limit: int
    output_limit: int


class Answer(msgspec.Struct, frozen=True, kw_only=True):
    output: bytes = b""
    error: str = ""
    launched: bool = False
    """Whether a daemon is about to start. Another answer follows if it ever ends."""
    last: bool = False
    """The worker exits after this answer."""


class Runner(Protocol):
    def run(self, call: Call) -> bytes: ...


class GuestError(Exception):
    """The task can't run, or went wrong. The message becomes its error."""


def frame(message: Call | Answer) -> bytes:
    body = msgspec.msgpack.encode(message)
    return HEADER.pack(len(body)) + body
