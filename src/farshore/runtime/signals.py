"""Tells controllers that something outside Kubernetes has changed."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

E = TypeVar("E")

Spawn = Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]
"""Starts a coroutine that is cancelled when the domain stops."""


class Signal(Generic[E]):
    """Calls its listeners at once, in the order that they subscribed."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[E], None]] = []

    def subscribe(self, listener: Callable[[E], None]) -> None:
        self._listeners.append(listener)

    def emit(self, event: E) -> None:
        for listener in self._listeners:
            listener(event)
