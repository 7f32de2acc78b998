"""The conditions in the status of any kind."""

from datetime import datetime

from farshore.kube.objects import Model


class Condition(Model, frozen=True):
    """One aspect of an object's state."""

    type: str
    """The aspect."""
    status: str
    """True, False or Unknown."""
    last_transition_time: datetime | None = None
    """When `status` last changed."""
    reason: str = ""
    """The cause, as a word for programs."""
    message: str = ""
    """The cause, as a sentence for people."""


class ConditionSet(Model, frozen=True):
    """The status of a kind that another controller manages."""

    conditions: tuple[Condition, ...] = ()

    def condition(self, type: str) -> Condition:
        """Return the condition of a type, with an empty status if it is not reported."""
        return next((each for each in self.conditions if each.type == type), Condition(type, ""))

    def having(self, type: str, status: str = "True") -> Condition | None:
        return next((e for e in self.conditions if (e.type, e.status) == (type, status)), None)
