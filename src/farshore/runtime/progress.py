"""The types with which a domain describes, explains and controls its kinds for users.

The CLI, the dashboard and the Python API know no kind by name: they read these declarations. Only
`kind` and `describe` must be given. All else has a default that works from the described steps.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import IO, Generic, NamedTuple, Self

from farshore.core.content import Content
from farshore.kube.client import Client
from farshore.kube.objects import Key, Kind, Manifest, Object, T
from farshore.runtime.blocker import INVALID_SPEC, Blocker
from farshore.runtime.cluster import Cluster

RAISE_QUOTA = (
    "Raise the quota or grant the right that is named. The operator retries automatically."
)
RESUME = "`farshore resume` continues it."
_SHARED_ADVICE = {
    INVALID_SPEC: "Correct the field that is named. `farshore lint` checks a manifest.",
    "WaitingForModel": "Run the job that publishes it, or add it with `farshore model push`.",
    "ModelsNotServed": "Install the edge domain, whose CRDs `farshore crds edge` prints.",
    "ClaimUnbound": "If that lasts, check that an operator runs with the edge domain.",
    "NoPayloadEndpoint": "Start the operator with --payload-bind-address.",
    "Publishing": "The operator retries automatically.",
    "PublishFailed": "Have the job save its model as safetensors, at the path that it is given.",
    **dict.fromkeys(["Suspended", "Paused"], RESUME),
    **dict.fromkeys(["CreateRefused", "Refused", "ApplyFailed", "ScalingFailed"], RAISE_QUOTA),
}


class State(Enum):
    """A step's state. For a lasting object such as a device, SUCCEEDED means healthy."""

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
    """Identifies this run of the container, since earlier runs had the same names."""


class Named(NamedTuple):
    """An object, as kubectl names it."""

    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind.lower()}/{self.name}"


@dataclass(frozen=True)
class Step:
    """A line in an object's tree."""

    name: str
    state: State
    phase: str
    """The kind's own word for its state."""
    detail: str = ""
    """Where it runs, what it waits for, or why it failed."""
    result: str | None = None
    steps: Sequence["Step"] = ()
    log: PodLog | None = None
    """Its log. `farshore run` prints the topmost step's, and `farshore logs` any step's."""
    stored_result: tuple[str, str] | None = None
    """The namespace and reference of the result, if that is in the payload store."""
    summary: str = ""
    """Text that is printed at the end, before the results."""
    _: KW_ONLY
    advice: str = ""
    """What the user can do about `detail`, as a sentence."""
    blocker: Blocker | None = None
    """What `detail` and `advice` were derived from."""
    about: Named | None = None
    """The object that a step below the topmost stands for, if there is one."""
    after: Sequence[str] = ()
    """The names of the steps beside it that it waits for."""
    facts: Mapping[str, str] = field(default_factory=dict)
    """Short values by heading, for lists. Give the same headings for every object of a kind."""
    rounds: Sequence[Mapping[str, float]] = ()
    """For each finished round, `round` and the figures that its status holds."""
    warnings: Mapping[str, str] = field(default_factory=dict)
    """Warnings by reason. They have not stopped it, but may affect its result."""
    model: tuple[str, str] | None = None
    """The namespace and reference of its latest model in the payload store, as safetensors."""

    def blocked_by(self, blocker: Blocker, advice: Mapping[str, str], default: str = "") -> Self:
        """Show a blocker, with advice for its reason from the domain's table or the shared one."""
        next_step = advice.get(blocker.reason) or _SHARED_ADVICE.get(blocker.reason, default)
        return replace(self, blocker=blocker, detail=blocker.message, advice=next_step)


@dataclass(frozen=True)
class Why:
    """The path from an object down to its first blocker."""

    path: Sequence[Step]
    cause: str = ""
    """The cause, which is empty if nothing blocks the object."""
    advice: str = ""

    @classmethod
    def of(cls, step: Step, *below: Step) -> Self:
        """Explain a step by its own detail and advice. `below` shows where the cause lies."""
        return cls([step, *below], step.detail, step.advice)

    def under(self, step: Step) -> Self:
        return replace(self, path=[step, *self.path])


