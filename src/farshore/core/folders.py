"""Where Farshore keeps things on this machine, and how it writes them."""

import asyncio
import errno
import fcntl
import os
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path


def cache_folder() -> Path:
    """Return the folder for files that can be downloaded or computed again."""
    return _xdg("XDG_CACHE_HOME", ".cache")


def state_folder() -> Path:
    """Return the folder for files that cannot be made again."""
    return _xdg("XDG_STATE_HOME", ".local/state")


def private_folder(path: Path) -> Path:
    """Make sure that a folder exists and that no other user can enter it."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.chmod(0o700)
    return path


def write_private(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that a crash leaves the old content or the new."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def flush(*paths: Path) -> None:
    """Wait until these files and folders are on the disk."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno != errno.EINVAL:  # Some network file systems cannot flush a folder.
                raise
        finally:
            os.close(descriptor)


@asynccontextmanager
async def locked(path: Path) -> AsyncIterator[None]:
    """Exclude other processes. The lock ends with its holder, so a crash leaves none behind."""
    with path.open("a") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                await asyncio.sleep(0.1)
        yield


def _xdg(variable: str, fallback: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / fallback).absolute() / "farshore"


def prune_cache(
    folder: Path, size: int, is_spared: Callable[[Path], bool] = lambda path: False
) -> None:
    """Delete the files that were touched longest ago, until the rest fit in `size` bytes."""
    total = 0
    with suppress(FileNotFoundError):  # Another process is pruning too.
        for path in sorted(folder.iterdir(), key=lambda path: -path.stat().st_mtime):
            total += path.stat().st_size
            if total > size and not is_spared(path):
                path.unlink()
