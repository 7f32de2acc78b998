"""Farshore runs training and compute wherever the data is.

The public Python surface is what `__all__` lists here. Every submodule is internal.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

from farshore.moved import MovedModules

sys.meta_path.insert(0, MovedModules())

__version__ = "0.1.0"

__all__ = [
    "Comparison",
    "FarshoreError",
    "ModelVersion",
    "NotFinished",
    "Run",
    "RunFailed",
    "Session",
    "Status",
    "__version__",
    "connect",
    "load_state_dict",
]

if TYPE_CHECKING:
    from farshore.client.api import (
        Comparison,
        ModelVersion,
        NotFinished,
        Run,
        RunFailed,
        Session,
        Status,
        connect,
    )
    from farshore.core.errors import FarshoreError
    from farshore.ml.pytorch import load_state_dict
else:

    def __getattr__(name: str) -> object:
        """Import a public name on first use, since the operator and the agent need none."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "load_state_dict":
            import_module("farshore.core.errors").require_learning()
            return import_module("farshore.ml.pytorch").load_state_dict
        return getattr(import_module("farshore.client.api"), name)

    def __dir__() -> list[str]:
        return __all__
