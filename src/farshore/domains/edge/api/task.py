"""The Task kind."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from farshore.core.content import format_size
from farshore.domains.edge.api.metrics import Usage
from farshore.domains.edge.api.proplet import Resources
from farshore.kube.objects import Model, Object
from farshore.models.references import Pin, Reference, payload_of, uses_of
from farshore.runtime.crd import ValidationRule
from farshore.runtime.status import Status

Seconds = Annotated[int, Meta(ge=1, le=2**31 - 1)]
Natural = Annotated[int, Meta(ge=0, le=2**31 - 1)]

CANCEL = "farshore/cancel"
"""A task with this annotation is stopped, or never started. Its value says why."""


class Named(Model, frozen=True):
    """An object in the same namespace."""

    name: str = ""
    """Its name."""


class Int8(Model, frozen=True):
    """What a device needs to send differences at 8 bits."""

    state_ref: str | None = None
    """The aggregator's state, which says which of the device's updates was used last."""
    buffers: tuple[str, ...] = ()
    """The job's name patterns for buffers, which are not rounded."""


class PrivacyStep(Model, frozen=True):
    """What a private round asks of a device."""

    differential: bool = False
    """Whether the round has differential privacy."""
    frozen: tuple[str, ...] = ()
    """The job's name patterns for tensors that are not sent."""
    buffers: tuple[str, ...] = ()
    """The job's name patterns for buffers."""
    request: str = ""
    """For a stage of secure aggregation, its request as JSON. It holds no secret."""


class RoundStep(Model, frozen=True):
    """A task's part in a federated round."""

    model_ref: str
    """The global model."""
    evaluate: bool = False
    """Whether to measure the model, and not to train it."""
    int8: Int8 | None = None
    """Set if the update is to be compressed."""
    app: Literal["trainer", "flower"] | None = None
    """Set if imageUrl is a signed Python app. For a Flower app, modelRef is a message's content."""
    privacy: PrivacyStep | None = None
    """Set in a private round."""


class PropletSelector(Model, frozen=True):
    """Which Proplets of the task's namespace may run it."""

    proplet_id: str = ""
    """The name of the one Proplet to use. The other filters are then not applied."""
    match_labels: dict[str, str] = {}
    """Labels that the Proplet must all have."""
    match_device_types: tuple[str, ...] = ()
    """Device types, of which the Proplet must have one."""
    match_capabilities: tuple[str, ...] = ()
    """Capabilities that the Proplet must all have."""


class Monitoring(Model, frozen=True):
    """What the device measures while the task runs."""

    enabled: bool = False
    """Whether to measure at all."""
    interval: str = ""
    """The time between samples; 10s if not given."""
    collect_cpu: bool = False
    """Whether to measure CPU use."""
    collect_memory: bool = False
    """Whether to measure memory use."""
    collect_disk_io: bool = False
    """Whether to measure disk traffic."""
    collect_threads: bool = False
    """Whether to count threads."""
    collect_file_descriptors: bool = False
    """Whether to count open files."""
    export_to_mqtt: bool = False
    """Whether to send the samples to the operator."""
    retain_history: bool = False
    """Whether the device keeps earlier samples."""
    history_size: int = 0
    """How many samples it keeps."""


