"""The parts that statuses share."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, Self

from msgspec.structs import replace

from farshore.core.errors import shorten
from farshore.kube.objects import Model


class Condition(Model, frozen=True, omit_defaults=False):
    """One aspect of an object's state."""

    type: str
    """The aspect."""
    status: str
    """True, False or Unknown."""
    last_transition_time: datetime
    """When `status` last changed."""
    reason: str = ""
    """The cause, as a word for programs."""
    message: str = ""
    """The cause, as a sentence for people."""
    observed_generation: int | None = None
    """The generation of the spec that this describes."""


class Obstacle(NamedTuple):
    """What an object waits for, as a condition will give it."""

    reason: str
    message: str


class Status(Model, frozen=True, omit_defaults=False):
    """Defaults are written out, so that a reader sees `failedCount: 0` and not a gap."""

    conditions: tuple[Condition, ...] = ()
    """What has happened to the object, and what it waits for."""

    def condition(self, type: str) -> Condition | None:
        return next((each for each in self.conditions if each.type == type), None)

    def holds(self, type: str) -> bool:
        return (found := self.condition(type)) is not None and found.status == "True"

    def with_condition(
        self, type: str, holds: bool, reason: str, message: str, now: datetime
    ) -> Self:
        """Set a condition in its place. Setting the same again changes nothing, whenever it is."""
        old = self.condition(type)
        unchanged = old is not None and old.status == str(holds)
        since = old.last_transition_time if old and unchanged else now.replace(microsecond=0)
        new = Condition(type, str(holds), since, reason, shorten(message))
        conditions = [new if each is old else each for each in self.conditions]
        return replace(self, conditions=tuple(conditions if old else [*conditions, new]))

    def without_conditions(self, types: Sequence[str]) -> Self:
        return replace(self, conditions=tuple(c for c in self.conditions if c.type not in types))
