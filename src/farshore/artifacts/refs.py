"""How objects name payloads.

A reference holds no namespace. It is always read in that of the object that carries it, so no
object can reach another namespace's payloads.
"""

import re
from dataclasses import dataclass

from farshore.core.errors import FarshoreError

SCHEME = "farshore://"
LARGEST_PAYLOAD = 4 * 2**30
LARGEST_MODULE = 100 * 2**20
"""A device compiles a module in memory, so modules have a lower limit."""

# These owners are not the UID of an object.
UPLOADED = "uploaded"
PULLED = "pulled"
RETAINED = "retained"
MODELS = "models"

_REF = re.compile(rf"{SCHEME}([a-z0-9-]{{1,63}})/(sha256:[0-9a-f]{{64}})")


@dataclass(frozen=True)
class Ref:
    owner: str
    digest: str

    def __str__(self) -> str:
        return f"{SCHEME}{self.owner}/{self.digest}"

    @property
    def is_retained(self) -> bool:
        return self.owner.startswith(RETAINED)

    @property
    def retained_copy(self) -> "Ref":
        """Return the reference of a retained copy, which no other job's equal model shares."""
        return Ref(f"{RETAINED}-{self.owner[:8]}", self.digest)

    @classmethod
    def parse(cls, text: str | None) -> "Ref | None":
        """Parse a reference. Return None for text that is not one of ours."""
        match = _REF.fullmatch(text or "")
        return cls(match[1], match[2]) if match else None

    @classmethod
    def require(cls, text: str) -> "Ref":
        if (ref := cls.parse(text)) is None:
            raise FarshoreError(f"{text} is not of the form {SCHEME}OWNER/sha256:HEX")
        return ref


def all_of(owner: str) -> str:
    """Return the text with which an object keeps every payload of an owner alive."""
    return f"{SCHEME}{owner}/"
