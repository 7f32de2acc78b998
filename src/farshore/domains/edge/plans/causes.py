"""The causes of waiting and of failure that several plans share."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from farshore.runtime.blocker import Blocker, Severity

NO_DEVICE = ("NoPropletMatches", "PropletOffline", "PropletUnhealthy")
REVOKED = "PropletRevoked"
_STORE_RETRY = timedelta(seconds=3)


def store_unavailable(message: str, now: datetime) -> Blocker:
    """Nothing tells us when the payload store is back, so the blocker has a time to retry."""
    return Blocker("StoreUnavailable", message, Severity.RETRYING, retry_at=now + _STORE_RETRY)


@dataclass(frozen=True)
class Loss:
    """Why an attempt is presumed lost. A result that comes before `due` still counts."""

    reason: str
    message: str
    due: datetime
