"""Keeps the import paths of earlier releases working.

An old path gives the very same module as the new one, so that registering a rule, a framework or a
provider through it takes effect.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

# A package's entry covers the modules inside it. The first entry that matches is used.
MOVED = {
    "farshore.api": "farshore.client.api",
    "farshore.edge.rounds": "farshore.ml",
    "farshore.edge": "farshore.domains.edge",
    "farshore.errors": "farshore.core.errors",
    "farshore.flags": "farshore.core.flags",
    "farshore.machines": "farshore.domains.machines",
    "farshore.training": "farshore.domains.training",
}


class MovedModules:
    """An import hook that answers for the old paths."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        for old, new in MOVED.items():
            if f"{name}.".startswith(f"{old}."):
                moved = new + name.removeprefix(old)
                return find_spec(moved) and ModuleSpec(name, self, origin=moved)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        sys.modules[module.__name__] = import_module(module.__spec__.origin)
