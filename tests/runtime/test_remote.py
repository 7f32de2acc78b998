"""Connections and caches for other clusters, on a real API server and on a broken one."""

import asyncio
import itertools
import json
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from aiohttp import web

from farshore.kube import config
from farshore.kube.client import Client
from farshore.kube.errors import Forbidden, TooLarge
from farshore.kube.kinds import SECRET
from farshore.runtime.cluster import Cluster, spawning
from farshore.runtime.remote import Connect, RemoteCache, all_settled
from tests.domains.platform.repos import Server
from tests.support.proxy import after, refuse
from tests.support.waiting import eventually

MIB = 2**20


@asynccontextmanager
async def following(rest_config, namespace):
    """Yields the cache, and what an observer finds each time that it is woken."""
    found = []

    async def observe():
        await cache.settled.wait()
        found.append((cache.error, [each.name for each in cache]))

    async with Client(rest_config) as client, spawning() as spawn:
        cache = RemoteCache(client, SECRET, {}, lambda: spawn(observe()))
        spawn(cache.follow(namespace))
        yield cache, found


def is_lasting_watch(request):
    return request.is_watch and "allowWatchBookmarks" in request.query


async def test_one_broken_watch_is_no_news_to_an_observer(kube, proxy):
    await kube.create(SECRET, "a")
    cut = asyncio.Event()
    proxy.spoil(
        is_lasting_watch,
        lambda forward, http: after(cut.wait)(lambda: refuse(500)(forward, http), http),
    )
    async with following(config.read_kubeconfig([proxy.kubeconfig]), kube.namespace) as (_, found):
        await eventually(lambda: found)
        cut.set()
        await eventually(lambda: len(found) == 3)
    assert found == [(None, ["a"])] * 3


async def test_without_the_right_to_watch_it_never_seems_fine_until_that_is_given(kube, proxy):
    await kube.create(SECRET, "a")
    for _ in range(3):
        proxy.spoil(lambda request: request.is_watch, refuse(403))
    async with following(config.read_kubeconfig([proxy.kubeconfig]), kube.namespace) as (_, found):
        await eventually(lambda: len(found) == 2)
    (refusal, held), healed = found
    assert (type(refusal), held, healed) == (Forbidden, [], (None, ["a"]))


def an_object(number):
    metadata = {"name": f"s{number}", "uid": str(number), "resourceVersion": str(number)}
    return {"metadata": metadata | {"annotations": {"a": "x" * 100_000}}}


async def pour(request, pieces):
    reply = web.StreamResponse()
    await reply.prepare(request)
    for piece in pieces:
        await reply.write(piece)
        await asyncio.sleep(0)


@pytest.mark.parametrize("endless", ["reply", "pages", "line", "objects"])
async def test_a_server_that_never_stops_is_given_up_at_the_limit(endless):
    async def answer(request):
        if "watch" not in request.query:
            if endless == "reply":
                return await pour(request, itertools.repeat(b" " * 100_000))
            metadata = {"resourceVersion": "1", "continue": "more" if endless == "pages" else ""}
            return web.json_response({"metadata": metadata, "items": [an_object(1)]})
        if "allowWatchBookmarks" not in request.query:
            return web.Response()
        events = ({"type": "ADDED", "object": an_object(n)} for n in itertools.count(2))
        ending = b"\n" if endless == "objects" else b""
        return await pour(request, (json.dumps(each).encode() + ending for each in events))

    async with Server() as server:
        server.handlers[SECRET.path("ns")] = answer
        rest_config = config.RestConfig(config.Server(server.url), config.User(), largest_reply=MIB)
        async with following(rest_config, "ns") as (cache, _):
            await eventually(lambda: isinstance(cache.error, TooLarge) and not list(cache))


async def test_a_connection_is_kept_until_its_credentials_change_or_its_owner_goes(kube, proxy):
    owner, scope = await kube.create(SECRET, "a"), (SECRET, kube.namespace)
    good = config.read_kubeconfig([proxy.kubeconfig])
    bad = replace(kube.client.rest_config, user=config.User(token="expired"))

    async def connect(rest_config):
        cluster.remotes.connect(Connect(owner, "site", rest_config, {}, frozenset([scope])))
        remote = cluster.remotes.of(owner)["site"]
        await eventually(lambda: all_settled(remote.caches.values()))
        return remote

    async with spawning() as spawn:
        cluster = Cluster(kube.client, spawn)
        refused = await connect(bad)
        assert refused.caches[scope].error and await connect(bad) is refused

        remote = await connect(good)
        assert [each.name for each in remote.caches[scope]] == ["a"]
        await remote.delete(SECRET, owner)
        assert list(remote.caches[scope]) == [], "a write shows before its watch event does"
        cluster.release(owner)
        assert cluster.remotes.of(owner) == {}
