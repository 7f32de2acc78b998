"""Compiled guests, cached by digest: in memory for this worker, and on disk for all of them."""

import hashlib
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path

from wasmtime import Engine, Module, WasmtimeError
from wasmtime.component import Component

from farshore.agent.calls import Call, GuestError
from farshore.core.folders import private_folder, prune_cache, write_private

Compiled = Module | Component

_KEPT_IN_MEMORY = 8
_KEPT_ON_DISK = 2**30
_COMPONENT_HEADER = b"\0asm\x0d"


class Compiler:
    def __init__(self, folder: Path) -> None:
        self.engine = Engine()
        self._folder = folder
        self._recent: OrderedDict[str, Compiled] = OrderedDict()

    def compile(self, call: Call) -> Compiled:
        digest = Path(call.module_path).name or hashlib.sha256(call.module).hexdigest()
        guest = self._recent.pop(digest, None) or self._load(digest) or self._build(digest, call)
        self._recent[digest] = guest
        if len(self._recent) > _KEPT_IN_MEMORY:
            self._recent.popitem(last=False)
        return guest

    def _load(self, digest: str) -> Compiled | None:
        """Read a cached guest, which is stored as a SHA-256 checksum followed by the code."""
        path = self._folder / digest
        try:
            with path.open("rb") as file:
                checksum, code = file.read(32), file.read()
            path.touch()
        except OSError:
            return None
        for kind in (Module, Component) if hashlib.sha256(code).digest() == checksum else ():
            with suppress(WasmtimeError):  # It was compiled for another kind or version.
                return kind.deserialize(self.engine, code)
        return None

    def _build(self, digest: str, call: Call) -> Compiled:
        binary = Path(call.module_path).read_bytes() if call.module_path else call.module
        if not binary.startswith(b"\0asm"):
            raise GuestError("the module does not compile: it is not a WebAssembly binary")
        try:
            kind = Component if binary.startswith(_COMPONENT_HEADER) else Module
            guest = kind(self.engine, binary)
        except WasmtimeError as error:
            raise GuestError(f"the module does not compile: {one_line(error)}") from None
        with suppress(OSError):  # A full or read-only disk costs only time.
            # Private, because what is read back from here is executed as native code.
            code = bytes(guest.serialize())
            path = private_folder(self._folder) / digest
            write_private(path, hashlib.sha256(code).digest() + code)
            prune_cache(self._folder, _KEPT_ON_DISK)
        return guest


def one_line(error: Exception) -> str:
    """Return a wasmtime error on one line, with its cause first and no backtrace."""
    context, _, cause = str(error).rpartition("Caused by:")
    frames = [line.split(" - ", 1)[1] for line in context.splitlines() if " - " in line]
    where = f" (in {frames[0].strip()})" if frames else f" ({context.strip()})" * bool(context)
    return " ".join((cause + where).split())
