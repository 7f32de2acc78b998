"""The FederatedJob kind."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta

from farshore.artifacts.refs import all_of
from farshore.domains.edge.api.job import JobPhase
from farshore.domains.edge.api.task import Natural, PropletSelector
from farshore.domains.edge.learning.api.results import RoundRecord, RunWarning
from farshore.domains.edge.learning.api.spec import (
    MOST_PARTICIPANTS,
    TrainingSpec,
)
from farshore.kube.objects import Model, Object
from farshore.models.references import FILE_SUFFIXES, Pin, Reference, payload_of, uses_of
from farshore.runtime.status import Status

MOST_ROUNDS = 1000
DEFAULT_STALENESS = 50


class Member(Model, frozen=True):
    """A device that takes part."""

    proplet_id: str
    """The name of its Proplet."""


class Rounds(Model, frozen=True):
    """How many rounds there are."""

    total: int
    """Their number. Raising it continues a job that has completed or failed."""
    strategy: str = ""
    """sequential, the default; or async, in which devices do not wait for each other."""
    max_staleness: Natural | None = None
    """Under async, an update that is more rounds old than this is dropped; 50 if not given."""
    backoff_limit: Natural | None = None
    """How often a round with too few updates is tried again. If not given: 6 times with
    minUpdates or under async, and otherwise never."""


class Flower(Model, frozen=True):
    """Where a Flower app's ServerApp runs."""

    server_image: str = ""
    """An image with Farshore and all that the app needs. Without it, the operator's own is used,
    and the app's dependencies are installed as it starts."""
    server_user: Annotated[int, Meta(ge=1, le=2**31 - 1)] | None = None
    """The user id of its pod, for an image that would run as root."""
    server_resources: Any = None
    """The requests and limits of its container."""


class FederatedSpec(TrainingSpec, frozen=True, kw_only=True):
    """What to train, where and for how long."""

    experiment_id: str
    """A caption, given to the guest as FL_JOB_ID."""
    rounds: Rounds
    """How many rounds there are."""
    flower: Flower | None = None
    """Given if app is a Flower app. Its ServerApp then decides the rounds, and hyperparams
    overrides its run config."""
    participants: Annotated[tuple[Member, ...], Meta(max_length=MOST_PARTICIPANTS)] = ()
    """The devices that take part."""
    participant_selector: PropletSelector | None = None
    """In place of participants: each round takes the running Proplets that match."""
    participants_per_round: Annotated[int, Meta(ge=1, le=MOST_PARTICIPANTS)] | None = None
    """How many participants each round samples, or async keeps busy; all if not given."""
    publish: str = ""
    """The Model that gets the final model as a new version, each time that the job completes."""
    seed: int = 0
    """Decides the samples."""
    rounds_history_limit: Annotated[int, Meta(ge=1)] = 10
    """How many finished TrainingRounds, with their tasks and models, are kept."""

    @property
    def is_async(self) -> bool:
        return self.rounds.strategy == "async"

    @property
    def retry_limit(self) -> int:
        usual = 6 if self.is_async or self.secure or self.min_updates is not None else 0
        return usual if self.rounds.backoff_limit is None else self.rounds.backoff_limit

    @property
    def tolerates_absence(self) -> bool:
        """Whether rounds take the devices that are ready, and wait for enough with no limit."""
        is_optional = self.is_async or self.min_updates is not None or self.flower is not None
        return is_optional or self.privacy is not None or self.retry_limit > 0


class MemberStatus(Model, frozen=True):
    """A participant of the current round."""

    proplet_id: str
    """The name of its Proplet."""
    status: str = ""
    """Pending, Running, Completed, Failed, Rejected, Stopped, Stale, or Skipped (no samples)."""
    last_update: datetime | None = None
    """When its latest good update came."""
    message: str | None = None
    """What it waits for, or why it was left out."""
    trainer_digest: str | None = None
    """The digest of the trainer or module that made its update."""


class FlowerStatus(Model, frozen=True):
    """How far a Flower app has come."""

    nodes: tuple[str, ...]
    """Its Proplets, in the order of their partition-id. They are fixed when it starts."""
    attempt: int = 0
    """How many times the job has been retried."""
    journal: tuple[str, ...] = ()
    """For each finished step, the digest of the payload that lists its replies."""
    log_ref: str | None = None
    """Where the payload store keeps the end of the ServerApp's log."""


class Charge(Model, frozen=True):
    """Rounds whose noise has been paid for."""

    noise_multiplier: float
    """Their noiseMultiplier."""
    sampling_rate: float
    """Their samplingRate."""
    rounds: int
    """How many they are, with those that failed afterwards."""


