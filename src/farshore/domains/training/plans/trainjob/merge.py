"""Merges a TrainJob's patches and settings into the pod templates of its runtime."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from farshore.domains.training.api.runtime import STEP_LABEL, ReplicatedJob, RuntimeSpec
from farshore.domains.training.api.trainjob import Initializer, Trainer, TrainJobSpec
from farshore.domains.training.plans.trainjob.checks import JOBS, check_metadata
from farshore.kube.objects import Manifest, without_nulls
from farshore.runtime.plan import InvalidSpec

NODE = "node"
TRAINER = "trainer"
STEP_CONTAINERS = {
    TRAINER: NODE,
    "dataset-initializer": "dataset-initializer",
    "model-initializer": "model-initializer",
}

_CONTAINERS = ("initContainers", "containers")
_OF_POD = (
    *("serviceAccountName", "volumes", "imagePullSecrets", "securityContext", "nodeSelector"),
    *("affinity", "tolerations", "schedulingGates", "terminationGracePeriodSeconds", *_CONTAINERS),
)
_OF_CONTAINER = ("name", "env", "volumeMounts", "securityContext")
_MERGE_KEYS = {"volumeMounts": "mountPath"} | dict.fromkeys(
    ["env", "volumes", "imagePullSecrets", "schedulingGates", "claims", *_CONTAINERS], "name"
)


@dataclass
class MergedJob:
    """A replicated job, with a copy of its pod template that the merge changes in place."""

    source: ReplicatedJob
    template: Manifest
    step: str
    pods: int
    """The number of pods in each of its Jobs."""

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def field(self) -> str:
        return f"the runtime's {JOBS}[{self.name}].template.spec"

    @property
    def containers(self) -> list[Manifest]:
        return [each for part in _CONTAINERS for each in self.template["spec"].get(part, ())]

    def container(self, name: str, asker: str) -> Manifest:
        for each in self.containers:
            if each.get("name") == name:
                return each
        raise InvalidSpec(f"{asker} needs a container {name} in the runtime's job {self.name}")


def merge(spec: TrainJobSpec, runtime: RuntimeSpec) -> dict[str, MergedJob]:
    """Return the runtime's jobs by name. The framework's policy is still to be applied."""
    jobs = {each.name: _copied(each) for each in runtime.template.spec.replicated_jobs}
    for patch in spec.runtime_patches:
        field = f"spec.runtimePatches[{patch.manager}]"
        template = patch.training_runtime_spec.template
        check_metadata(template.metadata, field)
        for each in template.spec.replicated_jobs:
            check_metadata(each.template.metadata, field)
            _patch(job_called(jobs, each.name, field), each.template.spec.template, field)
    trainers = [each for each in jobs.values() if each.step == TRAINER]
    if not trainers and spec.trainer != Trainer():
        raise InvalidSpec(f"spec.trainer needs a job with the label {STEP_LABEL}: {TRAINER}")
    for job in trainers:
        job.pods = node_count(spec, runtime)
        _set_trainer(job.container(NODE, "The trainer step"), spec.trainer)
    for part, given in ("dataset", spec.initializer.dataset), ("model", spec.initializer.model):
        if given is not None:
            field = f"spec.initializer.{part}"
            _set_initializer(job_called(jobs, f"{part}-initializer", field), given, field)
    for job in jobs.values():
        for container in job.containers:
            if not all(each.get("name") for each in container.get("env", ())):
                raise InvalidSpec(
                    f"An env entry of the container {container.get('name')} in the job {job.name} "
                    "has no name"
                )
    return jobs


def node_count(spec: TrainJobSpec, runtime: RuntimeSpec) -> int:
    return spec.trainer.num_nodes or runtime.ml_policy.num_nodes or 1


def job_called(jobs: Mapping[str, MergedJob], name: str, asker: str) -> MergedJob:
    if name not in jobs:
        raise InvalidSpec(f"{asker} needs a job {name} in the runtime")
    return jobs[name]


def annotations_of(spec: TrainJobSpec, runtime: RuntimeSpec) -> dict[str, str]:
    """Return the annotations of the runtime's template, with the job's patches."""
    patched = (each.training_runtime_spec.template.metadata for each in spec.runtime_patches)
    parts = (
        without_nulls(each).get("annotations", {}) for each in (runtime.template.metadata, *patched)
    )
    return {name: value for part in parts for name, value in part.items()}


def set_resources_and_env(container: Manifest, trainer: Trainer) -> None:
    given = {"env": list(trainer.env), "resources": trainer.resources_per_node}
    container |= _merged(container, without_nulls({k: v for k, v in given.items() if v}))


def _copied(job: ReplicatedJob) -> MergedJob:
    step = without_nulls(job.template.metadata).get("labels", {}).get(STEP_LABEL, "")
    pods = job.template.spec.parallelism
    merged = MergedJob(job, without_nulls(job.template.spec.template), step, pods or 1)
    merged.template.setdefault("spec", {})
    if pods == 0:
        raise InvalidSpec(f"{merged.field}.parallelism must be at least 1")
    if step in STEP_CONTAINERS:
        merged.container(STEP_CONTAINERS[step], f"The {step} step")
        if job.replicas != 1:
            raise InvalidSpec(f"the runtime's {JOBS}[{job.name}].replicas must be 1 in a step")
    return merged


def _patch(job: MergedJob, template: Manifest, field: str) -> None:
    patch = without_nulls(template)
    pod = patch.get("spec", {})
    _allow(patch, ["metadata", "spec"], field)
    _allow(pod, _OF_POD, field)
    for part in _CONTAINERS:
        known = [each.get("name") for each in job.template["spec"].get(part, ())]
        for each in pod.get(part, ()):
            _allow(each, _OF_CONTAINER, field)
            if (name := each.get("name")) not in known:
                raise InvalidSpec(f"{field}: the job {job.name} has no {name} among its {part}")
            if each.get("env") and name == STEP_CONTAINERS.get(job.step):
                raise InvalidSpec(
                    f"{field} may not set env on {name}; use spec.trainer or spec.initializer"
                )
    job.template = _merged(job.template, patch)


def _allow(patch: Manifest, allowed: Iterable[str], field: str) -> None:
    if others := sorted(patch.keys() - set(allowed)):
        raise InvalidSpec(f"{field} may not patch {', '.join(others)}")


def _merged(old: Any, patch: Any, name: str = "") -> Any:
    """Merge as a strategic merge patch does: mappings by key, and some lists by a field."""
    if isinstance(old, dict) and isinstance(patch, dict):
        return old | {key: _merged(old.get(key), each, key) for key, each in patch.items()}
    if not (isinstance(old, list) and isinstance(patch, list) and name in _MERGE_KEYS):
        return patch
    key = _MERGE_KEYS[name]
    changes = {each.get(key): each for each in patch}
    known = {each.get(key) for each in old}

    def changed(entry: Manifest) -> Any:
        change = changes.get(entry.get(key), entry)
        # A variable or a volume has exactly one source, so it is replaced whole.
        return change if name in ("env", "volumes") else _merged(entry, change)

    return [*map(changed, old), *(each for each in patch if each.get(key) not in known)]


def _set_trainer(container: Manifest, trainer: Trainer) -> None:
    if trainer.image:
        container["image"] = trainer.image
    for part, words in ("command", trainer.command), ("args", trainer.args):
        if words:
            container[part] = list(words)
    set_resources_and_env(container, trainer)
    if container.get("command", [])[:2] == ["tune", "run"]:
        raise InvalidSpec("spec.trainer.command: torchtune's `tune run` is not supported")


def _set_initializer(job: MergedJob, given: Initializer, field: str) -> None:
    container = job.container(job.name, field)
    if all(each.get("name") != "initializer" for each in container.get("volumeMounts", ())):
        raise InvalidSpec(f"{field} needs the container {job.name} to mount a volume initializer")
    uri = [{"name": "STORAGE_URI", "value": given.storage_uri}] if given.storage_uri else []
    for variables in uri, without_nulls(list(given.env)):
        container["env"] = _merged(container.get("env", []), variables, "env")
    if given.secret_ref:
        container.setdefault("envFrom", []).append({"secretRef": {"name": given.secret_ref.name}})
