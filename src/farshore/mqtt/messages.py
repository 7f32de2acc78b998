"""The messages of the proplet protocol.

Stock peers ignore keys that they don't know, so Farshore's additions travel in the same messages;
they are marked "Ours". Stock peers disagree on null, absent and empty, so reading accepts all three
and writing uses the form that the Rust proplet takes.
"""

from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

LARGEST_RESULT = 100 * 2**20
"""The most bytes that a result may have, as JSON."""

LONGEST_INSTALL_SECONDS = 3600
APPS = "apps"
"""An agent with this feature takes a Python app as a task's module."""

PRIVACY = "privacy"
"""An agent with this feature takes part in secure aggregation."""

MODELS = "models"
"""An agent with this feature holds the models of rollouts, and gives a task its model."""
MOST_MODELS = 64

LOGS = "logs"
"""An agent with this feature answers a `LogRequest`."""

ROUND_VARIABLES = frozenset(
    {
        *("ROUND_ID", "MODEL_URI", "HYPERPARAMS", "PROPLET_ID", "TASK_ID"),
        *("FL_JOB_ID", "FL_ROUND", "FL_PHASE", "FL_GLOBAL_VERSION", "FL_REPEAT"),
    }
)
"""The variables that the operator sets in a round's `start`, whatever the job's `env` says."""
MODEL_VARIABLES = frozenset(
    {
        *("MODEL_DATA", "FL_GLOBAL_UPDATE_B64", "FL_GLOBAL_UPDATE_FORMAT"),
        *("MODEL_REGISTRY_URL", "MANAGER_COORDINATOR_URL"),
    }
)
"""The variables through which a guest or a stock proplet may get the model."""
TRAINER_CONFIG = ("round", "proplet_id", "model_uri", "data")
"""The keys that our agent sets in a trainer's `config`, whatever the job's `hyperparams` say."""

Id = Annotated[str, Meta(min_length=1, max_length=256)]
Text = Annotated[str, Meta(max_length=1024)]
Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Digest = Annotated[str, Meta(pattern=r"^sha256:[0-9a-f]{64}\Z")]
Percent = Annotated[float, Meta(ge=0, le=1e9)]
Seconds = Annotated[float, Meta(ge=0, le=1e9)]
SLOWEST_PACE = 600
PaceSeconds = Annotated[int, Meta(ge=0, le=SLOWEST_PACE)]


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class MonitoringProfile(Message, frozen=True):
    """What to measure. No field has a default, as the Rust proplet drops a task that lacks one."""

    enabled: bool
    interval: int
    collect_cpu: bool
    collect_memory: bool
    collect_disk_io: bool
    collect_threads: bool
    collect_file_descriptors: bool
    export_to_mqtt: bool
    retain_history: bool
    history_size: int


class Blob(Message, frozen=True):
    """Ours: content that a device asks for in chunks, unless it has it already."""

    digest: Digest
    size: Count


class Compression(Message, frozen=True):
    """Ours: send differences at 8 bits, with error feedback."""

    job: Text
    """What identifies the job, for whose next round the rounding errors are kept."""
    last_used: Digest | None = None
    """The device's latest update that went into a model. Only its errors are still owed."""
    buffers: tuple[str, ...] = ()
    """The job's name patterns for buffers, which are not rounded."""


class Privacy(Message, frozen=True):
    """Ours: what a private round asks of the device."""

    differential: bool = False
    frozen: tuple[str, ...] = ()
    buffers: tuple[str, ...] = ()
    request: str = ""
    """For a stage of secure aggregation, its request as JSON."""


class Training(Message, frozen=True):
    """Ours: the task is part of a federated round."""

    model: Blob | None = None
    """The global model, as safetensors."""
    evaluate: bool = False
    """Whether to measure the model on held-out data, and not to train it."""
    int8: Compression | None = None
    app: bool = False
    """Whether the module is a signed Python app."""
    job: Text = ""
    """For a Flower app, what identifies the job whose state the device keeps."""
    privacy: Privacy | None = None
    log: Text = ""
    """The name under which the device keeps what the task prints, if its owner shares that."""