class PrivacyStatus(Model, frozen=True, kw_only=True, omit_defaults=False):
    """The account of a job with differential privacy."""

    epsilon: float = 0
    """What the job has spent so far."""
    delta: float = 0
    """The delta at which epsilon holds."""
    epsilon_without_sampling: float | None = None
    """Where devices are sampled: the bound against whoever sees who took part."""
    covers: str = ""
    """What these figures protect, and against whom."""
    population: int
    """How many devices the job fixed when it started."""
    population_ref: str
    """Where the payload store keeps their names."""
    charges: tuple[Charge, ...] = ()
    """What epsilon is computed from."""
    charged_round: str = ""
    """The UID and generation of the last round that was charged."""
    spent_at_generation: int | None = None
    """The generation of the spec under whose maxEpsilon the job has stopped."""


class FederatedStatus(Status, frozen=True):
    """The training's observed state."""

    phase: JobPhase = JobPhase.PENDING
    """Running until the last round has completed, or one has failed."""
    current_round: int = 0
    """The round under way, from 1."""
    completed_rounds: int = 0
    """How many have completed."""
    round_retries: int | None = None
    """How many times the round under way has been tried again."""
    app_ref: str | None = None
    """The app that the devices are given, with its digest."""
    flower: FlowerStatus | None = None
    """How far a Flower app has come."""
    privacy: PrivacyStatus | None = None
    """The account of a job with differential privacy."""
    model: Pin | None = None
    """The version that the job has fixed, if its modelRef names a Model."""
    published: str | None = None
    """The version that its final model became, as NAME@VERSION."""
    initial_model_ref: str | None = None
    """The stored model that round 1 started from."""
    aggregated_model_ref: str | None = None
    """The latest global model."""
    optimizer_state_ref: str | None = None
    """What the aggregator carries from round to round."""
    participants: tuple[MemberStatus, ...] = ()
    """The participants of the current round."""
    rounds: tuple[RoundRecord, ...] = ()
    """The finished rounds. Archived ones are summaries, without their lists of metrics."""
    archived_rounds: int = 0
    """How many rounds, from the first, have their whole record in the payload store."""
    history_refs: tuple[str, ...] = ()
    """Where the store keeps those records. farshore metrics reads them."""
    participation_ref: str | None = None
    """Where it keeps each device's share, metrics and times, for farshore metrics --by-device."""
    stale_updates: int | None = None
    """How many updates the finished rounds have dropped as older than maxStaleness."""
    buffers: tuple[str, ...] = ()
    """The first 200 of the tensors that were averaged with no optimizer or clipping."""
    buffer_count: int | None = None
    """How many such tensors there are."""
    warnings: tuple[RunWarning, ...] = ()
    """What may have affected the result. Only the latest of each reason is kept."""
    total_rounds: int | None = None
    """The spec's rounds.total, as the operator last saw it."""
    observed_generation: int | None = None
    """The generation of the spec that the operator last saw."""


class FederatedJob(Object, frozen=True):
    """Trains one model in rounds, on data that stays on the devices."""

    spec: FederatedSpec
    status: FederatedStatus = FederatedStatus()

    @property
    def payloads(self) -> list[str | None]:
        spec, status = self.spec, self.status
        produced = status.initial_model_ref, status.aggregated_model_ref, status.optimizer_state_ref
        population = status.privacy.population_ref if status.privacy else None
        records = status.participation_ref, population, *status.history_refs
        given = (
            spec.model_ref,
            spec.task_wasm_image,
            spec.app,
            status.app_ref,
            payload_of(status.model),
        )
        # A replay needs every reply, and even a failed job may be retried.
        is_replayable = status.flower and status.phase is not JobPhase.COMPLETED
        log = status.flower.log_ref if status.flower else None
        flower = all_of(self.uid) if is_replayable else log
        return [*given, *produced, *records, flower]

    @property
    def uses(self) -> list[Reference]:
        return uses_of(self.status.model, self.spec.model_ref)

    @property
    def awaited_model(self) -> Reference | None:
        """Return the Model whose version the job has yet to fix."""
        is_open = not (self.started or self.status.model or self.status.phase.ended)
        return Reference.prefixed(self.spec.model_ref) if is_open else None

    @property
    def first_model(self) -> str:
        """The spec's modelRef, or what the Model or the file that it names has become."""
        if self.status.model and Reference.prefixed(self.spec.model_ref):
            return self.status.model.ref
        is_file = self.spec.model_ref.lower().endswith(FILE_SUFFIXES)
        return (is_file and self.status.initial_model_ref) or self.spec.model_ref

    @property
    def started(self) -> bool:
        return self.status.current_round > 0

    @property
    def extended(self) -> bool:
        """Whether the job has ended, and rounds.total has since been set to give it a new end."""
        status, total = self.status, self.spec.rounds.total
        spent_at = status.privacy.spent_at_generation if status.privacy else None
        if self.spec.flower or spent_at == self.metadata.generation:
            return False
        if status.phase is JobPhase.FAILED:
            was = total if status.total_rounds is None else status.total_rounds
            return total > was or 0 < total <= status.completed_rounds < was
        return status.phase is JobPhase.COMPLETED and 0 < status.completed_rounds < total
