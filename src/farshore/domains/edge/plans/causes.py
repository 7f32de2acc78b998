"""Why something waits, or was given up."""

from dataclasses import dataclass
from datetime import datetime, timedelta

NO_DEVICE = ("NoPropletMatches", "PropletOffline")
STORE_UNAVAILABLE = "StoreUnavailable"
STORE_RETRY = timedelta(seconds=3)
"""Nothing tells us when the payload store is back."""


@dataclass(frozen=True)
class Wait:
    reason: str
    message: str


@dataclass(frozen=True)
class Failure:
    reason: str
    message: str


@dataclass(frozen=True)
class Loss:
    """A sign that an attempt will never report. A result that comes before `due` still counts."""

    reason: str
    message: str
    due: datetime
