"""The ModelRollout kind."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

from msgspec import Meta

from farshore.domains.edge.api.task import PropletSelector, Seconds
from farshore.kube.objects import Kind, Model, Object
from farshore.models.api import API_VERSION, MODEL, MODEL_CLAIM
from farshore.models.references import Pin, Reference, payload_of
from farshore.runtime.crd import AGE, Column, Definition
from farshore.runtime.status import Status

UNDO, RETRY = "farshore.dev/undo", "farshore.dev/retry"
"""Each new value of one of these annotations is one request."""
MOST_CANARIES = 1000

Margin = Annotated[float, Meta(ge=0)]


class Gate(Model, frozen=True):
    """What the canaries must measure of the new version. With no bound, it must not be worse than
    the old one: lower is better for a name such as loss, error or mse, and otherwise higher."""

    metric: Annotated[str, Meta(min_length=1, max_length=64)]
    """A name that evaluate returns. Its mean is weighted by samples."""
    min: float | None = None
    """The lowest value that passes."""
    max: float | None = None
    """The highest."""
    max_drop: Margin | None = None
    """How far it may lie below the old version's."""
    max_rise: Margin | None = None
    """How far above."""


class RolloutStep(Model, frozen=True):
    """A stop on the way to all devices."""

    share: int | str
    """How many devices have the new version by this step: a number, or a share such as 10%."""
    gate: Gate | None = None


class RolloutSpec(Model, frozen=True):
    """Which model goes to which devices, and how carefully."""

    model: str
    """NAME follows a Model's latest version, and NAME@3 is a fixed one."""
    selector: PropletSelector = PropletSelector()
    steps: Annotated[tuple[RolloutStep, ...], Meta(max_length=10)] = ()
    """The canary steps. After the last, or without any, the version goes to all devices."""
    paused: bool = False
    """While this is set, the new version goes to no further device."""
    timeout_seconds: Seconds = 600
    """How long a step waits for a canary that is away, or for a device that makes no progress."""
    app: str = ""
    """Python code whose evaluate the gates use, as in a FederatedJob. Without it or taskWasmImage,
    agents use that of their --trainer."""
    task_wasm_image: str = ""
    """Or a guest that evaluates: a farshore:// reference, or for farshore run a local file."""
    hyperparams: Any = None
    """Any JSON, given to that code."""


class RolloutPhase(StrEnum):
    PENDING = "Pending"
    PROGRESSING = "Progressing"
    PAUSED = "Paused"
    COMPLETED = "Completed"
    DEGRADED = "Degraded"
    ROLLING_BACK = "RollingBack"
    ROLLED_BACK = "RolledBack"


class Measurement(Model, frozen=True):
    """What a gate has found."""

    step: int
    """The step's number, from 1."""
    metric: str
    """The metric's name."""
    new: float
    """Its mean for the new version."""
    devices: int
    """How many canaries that covers."""
    old: float | None = None
    """Its mean for the old version, on the same devices."""


class DeviceCounts(Model, frozen=True, omit_defaults=False):
    """The selected devices."""

    total: int = 0
    """How many there are."""
    by_version: dict[str, int] = {}
    """How many hold each version. The key none counts those that hold no whole one."""
    away: int = 0
    """How many lack their version and are not ready. They get it when they are back."""
    unsupported: int = 0
    """How many run a stock proplet or an older agent, which cannot hold a model."""
    superseded: int = 0
    """How many more are left to a newer rollout of this Model."""


class RolloutStatus(Status, frozen=True):
    """The rollout's observed state."""

    phase: RolloutPhase = RolloutPhase.PENDING
    """Completed and RolledBack say that every device that is ready holds the stable version."""
    stable: Pin | None = None
    """The version that every device gets, but for the canaries."""
    candidate: Pin | None = None
    """The version that is going through the steps."""
    previous: Pin | None = None
    """The version that was stable before, to which an undo returns."""
    rejected: Pin | None = None
    """The version that was rolled back. It is tried again only on request."""
    rejection: str | None = None
    """Why."""
    step: int = 0
    """How many steps the candidate has passed."""
    step_time: datetime | None = None
    """When the present step began."""
    canaries: tuple[str, ...] = ()
    """The Proplets that get the candidate."""
    measurements: tuple[Measurement, ...] = ()
    """What the gates have found of the latest candidate."""
    devices: DeviceCounts = DeviceCounts()
    tried: tuple[str, ...] = ()
    """The digests of the latest candidates. With no stable version, a rollback removes those."""
    undone: str | None = None
    """The last value of the annotation farshore.dev/undo that was carried out."""
    retried: str | None = None
    """The same for farshore.dev/retry."""
    observed_generation: int | None = None
    """The generation of the spec that the operator last saw."""


class Rollout(Object, frozen=True):
    """Brings a Model's version to devices, by way of canaries that evaluate it."""

    spec: RolloutSpec
    status: RolloutStatus = RolloutStatus()

    @property
    def reference(self) -> Reference | None:
        return Reference.parse(self.spec.model)

    @property
    def has_request(self) -> bool:
        """Whether an undo or a retry has yet to be carried out."""
        asked = tuple(map(self.metadata.annotations.get, (UNDO, RETRY)))
        return any(new not in (None, old) for new, old in zip(asked, self._done, strict=True))

    @property
    def can_undo(self) -> bool:
        """Only the rollout's first version may be undone by removing it from the devices."""
        status = self.status
        is_first = status.stable and set(status.tried) == {status.stable.digest}
        return bool(status.candidate or status.previous or is_first)

    @property
    def uses(self) -> list[Reference]:
        fixed = [self.reference] if self.reference and self.reference.version else []
        return [*fixed, *(each.reference for each in self._pins if each)]

    @property
    def payloads(self) -> list[str | None]:
        return [self.spec.app, self.spec.task_wasm_image, *map(payload_of, self._pins)]

    @property
    def _pins(self) -> tuple[Pin | None, ...]:
        return self.status.stable, self.status.candidate, self.status.previous

    @property
    def _done(self) -> tuple[str | None, ...]:
        return self.status.undone, self.status.retried


ROLLOUT = Kind(API_VERSION, "ModelRollout", "modelrollouts", Rollout)

_CLAIM_COLUMNS = (
    Column("Model", ".spec.modelRef"),
    Column("Version", ".status.model.version", "integer"),
    Column("Published", ".status.published"),
    AGE,
)
_ROLLOUT_COLUMNS = (
    Column("Model", ".spec.model"),
    Column("Phase", ".status.phase"),
    Column("Stable", ".status.stable.version", "integer"),
    Column("Candidate", ".status.candidate.version", "integer"),
    Column("Devices", ".status.devices.total", "integer"),
    AGE,
)
DEFINITIONS = [
    Definition(MODEL, (Column("Latest", ".status.latest", "integer"), AGE)),
    Definition(ROLLOUT, _ROLLOUT_COLUMNS),
    Definition(MODEL_CLAIM, _CLAIM_COLUMNS),
]
