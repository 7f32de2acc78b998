"""Deletes finished objects after their time to live."""

from datetime import datetime, timedelta

from farshore.kube.objects import Kind, Object
from farshore.runtime.plan import Delete, Plan


def time_to_live(own_seconds: int | None, default: timedelta) -> timedelta | None:
    return (default or None) if own_seconds is None else timedelta(seconds=own_seconds)


def plan_expiry(
    kind: Kind[Object], obj: Object, ended: datetime | None, ttl: timedelta | None, now: datetime
) -> Plan:
    if ended is None or ttl is None:
        return Plan()
    return Plan(effects=[Delete(kind, obj)]) if now >= ended + ttl else Plan(wake_at=ended + ttl)
