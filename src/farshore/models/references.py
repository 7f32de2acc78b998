"""How objects name a Model, and the version that a run has fixed."""

import re
from typing import NamedTuple

from farshore.core.errors import InvalidSpec, shorten
from farshore.kube.objects import DNS_LABEL, LONGEST_LABEL, Model

PREFIX = "model/"
FILE_SUFFIXES = (".safetensors", ".npz", ".json")
"""Text that ends in one of these names a file, and never a Model."""

_REFERENCE = re.compile(rf"(?P<name>{DNS_LABEL}(\.{DNS_LABEL})*)(@(?P<version>[1-9][0-9]{{0,8}}))?")


class Reference(NamedTuple):
    name: str
    version: int | None = None
    """None stands for the latest."""

    def __str__(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name

    @classmethod
    def parse(cls, text: str) -> "Reference | None":
        """Read `NAME` or `NAME@3`, with or without `model/` before it."""
        match = _REFERENCE.fullmatch(text.removeprefix(PREFIX)[:100])
        if not match or len(match["name"]) > LONGEST_LABEL or match["name"].endswith(FILE_SUFFIXES):
            return None
        return cls(match["name"], int(match["version"]) if match["version"] else None)

    @classmethod
    def prefixed(cls, text: str) -> "Reference | None":
        """Read a field that can also hold other things, and so needs `model/`."""
        return cls.parse(text) if text.startswith(PREFIX) else None

    @classmethod
    def require(cls, text: str, field: str) -> "Reference":
        if (found := cls.parse(text)) is None:
            raise InvalidSpec(
                f"{field} must name a Model, as model/NAME or model/NAME@3, "
                f"and not {shorten(text, 80)!r}"
            )
        return found


def check_name(text: str, field: str) -> None:
    if Reference.parse(text) != Reference(text):
        raise InvalidSpec(
            f"{field} must be a Model's name, and not {shorten(text, 80)!r}: at most "
            f"{LONGEST_LABEL} lower-case letters, digits, dashes and dots, with no file's suffix"
        )


class Pin(Model, frozen=True):
    """One version of a Model."""

    name: str
    """The Model."""
    version: int
    """The version's number."""
    ref: str
    """Where the payload store keeps it."""

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def digest(self) -> str:
        return self.ref.rpartition("/")[2]

    @property
    def reference(self) -> Reference:
        return Reference(self.name, self.version)


def payload_of(pin: Pin | None) -> str | None:
    return pin.ref if pin else None


def uses_of(pin: Pin | None, text: str) -> list[Reference]:
    """Return the version that a run has fixed, or else the one that its spec asks for."""
    reference = pin.reference if pin else Reference.prefixed(text)
    return [reference] if reference and reference.version else []