ModelName = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9.-]{0,62}\Z")]


class Install(Message, frozen=True):
    """Ours: the task runs no code, but replaces one of the device's models."""

    name: ModelName
    version: Count = 0
    model: Blob | None = None
    """Without this, the model is removed."""


class Holding(Message, frozen=True):
    """Ours: the version of a model that a device holds."""

    version: Count
    digest: Annotated[str, Meta(max_length=80)]
    """This is empty if the device is not sure."""


class Addressed(Message, frozen=True):
    """The part of a `start` that says whom it concerns, readable even if the rest is not."""

    id: Id
    proplet_id: str | None = None
    broadcast: bool | None = None
    receipt: bool = False
    """Ours: `id` names one attempt, to be run once, and a `Receipt` will answer its result."""
    transfer: int = 0
    """Ours: the version of the transfer protocol that the operator speaks, if it does."""
    body: Blob | None = None
    """Ours: the whole `start`, which was too large for one message."""

    def is_for(self, device: str) -> bool:
        return bool(self.broadcast) or self.proplet_id in (None, device)


class Start(Addressed, frozen=True):
    name: str = ""
    """The function to call, or the task's name if it names none."""
    exact_name: bool = False
    """Ours: `name` was asked for, so no other export may stand in for it."""
    file: str | None = None
    image_url: str | None = None
    module: Blob | None = None
    """Ours: what `image_url` was found to name."""
    training: Training | None = None
    model: Blob | None = None
    """Ours: a model for a task that is not part of a round."""
    install: Install | None = None
    inputs: tuple[str | int | float, ...] | None = None
    cli_args: tuple[str, ...] | None = None
    env: dict[str, str] | None = None
    daemon: bool | None = None
    encrypted: bool | None = None
    latent: bool | None = None
    state: int | None = None
    kind: str | None = None
    mode: str | None = None
    priority: int | None = None
    metadata: Any = None
    kbs_resource_path: str | None = None
    hal_storage_path: str | None = None
    # This is a `MonitoringProfile`, under its new and old keys. Upstream sends partial ones.
    monitoring_profile: Any = None
    earlier_monitoring_profile: Any = msgspec.field(default=None, name="monitoringProfile")


class Stop(Message, frozen=True):
    id: Id
    proplet_id: str | None = None


class Receipt(Message, frozen=True):
    """Ours: the result is stored or unwanted, and the device may forget it."""

    id: Id
    proplet_id: str | None = None


class Pace(Message, frozen=True):
    """Ours: how many seconds an idle device may leave between heartbeats, until its next task."""

    seconds: PaceSeconds


class LogRequest(Message, frozen=True):
    """Ours: send what the tasks with this `Training.log` have printed."""

    id: Id
    log: Text
    offset: Count = 0
    instance: Text = ""
    """The agent's process that `offset` came from. Another one starts from its beginning."""


class LogText(Message, frozen=True):
    """Ours: the answer to the `LogRequest` with this id."""

    id: Id
    is_shared: bool = False
    text: str = ""
    offset: Count = 0
    """Where the next request should start."""
    instance: Text = ""
    has_more: bool = False


class DeviceInfo(Message, frozen=True):
    description: Text | None = None
    tags: Annotated[tuple[Text, ...], Meta(max_length=64)] | None = None
    location: Text | None = None
    ip: Text | None = None
    hostname: Text | None = None
    environment: Text | None = None
    os: Text | None = None
    cpu_arch: Text | None = None
    total_memory_bytes: Count | None = None
    proplet_version: Text | None = None
    wasm_runtime: Text | None = None


class Attempts(Message, frozen=True):
    """Ours: all that a device holds of the attempts that were started with `receipt`."""

    running: tuple[Id, ...] = ()
    finished: tuple[Id, ...] = ()
    crashed: dict[Id, Text] = {}
    """Why each of these daemons has ended, until the operator stops it."""
    queued: tuple[Id, ...] = ()
    """Those that had not begun when the agent restarted. It runs them if it is told again."""
    installing: tuple[Id, ...] = ()
    """Those of `running` that wait for their app's dependencies."""


