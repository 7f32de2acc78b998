"""What a task's plan can ask of a device."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from farshore.artifacts.refs import SCHEME, Ref
from farshore.domains.edge.api.task import Monitoring, Task, TaskSpec
from farshore.domains.edge.plans.dependencies import with_references_replaced
from farshore.domains.edge.plans.placement import Device, needs_of
from farshore.formats.units import parse_duration
from farshore.models.references import Reference
from farshore.mqtt.messages import Blob, MonitoringProfile, Start, Training
from farshore.runtime import plan
from farshore.runtime.plan import Effect, InvalidSpec, Pool

LARGEST_INLINE_MODULE = 768 * 1024
"""In base64 and beside the largest inline result, this still fits etcd's 1.5 MiB for an object."""
_DEFAULT_MONITORING_SECONDS = 10


@dataclass(frozen=True)
class Module:
    """What an `imageUrl` named, now in the payload store."""

    ref: Ref
    size: int
    content: bytes = field(default=b"", repr=False)
    """The module's bytes, if they are sent in the `start` itself."""


@dataclass(frozen=True)
class TaskInputs:
    """What a `start` needs from outside its Task."""

    module: Module | None = None
    results: Mapping[str, str] = field(default_factory=dict)
    """The results of the dependencies that the task refers to."""
    training: Training | None = None
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    model: Blob | None = None


PULLS = Pool("pull", size=4, timeout=1800, reuse_seconds=1)
"""Tasks that start together share a pull. Later ones look again at what a tag names."""


@dataclass(frozen=True)
class Pull(Effect):
    """Fetch a task's `imageUrl` into the payload store. The outcome is a `Module`."""

    task: Task

    def __str__(self) -> str:
        return f"pull {self.shown}"

    @property
    def shown(self) -> str:
        """Return the address without any password or signature that it holds."""
        scheme, separator, rest = self.task.spec.image_url.partition("?")[0].partition("://")
        return scheme + separator + (rest.rpartition("@")[2] if scheme.startswith("http") else rest)

    @property
    def start(self) -> plan.Start:
        spec = self.task.spec
        key = spec.image_url, spec.module_digest, spec.image_pull_secrets
        return plan.Start(self.task, PULLS, key, self)


@dataclass(frozen=True)
class Pulling:
    """A task's module is not in the payload store yet."""

    pull: Pull
    since: datetime | None
    """When the pull began, or None if it has not been started."""


@dataclass(frozen=True)
class Reserve(Effect):
    """Reserve capacity on a device for a task that is about to start. None releases it."""

    task: Task
    device: Device | None


@dataclass(frozen=True)
class SendStart(Effect):
    message: Start

    def __str__(self) -> str:
        return f"start {self.message.id} on {self.message.proplet_id}"


@dataclass(frozen=True)
class SendStop(Effect):
    attempt: str
    device: str

    def __str__(self) -> str:
        return f"stop {self.attempt} on {self.device}"


@dataclass(frozen=True)
class Acknowledge(Effect):
    """Let the broker forget an attempt's result, though it is not stored."""

    attempt: str

    def __str__(self) -> str:
        return f"acknowledge {self.attempt}"


@dataclass(frozen=True)
class StoreResult(Effect):
    """Put an attempt's result into the payload store. The outcome is its reference."""

    task: Task
    results: object = field(repr=False)

    def __str__(self) -> str:
        return f"store the result of {self.task.attempt_id()}"


