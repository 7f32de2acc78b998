"""What can go wrong between an operator and its API server."""

import asyncio
import itertools
import json
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import web

from farshore.kube.client import MERGE_PATCH
from farshore.kube.errors import NotFound
from tests.support.proxy import lose_reply, refuse

_LAG_SECONDS = 0.4
_EXPIRED = {"type": "ERROR", "object": {"kind": "Status", "code": 410, "message": "too old"}}


@dataclass
class Crash:
    """SIGKILL at the nth write, which the API server has made, or else never got."""

    write: int
    made: bool = True
    happened: bool = False

    def __call__(self, world, spawn):
        async def crash(forward, http):
            if self.made:
                await forward()
            self.happened = True
            world.operator.kill()
            world.operator.launch()
            return web.Response(status=503)

        def is_due(request):
            return request.is_write and len(world.proxy.writes()) == self.write

        world.proxy.spoil(is_due, crash)


@dataclass(frozen=True)
class LostReplies:
    """Every other write to each path is made, and the connection is reset before its reply."""

    def __call__(self, world, spawn):
        world.proxy.spoil(_every(2, lambda request: request.is_write), lose_reply, times=None)


@dataclass(frozen=True)
class Refusals:
    """The first request to each path is refused, and then every fourth: reads and watches too."""

    code: int

    def __call__(self, world, spawn):
        fault = refuse(self.code, **({"Retry-After": "0"} if self.code == 429 else {}))
        world.proxy.spoil(_every(4, lambda request: True), fault, times=None)


@dataclass(frozen=True)
class Meddling:
    """Before every other patch of an object, somebody else gets two in: an edit and its undoing."""

    def __call__(self, world, spawn):
        async def meddle(forward, http):
            request, path = world.kube.client.transport.request, http.path.removesuffix("/status")
            with suppress(NotFound):
                for label in ("yes", None):
                    patch = {"metadata": {"labels": {"meddled": label}}}
                    await request("PATCH", path, body=patch, content_type=MERGE_PATCH)
            return await forward()

        is_patch = _every(2, lambda request: request.method == "PATCH")
        world.proxy.spoil(is_patch, meddle, times=None)


@dataclass(frozen=True)
class Lag:
    """One kind's watch runs behind the others, and behind the replies to writes."""

    plural: str

    def __call__(self, world, spawn):
        async def relay(request, chunks):
            delay, held = _LAG_SECONDS * request.path.endswith(f"/{self.plural}"), asyncio.Queue()

            async def take():
                with suppress(Exception):
                    async for chunk in chunks:
                        held.put_nowait((time.monotonic() + delay, chunk))
                held.put_nowait(None)

            spawn(take())
            while entry := await held.get():
                await asyncio.sleep(entry[0] - time.monotonic())
                yield entry[1]

        world.proxy.relay = relay


@dataclass(frozen=True)
class Relists:
    """No watch brings anything: its first news ends it with a 410, so only lists tell."""

    def __call__(self, world, spawn):
        async def relay(request, chunks):
            async for _ in chunks:
                yield json.dumps(_EXPIRED).encode() + b"\n"
                return

        world.proxy.relay = relay


def _every(nth, matches):
    """Of the matching requests to each path, the first and then every nth."""
    counts = defaultdict(itertools.count)
    return lambda request: (
        matches(request) and not next(counts[str(request), request.is_watch]) % nth
    )
