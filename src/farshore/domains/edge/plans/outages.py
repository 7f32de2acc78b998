"""Deadlines that leave out the times in which the operator could not have heard an answer."""

from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True)
class Outages:
    periods: tuple[tuple[datetime, datetime], ...] = ()
    """The beginning and end of each outage, in order. One that goes on ends now."""
    recovery: timedelta = timedelta()
    """How long devices may need after an outage to reconnect, and to send their results again."""

    def deadline(self, start: datetime, duration: timedelta) -> datetime:
        deadline = start + duration
        for began, ended in self.periods:
            if began < deadline and start < ended:
                deadline += ended - max(began, start)
                deadline = max(deadline, ended + self.recovery)
        return deadline


NO_OUTAGES = Outages()
