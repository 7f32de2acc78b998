"""A controller is a declaration: what to observe, how to plan, and what wakes it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, TypeVar

from farshore.kube.objects import Key, Kind, Object, T
from farshore.runtime.cache import Cache, Change
from farshore.runtime.plan import Effect, NotReady, Outcome, Plan
from farshore.runtime.signals import Signal
from farshore.runtime.status import Status

E = TypeVar("E")
Observed = TypeVar("Observed")

EffectHandlers = Mapping[
    type[Effect], Callable[[Any], Awaitable[object] | AsyncIterator[object] | None]
]


@dataclass(frozen=True)
class Trigger(Generic[E]):
    """Wakes the objects that `keys` names whenever `signal` fires."""

    signal: Signal[E]
    keys: Callable[[E], Iterable[Key]]
    ready: asyncio.Event | None = None
    """No plan is made before this event is set."""


def watching(cache: Cache[T], keys: Callable[[T], Iterable[Key]]) -> Trigger[Change[T]]:
    """Wake the objects that `keys` names, for both the old and the new state of a change."""

    def concerned(change: Change[T]) -> Iterable[Key]:
        return (key for obj in change if obj is not None for key in keys(obj))

    return Trigger(cache.changes, concerned, cache.filled)


def owning(children: Cache[T], parent: Kind[Object]) -> Trigger[Change[T]]:
    """Wake the parent of a child that changed."""

    def parent_key(child: T) -> Iterable[Key]:
        if (owner := child.owner) and owner.kind == parent.name:
            yield Key(child.namespace if parent.namespaced else "", owner.name)

    return watching(children, parent_key)


@dataclass(frozen=True, kw_only=True)
class Controller(Generic[T, Observed]):
    name: str
    objects: Cache[T]
    observe: Callable[[T, Sequence[Outcome]], Awaitable[Observed | NotReady]]
    """Gathers what a plan needs, given the outcomes of the last plan. It changes nothing."""
    plan: Callable[[T, Observed, datetime], Plan]
    """A pure function. It returns a plan or raises `InvalidSpec`. Other errors are retried."""
    refuse: Callable[[T, str, datetime], Status] | None = None
    """Returns the status that reports an `InvalidSpec`. The runtime adds the Event."""
    cleanup: Callable[[T, Observed, datetime], Plan] | None = None
    """Takes the place of `plan` once the object is being deleted, or has gone.

    For an object that holds `finalizer`, this is repeated until its effects succeed and it no
    longer sets `keep_finalizer`. Other objects get it only if this process sees them go.
    """
    finalizer: str | None = None
    triggers: Sequence[Trigger[Any]] = ()
    reads: Sequence[Cache[Any]] = ()
    """Caches that `observe` reads but that trigger nothing. They too are filled first."""
    handlers: EffectHandlers = field(default_factory=dict)
    """The functions that carry out the domain's own effects. One that returns a value causes
    another pass. That of a background task may instead yield several values, one after another."""
    priority: Callable[[T], int] = lambda obj: 0
    """Among a namespace's waiting objects, the one with the highest priority goes first."""
    min_interval: Callable[[T], float] = lambda obj: 0
    """The minimum seconds between passes, for an object that many children would keep waking."""
    workers: int = 16

    async def until_ready(self) -> None:
        for cache in (self.objects, *self.reads):
            await cache.filled.wait()
        for trigger in self.triggers:
            if trigger.ready:
                await trigger.ready.wait()
