"""What passes between the agent and a worker process, and how it is framed."""

import struct
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import msgspec

from farshore.core.partial import NoRoom
from farshore.formats.settings import Settings
from farshore.mqtt.messages import Compression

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
    """A round's global model or a task's own, which a guest reads from its stdin."""
    update_path: str = ""
    """Where to write an update in safetensors. Without it, the update is the answer's output."""
    int8: Compression | None = None
    feedback_folder: str = ""
    """Where the rounding errors of compressed updates are kept."""
    state_path: str = ""
    """Where a Flower app's state in this job is kept."""
    node_config: Settings = {}

    # The device's owner sets the limits below.
    folders: tuple[str, ...] = ()
    data: str = ""
    models: str = ""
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


class Unfit(Exception):
    """The device cannot record that a task begins, so it does not begin it."""


def raised_by(
    who: str, error: BaseException, is_own: Callable[[str], bool], *, private: bool
) -> GuestError:
    """Log a traceback of the user's code, and name its innermost line in a file of their own."""
    traceback.print_exception(error)
    frames = traceback.extract_tb(error.__traceback__)
    frame = ([each for each in frames if is_own(each.filename)] or frames)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}, in {frame.name}"
    details = f" at {place}. {WITHHELD}" if private else f": {error} (at {place})"
    return GuestError(f"{who} raised {type(error).__name__}{details}")


@contextmanager
def saving() -> Iterator[None]:
    try:
        yield
    except NoRoom as error:
        raise GuestError(f"the device's disk is too small: {error}") from None
    except OSError as error:
        raise GuestError(f"the device cannot keep the task's files: {error}") from None


def frame(message: Call | Answer) -> bytes:
    body = msgspec.msgpack.encode(message)
    return HEADER.pack(len(body)) + body
