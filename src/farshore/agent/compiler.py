"""Compiled modules, cached by digest: in memory for this worker, and on disk for all of them."""

import hashlib
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path

from wasmtime import Engine, Module, WasmtimeError

from farshore.agent.calls import GuestError
from farshore.folders import private_folder, write_private

_KEPT_IN_MEMORY = 8
_KEPT_ON_DISK = 512 * 2**20


class Compiler:
    def __init__(self, folder: Path) -> None:
        self.engine = Engine()
        self._folder = folder
        self._recent: OrderedDict[str, Module] = OrderedDict()

    def compile(self, binary: bytes) -> Module:
        digest = hashlib.sha256(binary).hexdigest()
        module = self._recent.pop(digest, None) or self._load(digest) or self._build(digest, binary)
        self._recent[digest] = module
        if len(self._recent) > _KEPT_IN_MEMORY:
            self._recent.popitem(last=False)
        return module

    def _load(self, digest: str) -> Module | None:
        path = self._folder / digest
        try:
            module = Module.deserialize(self.engine, path.read_bytes())
            path.touch()
        except (OSError, WasmtimeError):  # Absent, or made by another version of wasmtime.
            return None
        return module

    def _build(self, digest: str, binary: bytes) -> Module:
        if not binary.startswith(b"\0asm"):
            raise GuestError("the module does not compile: it is not a WebAssembly binary")
        try:
            module = Module(self.engine, binary)
        except WasmtimeError as error:
            raise GuestError(f"the module does not compile: {one_line(error)}") from None
        with suppress(OSError):  # A full or read-only disk costs only time.
            # Private, because what is read back from here is executed as native code.
            write_private(private_folder(self._folder) / digest, bytes(module.serialize()))
            self._prune()
        return module

    def _prune(self) -> None:
        total = 0
        for path in sorted(self._folder.iterdir(), key=lambda path: -path.stat().st_mtime):
            total += path.stat().st_size
            if total > _KEPT_ON_DISK:
                path.unlink()


def one_line(error: Exception) -> str:
    """wasmtime puts the cause last, after the context and a backtrace. Put it first."""
    context, _, cause = str(error).rpartition("Caused by:")
    frames = [line.split(" - ", 1)[1] for line in context.splitlines() if " - " in line]
    where = f" (in {frames[0].strip()})" if frames else ""
    return " ".join(cause.split()) + where
