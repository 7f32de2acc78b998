"""Farshore runs training and compute wherever the data is.

The public Python surface is what `__all__` lists here. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

__all__ = [
    "FarshoreError",
    "NotFinished",
    "Run",
    "RunFailed",
    "Session",
    "Status",
    "__version__",
    "connect",
]

if TYPE_CHECKING:
    from farshore.api import NotFinished, Run, RunFailed, Session, Status, connect
    from farshore.errors import FarshoreError
else:

    def __getattr__(name: str) -> object:
        """Imported on first use, since the operator and the agent have no need of it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("farshore.api"), name)

    def __dir__() -> list[str]:
        return __all__
