"""Calls a component, which is a WASI preview 2 command or a typed export."""

from functools import cached_property

from wasmtime import Engine, Store
from wasmtime.component import Component, ComponentInstanceType, FuncType, Linker

from farshore.agent.calls import Call, GuestError
from farshore.agent.wasm import wave
from farshore.agent.wasm.entries import Entry, choose_export, read_inputs

_STOCK_ONLY = {
    "elastic:hal/": "imports the hardware abstraction layer",
    "wasi:http/incoming-handler": "is an HTTP server",
}
_COMMAND = "wasi:cli/run"


class ComponentCaller:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def prepare(self, store: Store, component: Component, call: Call) -> Entry:
        interfaces = [*component.type.imports(self._engine), *component.type.exports(self._engine)]
        for prefix, what in _STOCK_ONLY.items():
            if any(name.startswith(prefix) for name in interfaces):
                raise GuestError(f"the component {what}; run it on the stock proplet")
        if any(name.startswith("wasi:http/") for name in interfaces):
            if not call.http:
                raise GuestError("the component makes HTTP requests; the device needs --allow-http")
            store.set_wasi_http()

        paths = self._functions(component)
        name = choose_export(call, paths)
        instance = self._linker.instantiate(store, component)
        index = None
        for part in paths[name]:
            index = instance.get_export_index(store, part, index)
        function = instance.get_func(store, index) if index else None
        assert function is not None
        is_command = paths[name][0].startswith(_COMMAND)
        signature = function.type(store)
        names, types = [n for n, _ in signature.params], [type for _, type in signature.params]
        inputs = () if is_command else call.inputs  # A command reads argv.
        arguments = read_inputs(f"{name}({', '.join(names)})", inputs, types, wave.parse)

        def enter() -> str | None:
            returned = function(store, *arguments)
            try:
                text = wave.show(returned, signature.result) if signature.result else None
            except ValueError as error:
                raise GuestError(f"the result of {name}: {error}") from None
            if is_command and text != "ok":
                raise GuestError("the guest exited with status 1")
            return None if is_command else text

        return enter

    def _functions(self, component: Component) -> dict[str, tuple[str, ...]]:
        """Map every name by which a task may ask for a function to that function's path."""
        paths: dict[str, tuple[str, ...]] = {}
        for name, export in component.type.exports(self._engine).items():
            if isinstance(export.ty, FuncType):
                paths[name] = (name,)
            elif isinstance(export.ty, ComponentInstanceType):
                for inner, item in export.ty.exports(self._engine).items():
                    if isinstance(item.ty, FuncType):
                        for alias in (
                            inner,
                            f"{name.partition('@')[0]}#{inner}",
                            f"{name}#{inner}",
                        ):
                            paths.setdefault(alias, (name, inner))
        return paths

    @cached_property
    def _linker(self) -> Linker:
        """Build the linker. It includes sockets, but every use of one is refused."""
        linker = Linker(self._engine)
        linker.add_wasip2()
        linker.add_wasi_http()
        return linker
