"""The registry of domains. Each is imported only when it is asked for."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from farshore.core.errors import FarshoreError

if TYPE_CHECKING:
    from farshore.runtime.domain import Domain

DEFAULT_NAMES = ("edge", "training", "federation")
NAMES = (*DEFAULT_NAMES, "platform", "machines")
"""Every domain. Those that need wide permissions are not on by default."""


def load_domains(names: Iterable[str] = NAMES) -> "list[Domain[Any]]":
    names = list(dict.fromkeys(names))
    if unknown := [name for name in names if name not in NAMES]:
        raise FarshoreError(f"there is no domain {unknown[0]!r}; choose from {', '.join(NAMES)}")
    return [import_module(f"{__name__}.{name}.domain").DOMAIN for name in names]
