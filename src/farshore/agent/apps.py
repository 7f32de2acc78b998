"""Runs the Python apps that jobs bring, if the device's owner trusts them."""

import asyncio
import shutil
import sys
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec

from farshore.agent.calls import GuestError, saving
from farshore.agent.pool import Pool
from farshore.agent.settings import AgentSettings
from farshore.apps.bundle import LARGEST_BUNDLE, Bundle
from farshore.apps.environments import interpreter_for, variables
from farshore.core.errors import FarshoreError
from farshore.core.folders import private_folder

_MOST_IDLE_APPS = 2
"""This many processes outlast their tasks. Each may hold a framework and a model in memory."""
_MOST_STATES = 100


class Apps:
    def __init__(self, settings: AgentSettings, folder: Path, changed: Callable[[], None]) -> None:
        """`changed` is called whenever `installing` has changed."""
        self.installing: set[str] = set()
        """The attempts that wait for their dependencies."""
        self._settings, self._folder, self._changed = settings, folder, changed
        self._pools: dict[str, asyncio.Task[Pool]] = {}
        self._installs: dict[str, asyncio.Event] = {}
        self._in_use = Counter[str]()
        shutil.rmtree(folder / "apps", ignore_errors=True)

    async def close(self) -> None:
        for digest in list(self._pools):
            await self._drop(digest)

    @asynccontextmanager
    async def pool(self, attempt: str, digest: str, file: Path) -> AsyncIterator[Pool]:
        """Yield an app's worker. Its installation goes on even if the attempt is stopped."""
        if digest not in self._pools:
            self._installs[digest] = asyncio.Event()
            self._pools[digest] = asyncio.create_task(self._prepare(digest, file))
        self._pools[digest] = preparing = self._pools.pop(digest)  # The latest to be used is last.
        self._in_use[digest] += 1
        try:
            yield await self._prepared(attempt, digest, preparing)
        finally:
            self._in_use -= Counter([digest])
            has_failed = preparing.done() and (preparing.cancelled() or preparing.exception())
            idle = [name for name, task in self._pools.items() if task.done()]
            idle = [name for name in idle if name not in self._in_use]
            for name in [digest] if has_failed and digest in idle else idle[:-_MOST_IDLE_APPS]:
                await self._drop(name)

    def state_path(self, job: str) -> Path:
        """Return the file of a Flower app's state in one job. The oldest such files are deleted."""
        with saving():
            folder = private_folder(self._folder / "flower")
            for old in sorted(folder.iterdir(), key=lambda p: -p.stat().st_mtime)[_MOST_STATES:]:
                old.unlink()
        return folder / job

    async def _prepared(self, attempt: str, digest: str, preparing: asyncio.Task[Pool]) -> Pool:
        installs = asyncio.create_task(self._installs[digest].wait())
        try:
            await asyncio.wait([preparing, installs], return_when=asyncio.FIRST_COMPLETED)
            if not preparing.done():
                self.installing.add(attempt)
                self._changed()
            return await asyncio.shield(preparing)
        except FarshoreError as error:
            raise GuestError(str(error)) from None
        finally:
            installs.cancel()
            if attempt in self.installing:
                self.installing.remove(attempt)
                self._changed()

    async def _prepare(self, digest: str, file: Path) -> Pool:
        settings, folder = self._settings, self._code_folder(digest)
        with saving():
            with file.open("rb") as opened:
                bundle = Bundle.read(opened.read(LARGEST_BUNDLE + 1), settings.trusted)
            if bundle.description.flower and settings.policy_flag:
                raise FarshoreError(f"its owner's {settings.policy_flag} rules out Flower apps")
            await asyncio.to_thread(bundle.unpack, folder)
            python = await interpreter_for(
                bundle.description,
                (settings.app_python or Path(sys.executable)).absolute(),
                may_install=settings.allow_install,
                installing=self._installs[digest].set,
            )
            env = variables(python)
        role = "app", msgspec.json.encode(bundle.description).decode()
        return Pool(1, settings.app_time_limit, *role, python=python, folder=folder, env=env)

    async def _drop(self, digest: str) -> None:
        if (preparing := self._pools.pop(digest, None)) is None:
            return
        del self._installs[digest]
        shutil.rmtree(self._code_folder(digest), ignore_errors=True)
        if not preparing.cancel() and not preparing.cancelled() and not preparing.exception():
            await preparing.result().close()

    def _code_folder(self, digest: str) -> Path:
        return self._folder.absolute() / "apps" / digest.removeprefix("sha256:")
