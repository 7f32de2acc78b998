"""TrainJob, the job kind of Kubeflow Trainer 2.

Kueue writes a TrainJob whole, from its own types. So the spec has no field of ours, and only
single values are immutable: a list may come back from Kueue spelt another way.
"""

from datetime import datetime
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from farshore.domains.training.api.job import JobStatus, PodTemplate
from farshore.domains.training.api.runtime import (
    API_VERSION,
    CLUSTER_RUNTIME,
    GROUP,
    Positive,
    Raw,
    TemplateMetadata,
)
from farshore.kube.objects import Kind, Model, Object
from farshore.runtime.crd import ValidationRule, immutable, kubernetes_type

OUR_MANAGER = f"{GROUP}/trainjob-controller"
CATEGORY = "farshore"
"""Tells our CRD from Kubeflow Trainer's in discovery, which needs no rights."""

JOBSET_LABEL = "jobset.sigs.k8s.io/jobset-name"
REPLICATED_JOB_LABEL = "jobset.sigs.k8s.io/replicatedjob-name"
JOB_INDEX_LABEL = "jobset.sigs.k8s.io/job-index"
COMPLETION_INDEX_LABEL = "batch.kubernetes.io/job-completion-index"

Variables = tuple[Annotated[Raw, kubernetes_type("EnvVar")], ...]


class RuntimeRef(Model, frozen=True):
    """The runtime that the job is made from."""

    name: str
    """Its name."""
    kind: str = CLUSTER_RUNTIME.name
    """ClusterTrainingRuntime or TrainingRuntime."""
    api_group: str = GROUP
    """Its API group."""


class Trainer(Model, frozen=True):
    """Settings of the container `node` of the runtime's trainer step."""

    image: str = ""
    """Replaces the runtime's."""
    command: tuple[str, ...] | None = None
    """Replaces the runtime's."""
    args: tuple[str, ...] | None = None
    """Replaces the runtime's."""
    env: Variables = ()
    """Merged with the runtime's, by name."""
    num_nodes: Positive | None = None
    """The number of nodes. The default is the runtime's."""
    num_proc_per_node: Positive | None = None
    """Processes per node. The default follows from the node's GPUs or CPUs."""
    resources_per_node: Annotated[Raw, kubernetes_type("ResourceRequirements")] = {}
    """Merged with the runtime's, by resource."""


class SecretRef(Model, frozen=True):
    """A Secret in the job's namespace."""

    name: str = ""
    """Its name."""


class Initializer(Model, frozen=True):
    """Settings of one of the runtime's initializers."""

    storage_uri: Annotated[str, Meta(pattern=r"^([A-Za-z][A-Za-z0-9+.-]*://.*)?$")] = ""
    """What to fetch. It becomes STORAGE_URI."""
    env: Variables = ()
    """Merged with the runtime's, by name."""
    secret_ref: SecretRef | None = None
    """A Secret whose keys become variables."""


class Initializers(Model, frozen=True):
    """Settings of the jobs that fetch data before training."""

    dataset: Initializer | None = None
    """For the job dataset-initializer."""
    model: Initializer | None = None
    """For the job model-initializer."""


class BatchSpecPatch(Model, frozen=True):
    """A patch of a Job's spec."""

    template: PodTemplate = {}
    """Labels, annotations and the pod fields that may be patched."""


class BatchTemplatePatch(Model, frozen=True):
    """A patch of a Job's template."""

    metadata: TemplateMetadata = {}
    """Labels and annotations."""
    spec: BatchSpecPatch = BatchSpecPatch()
    """Its spec."""


class ReplicatedJobPatch(Model, frozen=True):
    """A patch of one of the runtime's jobs."""

    name: str
    """The job's name."""
    template: BatchTemplatePatch = BatchTemplatePatch()
    """Its template."""


class JobSetSpecPatch(Model, frozen=True):
    """A patch of the runtime's jobs."""

    replicated_jobs: tuple[ReplicatedJobPatch, ...] = ()
    """The jobs to patch."""


class JobSetTemplatePatch(Model, frozen=True):
    """A patch of the runtime's template."""

    metadata: TemplateMetadata = {}
    """Labels and annotations."""
    spec: JobSetSpecPatch = JobSetSpecPatch()
    """Its jobs."""


class RuntimeSpecPatch(Model, frozen=True):
    """A patch of the runtime's spec."""

    template: JobSetTemplatePatch = JobSetTemplatePatch()
    """Its template."""


