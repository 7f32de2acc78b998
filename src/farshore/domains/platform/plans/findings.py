"""The reasons for which one of a KfDef's objects can be blocked."""

from enum import StrEnum

from farshore.runtime.blocker import Blocker, Severity


class Reason(StrEnum):
    """The reasons, listed from the most severe to the least."""

    REMOVED_API = "RemovedApi"
    INVALID = "Invalid"
    OWNED_BY_ANOTHER = "OwnedByAnother"
    UNHEALTHY = "Unhealthy"
    APPLY_FAILED = "ApplyFailed"
    UNKNOWN_KIND = "UnknownKind"
    CONTESTED = "Contested"
    APPLYING = "Applying"
    PROGRESSING = "Progressing"

    def blocker(self, message: str) -> Blocker:
        if self in (Reason.APPLYING, Reason.PROGRESSING):
            return Blocker(self, message)
        is_retried = self in (Reason.APPLY_FAILED, Reason.UNKNOWN_KIND, Reason.CONTESTED)
        return Blocker(self, message, Severity.RETRYING if is_retried else Severity.STALLED)


def is_installed(blocker: Blocker) -> bool:
    """Whether the object is in the cluster as the revision has it, in spite of the blocker."""
    return blocker.reason in (Reason.UNHEALTHY, Reason.CONTESTED, Reason.PROGRESSING)
