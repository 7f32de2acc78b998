"""What a controller decides, as values.

A plan is made by a pure function and carried out by the runtime, in a fixed order: `effects`, the
status write, `after`, `events`. Whatever must happen only once goes into `status` and `after`, so
that it is on record before it is done.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar, Self

import msgspec

from farshore.core.errors import InvalidSpec as InvalidSpec
from farshore.kube.errors import Conflict
from farshore.kube.objects import Key, Kind, Manifest, Object
from farshore.runtime.status import Status


class Effect:
    """Something to be done, which must be safe to repeat. `str()` identifies it within a plan."""

    is_bookkeeping: ClassVar[bool] = False
    """Whether it changes only the operator's own memory, so that a dry run need not list it."""
    requeues: ClassVar[bool] = False
    """Whether its success needs another pass, which no cache would trigger."""


THEN = Effect()
"""Effects run concurrently. Those after a `THEN` wait until all before it have succeeded."""


@dataclass(frozen=True)
class Create(Effect):
    kind: Kind[Object]
    manifest: Manifest

    @classmethod
    def child(
        cls,
        kind: Kind[Object],
        name: str,
        parent_kind: Kind[Object],
        parent: Object,
        metadata: Manifest,
        **fields: object,
    ) -> Self:
        """Create an object in its parent's namespace, controlled by that parent."""
        owned = metadata | {"ownerReferences": [parent_kind.owner_reference(parent)]}
        manifest = kind.manifest(Key(parent.namespace, name), metadata=owned, **fields)
        return cls(kind, msgspec.to_builtins(manifest))

    def __str__(self) -> str:
        return f"create {self.kind.name} {Key.of(self.manifest).name}"


@dataclass(frozen=True)
class Patch(Effect):
    """A merge patch, made only if the object is still as it was seen."""

    kind: Kind[Object]
    seen: Object
    patch: Manifest
    subresource: str = ""

    def __str__(self) -> str:
        return f"patch {self.kind.name} {self.seen.name} {self.subresource}".rstrip()


@dataclass(frozen=True)
class Delete(Effect):
    kind: Kind[Object]
    seen: Object
    dependents: tuple[Kind[Object], str] | None = None
    """A kind and a label selector. Those objects are deleted first, in one request, which spares
    the garbage collector a request for each."""

    def __str__(self) -> str:
        return f"delete {self.kind.name} {self.seen.name}"


@dataclass(frozen=True)
class Pool:
    """The limits of one sort of background task."""

    name: str
    size: int
    """How many of its tasks run at once."""
    timeout: float | None
    """How many seconds each may take."""
    reuse_seconds: float = 0
    """For how long a finished task's value also serves a new owner with the same key."""


@dataclass(frozen=True)
class Start(Effect):
    """Carry out `work` as a background task, and return at once.

    The task replaces the owner's task in that pool, unless their keys are equal. Owners in one
    namespace that give equal keys share one task.
    """

    owner: Object
    pool: Pool
    key: Hashable
    work: Effect

    def __str__(self) -> str:
        return str(self.work)


@dataclass(frozen=True)
class NotReady:
    """`observe` returns this if it lacks something, such as a connection or a reservation.

    The runtime carries out the effects and observes again. With no effects, it waits until the
    object is woken. A dry run carries them out too, so they may change only our own memory.
    """

    effects: Sequence[Effect] = ()


@dataclass(frozen=True)
class Event:
    reason: str
    message: str
    warning: bool = True


@dataclass(frozen=True)
class Plan:
    status: Status | None = None
    """The new status. It is written if it has changed, even when an effect has failed."""
    effects: Sequence[Effect] = ()
    after: Sequence[Effect] = ()
    """Effects that are carried out only once `status` is stored."""
    events: Sequence[Event] = ()
    wake_at: datetime | None = None
    """When to plan again if nothing changes before."""
    keep_finalizer: bool = False
    """Whether deletion must wait for this controller. If so, the runtime adds its finalizer."""


@dataclass(frozen=True)
class Outcome:
    """How an effect or the status write went. Every outcome is given to the next `observe`."""

    effect: Effect
    value: object = None
    error: Exception | None = None

    @property
    def fault(self) -> Exception | None:
        """Return the error, unless it is a conflict, which only says that a cache was behind."""
        return None if isinstance(self.error, Conflict) else self.error


@dataclass(eq=False)
class BackgroundTask:
    """The state of the work that a `Start` has started."""

    key: Hashable
    work: Effect
    started: datetime
    ended: datetime | None = None
    outcome: Outcome | None = None
    """The latest value or error. An error stays here while the next try runs."""
    failures: int = 0


def outcome_of(effect: Effect | type[Effect], outcomes: Sequence[Outcome]) -> Outcome | None:
    """Return how an effect went in the last pass, or how the first of a type of effects did."""
    if isinstance(effect, type):
        return next((each for each in outcomes if isinstance(each.effect, effect)), None)
    return next((each for each in outcomes if str(each.effect) == str(effect)), None)
