"""The copy of its runtime that a TrainJob runs from."""

from dataclasses import dataclass

import msgspec

from farshore.domains.training.api.runtime import (
    API_VERSION,
    CLUSTER_RUNTIME,
    GROUP,
    RUNTIME,
    RuntimeSpec,
    TrainingRuntime,
)
from farshore.domains.training.api.trainjob import TRAIN_JOB, TrainJob
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.plans.trainjob.layout import OPERATOR
from farshore.kube.config_maps import CONFIG_MAP, ConfigMap
from farshore.kube.objects import Key, Kind
from farshore.runtime.plan import Create, InvalidSpec

_ENTRY = "runtime"


@dataclass(frozen=True)
class ObservedTrainJob:
    children: ObservedJob
    snapshot: ConfigMap | None = None
    runtime: TrainingRuntime | None = None
    """The runtime as it is now."""


def runtime_kind(job: TrainJob) -> Kind[TrainingRuntime] | None:
    ref = job.spec.runtime_ref
    kinds = (each for each in (RUNTIME, CLUSTER_RUNTIME) if each.name == ref.kind)
    return next(kinds, None) if ref.api_group == GROUP else None


def runtime_key(job: TrainJob) -> Key:
    ref = job.spec.runtime_ref
    return Key(job.namespace if ref.kind == RUNTIME.name else "", ref.name)


def runtime_of(seen: ObservedTrainJob) -> RuntimeSpec | None:
    if seen.snapshot is None:
        return seen.runtime.spec if seen.runtime else None
    try:
        return msgspec.json.decode(seen.snapshot.data.get(_ENTRY, ""), type=TrainingRuntime).spec
    except msgspec.DecodeError as error:
        raise InvalidSpec(f"The ConfigMap {seen.snapshot.name} is damaged: {error}") from None


def missing_snapshot(job: TrainJob, seen: ObservedTrainJob) -> list[Create]:
    """Save the runtime as JSON, which is YAML too. Its apiVersion is the format's version."""
    if seen.snapshot or seen.runtime is None:
        return []
    ref = job.spec.runtime_ref
    head = {"apiVersion": API_VERSION, "kind": ref.kind, "metadata": {"name": ref.name}}
    data = {_ENTRY: msgspec.json.encode(head | {"spec": seen.runtime.spec}).decode()}
    name, labelled = f"{job.name}-runtime-snapshot", {"labels": OPERATOR}
    return [Create.child(CONFIG_MAP, name, TRAIN_JOB, job, labelled, data=data, immutable=True)]
