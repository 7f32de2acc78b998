"""Knows which versions of each Model the runs and rollouts name."""

import asyncio
from typing import Any

from farshore.kube.objects import Key
from farshore.runtime.cache import Cache, Change
from farshore.runtime.signals import Signal


class ModelUsers:
    def __init__(self) -> None:
        self.released: Signal[Key] = Signal()
        """Emits a Model of which a version may no longer be in use."""
        self.known = asyncio.Event()
        """This is set once the caches of every API group are followed and listed."""
        self._caches: list[Cache[Any]] = []

    def follow(self, cache: Cache[Any]) -> None:
        """Count the objects of a cache, each of which has the property `uses`."""
        self._caches.append(cache)
        cache.changes.subscribe(self._on_change)

    def versions_in_use(self, model: Key) -> set[int] | None:
        if not all(each.settled.is_set() for each in self._caches):
            return None
        users = (user for cache in self._caches for user in cache.index(_models)[model])
        return {each.version for user in users for each in user.uses if each.name == model.name}

    def _on_change(self, change: Change[Any]) -> None:
        if (
            change.old
            and (uses := change.old.uses)
            and not (change.new and change.new.uses == uses)
        ):
            for key in _models(change.old):
                self.released.emit(key)


def _models(user: Any) -> list[Key]:
    return [Key(user.namespace, each.name) for each in user.uses]
