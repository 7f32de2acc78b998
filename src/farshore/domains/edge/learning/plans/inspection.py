"""Has updates checked in the background, and turns what a task ended with into a participant."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from farshore.artifacts.refs import Ref
from farshore.core.errors import shorten, some_of
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.learning.api.round import Participant, ParticipantPhase, Round
from farshore.runtime.plan import Effect, Pool, Start

INSPECTIONS = Pool("inspection", size=4, timeout=3600)


@dataclass(frozen=True)
class UpdateSummary:
    """A good update, or the answer of a device that has no samples."""

    ref: str
    layout: str
    samples: int
    loss: float | None = None
    trainer_digest: str | None = None


Inspections = Mapping[str, UpdateSummary | str]
"""What was found in each update, by the key of its `Submission`. Text is an error."""


@dataclass(frozen=True)
class Submission:
    key: str
    update_ref: str | None
    model_ref: str
    """The model that it was trained from."""
    staleness: int = 0


@dataclass(frozen=True)
class Inspect(Effect):
    """Read and check updates. The outcome is `earlier`, with a finding added for each of them."""

    round: Round
    updates: tuple[Submission, ...]
    earlier: Inspections = field(default_factory=dict)

    def __str__(self) -> str:
        return f"inspect the updates of {some_of([each.key for each in self.updates])}"

    @property
    def start(self) -> Start:
        return Start(self.round, INSPECTIONS, (spec_key(self.round), self.updates), self)


def spec_key(round: Round) -> tuple[str, int]:
    """Return the first part of a background task's key, so that an edit discards its work."""
    return round.uid, round.metadata.generation


def inspected(participant: Participant, task: Task, finding: UpdateSummary | str) -> Participant:
    participant = replace(participant, timing=task.status.timing)
    if isinstance(finding, str):
        message = shorten(f"Its update was left out: {finding}", 300)
        return replace(participant, status=ParticipantPhase.REJECTED, message=message)
    if not finding.samples:
        return replace(participant, status=ParticipantPhase.SKIPPED, message="It has no samples")
    module = Ref.parse(task.status.module_ref)
    is_private = task.spec.training and task.spec.training.privacy
    return replace(
        participant,
        status=ParticipantPhase.COMPLETED,
        update_received=True,
        message=None,
        update_ref=finding.ref,
        layout=finding.layout,
        samples=None if is_private else finding.samples,
        loss=finding.loss,
        trainer_digest=module.digest if module else finding.trainer_digest,
    )


def failed(participant: Participant, task: Task) -> Participant:
    message = shorten(task.status.error or "Its task was skipped", 300)
    return replace(participant, status=ParticipantPhase.FAILED, message=message)