class TaskSpec(Model, frozen=True):
    """What to run, where and when."""

    rules: ClassVar = [
        ValidationRule(
            "has(self.file) || has(self.imageUrl) || has(self.training)",
            "a task needs a module: file or imageUrl",
        )
    ]

    name: Annotated[str, Meta(min_length=1, max_length=253)]
    """A caption. Within a job, it is the name by which other tasks depend on this one."""
    file: str = ""
    """The module, in base64. It takes precedence over imageUrl."""
    image_url: str = ""
    """The module, as an OCI reference or an http(s) address."""
    image_pull_secrets: tuple[Named, ...] = ()
    """Secrets of type kubernetes.io/dockerconfigjson, for a registry that wants a login."""
    module_digest: Annotated[str, Meta(pattern="^(sha256:[0-9a-f]{64})?$")] = ""
    """What the module that imageUrl names must hash to, as sha256:HEX."""
    fetch_on_device: bool = False
    """Whether to leave imageUrl to the device, for an address that the operator can't reach."""
    function_name: str = ""
    """The export to call. Without it: the task's own name, else main, _start or run."""
    inputs: tuple[int | str, ...] = ()
    """The function's arguments. $(tasks.NAME.results) stands for a dependency's result."""
    env: dict[str, str] = {}
    """The guest's environment. Values may take a dependency's result, as inputs do."""
    cli_args: tuple[str, ...] = ()
    """Flags for a stock proplet's external runtime."""
    model_ref: str = ""
    """A Model that the guest reads from its stdin, as model/NAME or model/NAME@3."""
    daemon: bool = False
    """Whether the guest runs until the task is deleted. The task completes at its launch."""

    proplet_selector: PropletSelector = PropletSelector()
    """Which Proplets may run the task."""
    preferred_proplet_type: Literal["k8s", "external", "any"] = "any"
    """The only type of Proplet that may run the task."""
    resource_requirements: Resources = Resources()
    """What the task takes, while it runs, of its Proplet's resources."""
    priority: Annotated[int, Meta(ge=0, le=100)] = 50
    """Among tasks that wait for capacity, the highest priority goes first. 0 counts as 50."""
    broadcast: bool = False
    """Whether to run on every matching Proplet."""

    depends_on: tuple[str, ...] = ()
    """Tasks that must have ended before this one starts."""
    run_if: Literal["success", "failure"] | None = None
    """success (the default) runs the task if all its dependencies completed, failure if any did
    not. Otherwise it is skipped."""
    workflow_id: str = ""
    """Free text that groups tasks."""
    job_id: str = ""
    """The UID of the job that made the task."""

    schedule: str = ""
    """When to run, as five cron fields."""
    is_recurring: bool = False
    """Whether to run at every tick of the schedule, and not only at the first."""
    timezone: str = ""
    """The schedule's IANA time zone; UTC if not given."""
    restart_policy: str = ""
    """Never (the default); OnInterruption, to try again if the device was at fault; or OnFailure,
    also if the guest was. Always is OnFailure, but relaunches a daemon without limit."""
    backoff_limit: Natural = 3
    """How many times to try again."""
    ttl_seconds_after_finished: Natural | None = None
    """How long after its end the task is deleted. A job's tasks go with the job instead."""
    active_deadline_seconds: Seconds | None = None
    """How long an attempt may take before it is stopped and fails."""

    kind: Literal["standard", "federated"] = "standard"
    """Passed to the device."""
    mode: Literal["infer", "train"] | None = None
    """Passed to the device."""
    metadata: Any = None
    """Any JSON, passed to the device."""
    encrypted: bool = False
    """Whether the image is encrypted for a trusted execution environment."""
    kbs_resource_path: str = ""
    """Where the key broker keeps an encrypted image's key."""
    hal_storage_path: str = ""
    """Where the device keeps the guest's hardware-layer storage."""
    monitoring_profile: Monitoring | None = None
    """What the device measures while the task runs."""
    training: RoundStep | None = None
    """Set by a TrainingRound."""

    @property
    def recurs(self) -> bool:
        return self.is_recurring and bool(self.schedule)

    @property
    def restarts(self) -> bool:
        return self.restart_policy in ("OnInterruption", "OnFailure", "Always")

    @property
    def makes_update(self) -> bool:
        return self.training is not None and not self.training.evaluate

    @property
    def rank(self) -> int:
        return self.priority or 50


class Phase(StrEnum):
    PENDING = "pending"
    SCHEDULED = "scheduled"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    SKIPPED = "skipped"
    INTERRUPTED = "interrupted"

    @property
    def waiting(self) -> bool:
        return self in (Phase.PENDING, Phase.SCHEDULED)

    @property
    def ended(self) -> bool:
        return not self.waiting and self is not Phase.RUNNING


_UNSTARTED_EXITS = {Phase.RUNNING, Phase.COMPLETED, Phase.FAILED, Phase.SKIPPED}
NEXT_PHASES = {
    Phase.PENDING: {Phase.SCHEDULED, *_UNSTARTED_EXITS},
    Phase.SCHEDULED: _UNSTARTED_EXITS,
    Phase.RUNNING: {Phase.COMPLETED, Phase.FAILED, Phase.INTERRUPTED},
    Phase.COMPLETED: {Phase.PENDING, Phase.INTERRUPTED},  # The latter is for a lost daemon.
    Phase.FAILED: {Phase.PENDING},
    Phase.INTERRUPTED: {Phase.PENDING},
    Phase.SKIPPED: {Phase.PENDING},  # This happens only at a recurring task's next tick.
}


class Target(Model, frozen=True):
    """One of the devices that a broadcast runs on."""

    proplet: str
    """The Proplet's name."""
    task: str
    """The Task that runs there, and holds the full result or error."""
    phase: Phase | None = None
    """That task's phase, once it has ended."""
    error: str | None = None
    """The beginning of its error."""


class LastRun(Model, frozen=True):
    """How a recurring task's run before this one ended."""

    phase: Phase
    """Its final phase."""
    finished_at: datetime | None = None
    """When it ended."""
    results: Any = None
    """Its result."""
    results_ref: str | None = None
    """The reference of its result, if that is in the payload store."""
    error: str | None = None
    """Its error, if it failed."""


class PastRun(Model, frozen=True):
    """An earlier run of a recurring task, without its result."""

    phase: Phase
    """Its final phase."""
    started_at: datetime | None = None
    """When its last attempt was assigned."""
    finished_at: datetime | None = None
    """When it ended."""
    error: str | None = None
    """The beginning and end of its error."""


