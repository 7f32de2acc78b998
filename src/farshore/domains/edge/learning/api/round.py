"""The TrainingRound kind."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from farshore.domains.edge.api.task import Named, Natural, Timing
from farshore.domains.edge.learning.api.results import RoundMetrics, RunWarning
from farshore.domains.edge.learning.api.spec import (
    MOST_PARTICIPANTS,
    TrainingSpec,
)
from farshore.kube.objects import Model, Object, ObjectReference
from farshore.runtime.status import Status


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
