"""The FederatedJob and TrainingRound kinds."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal

from msgspec import Meta

from farshore.artifacts.refs import Ref, all_of
from farshore.domains.edge.api.job import JobPhase
from farshore.domains.edge.api.task import Named, Natural, PropletSelector, Timing
from farshore.kube.objects import Model, Object, ObjectReference
from farshore.models.references import FILE_SUFFIXES, Pin, Reference, payload_of, uses_of
from farshore.runtime.status import Status

MOST_ROUNDS = 1000
MOST_PARTICIPANTS = 1000
MOST_LISTED_BUFFERS = 200
DEFAULT_STALENESS = 50
MODEL_SUFFIXES = FILE_SUFFIXES

Stage = Literal["train", "evaluate"]


class Aggregator(Model, frozen=True):
    """How the updates become one model."""

    algorithm: str = "fedavg"
    """fedavg, fedavgm, fedadam, median or trimmed-mean."""
    config: Any = None
    """The algorithm's settings."""
    buffers: Annotated[tuple[Annotated[str, Meta(max_length=256)], ...], Meta(max_length=64)] = ()
    """Name patterns, such as *.ema_*, of more tensors that are not trained. They are averaged by
    samples, with no optimizer or clipping, as running statistics and integers always are."""
    max_samples: Annotated[int, Meta(ge=1)] | None = None
    """A device that reports more samples is weighted as if it had this many."""

    def weight(self, samples: int) -> int:
        return min(samples, self.max_samples or samples)


class Differential(Model, frozen=True):
    """DP-FedAvg, which protects all of one device's data against whoever sees the models."""

    noise_multiplier: Annotated[float, Meta(ge=0.01, le=1e6)]
    """The deviation of the noise in each weight of a round's sum, as a multiple of clipNorm."""
    clip_norm: Annotated[float, Meta(ge=1e-12, le=1e12)]
    """Each update's step is scaled down to this Euclidean norm."""
    delta: Annotated[float, Meta(ge=1e-30, le=0.1)]
    """The chance that the bound epsilon does not hold. Keep it well below 1 over the devices."""
    max_epsilon: Annotated[float, Meta(ge=1e-6)] | None = None
    """The job stops before it would spend more."""
    sampling_rate: Annotated[float, Meta(ge=1e-6, le=1)] = 1
    """The chance with which each round draws each device, in secret."""


class SecureAggregation(Model, frozen=True):
    """SecAgg+, with which the operator learns only the sum of the updates."""

    min_participants: Annotated[int, Meta(ge=2, le=200)] = 3
    """No sum of fewer devices is revealed."""
    max_weight: Annotated[int, Meta(ge=1, le=2_000_000)] = 100_000
    """A device with more samples is weighted as if it had this many."""
    max_value: Annotated[float, Meta(ge=1e-12, le=1e12)] = 0.25
    """The bound on each weight's step, times the device's samples over maxWeight."""


class Privacy(Model, frozen=True):
    """What protects the devices' data."""

    differential: Differential | None = None
    """Noise on each round's sum, with an account."""
    secure_aggregation: SecureAggregation | None = None
    """Masks on each update, which cancel only in the sum."""
    frozen: Annotated[tuple[Annotated[str, Meta(max_length=256)], ...], Meta(max_length=64)] = ()
    """Name patterns of the tensors that are not trained. They are neither sent nor noised."""


class TrainingSpec(Model, frozen=True, kw_only=True):
    """What a job passes on to its rounds."""

    model_ref: str
    """The model to start from: model/NAME or model/NAME@3, a farshore:// reference, or any text
    for the guest to interpret."""
    task_wasm_image: str = ""
    """The training guest, as a Task's imageUrl. Without it or app, agents use --trainer."""
    app: str = ""
    """Python code to bring to the devices: what farshore app pack prints, or for farshore run a
    local .py file or folder. A device runs it only if its owner trusts it."""
    image_pull_secrets: tuple[Named, ...] = ()
    """For a registry that wants a login."""
    k_of_n: int | None = None
    """How many good updates end a round. If not given: all participants', or 10 under async."""
    min_updates: int | str | None = None
    """How many are enough at the timeout, or when no more can come: a number, or a share of those
    that end a round at once, such as 60%. With it, a round takes only devices that are ready."""
    timeout_seconds: Natural = 0
    """How long a round may wait for them, or under async each task may take; 0 is for ever."""
    hyperparams: Any = None
    """Any JSON, given to the guest as HYPERPARAMS."""
    env: dict[str, str] = {}
    """More of the guest's environment. A Python trainer gets it as env in its config."""
    aggregator: Aggregator = Aggregator()
    """How the updates become one model."""
    compression: Literal["none", "int8"] | None = None
    """With int8, devices send differences at 8 bits, and add what that loses to their next."""
    evaluate: bool | None = None
    """Whether devices measure each new model. By default, if they run Python with no privacy."""
    retain_model: bool = False
    """Whether the final model stays in the payload store when nothing refers to it any more."""
    privacy: Privacy | None = None
    """What protects the devices' data."""

    @property
    def has_model(self) -> bool:
        """Whether modelRef names a model of ours, and is not text for the guest."""
        is_file = self.model_ref.lower().endswith(MODEL_SUFFIXES)
        return bool(is_file or Ref.parse(self.model_ref) or Reference.prefixed(self.model_ref))

    @property
    def differential(self) -> Differential | None:
        return self.privacy.differential if self.privacy else None

    @property
    def secure(self) -> SecureAggregation | None:
        return self.privacy.secure_aggregation if self.privacy else None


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


