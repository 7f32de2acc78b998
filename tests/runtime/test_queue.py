import asyncio

import pytest

from farshore.runtime.queue import WorkQueue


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
    queue = WorkQueue("test", priority=lambda key: key == "urgent")
    for key in ("a", "b", "a", "urgent"):
        queue.add(key)
    assert await clock.ready(queue) == ["urgent", "a", "b"]


async def test_a_key_added_during_its_pass_waits_for_the_end_of_it(clock):
    queue = WorkQueue("test")
    queue.add("a")
    await clock.ready(queue)
    queue.add("a")
    assert await clock.ready(queue) == []
    queue.done("a")
    assert await clock.ready(queue) == ["a"]


async def test_news_gathers_while_a_key_rests(clock):
    queue = WorkQueue("test")
    queue.add("a")
    await clock.ready(queue)
    queue.done("a", again_in=0, min_interval=1)
    queue.add("a")
    assert await clock.ready(queue, 0.9) == []
    assert await clock.ready(queue, 0.2) == ["a"]
    queue.done("a", min_interval=1)
    assert await clock.ready(queue, 2) == []


async def test_a_timer_wakes_a_key_unless_a_pass_has_come_between(clock):
    queue = WorkQueue("test")
    for key in "ab":
        queue.add(key)
    for key in await clock.ready(queue):
        queue.done(key, again_in=10)
    queue.add("b")
    assert await clock.ready(queue, 9) == ["b"]
    queue.done("b")
    assert await clock.ready(queue, 2) == ["a"]


async def test_failures_back_off_up_to_a_limit_and_success_resets_them(clock):
    queue = WorkQueue("test")
    queue.add("a")
    for _ in range(50):
        assert await clock.ready(queue, 30.1) == ["a"]
        queue.done("a", failed=True)
    assert await clock.ready(queue, 20) == []
    assert await clock.ready(queue, 10.1) == ["a"]

    queue.done("a", again_in=0)
    await clock.ready(queue, 1)
    queue.done("a", failed=True)
    assert await clock.ready(queue, 0.02) == ["a"]