def trace(step: Step) -> Why:
    """Explain a tree by its deepest step that has failed or is waiting."""
    suspects = {
        State.FAILED: [State.FAILED],
        State.WAITING: [State.WAITING, State.FAILED],
        State.RUNNING: [State.WAITING, State.RUNNING],
    }.get(step.state, [])
    for state in suspects:
        for child in step.steps:
            if child.state is state and (why := trace(child)).cause:
                return replace(why, advice=why.advice or step.advice).under(step)
    if step.advice or step.state in (State.WAITING, State.FAILED):
        return Why.of(step)
    return Why([step])


@dataclass(frozen=True)
class Table:
    """More about an object, for its page on the dashboard."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str | Named]]
    note: str = ""


@dataclass(frozen=True)
class Upload:
    """Content for the payload store. In a prepared manifest, it stands where its reference will."""

    content: Content
    earlier_content: Callable[[], Content] | None = None
    """What an earlier release uploaded for the same file, which an existing run may refer to."""
    note: str = ""
    """What the user should be told of it."""


@dataclass(frozen=True)
class Call:
    """A program to run, as the user gives it without a manifest."""

    name: str
    program: Path
    function: str = ""
    inputs: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    device: str = ""


@dataclass(frozen=True)
class View(Generic[T]):
    """How the CLI and the dashboard show and control a kind."""

    kind: Kind[T]
    describe: Callable[[T, Cluster], Step]
    reads: Sequence[Kind[Object]] = ()
    """The other kinds whose caches `describe` reads."""
    _: KW_ONLY
    section: str = "Jobs"
    """The list that it is in, on the dashboard and in `farshore get`."""
    explain: Callable[[T, Cluster], Awaitable[Why]] | None = None
    """Explains an object where `trace` is not enough. It may ask the API server for more."""
    consults: Sequence[Kind[Object]] = ()
    """The kinds whose caches `explain` and `tables` read besides."""
    tables: Callable[[T, Cluster], Sequence[Table]] = lambda obj, cluster: ()
    suspend: Callable[[T, bool], Manifest] | None = None
    """Returns the merge patch that suspends an object, or with False resumes it."""
    retry: Callable[[T], Manifest] | None = None
    """Returns the merge patch that retries an object. Without it, a failed run is recreated."""
    check: Callable[[T], object] = lambda obj: None
    """For `farshore lint`: raises `InvalidSpec` for what the schema allows but can't work."""
    notes: Callable[[T], Sequence[str]] = lambda obj: ()
    """What `farshore lint` says of a manifest that is in order."""
    warn: Callable[[T], Iterable[str]] = lambda obj: ()
    """For `farshore lint`: names what works, but probably not as was meant."""


@dataclass(frozen=True)
class Runnable(View[T]):
    """A kind that runs to an end, which `farshore run` follows."""

    prepare: Callable[[Manifest, Path], Manifest] = lambda manifest, folder: manifest
    """Resolves what a manifest names on the user's machine, relative to the manifest's folder."""
    _: KW_ONLY
    recurs: Callable[[T], bool] = lambda obj: False
    """Whether it will run again by itself once it has ended."""
    is_lasting: bool = False
    """Whether it is edited in place, and never deleted to run it again."""
    programs: Mapping[str, Callable[[Call], Manifest]] = field(default_factory=dict)
    """By file suffix, the function that writes a manifest to run such a file as this kind."""
    copy_model: Callable[[T, Client, IO[bytes]], Awaitable[str]] | None = None
    """For a model that is not in the payload store: writes it out, and returns its file's name."""
    all_rounds: Callable[[T, Client], Awaitable[Sequence[Mapping[str, float]]]] | None = None
    """Reads every round, for a kind whose status holds only the recent ones in full."""
    all_devices: Callable[[T, Client], Awaitable[Sequence[Mapping[str, object]]]] | None = None
    """Reads a row for each device that has taken part."""
    spent: Callable[[T, Client], Awaitable[Mapping[str, float]]] | None = None
    """Reads the time and the bytes that the run has taken, for `farshore compare`."""
    continues: Callable[[T, T], bool] = lambda old, new: False
    """Whether the new spec carries the old run on, so that `farshore run` may apply it."""
    keep_model: Callable[[T, Client], Awaitable[str]] | None = None
    """Saves a model that replacing the run would lose, and returns a sentence on where it is."""
    contents: Callable[[T], str] = lambda obj: ""
    """Names the work that deleting the run discards, such as "3 finished rounds"."""
