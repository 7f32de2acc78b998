"""Telling controllers that something outside Kubernetes has changed."""

from collections.abc import Callable
from typing import Generic, TypeVar

E = TypeVar("E")


class Signal(Generic[E]):
    """Calls its listeners at once, in the order that they subscribed."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[E], None]] = []

    def subscribe(self, listener: Callable[[E], None]) -> None:
        self._listeners.append(listener)

    def emit(self, event: E) -> None:
        for listener in self._listeners:
            listener(event)
