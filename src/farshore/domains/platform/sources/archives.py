"""Unpacks an untrusted .tar.gz."""

import gzip
import io
import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO, cast

from farshore.core.content import format_size
from farshore.domains.platform.failures import FetchFailed, SourceRefused

MOST_ENTRIES = 100_000


class _Capped(io.RawIOBase):
    """Counts what is decompressed, headers too, so that no kind of entry escapes the limit."""

    def __init__(self, stream: gzip.GzipFile, limit: int) -> None:
        self._stream = stream
        self._limit = limit

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        if self._stream.tell() > self._limit:
            raise _too_large(self._limit)
        return data


def unpack(archive: Path, folder: Path, limit: int) -> None:
    """Write its regular files under `folder`. Links and devices are dropped, as upstream does."""
    try:
        with gzip.open(archive) as decompressed:
            stream = _Capped(decompressed, limit)
            with tarfile.open(fileobj=cast(IO[bytes], stream), mode="r|") as tar:
                files = _extract(tar, folder, limit)
            # tarfile accepts a truncated file. Only gzip's checksum shows that it is whole.
            while stream.read(2**20):
                pass
    except (gzip.BadGzipFile, tarfile.TarError, zlib.error, EOFError) as error:
        raise FetchFailed(f"it is not a whole .tar.gz archive: {error}") from None
    except (OSError, ValueError, RecursionError) as error:
        cause = error.strerror if isinstance(error, OSError) else "an entry has an unusable name"
        raise FetchFailed(f"the archive cannot be unpacked: {cause}") from None
    if not files:
        raise SourceRefused("the archive holds no files")


def root_of(folder: Path) -> Path:
    """Return the directory that wraps an archive's content, or else the folder itself."""
    # macOS's tar adds a ._ file beside each entry.
    entries = [each for each in folder.iterdir() if not each.name.startswith("._")]
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else folder


def _extract(tar: tarfile.TarFile, folder: Path, limit: int) -> int:
    files = size = 0
    for count, entry in enumerate(tar, start=1):
        name = PurePosixPath(entry.name)
        if name.is_absolute() or ".." in name.parts:
            raise SourceRefused(f"the archive's entry {entry.name!r} leaves its root")
        if count > MOST_ENTRIES:
            raise SourceRefused(f"the archive has more than {MOST_ENTRIES} entries")
        if (size := size + entry.size) > limit:  # A sparse file is larger than its bytes.
            raise _too_large(limit)
        if entry.isreg() and (content := tar.extractfile(entry)):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("wb") as file:
                shutil.copyfileobj(content, file)
            files += 1
    return files


def _too_large(limit: int) -> SourceRefused:
    return SourceRefused(
        f"the archive unpacks to more than {format_size(limit)} (--max-source-size)"
    )
