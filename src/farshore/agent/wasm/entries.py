"""Chooses the export to call, and parses its inputs."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from farshore.agent.calls import Call, GuestError
from farshore.core.errors import shorten, some_of

Type = TypeVar("Type")

Entry = Callable[[], str | None]
"""Runs the guest, and gives its result as text if it has one."""

# `_start` before `run`: a Go command exports both, and its `run` traps.
_CONVENTIONAL = ("main", "_start", "run")


def choose_export(call: Call, exported: Collection[str]) -> str:
    insists = call.exact and call.function not in _CONVENTIONAL
    wanted = list(dict.fromkeys([call.function] if insists else [call.function, *_CONVENTIONAL]))
    for name in wanted:
        if name in exported:
            return name
    raise GuestError(
        f"the module exports no function named {' or '.join(filter(None, wanted))}; "
        f"it exports {some_of(list(exported)) or 'none'}"
    )


def read_inputs(
    signature: str,
    inputs: Sequence[str],
    types: Sequence[Type],
    parse: Callable[[str, Type], object],
) -> list[object]:
    if len(inputs) != len(types):
        raise GuestError(f"{signature} takes {len(types)} inputs, not {len(inputs)}")
    arguments = []
    for place, (text, type) in enumerate(zip(inputs, types, strict=True), start=1):
        try:
            arguments.append(parse(text, type))
        except ValueError as error:
            name = signature.partition("(")[0]
            raise GuestError(f"input {place} of {name}: {shorten(str(error))}") from None
    return arguments
