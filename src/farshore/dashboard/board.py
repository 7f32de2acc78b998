"""Keeps a current description of every object that the user may see."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from time import monotonic
from typing import Any, Generic, NamedTuple, TypeVar

from farshore.client.catalog import DOMAIN_OF, full_name
from farshore.client.following import describe, explain, filled
from farshore.client.operators import Operators
from farshore.kube.errors import Forbidden, KubeError
from farshore.kube.objects import Key, Object
from farshore.runtime.cache import Change
from farshore.runtime.cluster import Cluster
from farshore.runtime.progress import Named, State, Step, View, Why, trace

_FRESH_SECONDS = 5
"""The most seconds that a description is cached, since it can change with time alone."""
_REST = 8
"""While objects keep changing, wait this many times as long as the last refresh took."""
_ANSWER_SECONDS = 3
_MOST_DELETIONS = 10_000

R = TypeVar("R")


@dataclass
class _Kept(Generic[R]):
    """A computed value, and when it was computed."""

    value: R
    begun: float
    ended: float = field(default_factory=monotonic)
    outdated: bool = False

    @property
    def serves(self) -> bool:
        rest = _REST * (self.ended - self.begun) if self.outdated else _FRESH_SECONDS
        return monotonic() - self.ended < min(rest, _FRESH_SECONDS)


class _Deletion(NamedTuple):
    when: datetime
    owner: str | None


@dataclass(frozen=True)
class Entry:
    view: View[Any]
    obj: Object
    step: Step

    @property
    def link(self) -> str:
        return f"{full_name(self.view.kind)}/{self.obj.namespace}/{self.obj.name}"


class Board:
    def __init__(self, cluster: Cluster, views: Sequence[View[Any]]) -> None:
        self.cluster = cluster
        self.views = views
        self.revision = 0
        self._changed = asyncio.Event()
        self._described: dict[object, _Kept[list[Entry]]] = {}
        self._explained: dict[str, _Kept[tuple[Step, Why]]] = {}
        self._deleted: dict[tuple[str, Named], _Deletion] = {}
        self.is_connected = True
        """Once this is false, the board only holds what was last seen."""
        self.operators = Operators(cluster)
        for view in views:
            for kind in (view.kind, *view.reads):
                cluster.cache(kind).changes.subscribe(partial(self._on_change, view))

    async def filled(self) -> None:
        await filled(self.cluster.caches, forgiving=True)
        errors = [self.cluster.cache(view.kind).error for view in self.views]
        await self.operators.leases.answered.wait()
        if all(isinstance(error, Forbidden) for error in errors) and errors[0]:
            raise errors[0]

    async def changed_since(self, revision: int, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while revision == self.revision:
                    self._changed.clear()
                    await self._changed.wait()

    def entries(self, view: View[Any]) -> list[Entry]:
        """Return the entries. Only the kinds that have changed are described again."""
        if not ((kept := self._described.get(view.kind)) and kept.serves):
            begun = monotonic()
            entries = [self._entry(view, obj) for obj in self.cluster.cache(view.kind)]
            kept = self._described[view.kind] = _Kept(entries, begun)
        return kept.value

    def at(self, link: str) -> Entry | None:
        kind, _, key = link.partition("/")
        for view in self.views:
            if full_name(view.kind) == kind:
                obj = self.cluster.cache(view.kind).get(Key(*key.partition("/")[::2]))
                return obj and self._entry(view, obj)
        return None

    def with_deletions(self, entry: Entry) -> tuple[Entry, set[str]]:
        """Mark the parts of a run that were seen to be deleted, and return their names.

        A job creates a deleted task again, and neither of them keeps a record of that.
        """
        born, steps, names = entry.obj.metadata.creation_timestamp, [], set()
        for step in entry.step.steps:
            gone = self._deleted.get((entry.obj.namespace, step.about)) if step.about else None
            if gone and born and gone.when >= born and gone.owner in (None, entry.obj.uid):
                note = f"Deleted at {gone.when:%H:%M:%S} UTC"
                if self.link_to(step.about, entry):
                    step = replace(step, detail=f"{note}, and created again. {step.detail}")
                else:
                    step = replace(step, state=State.SKIPPED, phase="deleted", detail=note)
                names.add(step.name)
            steps.append(step)
        return replace(entry, step=replace(entry.step, steps=steps)), names

    def link_to(self, named: Named | None, beside: Entry) -> str | None:
        """Return a link to an object's page, if any. Prefer the API group of its neighbour."""
        views = [view for view in self.views if named and view.kind.name == named.kind]
        for view in sorted(views, key=lambda view: view.kind.group != beside.view.kind.group):
            if named and self.cluster.cache(view.kind).get(Key(beside.obj.namespace, named.name)):
                return f"{full_name(view.kind)}/{beside.obj.namespace}/{named.name}"
        return None

    async def why(self, entry: Entry) -> Why:
        step, uid = entry.step, entry.obj.uid
        if not self.is_connected:
            return trace(step)
        self._explained = {key: kept for key, kept in self._explained.items() if kept.serves}
        if kept := self._explained.get(uid):
            then, why = kept.value
            kept.outdated |= then != step
            if kept.serves and (then.phase, then.detail) == (step.phase, step.detail):
                return why
        begun, why = monotonic(), trace(step)
        with suppress(KubeError, TimeoutError):
            async with asyncio.timeout(_ANSWER_SECONDS):
                why = await explain(entry.view, entry.obj, self.cluster)
        self._explained[uid] = _Kept((step, why), begun)
        return why

    def refused(self) -> list[str]:
        caches = self.cluster.caches
        return sorted({each.kind.plural for each in caches if isinstance(each.error, Forbidden)})

    def troubles(self) -> list[str]:
        in_use = {DOMAIN_OF[view.kind] for view in self.views if self.entries(view)}
        return self.operators.troubles(in_use) if self.is_connected else []

    def _entry(self, view: View[Any], obj: Object) -> Entry:
        return Entry(view, obj, describe(view, obj, self.cluster))

    def _on_change(self, view: View[Any], change: Change[Any]) -> None:
        if kept := self._described.get(view.kind):
            kept.outdated = True
        if (gone := change.old) and not change.new and isinstance(gone, view.kind.model):
            deletion = _Deletion(datetime.now(UTC), gone.owner.uid if gone.owner else None)
            self._deleted[gone.namespace, Named(view.kind.name, gone.name)] = deletion
            if len(self._deleted) > _MOST_DELETIONS:
                del self._deleted[next(iter(self._deleted))]
        self.revision += 1
        self._changed.set()
