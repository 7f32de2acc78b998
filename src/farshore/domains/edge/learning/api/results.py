"""The metrics and warnings that both kinds keep in their status."""

from typing import Literal

from farshore.kube.objects import Model

MOST_LISTED_BUFFERS = 200
Stage = Literal["train", "evaluate"]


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
