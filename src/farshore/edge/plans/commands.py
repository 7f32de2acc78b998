"""What a task's plan can ask of a device."""

import base64
from dataclasses import dataclass

from farshore.edge.api.task import Monitoring, Task, TaskSpec
from farshore.edge.plans.dependencies import Dependencies, result_text, with_references_replaced
from farshore.edge.plans.placement import needs_of
from farshore.runtime.plan import Effect, InvalidSpec
from farshore.units import parse_duration
from farshore.wire.messages import MonitoringProfile, Start

_DEFAULT_MONITORING_SECONDS = 10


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


def check_spec(spec: TaskSpec) -> None:
    """Refuse here what a stock proplet would drop without a word."""
    if not spec.file.strip() and not spec.image_url:
        raise InvalidSpec("spec.file and spec.imageUrl are both empty: there is no module to run")
    if spec.encrypted and (spec.file or not spec.image_url):
        raise InvalidSpec("spec.encrypted needs spec.imageUrl, and no spec.file")
    for field in ("schedule", "broadcast"):
        if getattr(spec, field):
            raise InvalidSpec(f"spec.{field} is not supported")
    _module(spec)
    _profile(spec.monitoring_profile)
    needs_of(spec)
    with_references_replaced(spec, str)


def start_command(task: Task, attempt: str, device: str, dependencies: Dependencies) -> SendStart:
    def result_of(name: str) -> str:
        if (source := dependencies.get(name)) is None:
            raise InvalidSpec(f"the task {name}, whose result is needed, no longer exists")
        return result_text(source).rstrip("\n")

    spec = with_references_replaced(task.spec, result_of)
    profile = _profile(spec.monitoring_profile)
    return SendStart(
        Start(
            id=attempt,
            proplet_id=device,
            receipt=True,
            name=spec.function_name or task.name,
            exact_name=bool(spec.function_name),
            file=_module(spec) or None,
            image_url=spec.image_url or None,
            inputs=spec.inputs,
            cli_args=spec.cli_args,
            env=spec.env | {"PROPLET_ID": device, "TASK_ID": attempt},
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
    """`base64` wraps its lines, which devices don't accept."""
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
