"""Caches of a cluster that may be out of reach, or of kinds that may not be installed."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from farshore.backoff import backoff
from farshore.errors import FarshoreError
from farshore.kube.client import Client
from farshore.kube.errors import Forbidden, KubeError
from farshore.kube.objects import Kind, T
from farshore.kube.watch import Watcher
from farshore.runtime.cache import Cache

_SETTLING_SECONDS = 3
_PROBATION_SECONDS = 1


class _Broken(Exception):
    pass


class Mirror(Cache[T]):
    """Lists anew after any failure, so `error` is set while its objects may be stale."""

    def __init__(self, kind: Kind[T], label: str, value: str | None, wake: Callable[[], None]):
        """`wake` is told whenever `error` changes. Without a `label`, all objects are held."""
        super().__init__(kind, {label: value} if label else None)
        self.error = KubeError("no answer yet")
        self._wake = wake
        self._failures = 0
        self._probation: asyncio.TimerHandle | None = None

    async def follow(self, client: Client, namespace: str) -> None:
        while True:
            with suppress(_Broken):
                try:
                    await Watcher(
                        client.transport, self.kind.path(namespace), self.query, self
                    ).run()
                except ValueError:  # Any server may be at the other end of a kubeconfig.
                    self.failed(KubeError(f"its list of {self.kind.plural} cannot be read"))
            await asyncio.sleep(backoff(self._failures, first=0.2, limit=10))

    def listed(self, items: Any, version: int) -> None:
        earlier = self.error
        super().listed(items, version)
        if isinstance(earlier, Forbidden):
            # With the right to list but not to watch, status would change at every try.
            self.error = earlier
            self._probation = asyncio.get_running_loop().call_later(_PROBATION_SECONDS, self._heal)
        elif earlier:
            self._wake()

    def failed(self, error: FarshoreError) -> None:
        if self._probation:
            self._probation.cancel()
        is_news = str(error) != str(self.error)
        self.error = error
        self._failures += 1
        self.settled.set()
        if is_news:
            self._wake()
        raise _Broken

    def _heal(self) -> None:
        self.error = None
        self._wake()


async def settled(*mirrors: Mirror[Any]) -> None:
    """Give new mirrors a moment, which spares status a word about a wait that is over at once."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_SETTLING_SECONDS):
            for mirror in mirrors:
                await mirror.settled.wait()
