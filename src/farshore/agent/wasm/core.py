"""Calls a core module, with WASI preview 1."""

from wasmtime import Engine, Func, Linker, Module, Store

from farshore.agent.calls import Call, GuestError
from farshore.agent.wasm.entries import Entry, choose_export, read_inputs
from farshore.agent.wasm.numbers import format_number, parse_number


class CoreCaller:
    def __init__(self, engine: Engine) -> None:
        self._linker = Linker(engine)
        self._linker.define_wasi()

    def prepare(self, store: Store, module: Module, call: Call) -> Entry:
        exports = self._linker.instantiate(store, module).exports(store)
        functions = {name: item for name, item in exports.items() if isinstance(item, Func)}
        name = choose_export(call, functions)
        signature = functions[name].type(store)
        types = [str(each) for each in signature.params]
        inputs = () if name == "_start" and not types else call.inputs  # A command reads argv.
        arguments = read_inputs(f"{name}({', '.join(types)})", inputs, types, parse_number)
        if "_initialize" in functions and name != "_initialize":
            functions["_initialize"](store)

        def enter() -> str | None:
            returned = functions[name](store, *arguments)
            if not signature.results:
                return None
            first = returned[0] if len(signature.results) > 1 else returned
            if not isinstance(first, int | float):
                raise GuestError(f"{name} returns a {signature.results[0]}, which is not a number")
            return format_number(first, str(signature.results[0]))

        return enter
