"""A file that arrives in pieces. What has arrived stays on disk, so a transfer can resume."""

import hashlib
import os
import shutil
import threading
from pathlib import Path

from farshore.core.content import OnDisk, format_size, pieces
from farshore.core.errors import FarshoreError


class NoRoom(FarshoreError):
    """A disk is too small for what is about to be written."""


def check_room(folder: Path, size: int, what: str, reserved: int = 0) -> None:
    free = max(0, shutil.disk_usage(folder).free - reserved)
    if size > free:
        raise NoRoom(
            f"{what} needs {format_size(size)} in {folder}, "
            f"and that disk has only {format_size(free)} free"
        )


class PartialFile:
    """All methods block, and may be called from any thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._hash = hashlib.sha256()
        path.touch(0o600)
        earlier = OnDisk(path)
        for piece in pieces(earlier):
            self._hash.update(piece)
        self.size = earlier.size

    @property
    def digest(self) -> str:
        with self._lock:
            return f"sha256:{self._hash.hexdigest()}"

    def write(self, offset: int, data: bytes) -> None:
        """Append what is new in the data. It may overlap the file's end, but not leave a gap."""
        with self._lock:
            if offset > self.size:
                raise FarshoreError(f"byte {offset} came where byte {self.size} was expected")
            new = memoryview(data)[self.size - offset :]
            if new:
                with self.path.open("r+b") as file:
                    # The digest is of what we wrote, so it would not show a hole.
                    if file.seek(0, os.SEEK_END) != self.size:
                        raise OSError(f"{self.path} was changed while it was being written")
                    file.write(new)
                self._hash.update(new)
                self.size += len(new)

    def clear(self) -> None:
        with self._lock:
            self.path.write_bytes(b"")
            self._hash, self.size = hashlib.sha256(), 0
