"""The parts that the machine API's kinds share."""

from datetime import datetime
from typing import Annotated, Self

from msgspec import Meta, field
from msgspec.structs import replace

from farshore.core.errors import shorten
from farshore.runtime.blocker import Subject
from farshore.runtime.status import Condition, Status

API_VERSION = "machine.openshift.io/v1beta1"

Duration = Annotated[
    str, Meta(extra_json_schema={"pattern": r"^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$"})
]


class RatedCondition(Condition, frozen=True):
    """One aspect of an object's state."""

    severity: str = ""
    """How much it matters that the condition doesn't hold."""


class RatedStatus(Status, frozen=True):
    conditions: tuple[RatedCondition, ...] = ()
    """What has happened to the object, and what it waits for."""

    def stating(
        self,
        type: str,
        holds: bool | None,
        now: datetime,
        reason: str = "",
        message: str = "",
        subject: Subject | None = None,
    ) -> Self:
        """Set a condition in its place. None is Unknown."""
        old, status = self.condition(type), "Unknown" if holds is None else str(holds)
        since = old.last_transition_time if old and old.status == status else whole(now)
        severity = "Warning" if holds is False else ""
        new = RatedCondition(
            type, status, since, reason, shorten(message), subject=subject, severity=severity
        )
        conditions = [new if each is old else each for each in self.conditions]
        return replace(self, conditions=tuple(conditions if old else [*conditions, new]))

    def reason(self, type: str) -> str:
        return found.reason if (found := self.condition(type)) else ""


class MigratingStatus(RatedStatus, frozen=True):
    authoritative_api: str | None = field(default=None, name="authoritativeAPI")
    """With ClusterAPI or Migrating, the object is left alone."""

    @property
    def migrated(self) -> bool:
        return self.authoritative_api in ("ClusterAPI", "Migrating")


def whole(moment: datetime) -> datetime:
    """Truncate a time to whole seconds, as Kubernetes stores it."""
    return moment.replace(microsecond=0)