class RuntimePatch(Model, frozen=True):
    """One manager's changes to the runtime."""

    manager: Annotated[str, Meta(min_length=1, max_length=253)]
    """Who made them, as DOMAIN/PATH."""
    time: datetime | None = None
    """When."""
    training_runtime_spec: RuntimeSpecPatch = RuntimeSpecPatch()
    """The changes."""


_BY_MANAGER = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["manager"]}


def _is_fixed(name: str) -> ValidationRule:
    """A rule on the field itself would let it be added or removed."""
    new, old = (
        f"(has({trainer}) && has({trainer}.{name}) ? {trainer}.{name} : 0)"
        for trainer in ("self.trainer", "oldSelf.trainer")
    )
    return ValidationRule(f"{new} == {old}", f"spec.trainer.{name} is immutable")


class TrainJobSpec(Model, frozen=True):
    """What to run."""

    rules: ClassVar = [
        ValidationRule(
            f"self.managedBy in ['{OUR_MANAGER}', 'kueue.x-k8s.io/multikueue']",
            f"spec.managedBy must be {OUR_MANAGER} or kueue.x-k8s.io/multikueue",
        ),
        _is_fixed("numNodes"),
        _is_fixed("numProcPerNode"),
        ValidationRule(
            "self.suspend || oldSelf.suspend || (has(self.runtimePatches) "
            "? has(oldSelf.runtimePatches) && self.runtimePatches == oldSelf.runtimePatches "
            ": !has(oldSelf.runtimePatches))",
            "spec.runtimePatches may change only while the job is suspended",
        ),
    ]

    runtime_ref: Annotated[RuntimeRef, immutable("runtimeRef")]
    """The runtime. The job keeps a copy, so later edits of the runtime don't reach it."""
    trainer: Trainer = Trainer()
    """Settings of the nodes that train."""
    initializer: Initializers = Initializers()
    """Settings of the jobs that fetch data."""
    runtime_patches: Annotated[
        tuple[RuntimePatch, ...], Meta(max_length=16, extra_json_schema=_BY_MANAGER)
    ] = ()
    """Changes to the runtime, applied in order. They may change while the job is suspended."""
    suspend: Annotated[bool, Meta(extra_json_schema={"default": False})] = False
    """While this is true, no pod of the job runs."""
    active_deadline_seconds: Annotated[int, Meta(ge=1)] | None = None
    """The job fails this long after it was created or last resumed."""
    managed_by: Annotated[str, immutable("managedBy")] = OUR_MANAGER
    """The controller in charge. Farshore leaves the job alone if this names another."""


class JobsStatus(Model, frozen=True, omit_defaults=False):
    """The Jobs of one replicated job. These are counts of Jobs, not of pods."""

    name: str
    """The replicated job."""
    active: int = 0
    """Jobs that have a live pod."""
    ready: int = 0
    """Unfinished Jobs whose pods are all ready or have succeeded."""
    succeeded: int = 0
    """Jobs whose pods have all succeeded."""
    failed: int = 0
    """Jobs that have passed their backoff limit."""
    suspended: int = 0
    """Jobs that are suspended."""


TrainJobState = Literal[
    "Pending", "Running", "Restarting", "Blocked", "Suspended", "Complete", "Failed"
]


class TrainJobStatus(JobStatus, frozen=True, omit_defaults=True):
    """The job's observed state. It has no condition while it starts or runs."""

    state: TrainJobState | None = None
    """The state in a word."""
    jobs_status: tuple[JobsStatus, ...] = ()
    """Counts of Jobs, by replicated job."""
    failed_pods: dict[str, int] = {}
    """By Job, the pods that have failed since all were last replaced."""
    restart_attempt: int = 0
    """How often all pods have been replaced."""
    restart_count: int = 0
    """How many of those restarts count against maxRestarts."""
    trainer_status: Raw | None = None
    """Not set."""

    @property
    def end(self) -> str:
        return next((each for each in ("Failed", "Complete") if self.holds(each)), "")


class TrainJob(Object, frozen=True):
    """Distributed training from a runtime, as Kubeflow Trainer 2 and its SDK know it."""

    spec: TrainJobSpec
    """What to run."""
    status: TrainJobStatus = TrainJobStatus()
    """The job's observed state."""


TRAIN_JOB = Kind(API_VERSION, "TrainJob", "trainjobs", TrainJob)
