"""Settings that the command line can fill.

A component declares its settings as a dataclass whose fields are made by `flag`. The CLI derives
the options from it, so that a setting's name, type, default and help stand in one place.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any, NewType

Size = NewType("Size", int)
"""A number of bytes, given as a quantity such as 256Mi."""


@dataclasses.dataclass(frozen=True)
class Flag:
    help: str
    env: Sequence[str]
    aliases: Sequence[str]


def flag(
    help: str,
    default: object = dataclasses.MISSING,
    *,
    env: Sequence[str] = (),
    aliases: Sequence[str] = (),
    secret: bool = False,
) -> Any:
    """Declare a field that is also an option. Without a default, the option is required."""
    return dataclasses.field(
        default=default, repr=not secret, metadata={Flag: Flag(help, env, aliases)}
    )
