import asyncio
from dataclasses import dataclass

import pytest

from farshore.core.errors import FarshoreError
from farshore.kube.objects import Object
from farshore.runtime.background import BackgroundTasks, TimedOut
from farshore.runtime.cluster import spawning
from farshore.runtime.plan import Effect, Pool, Start
from tests.support.plans import build
from tests.support.waiting import eventually

POOL = Pool("test", size=2, timeout=None)


@dataclass(frozen=True)
class Work(Effect):
    name: str


def owner(name, namespace="ns"):
    return build(Object, name, metadata={"uid": name, "namespace": namespace})


class Lab:
    """Background tasks whose work ends when the test says so."""

    def __init__(self, spawn):
        self.woken, self.begun, self.futures = [], [], {}
        self.tasks = BackgroundTasks(spawn, lambda each: self.woken.append(each.name))

    async def handle(self, work):
        self.begun.append(work.name)
        self.futures[work.name] = asyncio.get_running_loop().create_future()
        return await self.futures[work.name]

    async def start(self, who, key, pool=POOL):
        self.tasks.start(Start(who, pool, key, Work(key)), self.handle)
        await settle()

    async def finish(self, key, value=None):
        self.futures[key].set_result(value)
        await settle()


async def settle():
    for _ in range(10):
        await asyncio.sleep(0)


@pytest.fixture
async def lab():
    running = []

    def spawn(work):
        running.append(asyncio.create_task(work))
        return running[-1]

    yield Lab(spawn)
    for each in running:
        each.cancel()


async def test_equal_keys_share_one_run_within_a_namespace_and_all_owners_are_woken(lab):
    a, b, stranger = owner("a"), owner("b"), owner("c", "other")
    for each in a, a, b:
        await lab.start(each, "x")
    assert lab.tasks.get(a, POOL).outcome is None
    await lab.finish("x", 7)
    assert (lab.begun, lab.woken) == (["x"], ["a", "b"])
    assert lab.tasks.get(b, POOL).outcome.value == 7

    await lab.start(a, "x")
    await lab.start(stranger, "x")
    assert lab.begun == ["x", "x"], "a keeps its result, and the other namespace gets none of it"
    assert lab.tasks.get(stranger, POOL).outcome is None


async def test_a_task_is_cancelled_when_its_last_owner_goes_or_asks_for_another(lab):
    a, b = owner("a"), owner("b")
    for each in a, b:
        await lab.start(each, "x")
    lab.tasks.stop(a)
    await settle()
    assert not lab.futures["x"].cancelled() and lab.tasks.get(a, POOL) is None
    await lab.start(b, "y")
    assert lab.futures["x"].cancelled() and lab.tasks.get(b, POOL).key == "y"


async def test_a_pool_is_bounded_and_namespaces_take_turns_in_it(lab):
    for key in "abcde":
        await lab.start(owner(key), key)
    await lab.start(owner("z", "other"), "z")
    assert lab.begun == ["a", "b"]
    lab.tasks.stop(owner("c"))
    for key in "ab":
        await lab.finish(key)
    assert sorted(lab.begun[2:]) == ["d", "z"]


@pytest.mark.parametrize("error", [FarshoreError("no"), ZeroDivisionError()], ids=repr)
async def test_an_error_is_the_outcome_and_stays_there_while_it_is_tried_again(lab, error):
    a = owner("a")
    await lab.start(a, "x")
    lab.futures["x"].set_exception(error)
    await settle()
    assert (lab.tasks.get(a, POOL).outcome.error, lab.woken) == (error, ["a"])

    await lab.start(a, "x")
    await eventually(lambda: lab.begun == ["x", "x"])
    assert lab.tasks.get(a, POOL).outcome.error is error
    await lab.finish("x", 7)
    assert (lab.tasks.get(a, POOL).outcome.value, lab.tasks.get(a, POOL).failures) == (7, 0)


async def test_an_unexpected_error_is_logged_with_the_object_that_it_was_for(lab, caplog):
    await lab.start(owner("a"), "key")
    lab.futures["key"].set_exception(KeyError("bug"))
    await settle()
    assert [(each.msg, each.object) for each in caplog.records] == [
        ("background task failed", "ns/a")
    ]


async def test_work_that_takes_too_long_is_cancelled_and_frees_its_slot(lab):
    pool, a = Pool("short", size=1, timeout=0.01), owner("a")
    await lab.start(a, "x", pool)
    await lab.start(owner("b"), "y", pool)
    await eventually(lambda: lab.woken == ["a", "b"])
    assert isinstance(lab.tasks.get(a, pool).outcome.error, TimedOut)
    assert lab.futures["x"].cancelled()


async def test_each_value_of_a_generator_wakes_the_owner():
    async def count(work):
        for number in range(3):
            yield number

    a, seen = owner("a"), []
    async with spawning() as spawn:
        tasks = BackgroundTasks(spawn, lambda _: seen.append(tasks.get(a, POOL).outcome.value))
        tasks.start(Start(a, POOL, "x", Work("x")), count)
        await settle()
    assert seen == [0, 1, 2, 2]
