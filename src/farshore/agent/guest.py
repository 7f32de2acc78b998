"""Running one call of a core module, with WASI preview 1."""

from collections.abc import Callable

from wasmtime import ExitTrap, Func, Instance, Linker, Store, Trap, WasiConfig, WasmtimeError

from farshore.agent.calls import Call, GuestError
from farshore.agent.compiler import Compiler, one_line
from farshore.agent.numbers import format_number, parse_number
from farshore.errors import some_of

# `_start` before `run`: a Go command exports both, and its `run` traps.
_ENTRY_POINTS = ("main", "_start", "run")
_COMPONENT_VERSION = b"\x0d"
_TABLE_ELEMENTS = 1_000_000
_STDERR_IN_ERROR = 2000


class Sandbox:
    def __init__(
        self, compiler: Compiler, launched: Callable[[], None], abort: Callable[[str], None]
    ) -> None:
        """`launched` is called before a daemon is entered. `abort` must end the process."""
        self._compiler = compiler
        self._launched = launched
        self._abort = abort
        self._linker = Linker(compiler.engine)
        self._linker.define_wasi()

    def run(self, call: Call) -> str:
        """The function's first result, or what it printed if it has none."""
        if call.module[4:5] == _COMPONENT_VERSION:
            raise GuestError("this agent runs core modules, not components; use the stock proplet")
        module = self._compiler.compile(call.module)
        stdout, stderr = bytearray(), bytearray()
        with Store(self._compiler.engine) as store:
            # The limit is per memory, so it holds only if there is one.
            store.set_limits(call.memory_limit, _TABLE_ELEMENTS, tables=16, memories=1)
            store.set_wasi(self._wasi(call, stdout, stderr))
            try:
                returned = self._enter(store, self._linker.instantiate(store, module), call)
            except ExitTrap as ending:
                if ending.code:
                    raise _failure(f"exited with status {ending.code}", stderr) from None
                returned = None
            except Trap as trap:
                raise _failure(f"trapped: {one_line(trap)}", stderr) from None
            except WasmtimeError as error:
                raise _failure(f"could not run: {one_line(error)}", stderr) from None
        return stdout.decode(errors="replace") if returned is None else returned

    def _enter(self, store: Store, instance: Instance, call: Call) -> str | None:
        exports = instance.exports(store)
        functions = {name: item for name, item in exports.items() if isinstance(item, Func)}
        name = _choose(call, list(functions))
        signature = functions[name].type(store)
        arguments = _arguments(name, call.inputs, [str(each) for each in signature.params])
        if "_initialize" in functions and name != "_initialize":
            functions["_initialize"](store)
        if call.daemon:
            self._launched()
        returned = functions[name](store, *arguments)
        if not signature.results:
            return None
        first = returned[0] if len(signature.results) > 1 else returned
        if not isinstance(first, int | float):
            raise GuestError(f"{name} returns a {signature.results[0]}, which is not a number")
        return format_number(first, str(signature.results[0]))

    def _wasi(self, call: Call, stdout: bytearray, stderr: bytearray) -> WasiConfig:
        """Nothing of the device is visible but the folders that its owner granted."""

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
        for folder in call.folders:
            wasi.preopen_dir(folder, folder)
        return wasi


def _choose(call: Call, exported: list[str]) -> str:
    insists = call.exact and call.function not in _ENTRY_POINTS
    wanted = list(dict.fromkeys([call.function] if insists else [call.function, *_ENTRY_POINTS]))
    for name in wanted:
        if name in exported:
            return name
    raise GuestError(
        f"the module exports no function named {' or '.join(filter(None, wanted))}; "
        f"it exports {some_of(exported) or 'none'}"
    )


def _arguments(name: str, inputs: tuple[str, ...], types: list[str]) -> list[int | float]:
    if name == "_start" and not types:
        return []  # A command finds its inputs in argv.
    if len(inputs) != len(types):
        raise GuestError(f"{name}({', '.join(types)}) takes {len(types)} inputs, not {len(inputs)}")
    arguments = []
    for place, (text, type_name) in enumerate(zip(inputs, types, strict=True), start=1):
        try:
            arguments.append(parse_number(text, type_name))
        except ValueError as error:
            raise GuestError(f"input {place} of {name}: {error}") from None
    return arguments


def _failure(what: str, stderr: bytearray) -> GuestError:
    said = stderr[-_STDERR_IN_ERROR:].decode(errors="replace").strip()
    return GuestError(f"the guest {what}" + (f"\n{said}" if said else ""))
