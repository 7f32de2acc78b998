"""Cron schedules.

`nextRun` is stored, and is replaced in the very write that starts or skips its run. So a tick is
used once, however often the operator restarts or the clock is set back. Ticks that pass while the
operator is down or the last run goes on are made up by one late run.
"""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from msgspec.structs import replace

from farshore.domains.edge.api.task import Task, TaskSpec, TaskStatus
from farshore.domains.edge.plans.cron import for_cronsim, split_zone
from farshore.runtime.plan import InvalidSpec

# Timers run on the monotonic clock, and would sleep through a change of the wall clock.
_LONGEST_SLEEP = timedelta(minutes=1)


def next_tick(spec: TaskSpec, after: datetime) -> datetime:
    named, fields = split_zone(spec.schedule)
    field, name = ("schedule", named) if named else ("timezone", spec.timezone or "UTC")
    try:
        zone = ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InvalidSpec(f"spec.{field}: there is no time zone {name!r}") from None
    if len(fields.split()) != 5:
        raise InvalidSpec(f"spec.schedule must have five fields, unlike {spec.schedule!r}")
    try:
        ticks = CronSim(for_cronsim(fields), after.astimezone(zone))
        # When the clocks go back, a tick with a later local time can already be in the past.
        return next(tick for each in ticks if (tick := each.astimezone(UTC)) > after)
    except (CronSimError, StopIteration) as error:
        raise InvalidSpec(
            f"spec.schedule {spec.schedule!r}: {str(error) or 'it never comes'}"
        ) from None


def with_schedule(task: Task, status: TaskStatus, now: datetime) -> TaskStatus:
    """Set `nextRun` if the schedule is new or has been edited."""
    spec = task.spec
    described = f"{spec.schedule} {spec.timezone or 'UTC'}" if spec.schedule else None
    if described is None:
        return replace(status, schedule=None, next_run=None)
    if described == status.schedule and (status.next_run or not spec.recurs):
        return status
    untouched = status.schedule is None and task.metadata.generation <= 1
    if untouched and status.next_run:  # Upstream's operator records no schedule.
        return replace(status, schedule=described)
    since = (untouched and task.metadata.creation_timestamp) or now
    return replace(status, schedule=described, next_run=next_tick(spec, since))


def with_tick_used(task: Task, status: TaskStatus, now: datetime) -> TaskStatus:
    if status.retry_at or status.next_run is None:
        return replace(status, retry_at=None)
    return replace(status, next_run=next_tick(task.spec, now) if task.spec.recurs else None)


def alarm_for(moment: datetime, now: datetime) -> datetime:
    return min(moment, now + _LONGEST_SLEEP)
