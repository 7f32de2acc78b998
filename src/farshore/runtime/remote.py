"""A cache of a cluster that may be out of reach, or of a kind that may be denied or absent.

An ordinary cache keeps its objects while its watch is down. A mirror gives them up and says why, so
that a stale view is never taken for the truth, and status can name the cause.
"""

import asyncio
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from farshore.core.backoff import backoff
from farshore.core.errors import FarshoreError
from farshore.kube.client import Client
from farshore.kube.errors import KubeError
from farshore.kube.objects import Kind, Object, T
from farshore.kube.watch import Watcher
from farshore.runtime.cache import Cache, Selector

_STEADY_SECONDS = 3


class RemoteCache(Cache[T]):
    """Its objects are all there are unless `error` is set. `settled` is unset while it asks."""

    def __init__(
        self, client: Client, kind: Kind[T], selector: Selector, wake: Callable[[], None]
    ) -> None:
        """`wake` is told whenever `error` changes."""
        super().__init__(kind, selector)
        self.error = KubeError("no answer yet")
        self._transport = client.transport
        self._wake = wake
        self._bytes_taken = 0

    async def follow(self, namespace: str) -> None:
        failures = 0
        while True:
            started = time.monotonic()
            error = await self._until_failure(self.kind.path(namespace))
            worked = self.error is None
            is_afresh = worked and time.monotonic() - started > _STEADY_SECONDS
            failures = 1 if is_afresh else failures + 1
            self._give_up(error)
            if worked and failures == 1:
                self.settled.clear()  # Observers wait for a second try: one cut line is no news.
            else:
                self.settled.set()
                await asyncio.sleep(backoff(failures, first=0.2, limit=5))

    def listed(self, items: Sequence[msgspec.Raw], version: int) -> None:
        earlier = self.error
        super().listed(items, version)
        if earlier:
            self._wake()

    def failed(self, error: FarshoreError) -> None:
        raise error

    async def _until_failure(self, path: str) -> FarshoreError:
        trial = self.query | {"watch": "true", "resourceVersion": "0", "timeoutSeconds": "1"}
        try:
            # Tried first: an account that may list but not watch would seem fine after each list.
            async with self._transport.lines(path, trial, silence=60):
                pass
            await Watcher(self._transport, path, self.query, self).run()
        except FarshoreError as error:
            return error
        except ValueError:  # Any server may be at the other end of a kubeconfig.
            return KubeError(f"the server's list of {self.kind.plural} cannot be read")

    def _take(self, item: msgspec.Raw) -> Object:
        # An honest watch gets to the limit too, in time. That costs it one more list.
        self._bytes_taken += len(item)
        self._transport.check_size(self._bytes_taken)
        return super()._take(item)

    def _give_up(self, error: FarshoreError) -> None:
        is_news, self.error = str(error) != str(self.error), error
        self._bytes_taken = 0
        for held in self:
            self._replace(held, None)
        if is_news:
            self._wake()


async def settled(mirrors: Collection[RemoteCache[Any]], patience: float | None = 3) -> None:
    """Wait for their answers, which spares status a word about a wait that is over at once."""
    with suppress(TimeoutError):
        async with asyncio.timeout(patience):
            while asking := [each for each in mirrors if not each.settled.is_set()]:
                await asking[0].settled.wait()
