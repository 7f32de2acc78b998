"""The models that rollouts have brought to this device, as `models/NAME.safetensors`.

A file is only ever replaced whole. `models.json` says which version each is. It calls a model
unknown from before a swap until the owner's hook has accepted it, so after a crash the operator
installs it again, and the hook runs again.
"""

import asyncio
import logging
import os
import shlex
import shutil
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from farshore.agent.calls import GuestError, saving
from farshore.agent.settings import AgentSettings
from farshore.core.content import OnDisk, digest_of
from farshore.core.folders import flush, write_private
from farshore.core.partial import check_room
from farshore.mqtt.messages import MOST_MODELS, Holding, Install

log = logging.getLogger(__name__)

_UNKNOWN = Holding(0, "")


class _Record(msgspec.Struct):
    format: int = 1
    models: dict[str, Holding] = {}


class Models:
    def __init__(self, settings: AgentSettings, folder: Path, announce: Callable[[], None]) -> None:
        self.folder = (settings.models_dir or folder / "models").absolute()
        self._settings, self._announce = settings, announce
        self._record_path = folder / "models.json"
        self._held: dict[str, Holding] = {}
        self._lock = threading.Lock()
        with suppress(OSError, msgspec.DecodeError):  # Without the record, all is installed again.
            self._held = msgspec.json.decode(self._record_path.read_bytes(), type=_Record).models

    @property
    def held(self) -> dict[str, Holding]:
        """A model whose file somebody has deleted is unknown too."""
        found = self._held.items()
        return {name: each if self._path(name).exists() else _UNKNOWN for name, each in found}

    async def install(self, order: Install, download: Path | None) -> None:
        """A swap goes on when its task is stopped, so it is the thread that says how it ended."""
        loop = asyncio.get_running_loop()

        def run() -> None:
            with self._lock, saving():
                try:
                    self._swap(order, download)
                finally:
                    loop.call_soon_threadsafe(self._announce)

        await asyncio.to_thread(run)

    def _swap(self, order: Install, download: Path | None) -> None:
        name, path = order.name, self._path(order.name)
        new = Holding(order.version, order.model.digest) if order.model else None
        if (old := self.held.get(name)) == new:
            return
        if old is None and len(self._held) >= MOST_MODELS:
            raise GuestError(f"the device holds {MOST_MODELS} models already")
        self.folder.mkdir(parents=True, exist_ok=True)
        draft, backup = (path.with_name(f".{name}.{each}") for each in ("new", "old"))
        try:
            if download and new:
                _copy(download, draft, new.digest)
            backup.unlink(missing_ok=True)
            if path.exists():
                backup.hardlink_to(path)
            self._note(name, _UNKNOWN)
            self._put(draft if new else None, path)
            try:
                self._run_hook(order, path)
            except GuestError:
                self._put(backup if backup.exists() else None, path)
                self._note(name, old)
                raise
            self._note(name, new)
        finally:
            for each in (draft, backup):
                each.unlink(missing_ok=True)

    def _put(self, source: Path | None, path: Path) -> None:
        if source:
            source.replace(path)
        else:
            path.unlink(missing_ok=True)
        flush(self.folder)

    def _note(self, name: str, holding: Holding | None) -> None:
        held = {key: each for key, each in (self._held | {name: holding}).items() if each}
        write_private(self._record_path, msgspec.json.encode(_Record(models=held)))
        flush(self._record_path.parent)
        self._held = held

    def _run_hook(self, order: Install, path: Path) -> None:
        if not (command := self._settings.on_model):
            return
        env = {name: value for name, value in os.environ.items() if not name.startswith("PROPLET_")}
        env |= {
            "FARSHORE_MODEL": str(path) if order.model else "",
            "FARSHORE_MODEL_NAME": order.name,
            "FARSHORE_MODEL_VERSION": str(order.version or ""),
        }
        limit = self._settings.time_limit.total_seconds() or None
        try:
            subprocess.run(
                shlex.split(command), env=env, stdin=subprocess.DEVNULL, timeout=limit, check=True
            )
        except subprocess.CalledProcessError as error:
            raise GuestError(f"its --on-model hook exited with {error.returncode}") from None
        except (subprocess.TimeoutExpired, OSError) as error:
            log.warning("the hook has failed", extra={"error": error})
            raise GuestError("its --on-model hook could not start, or did not end") from None

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.safetensors"


def _copy(source: Path, draft: Path, digest: str) -> None:
    draft.unlink(missing_ok=True)
    check_room(draft.parent, source.stat().st_size, "the model")
    shutil.copyfile(source, draft)
    flush(draft)
    if digest_of(OnDisk(draft)) != digest:
        raise GuestError("the copy on its disk has another digest")
