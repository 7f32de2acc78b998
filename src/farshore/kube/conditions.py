"""Conditions that other controllers report. Our own are in `runtime.status`."""

from datetime import datetime

from farshore.kube.objects import Model


class Sign(Model, frozen=True):
    type: str
    status: str
    reason: str = ""
    message: str = ""
    last_transition_time: datetime | None = None


class Signs(Model, frozen=True):
    """The status of somebody else's kind."""

    conditions: tuple[Sign, ...] = ()

    def condition(self, type: str) -> Sign:
        """One that isn't reported has an empty status."""
        return next((each for each in self.conditions if each.type == type), Sign(type, ""))

    def having(self, type: str, status: str = "True") -> Sign | None:
        return next((e for e in self.conditions if (e.type, e.status) == (type, status)), None)