class ParticipantPhase(StrEnum):
    PENDING = "Pending"
    RUNNING = "Running"
    COMPLETED = "Completed"
    FAILED = "Failed"
    REJECTED = "Rejected"
    STOPPED = "Stopped"
    SKIPPED = "Skipped"
    STALE = "Stale"


LEFT_OUT = (ParticipantPhase.FAILED, ParticipantPhase.REJECTED, ParticipantPhase.SKIPPED)
"""The phases of a participant that has answered, but with no update that can be used."""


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


class RunWarning(Model, frozen=True):
    """Something that did not stop the training, but may have affected the result."""

    reason: str
    """The cause, as a word for programs."""
    message: str
    """The cause, as a sentence for people."""


class Metric(Model, frozen=True, kw_only=True):
    """A number that the devices reported."""

    stage: Stage
    """Whether train or evaluate returned it."""
    name: str
    """Its name there."""
    value: float | None = None
    """The mean, weighted by samples. It is absent if no device gave a finite number."""
    devices: int
    """How many devices the mean covers."""
    samples: int
    """How many samples they have."""
    left_out: str | None = None
    """The devices that answered in this stage, but without a finite number of this name."""


class RoundMetrics(Model, frozen=True):
    """How good a round's model is. Each figure is a mean, weighted by samples."""

    loss: float | None = None
    """The loss on the data that the devices hold out."""
    accuracy: float | None = None
    """The accuracy on the same data, from 0 to 1."""
    train_loss: float | None = None
    """What the devices reported of their own training."""
    evaluation_error: str | None = None
    """How many evaluations failed, and so are missing from loss and accuracy, and why one did."""
    not_evaluated: str | None = None
    """The devices whose update was used, but whose evaluation is missing or has no samples."""
    metrics: tuple[Metric, ...] = ()
    """Every number that train and evaluate returned."""


class RoundRecord(RoundMetrics, frozen=True, kw_only=True):
    """A finished round."""

    round: int
    """Its number, from 1."""
    participants: int
    """How many updates were aggregated."""
    samples: int
    """How many samples they were trained on."""
    duration_seconds: float
    """How long it took."""
    left_out: str | None = None
    """The participants that failed, had no samples, or whose update was rejected."""
    not_aggregated: str | None = None
    """Every participant that the model and the metrics leave out, late ones included."""
    retries: int | None = None
    """How many earlier tries had too few updates."""
    mean_staleness: float | None = None
    """Under async, how many rounds old its updates were, on average."""
    stale_updates: int | None = None
    """How many more updates were dropped as older than maxStaleness."""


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
        is_file = self.spec.model_ref.lower().endswith(MODEL_SUFFIXES)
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


class StepMessage(Model, frozen=True):
    """A ServerApp's message to one device."""

    content_ref: str
    """Where the payload store keeps its records."""
    envelope: str
    """Its type and other metadata, as JSON."""


class FlowerStep(Model, frozen=True):
    """One batch of a ServerApp's messages."""

    fingerprint: str
    """A digest of them all."""
    messages: dict[str, StepMessage]
    """The messages, by Proplet."""
    opens_round: bool = False
    """Whether it is the first training step of one of the app's rounds."""


