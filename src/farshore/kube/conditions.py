"""Conditions that other controllers report. Our own are in `runtime.status`."""

from datetime import datetime

from farshore.kube.objects import Model


class Condition(Model, frozen=True):
    type: str
    status: str
    reason: str = ""
    message: str = ""
    last_transition_time: datetime | None = None


class ConditionSet(Model, frozen=True):
    """The status of somebody else's kind."""

    conditions: tuple[Condition, ...] = ()

    def condition(self, type: str) -> Condition:
        """One that isn't reported has an empty status."""
        return next((each for each in self.conditions if each.type == type), Condition(type, ""))

    def having(self, type: str, status: str = "True") -> Condition | None:
        return next((e for e in self.conditions if (e.type, e.status) == (type, status)), None)
