"""The objects of one kind, in memory.

Two streams feed a cache: the watch, and the replies to our own writes. Each state of an object is
taken from whichever brings it first, and never replaced by an older one. So no plan is made from a
view that lacks our last write, and nobody waits for the watch to echo it.
"""

import asyncio
import logging
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Generic, NamedTuple

import msgspec

from farshore.core.errors import FarshoreError
from farshore.kube.decoding import decode
from farshore.kube.errors import NotFound
from farshore.kube.objects import Key, Kind, Object, T
from farshore.runtime.signals import Signal

log = logging.getLogger(__name__)

Selector = Mapping[str, str | None]
"""Labels that an object must have, each with the given value or, for None, with any."""


class Change(NamedTuple, Generic[T]):
    """A change of one object. A reused name gives a deletion and then a creation."""

    old: T | None
    new: T | None


class Index(Generic[T]):
    """Finds objects by terms computed from them."""

    def __init__(self, terms: Callable[[T], Iterable[Hashable]]) -> None:
        self._terms = terms
        self._objects: dict[Hashable, dict[Key, T]] = {}

    def __getitem__(self, term: Hashable) -> list[T]:
        return list(self._objects.get(term, {}).values())

    def keys(self, term: Hashable) -> list[Key]:
        return list(self._objects.get(term, ()))

    def count(self, term: Hashable) -> int:
        return len(self._objects.get(term, ()))

    def update(self, old: T | None, new: T | None) -> None:
        if old is not None:
            for term in set(self._terms(old)):
                del self._objects[term][old.key]
                if not self._objects[term]:
                    del self._objects[term]
        if new is not None:
            for term in self._terms(new):
                self._objects.setdefault(term, {})[new.key] = new


class Cache(Generic[T]):
    def __init__(self, kind: Kind[T], selector: Selector | None = None) -> None:
        self.kind = kind
        self.selector = selector or {}
        self.filled = asyncio.Event()
        self.settled = asyncio.Event()
        """This is set once the cache is filled, or its kind proves not to be installed."""
        self.answered = asyncio.Event()
        """This is set once the first list has succeeded or failed."""
        self.error: FarshoreError | None = None
        """The watch's last error, until it works again."""
        self.changes: Signal[Change[T]] = Signal()
        self.unreadable: Signal[tuple[Object, str]] = Signal()
        self._objects: dict[Key, T] = {}
        self._indexes: dict[object, Index[T]] = {}
        self._watched_to = 0
        self._deleted: set[str] = set()
        """The UIDs that we have deleted, until the watch reports that too."""

    def __iter__(self) -> Iterator[T]:
        return iter(list(self._objects.values()))

    @property
    def query(self) -> dict[str, str]:
        """Return the query parameters for listing and watching."""
        terms = [k if value is None else f"{k}={value}" for k, value in self.selector.items()]
        return {"labelSelector": ",".join(terms)} if terms else {}

    def get(self, key: Key) -> T | None:
        return self._objects.get(key)

    def index(self, terms: Callable[[T], Iterable[Hashable]]) -> Index[T]:
        """Return the index by `terms`, which all callers with the same function share."""
        if terms not in self._indexes:
            self._indexes[terms] = Index(terms)
            for obj in self:
                self._indexes[terms].update(None, obj)
        return self._indexes[terms]

    def holds(self, obj: Object) -> bool:
        """Whether the object with this UID still exists."""
        return (held := self.get(obj.key)) is not None and held.uid == obj.uid

    def in_namespace(self, namespace: str) -> list[T]:
        return self.index(_namespace)[namespace]

    def owned_by(self, owner: Object) -> list[T]:
        return self.owned_by_uid(owner.uid)

    def owned_by_uid(self, uid: str) -> list[T]:
        return self.index(_owner_uid)[uid]

    # The methods below record our own writes.

    def wrote(self, obj: T) -> None:
        labels = obj.metadata.labels
        selected = all(
            name in labels and value in (None, labels[name])
            for name, value in self.selector.items()
        )
        # If the watch is past this version, it may have seen the object deleted since.
        if selected and obj.version > self._watched_to:
            self._put(obj)

    def removed(self, obj: Object, remains: T | None = None) -> None:
        """Record a deletion. `remains` is the object, if finalizers or a grace period keep it."""
        if remains:
            self.wrote(remains)
        elif (held := self.get(obj.key)) and held.uid == obj.uid:
            self._deleted.add(obj.uid)
            self._replace(held, None)

    # The methods below record what the watch reports.

    def listed(self, items: Sequence[msgspec.Raw], version: int) -> None:
        if version < self._watched_to or self.error:
            self._forget_undone(items, version)
        self._watched_to, self.error = version, None
        present = {self._take(item).uid for item in items}
        self._deleted &= present
        for held in self:
            if held.uid not in present and held.version <= version:
                self._replace(held, None)
        for event in (self.filled, self.settled, self.answered):
            event.set()

    def watching(self) -> None:
        self.error = None

    def changed(self, item: msgspec.Raw, version: int) -> None:
        self._watched_to, self.error = version, None
        self._take(item)

    def deleted(self, item: msgspec.Raw, version: int) -> None:
        self._watched_to, self.error = version, None
        gone = decode(item, Object)
        self._deleted.discard(gone.uid)
        if (held := self.get(gone.key)) and held.version <= version:
            self._replace(held, None)

    def failed(self, error: FarshoreError) -> None:
        if str(error) != str(self.error):
            log.warning("cannot watch; will retry", extra={"kind": self.kind.name, "error": error})
        self.error = error
        self.answered.set()
        if isinstance(error, NotFound):
            self.settled.set()

    def absent(self, error: NotFound) -> None:
        """Record that an optional kind is not installed, which is not worth a warning."""
        self.error = error
        self.answered.set()
        self.settled.set()

    def _forget_undone(self, items: Sequence[msgspec.Raw], version: int) -> None:
        """Go back to the listed states, where a restored etcd has undone later ones."""
        is_rewound = version < self._watched_to
        if is_rewound:
            self._deleted.clear()
        listed = {(obj := decode(item, Object)).uid: (obj.version, item) for item in items}
        for held in self:
            listed_version, item = listed.get(held.uid, (0, None))
            # Unless the versions have gone back, a newer one than the list's is our own write.
            if listed_version < held.version and (is_rewound or held.version <= version):
                with suppress(msgspec.ValidationError):
                    self._replace(held, decode(item, self.kind.model) if item else None)

    def _take(self, item: msgspec.Raw) -> Object:
        try:
            obj = decode(item, self.kind.model)
        except msgspec.ValidationError as error:
            # Keep its last readable state, since dropping it would look like a deletion.
            bare = decode(item, Object)
            self.unreadable.emit((bare, str(error)))
            return bare
        self._put(obj)
        return obj

    def _put(self, obj: T) -> None:
        held = self.get(obj.key)
        if obj.uid in self._deleted or (held and held.version >= obj.version):
            return
        if held and held.uid != obj.uid:
            self._replace(held, None)
            held = None
        self._replace(held, obj)

    def _replace(self, old: T | None, new: T | None) -> None:
        if new is not None:
            self._objects[new.key] = new
        elif old is not None:
            del self._objects[old.key]
        for index in self._indexes.values():
            index.update(old, new)
        self.changes.emit(Change(old, new))


def _owner_uid(obj: Object) -> list[str]:
    return [owner.uid] if (owner := obj.owner) else []


def _namespace(obj: Object) -> list[str]:
    return [obj.namespace]