class Transfer(Model, frozen=True):
    """How far a large input or result has come."""

    direction: Literal["Download", "Upload"]
    """Which way it moves, as the device sees it."""
    bytes: int
    """How much has arrived."""
    total_bytes: int
    """Its size."""
    last_progress_time: datetime
    """When more of it last arrived."""

    @property
    def is_done(self) -> bool:
        return self.bytes >= self.total_bytes

    def __str__(self) -> str:
        return f"{self.direction}ed {format_size(self.bytes)} of {format_size(self.total_bytes)}"


class Timing(Model, frozen=True):
    """How long a training task took. Only our agent reports the parts."""

    total_seconds: float
    """From its assignment until its update was in the payload store."""
    fetch_seconds: float | None = None
    """For the device to get the model and the module."""
    train_seconds: float | None = None
    """For the trainer or guest to run, without any wait for a worker."""
    send_seconds: float | None = None
    """The time in which the device did not have the task. Most of it is the upload."""


class TaskStatus(Status, frozen=True):
    """The task's observed state."""

    phase: Phase = Phase.PENDING
    """pending, then running, then completed, failed or interrupted; or else skipped."""
    attempt: int = 0
    """How many times the task has been started."""
    assigned_proplet: str | None = None
    """The device that was given the latest attempt."""
    entity_id: str | None = None
    """That device's id in messages."""
    proplet_name: str | None = None
    """The name of that device's Proplet."""
    results: Any = None
    """What the guest returned or printed. For a broadcast, that of each Proplet by name."""
    results_ref: str | None = None
    """In place of results: where the payload store keeps a large result."""
    module_ref: str | None = None
    """Where the payload store keeps what imageUrl named at the latest attempt."""
    model: Pin | None = None
    """The version of the spec's modelRef that this run has fixed."""
    devices: tuple[Target, ...] | None = None
    """Where a broadcast runs, and how it went there."""
    batch_job: str | None = None
    """The batch Job that runs the latest attempt, if no device does."""
    retries: int = 0
    """How many times this run has been tried again."""
    retry_at: datetime | None = None
    """When the next try is due."""
    last_run: LastRun | None = None
    """How a recurring task's run before this one ended."""
    recent_runs: tuple[PastRun, ...] | None = None
    """Up to ten runs before this one, the latest first."""
    schedule: str | None = None
    """The schedule and time zone from which nextRun was computed."""
    error: str | None = None
    """Why the task failed or was interrupted."""
    created_at: datetime | None = None
    """When the task was created."""
    updated_at: datetime | None = None
    """When the phase last changed."""
    started_at: datetime | None = None
    """When the latest attempt was assigned."""
    finished_at: datetime | None = None
    """When it ended."""
    next_run: datetime | None = None
    """When the task is next due."""
    latest_metrics: Usage | None = None
    """The guest's latest resource usage."""
    transfer: Transfer | None = None
    """The attempt's latest transfer that took more than a few seconds."""
    install_end_time: datetime | None = None
    """When the device had installed the app's dependencies, or at the latest will have. Deadlines
    count from then."""
    timing: Timing | None = None
    """How long a round's training took."""

    def moved_to(self, phase: Phase, now: datetime) -> Self:
        if phase not in NEXT_PHASES[self.phase]:
            raise ValueError(f"a task cannot go from {self.phase} to {phase}")
        return replace(self, phase=phase, updated_at=now, finished_at=now if phase.ended else None)


class Task(Object, frozen=True):
    """A call of a WebAssembly module on a device."""

    spec: TaskSpec
    status: TaskStatus = TaskStatus()

    def attempt_id(self, attempt: int | None = None) -> str:
        """Return an attempt's id in messages. The first is the bare UID, as upstream's are."""
        attempt = self.status.attempt if attempt is None else attempt
        return self.uid if attempt <= 1 else f"{self.uid}-{attempt}"

    @property
    def device(self) -> str | None:
        """Return the latest attempt's device. Upstream's operator sets only `assignedProplet`."""
        status = self.status
        return None if status.batch_job else status.entity_id or status.assigned_proplet

    @property
    def runs_on(self) -> bool:
        """Whether the task is a daemon that has completed at its launch and still runs."""
        return self.spec.daemon and self.status.phase is Phase.COMPLETED

    @property
    def occupied_device(self) -> str | None:
        """Return the device on which the task's guest should be running now, if any."""
        return self.device if self.status.phase is Phase.RUNNING or self.runs_on else None

    @property
    def payloads(self) -> list[str | None]:
        model = self.spec.training.model_ref if self.spec.training else None
        status = self.status
        earlier = status.last_run.results_ref if status.last_run else None
        given = self.spec.image_url, model, payload_of(status.model), status.module_ref
        return [*given, status.results_ref, earlier]

    @property
    def uses(self) -> list[Reference]:
        return uses_of(self.status.model, self.spec.model_ref) if self.spec.model_ref else []

    @property
    def awaited_model(self) -> Reference | None:
        is_open = self.spec.model_ref and self.status.phase.waiting and not self.status.model
        return Reference.parse(self.spec.model_ref) if is_open else None
