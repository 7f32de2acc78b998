"""The runtime's promises to a controller, shown with a toy kind on the real API server."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta

import pytest

from farshore.core.errors import FarshoreError
from farshore.kube.kinds import CRD, SECRET
from farshore.kube.objects import Kind, Model, Object
from farshore.runtime.cluster import Cluster, spawning
from farshore.runtime.controller import Controller, owning
from farshore.runtime.crd import Definition
from farshore.runtime.plan import (
    THEN,
    Create,
    Effect,
    InvalidSpec,
    NotReady,
    Patch,
    Plan,
    Pool,
    Start,
)
from farshore.runtime.reconciler import Reconciler
from farshore.runtime.status import Status
from tests.support.waiting import eventually


class ToySpec(Model, frozen=True):
    size: int | str = 0


class ToyStatus(Status, frozen=True):
    note: str = ""
    extra: dict[str, str] = {}


class Toy(Object, frozen=True):
    spec: ToySpec
    status: ToyStatus = ToyStatus()


TOY = Kind("test.example.org/v1", "Toy", "toys", Toy)


@dataclass(frozen=True)
class Do(Effect):
    what: str
    fails: bool = False
    value: object = None

    def __str__(self):
        return self.what


@pytest.fixture
async def toy(kube):
    await kube.client.apply(CRD, Definition(TOY).manifest())
    await eventually(lambda: kube.client.discover(TOY.api_version, TOY.name))
    return await kube.create(TOY, "toy", spec={})


@asynccontextmanager
async def controlling(kube, plan, kind=TOY, more=lambda cluster: {}, **fields):
    """Run a controller whose plan sees the outcomes. Yields what it did, and the note by then."""
    done = []

    async def perform(effect):
        stored = await kube.get(TOY, "toy")
        done.append((effect.what, stored and stored.status.note))
        if effect.fails:
            raise FarshoreError(f"{effect.what} failed")
        return effect.value

    async def observe(obj, outcomes):
        return outcomes

    async with spawning() as spawn:
        cluster = Cluster(kube.client, spawn, kube.namespace)
        controller = Controller(
            name="toy",
            objects=cluster.cache(kind),
            plan=plan,
            **{"observe": observe, "handlers": {Do: perform}} | fields | more(cluster),
        )
        spawn(Reconciler(cluster, controller).run())
        yield done


async def until_note(kube, note):
    return await kube.until(TOY, "toy", lambda toy: toy.status.note == note)


async def test_effects_come_in_stages_then_the_status_then_what_must_follow_it(kube, toy):
    def plan(toy, outcomes, now):
        if toy.status.note:
            return Plan()
        return Plan(ToyStatus(note="set"), effects=[Do("a"), THEN, Do("b")], after=[Do("c")])

    async with controlling(kube, plan) as done:
        await eventually(lambda: len(done) == 3)
    assert done == [("a", ""), ("b", ""), ("c", "set")]


async def test_a_failure_ends_the_stages_but_reaches_status_through_the_next_plan(kube, toy):
    def plan(toy, outcomes, now):
        if outcomes or toy.status.note.startswith("heard"):
            heard = sorted(str(each.error or each.value) for each in outcomes)
            return Plan(ToyStatus(note=f"heard {heard}") if heard else None)
        effects = [Do("a", fails=True), Do("b", value="id-7"), THEN, Do("never")]
        return Plan(ToyStatus(note="trying"), effects=effects)

    async with controlling(kube, plan) as done:
        await until_note(kube, "heard ['a failed', 'id-7']")
    assert sorted(what for what, _ in done) == ["a", "b"]


async def test_a_status_write_removes_what_the_plan_dropped(kube, toy):
    await kube.patch(TOY, "toy", {"status": {"extra": {"old": "x"}}}, "status")
    async with controlling(kube, lambda *_: Plan(ToyStatus(note="set", extra={"new": "y"}))):
        assert (await until_note(kube, "set")).status.extra == {"new": "y"}


async def test_an_object_that_is_deleted_during_its_pass_is_no_error(kube, toy, caplog):
    async def observe(toy, outcomes):
        if toy.name == "toy":
            await kube.client.delete(TOY, toy)
            await kube.create(TOY, "next", spec={})

    plan = Plan(ToyStatus(note="set"))
    async with controlling(kube, lambda *_: plan, observe=observe, workers=1):
        await kube.until(TOY, "next", lambda toy: toy.status.note)
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []


async def test_a_plan_is_woken_when_it_asked_to_be(kube, toy):
    def plan(toy, outcomes, now):
        passes.append(now)
        return Plan(wake_at=now + timedelta(milliseconds=50))

    passes = []
    async with controlling(kube, plan):
        await eventually(lambda: len(passes) >= 3)


async def test_an_invalid_spec_is_reported_once_and_a_corrected_one_recovers(kube, toy):
    def plan(toy, outcomes, now):
        if not toy.spec.size:
            raise InvalidSpec("spec.size is zero")
        return Plan(ToyStatus(note="fine"))

    async with controlling(kube, plan, refuse=lambda toy, message, now: ToyStatus(note=message)):
        await until_note(kube, "spec.size is zero")
        await kube.patch(TOY, "toy", {"metadata": {"labels": {"wake": "up"}}})
        await kube.patch(TOY, "toy", {"spec": {"size": 1}})
        await until_note(kube, "fine")
    assert await kube.events("toy") == [("InvalidSpec", "spec.size is zero")]


async def test_a_plan_that_crashes_holds_up_no_other_object(kube, toy):
    await kube.create(TOY, "poison", spec={"size": 1})
    async with controlling(
        kube, lambda toy, *_: Plan(ToyStatus(note=str(1 // (toy.spec.size - 1))))
    ):
        await until_note(kube, "-1")


async def test_an_object_that_does_not_fit_the_model_gets_an_event(kube, toy):
    class Narrow(Object, frozen=True):
        spec: dict[str, int]
        status: ToyStatus = ToyStatus()

    await kube.create(TOY, "odd", spec={"size": "large"})
    narrow = Kind(TOY.api_version, TOY.name, TOY.plural, Narrow)
    async with controlling(kube, lambda *_: Plan(ToyStatus(note="set")), narrow):
        await until_note(kube, "set")
        ((reason, _),) = await eventually(lambda: kube.events("odd"))
    assert reason == "Unreadable"


async def test_a_deleted_child_wakes_its_owner(kube, toy):
    def more(cluster):
        caches.append(cluster.cache(SECRET, {"toy": None}))
        return {"triggers": [owning(caches[0], TOY)]}

    def plan(toy, outcomes, now):
        metadata = {"labels": {"toy": "yes"}, "ownerReferences": [TOY.owner_reference(toy)]}
        child = Create(SECRET, SECRET.manifest(kube.key("child"), metadata=metadata))
        return Plan(effects=[] if caches[0].owned_by(toy) else [child])

    caches = []
    async with controlling(kube, plan, more=more):
        first = await kube.until(SECRET, "child", bool)
        await kube.delete(SECRET, "child")
        await kube.until(SECRET, "child", lambda child: child.uid != first.uid)


async def test_a_finalizer_is_held_until_cleanup_succeeds_and_others_survive(kube, toy):
    await kube.patch(TOY, "toy", {"metadata": {"finalizers": ["example.org/theirs"]}})
    may_succeed = asyncio.Event()

    def cleanup(toy, outcomes, now):
        return Plan(effects=[Do("clean", fails=not may_succeed.is_set())])

    def plan(toy, outcomes, now):
        return Plan(ToyStatus(note="held"), keep_finalizer=True)

    async with controlling(kube, plan, cleanup=cleanup, finalizer="example.org/ours") as done:
        await until_note(kube, "held")
        await kube.delete(TOY, "toy")
        await eventually(lambda: len(done) >= 2)
        assert "example.org/ours" in (await kube.get(TOY, "toy")).metadata.finalizers
        may_succeed.set()
        await kube.until(TOY, "toy", lambda toy: toy.metadata.finalizers == ("example.org/theirs",))


async def test_what_is_written_is_in_the_cache_before_the_watch_brings_it(kube):
    # Nothing that is spawned runs, so there is no watch.
    cluster = Cluster(kube.client, lambda work: work.close(), kube.namespace)
    secrets, key = cluster.cache(SECRET), kube.key("a")
    red, blue = ({"labels": {"colour": colour}} for colour in ("red", "blue"))
    await cluster.create(Create(SECRET, SECRET.manifest(key, metadata=red)))
    assert secrets.get(key).metadata.labels == red["labels"]
    await cluster.patch(Patch(SECRET, secrets.get(key), {"metadata": blue}))
    assert secrets.get(key).metadata.labels == blue["labels"]


async def test_a_success_with_no_value_reaches_the_next_plan_too(kube, toy):
    def plan(toy, outcomes, now):
        heard.extend(str(each.effect) for each in outcomes)
        return Plan() if toy.status.note else Plan(ToyStatus(note="set"), effects=[Do("a")])

    heard = []
    async with controlling(kube, plan):
        await eventually(lambda: "a" in heard)


async def test_an_observation_that_is_not_ready_gets_its_effects_before_any_plan(kube, toy):
    async def observe(toy, outcomes):
        return "ready" if done else NotReady([Do("connect")])

    def plan(toy, observed, now):
        return Plan(ToyStatus(note=observed))

    async with controlling(kube, plan, observe=observe) as done:
        await until_note(kube, "ready")
    assert done == [("connect", "")]


async def test_a_background_task_holds_no_worker_and_ends_with_its_owner(kube, toy):
    pool, futures = Pool("toy", size=2, timeout=None), {}

    async def slowly(effect):
        return await futures.setdefault(effect.what, asyncio.Future())

    def more(cluster):
        async def observe(toy, outcomes):
            return cluster.background.get(toy, pool)

        return {"observe": observe, "handlers": {Do: slowly}, "workers": 1}

    def plan(toy, task, now):
        if task and task.outcome:
            return Plan(ToyStatus(note=task.outcome.value))
        return Plan(effects=[Start(toy, pool, toy.uid, Do(toy.name))])

    other = await kube.create(TOY, "other", spec={})
    async with controlling(kube, plan, more=more):
        await eventually(lambda: len(futures) == 2)
        futures["toy"].set_result("done")
        await until_note(kube, "done")
        await kube.client.delete(TOY, other)
        await eventually(futures["other"].cancelled)
