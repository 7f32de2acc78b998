"""The deadline of a job, and other times that a spec gives in seconds."""

from datetime import datetime, timedelta

from farshore.domains.training.api.job import Cause
from farshore.runtime.blocker import Blocker

_CENTURY = 100 * 365 * 86400


def later(moment: datetime | None, seconds: int | None) -> datetime | None:
    """Add seconds to a time, without overflow: a spec allows more than a date can hold."""
    if moment is None or seconds is None:
        return None
    return moment + timedelta(seconds=max(0, min(seconds, _CENTURY)))


def overdue(start: datetime | None, seconds: int | None, now: datetime) -> Blocker | None:
    """Return the failure of a job that has been active for longer than its deadline."""
    if (deadline := later(start, seconds)) is None or now < deadline:
        return None
    message = f"The job was active longer than its deadline of {seconds} s"
    return Blocker.terminal(Cause.DEADLINE, message)
