import asyncio

import pytest

from farshore.kube.objects import Key
from farshore.runtime.queue import WorkQueue

A, B, URGENT = (Key("ns", name) for name in ("a", "b", "urgent"))


@pytest.fixture
async def clock(monkeypatch):
    """The loop's clock, which now moves only when the test moves it."""

    class Clock:
        now = asyncio.get_running_loop().time()

        async def ready(self, queue, seconds=0):
            """Move on, and take every key that the queue then offers."""
            self.now += seconds
            keys = []
            while True:
                taking = asyncio.ensure_future(queue.take())
                for _ in range(5):
                    await asyncio.sleep(0)
                if taking.cancel():
                    return keys
                keys.append(taking.result())

    clock = Clock()
    monkeypatch.setattr(asyncio.get_running_loop(), "time", lambda: clock.now)
    return clock


async def test_repeats_are_merged_and_priority_goes_before_arrival(clock):
    queue = WorkQueue("test", priority=lambda key: key == URGENT)
    for key in (A, B, A, URGENT):
        queue.add(key)
    assert await clock.ready(queue) == [URGENT, A, B]


async def test_a_key_added_during_its_pass_waits_for_the_end_of_it(clock):
    queue = WorkQueue("test")
    queue.add(A)
    await clock.ready(queue)
    queue.add(A)
    assert await clock.ready(queue) == []
    queue.done(A)
    assert await clock.ready(queue) == [A]


async def test_news_gathers_while_a_key_rests(clock):
    queue = WorkQueue("test")
    queue.add(A)
    await clock.ready(queue)
    queue.done(A, again_in=0, min_interval=1)
    queue.add(A)
    assert await clock.ready(queue, 0.9) == []
    assert await clock.ready(queue, 0.2) == [A]
    queue.done(A, min_interval=1)
    assert await clock.ready(queue, 2) == []


async def test_a_timer_wakes_a_key_unless_a_pass_has_come_between(clock):
    queue = WorkQueue("test")
    for key in A, B:
        queue.add(key)
    for key in await clock.ready(queue):
        queue.done(key, again_in=10)
    queue.add(B)
    assert await clock.ready(queue, 9) == [B]
    queue.done(B)
    assert await clock.ready(queue, 2) == [A]


async def test_failures_back_off_up_to_a_limit_and_success_resets_them(clock):
    queue = WorkQueue("test")
    queue.add(A)
    for _ in range(50):
        assert await clock.ready(queue, 30.1) == [A]
        queue.done(A, failed=True)
    assert await clock.ready(queue, 20) == []
    assert await clock.ready(queue, 10.1) == [A]

    queue.done(A, again_in=0)
    await clock.ready(queue, 1)
    queue.done(A, failed=True)
    assert await clock.ready(queue, 0.02) == [A]


async def test_namespaces_take_turns_and_none_holds_every_worker(clock):
    queue = WorkQueue("test", priority=lambda key: key == URGENT, per_namespace=2)
    others = [Key("other", name) for name in "xy"]
    for key in A, B, URGENT, *others:
        queue.add(key)
    assert await clock.ready(queue) == [URGENT, others[0], A, others[1]]
    queue.done(URGENT)
    assert await clock.ready(queue) == [B]
