"""The parts that statuses share."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self

from msgspec.structs import replace

from farshore.core.errors import shorten
from farshore.kube import conditions
from farshore.kube.objects import Model
from farshore.runtime.blocker import Blocker, Subject


class Condition(conditions.Condition, frozen=True, omit_defaults=False):
    """One aspect of an object's state."""

    last_transition_time: datetime
    observed_generation: int | None = None
    """The generation of the spec that this describes."""
    subject: Subject | None = None
    """The object that is the cause, if that is another one."""

    @property
    def blocker(self) -> Blocker:
        return Blocker(self.reason, self.message, subject=self.subject)


class Status(Model, frozen=True, omit_defaults=False):
    """The base of every status. Defaults are written out, so a reader sees `failedCount: 0`."""

    conditions: tuple[Condition, ...] = ()
    """What has happened to the object, and what it waits for."""

    def condition(self, type: str) -> Condition | None:
        return next((each for each in self.conditions if each.type == type), None)

    def holds(self, type: str) -> bool:
        return (found := self.condition(type)) is not None and found.status == "True"

    def with_condition(
        self,
        type: str,
        holds: bool,
        reason: str,
        message: str,
        now: datetime,
        subject: Subject | None = None,
    ) -> Self:
        """Set a condition, keeping its position. Setting the same one again changes nothing."""
        old = self.condition(type)
        unchanged = old is not None and old.status == str(holds)
        since = old.last_transition_time if old and unchanged else now.replace(microsecond=0)
        new = Condition(type, str(holds), since, reason, shorten(message), subject=subject)
        conditions = [new if each is old else each for each in self.conditions]
        return replace(self, conditions=tuple(conditions if old else [*conditions, new]))

    def blocked_by(self, blocker: Blocker | None, now: datetime, type: str = "Blocked") -> Self:
        """Record a blocker: `Blocked` holds while there is one, and any other type is False."""
        if blocker is None:
            return self.without_conditions([type])
        holds = type == "Blocked"
        return self.with_condition(
            type, holds, blocker.reason, blocker.message, now, blocker.subject
        )

    def without_conditions(self, types: Sequence[str]) -> Self:
        return replace(self, conditions=tuple(c for c in self.conditions if c.type not in types))