class Announcement(Message, frozen=True):
    """A process start on `create`; a heartbeat or a last will on `alive`."""

    proplet_id: Id
    status: str | None = None
    namespace: str | None = None
    metadata: DeviceInfo | None = None
    attempts: Attempts | None = None
    own_topics: bool = False
    """Ours: the device listens on topics of its own."""
    transfer: int = 0
    """Ours: the version of the transfer protocol that the device speaks, if it does."""
    instance: Id | None = None
    """Ours: a random id of the agent's process, which tells two with one identity apart."""
    problem: Text | None = None
    """Ours: why the device can take no new work."""
    pace: PaceSeconds | None = None
    """Ours: the `Pace` that the device keeps, or 0. Without this, it takes none."""
    features: Annotated[tuple[Annotated[str, Meta(max_length=32)], ...], Meta(max_length=32)] = ()
    """Ours: what the device can do that earlier agents could not."""
    models: Annotated[dict[ModelName, Holding], Meta(max_length=MOST_MODELS)] = {}


class Durations(Message, frozen=True):
    """Ours: the seconds that a device has spent on a round's task."""

    fetch: Seconds
    run: Seconds
    total: Seconds
    """From the `start` until the result was ready. This includes any wait for a worker."""


class Result(Message, frozen=True):
    task_id: Id
    results: Any = None
    proplet_id: str | None = None
    error: str | None = None
    interrupted: bool = False
    """Ours: the error is the device's doing and not the guest's."""
    receipt: bool = False
    """Ours: the device keeps this result until it gets a `Receipt`."""
    durations: Durations | None = None

    @property
    def sender(self) -> str | None:
        """Return the claimed sender. A training result names it inside, and an ESP32 never does."""
        inner = self.results.get("proplet_id") if isinstance(self.results, dict) else None
        return self.proplet_id or (inner if isinstance(inner, str) else None) or None


class CpuSample(Message, frozen=True, omit_defaults=False):
    user_seconds: float = 0
    system_seconds: float = 0
    percent: Percent = 0


class MemorySample(Message, frozen=True, omit_defaults=False):
    rss_bytes: Count = 0
    percent: Percent | None = None


class DeviceMetrics(Message, frozen=True):
    proplet_id: Id
    cpu_metrics: CpuSample = CpuSample()
    memory_metrics: MemorySample = MemorySample()
    namespace: str | None = None
    timestamp: Any = None
    """This is never read, since a device's clock may be years off."""


class ProcessSample(Message, frozen=True, omit_defaults=False):
    cpu_percent: Percent = 0
    memory_percent: Percent = 0
    memory_bytes: Count = 0
    uptime_seconds: float = 0
    thread_count: int = 0


class TaskMetrics(Message, frozen=True):
    task_id: Id
    proplet_id: Id
    metrics: ProcessSample = ProcessSample()
    timestamp: Any = None


class ChunkRequest(Message, frozen=True):
    app_name: Text
    """A start's `image_url`; or from our agent, a `Blob`'s digest."""
    chunk_idx: Count | None = None
    """Ours: only this chunk is wanted."""


class Chunk(Message, frozen=True):
    app_name: Text
    chunk_idx: Count
    total_chunks: Count
    data: bytes


class RoundStart(Message, frozen=True):
    """Propeller's manager asks for one federated round."""

    round_id: Id
    participants: Annotated[tuple[Id, ...], Meta(min_length=1, max_length=1000)]
    model_uri: Text | None = None
    task_wasm_image: Text | None = None
    k_of_n: Annotated[int, Meta(ge=0, le=1000)] | None = None
    timeout_seconds: Annotated[int, Meta(ge=0, le=2**31 - 1)] | None = None
    experiment_id: Text | None = None
    hyperparams: dict[str, Any] | None = None


M = TypeVar("M", bound=Message)


class MalformedMessage(ValueError):
    """A payload that is not the message that its topic carries."""


def encode(message: Message) -> bytes:
    return msgspec.json.encode(message)


def decode(payload: bytes, model: type[M]) -> M:
    try:
        return msgspec.json.decode(payload, type=model)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise MalformedMessage(str(error)) from None
