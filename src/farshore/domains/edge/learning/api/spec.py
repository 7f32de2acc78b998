"""The settings of training, which a FederatedJob passes on to its TrainingRounds."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from farshore.artifacts.refs import Ref
from farshore.domains.edge.api.task import Named, Natural
from farshore.formats.names import strategy_name
from farshore.kube.objects import Model
from farshore.models.references import FILE_SUFFIXES, Reference

MOST_PARTICIPANTS = 1000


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

    @property
    def strategy_name(self) -> str:
        return strategy_name(self.algorithm)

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
        is_file = self.model_ref.lower().endswith(FILE_SUFFIXES)
        return bool(is_file or Ref.parse(self.model_ref) or Reference.prefixed(self.model_ref))

    @property
    def differential(self) -> Differential | None:
        return self.privacy.differential if self.privacy else None

    @property
    def secure(self) -> SecureAggregation | None:
        return self.privacy.secure_aggregation if self.privacy else None