class RoundSpec(TrainingSpec, frozen=True, kw_only=True):
    """Who trains which model."""

    round_id: str
    """round-N, given to the guest as ROUND_ID."""
    federated_job_ref: Named
    """The job that the round belongs to."""
    participants: Annotated[tuple[str, ...], Meta(max_length=MOST_PARTICIPANTS)]
    """The names of the Proplets that take part. An asynchronous round has none."""
    population: int | None = None
    """Under differential privacy, how many devices the participants were drawn from."""
    step: FlowerStep | None = None
    """If given, the round only delivers these messages, and gathers the replies."""
    max_staleness: Natural | None = None
    """If given, the round is asynchronous, and takes the next updates of its job's tasks."""
    experiment_id: str = ""
    """The job's experimentId."""
    optimizer_state_ref: str | None = None
    """What the aggregator carried out of the round before."""


class Participant(Model, frozen=True):
    """One device's part in the round."""

    proplet_id: str
    """The name of its Proplet."""
    task_ref: ObjectReference | None = None
    """The Task that trains there."""
    status: str = ""
    """Pending, Running, Completed, Failed, Rejected, Stopped, Stale, or Skipped (no samples)."""
    update_received: bool = False
    """Whether a good update has come."""
    message: str | None = None
    """What it waits for, or why it was left out."""
    update_ref: str | None = None
    """Where the payload store keeps its update."""
    layout: str | None = None
    """A hash of the names and shapes in its update."""
    samples: int | None = None
    """How many samples it trained on."""
    loss: float | None = None
    """The loss that it reported of its training."""
    trainer_digest: str | None = None
    """The digest of the trainer or module that made its update."""
    timing: Timing | None = None
    """How long its task took."""
    model_ref: str | None = None
    """In an asynchronous round, the model that it was trained from."""
    staleness: int | None = None
    """How many rounds older that is than the round's own model."""
    finished_stages: int = 0
    """How many of the two stages before training it has finished, under secure aggregation."""


class RoundPhase(StrEnum):
    PENDING = "Pending"
    RUNNING = "Running"
    AGGREGATING = "Aggregating"
    COMPLETED = "Completed"
    FAILED = "Failed"

    @property
    def ended(self) -> bool:
        return self in (RoundPhase.COMPLETED, RoundPhase.FAILED)


class RoundStatus(Status, frozen=True):
    """The round's observed state."""

    phase: RoundPhase = RoundPhase.PENDING
    """Running until enough updates are in, then Aggregating, which includes the evaluation."""
    start_time: datetime | None = None
    """When the round started."""
    finished_stages: int = 0
    """How many stages of secure aggregation are over, of keys, shares and input."""
    stage_time: datetime | None = None
    """When the present one began."""
    progress_time: datetime | None = None
    """In a round of over 20, when the participants were last brought up to date."""
    aggregation_time: datetime | None = None
    """When its model was stored."""
    end_time: datetime | None = None
    """When it ended."""
    updates_received: int = 0
    """How many good updates have come."""
    updates_required: int = 0
    """How many are needed."""
    aggregated_model_ref: str | None = None
    """The new global model."""
    optimizer_state_ref: str | None = None
    """What the aggregator carries into the next round."""
    device_metrics_ref: str | None = None
    """Where the payload store keeps what each device reported of its training, besides loss."""
    participants: tuple[Participant, ...] = ()
    """Each device's part."""
    measures: RoundMetrics | None = None
    """How good the new model is."""
    buffers: tuple[str, ...] = ()
    """The first 200 of the tensors that were averaged with no optimizer or clipping."""
    buffer_count: int | None = None
    """How many such tensors there are."""
    warnings: tuple[RunWarning, ...] = ()
    """What may have affected the result. Only the latest of each reason is kept."""


class Round(Object, frozen=True):
    """One round of a FederatedJob: train on the devices, aggregate, evaluate."""

    spec: RoundSpec
    status: RoundStatus = RoundStatus()

    @property
    def is_async(self) -> bool:
        return self.spec.max_staleness is not None

    @property
    def number(self) -> int:
        digits = self.spec.round_id.rpartition("-")[2]
        return int(digits) if digits.isdecimal() and len(digits) < 10 else 1

    @property
    def payloads(self) -> list[str | None]:
        spec, status = self.spec, self.status
        given = spec.model_ref, spec.task_wasm_image, spec.app, spec.optimizer_state_ref
        produced = (
            status.aggregated_model_ref,
            status.optimizer_state_ref,
            status.device_metrics_ref,
        )
        taken = (ref for each in status.participants for ref in (each.update_ref, each.model_ref))
        return [*given, *produced, *taken]
