"""The PropellerJob kind."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta

from farshore.domains.edge.api.proplet import NonEmpty
from farshore.domains.edge.api.task import Natural, TaskSpec
from farshore.kube.objects import Model, Object
from farshore.runtime.status import Status

MOST_TASKS = 1000


class JobSpec(Model, frozen=True):
    """The tasks and their order."""

    name: NonEmpty
    """A caption."""
    execution_mode: Literal["parallel", "sequential", "configurable"] = "configurable"
    """sequential creates each task when the one before has ended. The other modes create all at
    once. dependsOn holds in every mode."""
    tasks: Annotated[tuple[TaskSpec, ...], Meta(max_length=MOST_TASKS)] = ()
    """The tasks to create, each named after the job and its own name."""
    task_refs: Annotated[tuple[str, ...], Meta(max_length=MOST_TASKS)] = ()
    """Tasks that exist apart from the job, and that count towards its outcome."""
    fail_fast: bool = False
    """Whether the first failure cancels the job's other tasks, but for runIf: failure ones."""
    ttl_seconds_after_finished: Natural | None = None
    """How long after its end the job is deleted, with its tasks."""


class JobPhase(StrEnum):
    PENDING = "Pending"
    RUNNING = "Running"
    COMPLETED = "Completed"
    FAILED = "Failed"

    @property
    def ended(self) -> bool:
        return self in (JobPhase.COMPLETED, JobPhase.FAILED)


class JobStatus(Status, frozen=True):
    """The job's observed state."""

    phase: JobPhase = JobPhase.PENDING
    """Running until all tasks have ended; then Failed if any failed or was interrupted."""
    task_count: int = 0
    """Its tasks, those in taskRefs included."""
    completed_count: int = 0
    """Tasks that completed."""
    failed_count: int = 0
    """Tasks that failed."""
    skipped_count: int = 0
    """Tasks that were skipped."""
    interrupted_count: int = 0
    """Tasks that were interrupted."""
    created_at: datetime | None = None
    """When the job was created."""
    updated_at: datetime | None = None
    """When this status last changed."""
    start_time: datetime | None = None
    """When the job started."""
    finish_time: datetime | None = None
    """When it ended."""


class Job(Object, frozen=True):
    """Tasks that run together and have one outcome."""

    spec: JobSpec
    status: JobStatus = JobStatus()

    @property
    def payloads(self) -> list[str | None]:
        return [spec.image_url for spec in self.spec.tasks]
