"""Errors whose messages are written for users, and helpers for such messages."""

import re
from collections.abc import Sequence
from importlib.util import find_spec

# This matches control characters except tab and newline, and those that reorder or break lines.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class FarshoreError(Exception):
    """A failure whose message names its cause. The CLI prints it without a traceback."""


class InvalidSpec(FarshoreError):
    """An object cannot work as it is written. The message names the field."""


def require_extra(extra: str, *modules: str) -> None:
    """Fail with the install command unless the modules of an optional extra are present."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise FarshoreError(
            f"this needs the '{extra}' extra ({', '.join(missing)} not installed): "
            f"pip install 'farshore[{extra}]'"
        )


def require_learning() -> None:
    require_extra("learning", "numpy", "safetensors", "ml_dtypes")


def require_apps() -> None:
    require_extra("apps", "cryptography", "packaging", "pathspec", "uv")


def printable(text: str) -> str:
    """Escape the control characters in untrusted text, so that it cannot control a terminal."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def root_cause(error: BaseException) -> BaseException:
    """Return the first exception inside the exception group that a task group raises."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def shorten(text: str, limit: int = 1000) -> str:
    """Cut the middle out of a long message: its start names the field and its end the cause."""
    if len(text) <= limit:
        return text
    half = (limit - 5) // 2
    return f"{text[:half]} ... {text[-half:]}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def some_of(names: Sequence[str], limit: int = 10) -> str:
    """List names in a message whose length doesn't grow with their number."""
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
