"""Mirrors, of a real API server through a proxy, and of a server that is none."""

import asyncio
import itertools
import json
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from farshore.kube import config
from farshore.kube.client import Client
from farshore.kube.errors import Forbidden, TooLarge
from farshore.kube.kinds import SECRET
from farshore.runtime.cluster import spawning
from farshore.runtime.remote import RemoteCache
from tests.domains.platform.repos import Server
from tests.support.proxy import after, refuse
from tests.support.waiting import eventually

MIB = 2**20


@asynccontextmanager
async def mirroring(access, namespace):
    """Yields the mirror, and what an observer finds each time that it is woken."""
    found = []

    async def observe():
        await mirror.settled.wait()
        found.append((mirror.error, [each.name for each in mirror]))

    async with Client(access) as client, spawning() as spawn:
        mirror = RemoteCache(client, SECRET, {}, lambda: spawn(observe()))
        spawn(mirror.follow(namespace))
        yield mirror, found


def is_lasting_watch(request):
    return request.is_watch and "allowWatchBookmarks" in request.query


async def test_one_broken_watch_is_no_news_to_an_observer(kube, proxy):
    await kube.create(SECRET, "a")
    cut = asyncio.Event()
    proxy.spoil(
        is_lasting_watch,
        lambda forward, http: after(cut.wait)(lambda: refuse(500)(forward, http), http),
    )
    async with mirroring(config.read_kubeconfig([proxy.kubeconfig]), kube.namespace) as (_, found):
        await eventually(lambda: found)
        cut.set()
        await eventually(lambda: len(found) == 3)
    assert found == [(None, ["a"])] * 3


async def test_without_the_right_to_watch_it_never_seems_fine_until_that_is_given(kube, proxy):
    await kube.create(SECRET, "a")
    for _ in range(3):
        proxy.spoil(lambda request: request.is_watch, refuse(403))
    async with mirroring(config.read_kubeconfig([proxy.kubeconfig]), kube.namespace) as (_, found):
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
        access = config.RestConfig(config.Server(server.url), config.User(), largest_reply=MIB)
        async with mirroring(access, "ns") as (mirror, _):
            await eventually(lambda: isinstance(mirror.error, TooLarge) and not list(mirror))
