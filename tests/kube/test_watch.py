"""Requests and watches on a real API server, through a proxy that spoils them."""

import asyncio
import json
import shutil

import msgspec
import pytest

from farshore.domains import load_domains
from farshore.kube import watch
from farshore.kube.client import Client
from farshore.kube.config import read_kubeconfig
from farshore.kube.errors import ApiError, Conflict, Invalid, Unreachable
from farshore.local.cluster import LocalCluster
from farshore.runtime.cluster import Cluster, spawning
from tests.support.edge import TASK, task_spec
from tests.support.kube import Kube
from tests.support.proxy import after, lose_reply, refuse, stay_silent, stream
from tests.support.waiting import eventually

EXPIRED = {"type": "ERROR", "object": {"kind": "Status", "code": 410, "message": "too old"}}


@pytest.fixture
async def client(proxy):
    async with Client(read_kubeconfig([proxy.kubeconfig])) as client:
        yield client


def lists(proxy):
    return [each for each in proxy.requests if each.method == "GET" and not each.is_watch]


async def until_holds(cache, *names):
    await eventually(lambda: sorted(obj.name for obj in cache), lambda held: held == list(names))


async def test_a_list_comes_in_pages(kube, client, proxy, monkeypatch):
    monkeypatch.setattr(watch, "PAGE_SIZE", 2)
    for name in "abcde":
        await kube.create(TASK, name, spec=task_spec())
    async with spawning() as spawn:
        await until_holds(Cluster(client, spawn, kube.namespace).cache(TASK), *"abcde")
    assert len(lists(proxy)) == 3


@pytest.mark.parametrize(
    "fault",
    [stream(b'{"type": "ADDED", "object": {"meta'), stream(b""), stay_silent, refuse(500)],
    ids=["cut mid-line", "closed", "silent", "refused"],
)
async def test_a_spoilt_watch_resumes_without_a_new_list(kube, client, proxy, monkeypatch, fault):
    monkeypatch.setattr(watch, "WATCH_SECONDS", 1)
    proxy.spoil(lambda request: request.is_watch, fault)
    async with spawning() as spawn:
        cache = Cluster(client, spawn, kube.namespace).cache(TASK)
        await cache.filled.wait()
        await kube.create(TASK, "long", spec=task_spec(env={"LINE": "x" * 900_000}))
        await until_holds(cache, "long")
    assert len(lists(proxy)) == 1


@pytest.mark.parametrize(
    "expiry", [refuse(410), stream(json.dumps(EXPIRED).encode() + b"\n")], ids=["status", "event"]
)
async def test_after_410_a_new_list_reports_all_that_was_missed(kube, client, proxy, expiry):
    for name in ("gone", "kept", "reborn"):
        await kube.create(TASK, name, spec=task_spec())
    changed, changes = asyncio.Event(), []
    proxy.spoil(
        lambda request: request.is_watch,
        lambda forward, http: after(changed.wait)(lambda: expiry(forward, http), http),
    )
    async with spawning() as spawn:
        cache = Cluster(client, spawn, kube.namespace).cache(TASK)
        await cache.filled.wait()
        cache.changes.subscribe(
            lambda c: changes.append(f"+{c.new.name}" if c.new else f"-{c.old.name}")
        )
        await kube.delete(TASK, "gone")
        await kube.delete(TASK, "reborn")
        await kube.create(TASK, "reborn", spec=task_spec())
        changed.set()
        await until_holds(cache, "kept", "reborn")
    assert changes == ["-reborn", "+reborn", "-gone"]


async def test_a_429_is_waited_out_for_as_long_as_it_asks(kube, client, proxy, monkeypatch):
    pauses, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: pauses.append(seconds) or sleep(0))
    proxy.spoil(lambda request: True, refuse(429, **{"Retry-After": "7"}))
    proxy.spoil(lambda request: True, refuse(429), times=3)

    created = await client.create(TASK, TASK.manifest(kube.key("a"), spec=task_spec()))
    asked, *backed_off = [pause for pause in pauses if pause]
    assert (created.name, asked) == ("a", 7)
    assert len(backed_off) == 3
    assert backed_off == sorted(backed_off)

    proxy.spoil(lambda request: True, refuse(429), times=None)
    with pytest.raises(ApiError) as raised:
        await client.get(TASK, kube.key("a"))
    assert raised.value.code == 429


async def test_a_write_whose_reply_is_lost_is_not_repeated(kube, client, proxy):
    proxy.spoil(lambda request: True, lose_reply)
    with pytest.raises(Unreachable):
        await client.create(TASK, TASK.manifest(kube.key("a"), spec=task_spec()))
    assert len(proxy.writes()) == 1


async def test_patches_and_deletes_spare_an_object_that_is_not_as_seen(kube):
    old = await kube.create(TASK, "a", spec=task_spec())
    await kube.delete(TASK, "a")
    new = await kube.create(TASK, "a", spec=task_spec())
    with pytest.raises(Conflict):
        await kube.client.patch(TASK, old, {"status": {"phase": "failed"}}, "status")
    with pytest.raises(Conflict):
        await kube.client.delete(TASK, old)
    assert await kube.get(TASK, "a") == new


async def test_a_misspelt_field_is_refused(kube):
    with pytest.raises(Invalid, match=r"spec\.functonName"):
        await kube.create(TASK, "a", spec=task_spec(functonName="main"))


async def test_an_object_nested_past_what_python_decodes_breaks_no_list_or_watch(kube, client):
    async def create_deep(name):
        spec = task_spec(metadata="DEEP", env={"TEXT": '[{\\"' * 300})
        text = json.dumps(TASK.manifest(kube.key(name), spec=spec))
        body = msgspec.Raw(text.replace('"DEEP"', "[" * 5000 + "]" * 5000))
        await client.transport.request("POST", TASK.path(kube.namespace), body=body)

    await create_deep("listed")
    async with spawning() as spawn:
        cache = Cluster(client, spawn, kube.namespace).cache(TASK)
        await cache.filled.wait()
        await create_deep("watched")
        await until_holds(cache, "listed", "watched")
    assert {task.spec.env["TEXT"] for task in cache} == {'[{\\"' * 300}


async def test_after_etcd_is_restored_the_cache_goes_back_and_sees_what_follows(tmp_path):
    cluster = LocalCluster(tmp_path)
    supervisor, plane = cluster.supervisor, cluster.control_plane
    try:
        await cluster.start_kubernetes(load_domains(["edge"]))
        async with Client(plane.rest_config) as client, spawning() as spawn:
            kube = Kube(client, "default")
            for name in ("edited", "deleted"):
                await kube.create(TASK, name, spec=task_spec())
            cache = Cluster(client, spawn, "default").cache(TASK)
            supervisor.process("etcd").suspend()
            shutil.copytree(tmp_path / "etcd", tmp_path / "snapshot")
            supervisor.process("etcd").resume()
            for number in range(200):
                await kube.patch(TASK, "edited", {"spec": {"name": str(number)}})
            await kube.delete(TASK, "deleted")
            await kube.create(TASK, "created", spec=task_spec())
            await until_holds(cache, "created", "edited")

            supervisor.stop_all()
            shutil.rmtree(tmp_path / "etcd")
            (tmp_path / "snapshot").rename(tmp_path / "etcd")
            await cluster.start_kubernetes(load_domains(["edge"]))
            await until_holds(cache, "deleted", "edited")
            assert cache.get(kube.key("edited")).spec.name == "task"
            await kube.patch(TASK, "edited", {"spec": {"name": "next"}})
            await eventually(lambda: cache.get(kube.key("edited")).spec.name == "next")
    finally:
        supervisor.stop_all()
