"""Repos on disk, each unpacked once and kept under its digest."""

import asyncio
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from yarl import URL

from farshore.core.folders import cache_folder, private_folder
from farshore.domains.platform.failures import FetchFailed, SourceRefused
from farshore.domains.platform.settings import PlatformSettings
from farshore.domains.platform.sources.addresses import (
    Address,
    Archive,
    Git,
    Local,
    check_path,
    check_url,
)
from farshore.domains.platform.sources.archives import root_of, unpack
from farshore.domains.platform.sources.download import download
from farshore.domains.platform.sources.git import fetch_commit
from farshore.domains.platform.sources.login import Login

_KEPT_SECONDS = 24 * 3600
_ANONYMOUS = Login()


@dataclass(frozen=True)
class Source:
    root: Path
    revision: str = ""


class Store:
    """One namespace's repos. They are not shared, as knowing a digest proves no access."""

    def __init__(self, namespace: str, settings: PlatformSettings) -> None:
        self.settings = settings
        self._shelves = private_folder(cache_folder() / "sources")
        self._folder = self._shelves / hashlib.sha256(namespace.encode()).hexdigest()[:16]
        self._folder.mkdir(exist_ok=True)

    async def fetch(
        self, address: Address, checksum: str = "", login: Login = _ANONYMOUS
    ) -> Source:
        address = self._allowed(address)
        if isinstance(address, Local) and address.path.is_dir():
            if checksum:
                raise SourceRefused("a directory has no checksum; only archives and commits do")
            return Source(address.path)

        revision = checksum
        if not (checksum and self._tree(checksum).exists()):
            async with self.scratch() as scratch:
                archive, revision = await self._obtain(address, login, scratch / "archive")
                if checksum not in ("", revision):
                    raise FetchFailed(f"its checksum is {revision}, and not {checksum}")
                await asyncio.to_thread(self._keep, archive, scratch, self._tree(revision))
        tree = self._tree(revision)
        os.utime(tree)
        await asyncio.to_thread(self._evict)
        return Source(root_of(tree), revision)

    async def fetch_file(self, url: URL, path: Path) -> None:
        await download(url, _ANONYMOUS, path, self.settings)

    @asynccontextmanager
    async def scratch(self) -> AsyncIterator[Path]:
        """Yield a folder beside the trees, to rename one into place. Eviction clears leftovers."""
        folder = Path(tempfile.mkdtemp(dir=self._folder, prefix="scratch-")).resolve()
        try:
            yield folder
        finally:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    def _allowed(self, address: Address) -> Address:
        if isinstance(address, Local):
            return Local(check_path(address.path, self.settings))
        if isinstance(address, Git) and address.url.scheme == "file":
            path = check_path(Path(address.url.path), self.settings)
            return replace(address, url=URL(path.as_uri()))
        check_url(address.url, self.settings)
        return address

    async def _obtain(self, address: Address, login: Login, archive: Path) -> tuple[Path, str]:
        match address:
            case Git():
                return archive, f"sha1:{await fetch_commit(address, login, archive, self.settings)}"
            case Archive(url):
                await download(url, login, archive, self.settings)
            case Local(path) if path.is_file():
                archive = path
            case Local(path):
                raise FetchFailed(f"there is no file or directory {path}")
        return archive, await asyncio.to_thread(_digest, archive)

    def _tree(self, revision: str) -> Path:
        return self._folder / revision.replace(":", "-")

    def _keep(self, archive: Path, scratch: Path, tree: Path) -> None:
        if not tree.exists():
            unpack(archive, scratch / "tree", self.settings.max_source_size)
            with suppress(OSError):  # Another build may have been quicker.
                (scratch / "tree").rename(tree)

    def _evict(self) -> None:
        for tree in self._shelves.glob("*/*"):
            with suppress(OSError):
                if time.time() - tree.stat().st_mtime > _KEPT_SECONDS:
                    # Rename it first, so that a half-deleted tree is never used.
                    shutil.rmtree(tree.rename(tree.with_name(f"old-{time.time_ns()}")))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
