"""Keeps a board current across outages, and knows since when and why it is not."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import NoReturn, TypeVar

from farshore.client.catalog import require_served, served
from farshore.core.errors import FarshoreError, root_cause
from farshore.dashboard.board import Board
from farshore.kube.client import Client
from farshore.kube.config import RestConfig
from farshore.kube.errors import ApiError, Forbidden, NotFound, Unreachable
from farshore.runtime.cluster import Cluster, spawning

R = TypeVar("R")

_PROBE_SECONDS = 1
_ANSWER_SECONDS = 5
_FILL_SECONDS = 120
_PROBES_PER_DISCOVERY = 5


class Connection:
    def __init__(self, find_config: Callable[[], RestConfig], all_namespaces: bool) -> None:
        """`find_config` is called for each try, since credentials and addresses change."""
        self.board: Board
        self.is_ready = asyncio.Event()
        self.outage = ""
        """Why the board is not current, if it is not."""
        self.confirmed = datetime.now(UTC)
        """When the board was last known to be current."""
        self._find_config = find_config
        self._all_namespaces = all_namespaces

    async def run(self) -> NoReturn:
        """A failure before the first board is the command's error. Any later one is shown."""
        while True:
            try:
                await self._follow(self._find_config())
            except* FarshoreError as errors:
                if not self.is_ready.is_set():
                    raise root_cause(errors) from None
                self.outage = _explained(root_cause(errors))
            await asyncio.sleep(_PROBE_SECONDS)

    async def _follow(self, rest_config: RestConfig) -> None:
        """List everything anew, as the watches of an earlier try may hang without an error."""
        async with Client(rest_config) as client, spawning() as spawn:
            client.transport.read_only = True
            namespace = "" if self._all_namespaces else rest_config.namespace
            views = await _within(_ANSWER_SECONDS, require_served(client))
            board = Board(Cluster(client, spawn, namespace), views)
            await _within(_FILL_SECONDS, board.filled())
            self.board = board
            self.is_ready.set()
            try:
                for number in itertools.count(1):
                    self.outage, self.confirmed = "", datetime.now(UTC)
                    await asyncio.sleep(_PROBE_SECONDS)
                    await _within(_ANSWER_SECONDS, client.transport.request("GET", "/version"))
                    for error in (cache.error for cache in board.cluster.caches):
                        if error and not isinstance(error, Forbidden | NotFound):
                            raise error
                    is_due = number % _PROBES_PER_DISCOVERY == 0
                    if is_due and await _within(_ANSWER_SECONDS, served(client)) != views:
                        return
            finally:
                board.is_connected = False


async def _within(seconds: float, work: Awaitable[R]) -> R:
    try:
        return await asyncio.wait_for(work, seconds)
    except TimeoutError:
        raise Unreachable(f"the API server has not answered for {seconds} s") from None


def _explained(error: BaseException) -> str:
    if isinstance(error, ApiError) and error.code == 401:
        return "the API server no longer accepts your credentials. Log in again"
    return str(error)