def check_spec(spec: TaskSpec) -> None:
    """Refuse a spec that a stock proplet would drop silently."""
    if not (spec.file.strip() or spec.image_url or spec.training):
        raise InvalidSpec("spec.file and spec.imageUrl are both empty: there is no module to run")
    if spec.encrypted and (spec.file or not spec.image_url):
        raise InvalidSpec("spec.encrypted needs spec.imageUrl, and no spec.file")
    if spec.broadcast and spec.proplet_selector.proplet_id:
        raise InvalidSpec("spec.broadcast and spec.propletSelector.propletId exclude each other")
    if spec.is_recurring and not spec.schedule:
        raise InvalidSpec("spec.isRecurring needs spec.schedule")
    if not spec.restarts and spec.restart_policy not in ("", "Never"):
        raise InvalidSpec("spec.restartPolicy must be Never, OnInterruption, OnFailure or Always")
    if spec.image_url.startswith(SCHEME) and not Ref.parse(spec.image_url):
        raise InvalidSpec(f"spec.imageUrl is not of the form {SCHEME}OWNER/sha256:HEX")
    if spec.model_ref and not Reference.prefixed(spec.model_ref):
        raise InvalidSpec("spec.modelRef must name a Model, as model/NAME or model/NAME@3")
    _module(spec)
    _profile(spec.monitoring_profile)
    needs_of(spec)
    with_references_replaced(spec, str)


def chunk_name(attempt: str, digest: str) -> str:
    """Name the attempt's chunks uniquely, or a stock proplet's tasks take each other's chunks."""
    return f"farshore/{attempt}@{digest}"


def start_command(task: Task, attempt: str, device: str, inputs: TaskInputs) -> SendStart:
    spec = with_references_replaced(task.spec, lambda name: inputs.results[name].rstrip("\n"))
    file, image_url, blob = _module(spec), spec.image_url, None
    if (module := inputs.module) and module.content:
        file = base64.b64encode(module.content).decode()
    elif module:
        image_url = chunk_name(attempt, module.ref.digest)
        blob = Blob(module.ref.digest, module.size)
    profile, owner = _profile(spec.monitoring_profile), task.owner
    return SendStart(
        Start(
            id=attempt,
            proplet_id=device,
            receipt=True,
            name=spec.function_name
            or (owner.name if owner and owner.kind == "Task" else task.name),
            exact_name=bool(spec.function_name),
            file=file or None,
            image_url=image_url or None,
            module=blob,
            training=inputs.training,
            model=inputs.model,
            inputs=spec.inputs,
            cli_args=spec.cli_args,
            env={**inputs.env, **spec.env, "PROPLET_ID": device, "TASK_ID": attempt},
            daemon=spec.daemon,
            encrypted=spec.encrypted,
            broadcast=False,
            state=1,
            kind=spec.kind,
            mode=spec.mode,
            priority=spec.rank,
            metadata=spec.metadata,
            kbs_resource_path=spec.kbs_resource_path or None,
            hal_storage_path=spec.hal_storage_path or None,
            monitoring_profile=profile,
            earlier_monitoring_profile=profile,
        )
    )


def _module(spec: TaskSpec) -> str:
    """Return the module on one line. `base64` wraps its output, which devices do not accept."""
    text = "".join(spec.file.split())
    try:
        base64.b64decode(text, validate=True)
    except ValueError as error:
        hint = "; only `farshore run` reads a path" if text.endswith(".wasm") else ""
        raise InvalidSpec(f"spec.file is not valid base64: {error}{hint}") from None
    return text


def _profile(asked: Monitoring | None) -> MonitoringProfile | None:
    if asked is None:
        return None
    try:
        seconds = parse_duration(asked.interval).total_seconds() if asked.interval else 0
    except ValueError as error:
        raise InvalidSpec(f"spec.monitoringProfile.interval: {error}") from None
    if asked.history_size < 0:
        raise InvalidSpec("spec.monitoringProfile.historySize must not be negative")
    return MonitoringProfile(
        enabled=asked.enabled,
        interval=max(1, round(seconds or _DEFAULT_MONITORING_SECONDS)),
        collect_cpu=asked.collect_cpu,
        collect_memory=asked.collect_memory,
        collect_disk_io=asked.collect_disk_io,
        collect_threads=asked.collect_threads,
        collect_file_descriptors=asked.collect_file_descriptors,
        export_to_mqtt=asked.export_to_mqtt,
        retain_history=asked.retain_history,
        history_size=asked.history_size,
    )
