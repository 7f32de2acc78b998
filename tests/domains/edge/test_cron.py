"""Schedules name the times that robfig/cron 3.0.1 gives them."""

from datetime import UTC, datetime

import pytest

from farshore.domains.edge.api.task import Task
from farshore.domains.edge.plans.schedule import next_tick
from tests.support.edge import TASK, task_spec
from tests.support.plans import build

FRIDAY = datetime(2027, 1, 1, 12, tzinfo=UTC)


def ticks(schedule, after=FRIDAY, **fields):
    spec = build(Task, "task", spec=task_spec(schedule=schedule, **fields)).spec
    return [f"{(after := next_tick(spec, after)):%m-%d %H:%M}" for _ in range(3)]


def midnights(*days):
    return [f"01-{day:02} 00:00" for day in days]


PROPELLERS = {
    "0 0 */2 * 1": midnights(3, 4, 5),
    "0 0 4 * */6": midnights(2, 3, 4),
    "0 0 */1 * 1": midnights(4, 11, 18),
    "0 0 1,? * mon": midnights(4, 11, 18),
    "0 0 * * 1/2": midnights(4, 6, 8),
    "0 0 * JAN Fri/2": midnights(8, 15, 22),
    "+0 00 ,5,,7, *-3 ?": [*midnights(5, 7), "02-05 00:00"],
    "0 0 , * 1": midnights(4, 11, 18),
    "CRON_TZ=Asia/Tokyo 0 9 * * *": midnights(2, 3, 4),
    "TZ=UTC  0 0 * * *": midnights(2, 3, 4),
}
ONLY_OURS = {
    "0 0 * * 7": midnights(3, 10, 17),
    "0 0 L * *": ["01-31 00:00", "02-28 00:00", "03-31 00:00"],
    "0 0 ? * 5#2": ["01-08 00:00", "02-12 00:00", "03-12 00:00"],
}


@pytest.mark.parametrize(("schedule", "expected"), (PROPELLERS | ONLY_OURS).items())
def test_the_times_of_a_schedule(schedule, expected):
    assert ticks(schedule) == expected


def test_a_zone_in_the_schedule_wins_over_the_field():
    assert ticks("TZ=UTC 0 0 * * *", timezone="Asia/Tokyo") == midnights(2, 3, 4)


def test_a_repeated_hour_has_one_run_at_a_fixed_time_and_all_of_a_frequent_schedule():
    night = datetime(2027, 10, 30, 23, 45, tzinfo=UTC)  # Berlin's clocks go back at 01:00 UTC.
    assert ticks("TZ=Europe/Berlin 30 2 * * *", night)[:2] == ["10-31 00:30", "11-01 01:30"]
    assert ticks("TZ=Europe/Berlin 30 * * * *", night)[:2] == ["10-31 00:30", "10-31 01:30"]


async def test_a_task_waits_for_such_a_schedule(kube, operator):
    await operator.start()
    await kube.create(TASK, "task", spec=task_spec(schedule="CRON_TZ=Asia/Tokyo 0 9 30 2 1"))
    due = (await kube.until(TASK, "task", lambda task: task.status.next_run)).status.next_run
    assert f"{due:%a %b %H:%M}" == "Mon Feb 00:00"
