"""Devices come and go for years, and nothing of one that has gone may stay in memory."""

import math
from datetime import timedelta

import pytest

from farshore.domains.edge.api.proplet import Proplet
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.fleet.presence import Presence
from farshore.domains.edge.fleet.scheduler import Scheduler
from farshore.runtime.cache import Change
from tests.support.edge import place, proplet_spec, task_spec
from tests.support.plans import build

PROPLET = build(Proplet, "a", spec=proplet_spec("device"), status={"phase": "Running"})


def remembered(keeper):
    return {name: held for name, held in vars(keeper).items() if isinstance(held, dict) and held}


def test_the_scheduler_forgets_a_device_and_its_namespace():
    scheduler, task = Scheduler("round-robin"), build(Task, "task", spec=task_spec())
    scheduler.follow_proplet(Change(None, PROPLET))
    assert place(scheduler, task).id == "device"
    scheduler.follow_proplet(Change(PROPLET, None))
    scheduler.follow_task(Change(task, None))
    assert place(scheduler, task).reason == "NoPropletMatches"
    assert not remembered(scheduler)


@pytest.mark.parametrize("has_work", [False, True])
def test_a_device_that_was_offline_when_its_proplet_went_is_forgotten(has_work):
    def much_later():
        for device in presence.overdue(math.inf):
            presence.give_up(device)

    presence = Presence(timedelta(seconds=30), timedelta(seconds=5), lambda device: has_work)
    presence.follow(Change(None, PROPLET))
    much_later()
    presence.follow(Change(PROPLET, None))
    much_later()
    assert bool(remembered(presence)) == has_work
    has_work = False
    much_later()
    assert not remembered(presence)


def test_room_that_one_namespace_frees_wakes_all_that_share_the_device():
    scheduler, woken = Scheduler("round-robin"), []
    for namespace, device in ("ns", "pi"), ("other", "pi"), ("unrelated", "nuc"):
        given = {"spec": proplet_spec(device), "status": {"phase": "Running"}}
        proplet = build(Proplet, "p", metadata={"namespace": namespace}, **given)
        scheduler.follow_proplet(Change(None, proplet))
    task = build(Task, "task", spec=task_spec(resourceRequirements={"cpu": "1"}))
    place(scheduler, task)
    scheduler.room_freed.subscribe(woken.append)
    scheduler.reserve(task, None)
    assert woken == ["ns", "other"]
