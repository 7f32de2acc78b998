"""How a domain tells `farshore run` about the kinds that run to an end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Generic

from farshore.kube.objects import Key, Kind, Manifest, Object, T
from farshore.runtime.cluster import Cluster


class State(Enum):
    WAITING = auto()
    RUNNING = auto()
    SUCCEEDED = auto()
    SKIPPED = auto()
    FAILED = auto()

    @property
    def finished(self) -> bool:
        return self not in (State.WAITING, State.RUNNING)


@dataclass(frozen=True)
class PodLog:
    """The output of a container that has started."""

    pod: Key
    container: str
    run: str
    """Tells this run of the container from earlier ones under the same names."""


@dataclass(frozen=True)
class Step:
    """A line in the tree of a run."""

    name: str
    state: State
    phase: str
    """The kind's own word for its state."""
    detail: str = ""
    """Where it runs, what it waits for, or why it failed."""
    result: str | None = None
    steps: Sequence["Step"] = ()
    log: PodLog | None = None
    """Printed as it is written. Only a run's own step may have one."""
    stored_result: tuple[str, str] | None = None
    """In place of `result`: its namespace and reference in the payload store."""
    summary: str = ""
    """Printed at the end, before the results."""


@dataclass(frozen=True)
class Upload:
    """In a prepared manifest: content for the payload store, whose reference takes this place."""

    content: bytes


@dataclass(frozen=True)
class Runnable(Generic[T]):
    kind: Kind[T]
    describe: Callable[[T, Cluster], Step]
    reads: Sequence[Kind[Object]] = ()
    """The other kinds whose caches `describe` reads."""
    prepare: Callable[[Manifest, Path], Manifest] = lambda manifest, folder: manifest
    """Resolves what a manifest names on the user's machine, relative to the manifest's folder."""
