"""What can be in the way of an object."""

from enum import StrEnum
from typing import NamedTuple


class Reason(StrEnum):
    """The gravest first."""

    REMOVED_API = "RemovedApi"
    INVALID = "Invalid"
    OWNED_BY_ANOTHER = "OwnedByAnother"
    UNHEALTHY = "Unhealthy"
    APPLY_FAILED = "ApplyFailed"
    UNKNOWN_KIND = "UnknownKind"
    CONTESTED = "Contested"
    APPLYING = "Applying"
    PROGRESSING = "Progressing"

    @property
    def is_final(self) -> bool:
        """Whether somebody has to step in."""
        return self in (
            Reason.REMOVED_API,
            Reason.INVALID,
            Reason.OWNED_BY_ANOTHER,
            Reason.UNHEALTHY,
        )

    @property
    def is_fault(self) -> bool:
        return self not in (Reason.APPLYING, Reason.PROGRESSING)

    @property
    def is_installed(self) -> bool:
        return self in (Reason.UNHEALTHY, Reason.CONTESTED, Reason.PROGRESSING)


class Finding(NamedTuple):
    reason: Reason
    message: str
