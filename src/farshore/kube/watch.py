"""Watches a kind for ever: it lists the objects, then watches from the list's version.

A watch that ends, is cut or falls silent resumes from the last version seen. We list again if the
server has forgotten that version, or has been away, since etcd may have been restored meanwhile.
Objects are handed on undecoded, so that one which doesn't fit its model cannot break the stream.
"""

import asyncio
import random
from collections.abc import Sequence
from typing import NoReturn, Protocol

import msgspec

from farshore.core.backoff import backoff
from farshore.core.errors import FarshoreError
from farshore.kube.decoding import decode
from farshore.kube.errors import Expired, Unreachable, api_error
from farshore.kube.transport import Query, Transport

PAGE_SIZE = 500
WATCH_SECONDS = 30
"""The server is asked to end each watch after about this long, so a longer silence is a fault."""


class Sink(Protocol):
    def listed(self, items: Sequence[msgspec.Raw], version: int) -> None: ...
    def watching(self) -> None: ...
    def changed(self, item: msgspec.Raw, version: int) -> None: ...
    def deleted(self, item: msgspec.Raw, version: int) -> None: ...
    def failed(self, error: FarshoreError) -> None: ...


class _Position(msgspec.Struct, rename="camel"):
    resource_version: str
    next_page: str = msgspec.field(default="", name="continue")


class _Versioned(msgspec.Struct):
    metadata: _Position


class _Page(_Versioned):
    items: list[msgspec.Raw] | None


class _Event(msgspec.Struct):
    type: str
    object: msgspec.Raw


class Watcher:
    def __init__(self, transport: Transport, path: str, query: Query, sink: Sink) -> None:
        self._transport = transport
        self._path = path
        self._query = dict(query)
        self._sink = sink
        self._version: str | None = None
        self._failures = 0
        """How many tries have failed since a watch was last accepted."""

    async def run(self) -> NoReturn:
        clock = asyncio.get_running_loop().time
        short_runs = 0
        while True:
            started = clock()
            try:
                self._version = self._version or await self._list()
                await self._watch(self._version)
            except Expired:
                self._version = None
            except msgspec.DecodeError:
                self._fail(Unreachable("the API server's answer was cut short"))
            except FarshoreError as error:
                self._fail(error)
            # Judge by time, since a server that closes every watch at once raises no error.
            short_runs = short_runs + 1 if clock() - started < 1 else 0
            if short_runs:
                await asyncio.sleep(backoff(short_runs, first=0.1, limit=5))

    def _fail(self, error: FarshoreError) -> None:
        self._failures += 1
        if self._failures > 1:
            self._version = None
        self._sink.failed(error)

    async def _list(self) -> str:
        items: list[msgspec.Raw] = []
        query, size = self._query | {"limit": str(PAGE_SIZE)}, 0
        while True:
            reply = await self._transport.request("GET", self._path, query)
            self._transport.check_size(size := size + len(reply))
            page = decode(reply, _Page)
            items += page.items or ()
            if not page.metadata.next_page:
                self._sink.listed(items, int(page.metadata.resource_version))
                return page.metadata.resource_version
            query["continue"] = page.metadata.next_page

    async def _watch(self, version: str) -> None:
        seconds = round(WATCH_SECONDS * random.uniform(1, 1.5))
        query = self._query | {
            "watch": "true",
            "resourceVersion": version,
            "allowWatchBookmarks": "true",
            "timeoutSeconds": str(seconds),
        }
        async with self._transport.lines(self._path, query, silence=seconds * 1.25) as lines:
            self._failures = 0
            self._sink.watching()
            async for line in lines:
                event = decode(line, _Event)
                if event.type == "ERROR":
                    raise api_error(500, bytes(event.object))
                position = decode(event.object, _Versioned).metadata
                self._version = position.resource_version
                if event.type == "DELETED":
                    self._sink.deleted(event.object, int(self._version))
                elif event.type != "BOOKMARK":
                    self._sink.changed(event.object, int(self._version))
