"""The sandbox limits what a guest may access and use, and interprets how it exits."""

import sys
from collections.abc import Callable
from pathlib import Path

from wasmtime import ExitTrap, Module, Store, Trap, WasiConfig, WasmtimeError

from farshore.agent.calls import WITHHELD, Call, GuestError
from farshore.agent.wasm.compiler import Compiler, one_line
from farshore.agent.wasm.components import ComponentCaller
from farshore.agent.wasm.core import CoreCaller
from farshore.core.errors import printable
from farshore.ml.updates import BadUpdate, without_log

_TABLE_ELEMENTS = 1_000_000
_COMPONENT_MEMORIES = 4
_STDERR_IN_ERROR = 2000


class Sandbox:
    def __init__(
        self, cache: Path, launched: Callable[[], None], abort: Callable[[str], None]
    ) -> None:
        """`launched` is called before a daemon is entered. `abort` must end the process."""
        self._compiler = Compiler(cache)
        self._core = CoreCaller(self._compiler.engine)
        self._components = ComponentCaller(self._compiler.engine)
        self._launched = launched
        self._abort = abort

    def run(self, call: Call) -> bytes:
        """Return the function's result as text, or what it printed if it has no result."""
        guest = self._compiler.compile(call)
        is_core = isinstance(guest, Module)
        stdout, stderr = bytearray(), bytearray()
        with Store(self._compiler.engine) as store:
            # The limit is per memory. A component brings one for each module in it.
            memories = 1 if is_core else _COMPONENT_MEMORIES
            store.set_limits(call.memory_limit, _TABLE_ELEMENTS, tables=16, memories=memories)
            try:
                store.set_wasi(self._wasi(call, stdout, stderr))
                if isinstance(guest, Module):
                    enter = self._core.prepare(store, guest, call)
                else:
                    enter = self._components.prepare(store, guest, call)
                if call.daemon:
                    self._launched()
                returned = enter()
            except ExitTrap as ending:
                if ending.code:
                    message = f"the guest exited with status {ending.code}"
                    raise _failure(call, message, stderr) from None
                returned = None
            except (Trap, WasmtimeError) as error:
                what = "trapped" if "wasm trap" in str(error) else "could not run"
                raise _failure(call, f"the guest {what}: {one_line(error)}", stderr) from None
            except GuestError as error:
                raise _failure(call, str(error), stderr) from None
        if call.private:
            output = bytes(stdout) if returned is None else returned.encode()
            try:
                return without_log(output)
            except BadUpdate as error:
                raise _failure(call, f"the guest printed no report: {error}", output) from None
        if stderr and "ROUND_ID" in call.env:
            sys.stderr.write(f"{printable(stderr.decode(errors='replace')).rstrip()}\n")
        if returned is not None:
            return returned.encode()
        # The stock proplet appends a component's stderr. An update must stay parseable.
        plain = is_core or not stderr or "ROUND_ID" in call.env
        return bytes(stdout if plain else stdout + b"\n" + stderr)

    def _wasi(self, call: Call, stdout: bytearray, stderr: bytearray) -> WasiConfig:
        """Configure WASI so that the guest sees only the folders that the owner granted."""

        def capture(into: bytearray, stream: str) -> Callable[[bytes], None]:
            def write(data: bytes) -> None:
                if call.daemon:
                    into[:] = (into + data)[-_STDERR_IN_ERROR:]
                elif len(into) + len(data) > call.output_limit:
                    self._abort(
                        f"the guest wrote more than {call.output_limit} bytes to {stream}, "
                        "the device's --output-limit"
                    )
                else:
                    into.extend(data)

            return write

        if any("\0" in text for text in (*call.inputs, *call.env, *call.env.values())):
            raise GuestError("an input or env value holds a NUL character, which WASI cannot pass")
        wasi = WasiConfig()
        wasi.argv = ["guest", *call.inputs]
        wasi.env = call.env.items()
        wasi.stdout_custom = capture(stdout, "stdout")
        wasi.stderr_custom = capture(stderr, "stderr")
        if call.model_path:
            wasi.stdin_file = call.model_path
        for folder in call.folders:
            wasi.preopen_dir(folder, folder)
        if call.data:
            wasi.preopen_dir(call.data, "/data", fs_mutable=False)
        if call.models:
            wasi.preopen_dir(call.models, "/models", fs_mutable=False)
        return wasi


def _failure(call: Call, message: str, printed: bytes | bytearray) -> GuestError:
    text = printed[-_STDERR_IN_ERROR:].decode(errors="replace").strip()
    if call.private and text:
        sys.stderr.write(f"{printable(text)}\n")
        return GuestError(f"{message}. {WITHHELD}")
    return GuestError(f"{message}\n{text}".strip())
