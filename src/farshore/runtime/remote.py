"""Connections to other clusters, and caches of kinds that may be out of reach.

An ordinary cache keeps its objects while its watch is down. A `RemoteCache` gives them up and says
why, so that a stale view is never taken for the truth, and status can name the cause.
"""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import msgspec

from farshore.core.backoff import backoff
from farshore.core.errors import FarshoreError
from farshore.kube.client import Client
from farshore.kube.config import RestConfig
from farshore.kube.errors import KubeError
from farshore.kube.objects import Kind, Object, T
from farshore.kube.watch import Watcher
from farshore.runtime.cache import Cache, Selector
from farshore.runtime.plan import Effect
from farshore.runtime.signals import Spawn

Scope = tuple[Kind[Any], str]
"""A kind, and the namespace in which it is watched."""

_STEADY_SECONDS = 3


class RemoteCache(Cache[T]):
    """It holds all of its objects unless `error` is set. `settled` is unset while it lists them."""

    def __init__(
        self,
        client: Client,
        kind: Kind[T],
        selector: Selector,
        wake: Callable[[], None],
        patience: float = 3,
    ) -> None:
        """`wake` is called when it settles. After `patience` seconds, it does so with no answer."""
        super().__init__(kind, selector)
        self.error = KubeError("no answer yet")
        self._transport = client.transport
        self._wake = wake
        self._patience = patience
        self._bytes_taken = 0

    async def follow(self, namespace: str) -> None:
        failures = 0
        while True:
            started = time.monotonic()
            timer = asyncio.get_running_loop().call_later(self._patience, self._settle)
            try:
                error = await self._until_failure(self.kind.path(namespace))
            finally:
                timer.cancel()
            worked = self.error is None
            was_steady = worked and time.monotonic() - started > _STEADY_SECONDS
            failures = 1 if was_steady else failures + 1
            self._give_up(error)
            if worked and failures == 1:
                self.settled.clear()  # One broken watch is not reported unless the next fails too.
            else:
                self._settle()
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
            # Try a watch first, or an account that may only list would seem fine after each list.
            async with self._transport.lines(path, trial, silence=60):
                pass
            await Watcher(self._transport, path, self.query, self).run()
        except FarshoreError as error:
            return error
        except ValueError:  # Any server may be at the other end of a kubeconfig.
            return KubeError(f"the server's list of {self.kind.plural} cannot be read")

    def _take(self, item: msgspec.Raw) -> Object:
        # A well-behaved watch reaches the limit too, in time. That only costs it one more list.
        self._bytes_taken += len(item)
        self._transport.check_size(self._bytes_taken)
        return super()._take(item)

    def _give_up(self, error: FarshoreError) -> None:
        has_changed, self.error = str(error) != str(self.error), error
        self._bytes_taken = 0
        for held in self:
            self._replace(held, None)
        if has_changed and self.settled.is_set():
            self._wake()

    def _settle(self) -> None:
        if not self.settled.is_set():
            self.settled.set()
            self._wake()


def all_settled(caches: Iterable[RemoteCache[Any]]) -> bool:
    return all(each.settled.is_set() for each in caches)


@dataclass(frozen=True)
class Connect(Effect):
    """Give an owner a connection that watches exactly these scopes.

    If the owner has one of this name with another `config`, that one is closed first.
    """

    owner: Object
    name: str
    config: RestConfig = field(repr=False)
    selector: Selector
    scopes: frozenset[Scope]
    patience: float = 3
    config_version: int = 0
    """The version of the Secret that `config` was read from, which saves reading it again."""


@dataclass(frozen=True)
class Disconnect(Effect):
    owner: Object
    name: str


class RemoteCluster:
    """One owner's client and caches for one cluster. Its writes keep those caches current."""

    def __init__(self, client: Client, spawn: Spawn, wake: Callable[[], None]) -> None:
        self.client = client
        self.wake = wake
        self.config_version = 0
        self.caches: dict[Scope, RemoteCache[Any]] = {}
        self._spawn = spawn
        self._watches: dict[Scope, asyncio.Task[None]] = {}
        self._closed = asyncio.Event()
        spawn(self._hold_open())

    def watch(self, effect: Connect) -> None:
        self.config_version = effect.config_version
        for scope in self.caches.keys() - effect.scopes:
            del self.caches[scope]
            self._watches.pop(scope).cancel()
        for kind, namespace in effect.scopes - self.caches.keys():
            cache = RemoteCache(self.client, kind, effect.selector, self.wake, effect.patience)
            cache.changes.subscribe(lambda change: self.wake())
            self.caches[kind, namespace] = cache
            self._watches[kind, namespace] = self._spawn(cache.follow(namespace))

    def wrote(self, kind: Kind[T], obj: T) -> None:
        self.caches[kind, obj.namespace].wrote(obj)

    async def delete(self, kind: Kind[Object], obj: Object) -> None:
        self.caches[kind, obj.namespace].removed(obj, await self.client.delete(kind, obj))

    def close(self) -> None:
        for watch in self._watches.values():
            watch.cancel()
        self._closed.set()

    async def _hold_open(self) -> None:
        async with self.client:
            await self._closed.wait()


class RemoteClusters:
    """Holds every owner's connections by name, and closes them when the owner has gone."""

    def __init__(self, home: Client, spawn: Spawn, wake: Callable[[Object], None]) -> None:
        self._home = home
        self._spawn = spawn
        self._wake = wake
        self._by_owner: dict[str, dict[str, RemoteCluster]] = {}

    def of(self, owner: Object) -> dict[str, RemoteCluster]:
        return self._by_owner.get(owner.uid, {})

    def connect(self, effect: Connect) -> None:
        remote = self.of(effect.owner).get(effect.name)
        if remote is None or remote.client.rest_config != effect.config:
            self.disconnect(effect.owner, effect.name)
            client = Client(effect.config)
            client.transport.read_only = self._home.transport.read_only
            remote = RemoteCluster(client, self._spawn, partial(self._wake, effect.owner))
            self._by_owner.setdefault(effect.owner.uid, {})[effect.name] = remote
        remote.watch(effect)

    def disconnect(self, owner: Object, name: str | None = None) -> None:
        """Close one of the owner's connections, or all of them."""
        remotes = self.of(owner)
        for each in [each for each in remotes if name in (None, each)]:
            remotes.pop(each).close()
        if not remotes:
            self._by_owner.pop(owner.uid, None)
