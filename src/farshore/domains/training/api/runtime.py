"""TrainingRuntime and ClusterTrainingRuntime: the templates that TrainJobs are made from.

They keep JobSet's shape, because Kueue and the Kubeflow SDK read them too. A field that we don't
carry out is declared all the same, so that it is refused by name and not dropped.
"""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, field

from farshore.domains.training.api.job import Amount, PodTemplate
from farshore.kube.objects import Kind, Model, Object
from farshore.runtime.crd import ValidationRule, kubernetes_type

GROUP = "trainer.kubeflow.org"
API_VERSION = f"{GROUP}/v1alpha1"
STEP_LABEL = f"{GROUP}/trainjob-ancestor-step"
FRAMEWORK_LABEL = f"{GROUP}/framework"

Positive = Annotated[int, Meta(ge=1, le=2**31 - 1)]
Raw = dict[str, Any]
TemplateMetadata = Annotated[Raw, kubernetes_type("ObjectMeta")]


class InjectionTarget(Model, frozen=True):
    """Containers that get torchrun's variables too."""

    job_name: str
    """The replicated job."""
    container_names: tuple[str, ...] = ()
    """Its containers or init containers."""


class EnvInjection(Model, frozen=True):
    """Where else torchrun's variables are set."""

    targets: tuple[InjectionTarget, ...] = ()
    """The containers, by job."""


class TorchPolicy(Model, frozen=True):
    """Sets the variables with which torchrun needs no flags."""

    env_injection: EnvInjection | None = None
    """Where else they are set."""


class MPIPolicy(Model, frozen=True):
    """Runs mpirun in the job `launcher`, which reaches the job `node` over SSH."""

    num_proc_per_node: Positive = 1
    """Slots per node. A value of 1 gives way to the number of GPUs."""
    mpi_implementation: str = "OpenMPI"
    """Only OpenMPI, in version 4 or 5."""
    ssh_auth_mount_path: str = "/root/.ssh"
    """Where the SSH keys are mounted."""
    run_launcher_as_node: bool = False
    """Whether the launcher is one of the nodes."""


_POLICIES = "[has(self.torch), has(self.jax), has(self.xgboost), has(self.mpi), has(self.flux)]"


class MLPolicy(Model, frozen=True):
    """The framework's settings."""

    rules: ClassVar = [
        ValidationRule(
            f"{_POLICIES}.filter(each, each).size() <= 1",
            "mlPolicy may have only one of torch, jax, xgboost, mpi and flux",
        )
    ]

    num_nodes: Positive | None = None
    """The number of nodes, for a job that doesn't say. The default is 1."""
    torch: TorchPolicy | None = None
    """For PyTorch."""
    jax: Raw | None = None
    """For JAX. It has no settings."""
    xgboost: Raw | None = None
    """For XGBoost. It has no settings."""
    mpi: MPIPolicy | None = None
    """For MPI."""
    flux: Raw | None = None
    """Not supported."""


class Coscheduling(Model, frozen=True):
    """A PodGroup of scheduler-plugins."""

    schedule_timeout_seconds: int = 60
    """How long some pods are held while the scheduler waits for the rest."""


class Volcano(Model, frozen=True):
    """A PodGroup of Volcano."""

    network_topology: Raw | None = None
    """Passed on to the PodGroup."""


class PodGroupPolicy(Model, frozen=True):
    """Which gang scheduler's PodGroup a job gets. The pod templates name the scheduler."""

    coscheduling: Coscheduling | None = None
    """For scheduler-plugins."""
    volcano: Volcano | None = None
    """For Volcano."""


class BatchSpec(Model, frozen=True):
    """The pods of one Job."""

    template: PodTemplate = {}
    """The pod template. Its restartPolicy is OnFailure by default."""
    parallelism: Amount | None = None
    """How many pods. The default is 1, and the trainer has numNodes."""
    completions: Amount | None = None
    """Always set to the number of pods."""
    backoff_limit: Amount | None = None
    """The Job fails when failed pods exceed this, or restarts reach it. The default is 6."""
    completion_mode: str = ""
    """Only Indexed."""
    pod_replacement_policy: str = ""
    """Only Failed: a pod is replaced once it has gone."""
    active_deadline_seconds: int | None = None
    """Not supported; use the TrainJob's."""
    backoff_limit_per_index: int | None = None
    """Not supported."""
    managed_by: str | None = None
    """Not supported."""
    manual_selector: bool | None = None
    """Not supported."""
    max_failed_indexes: int | None = None
    """Not supported."""
    pod_failure_policy: Raw | None = None
    """Not supported."""
    selector: Raw | None = None
    """Not supported."""
    success_policy: Raw | None = None
    """Not supported."""
    suspend: bool | None = None
    """Not supported; use the TrainJob's."""
    ttl_seconds_after_finished: int | None = None
    """Not supported; use that of the runtime's template."""


class BatchTemplate(Model, frozen=True):
    """A batch Job's template. No Job is created: the operator runs its pods."""

    metadata: TemplateMetadata = {}
    """The label trainer.kubeflow.org/trainjob-ancestor-step gives the job's step."""
    spec: BatchSpec = BatchSpec()
    """Its pods."""


class Dependency(Model, frozen=True):
    """An earlier job that this one waits for."""

    name: str
    """Its name."""
    status: Literal["Ready", "Complete"]
    """The state that it must reach."""


class ReplicatedJob(Model, frozen=True):
    """One or more equal Jobs."""

    name: str
    """Its name, which is part of its pods' names."""
    template: BatchTemplate
    """What each Job runs."""
    replicas: Amount = 1
    """How many Jobs."""
    group_name: str = "default"
    """Becomes the pods' label jobset.sigs.k8s.io/group-name."""
    depends_on: tuple[Dependency, ...] = ()
    """What must happen before its pods are created."""


class FailureRule(Model, frozen=True):
    """What to do when certain Jobs fail."""

    name: str
    """The rule's name."""
    action: str
    """FailJobSet, RestartJobSet or RestartJobSetAndIgnoreMaxRestarts."""
    target_replicated_jobs: tuple[str, ...] = ()
    """The jobs that it applies to. The default is all."""
    on_job_failure_reasons: tuple[str, ...] = ()
    """The reasons that it applies to. A Job fails only with BackoffLimitExceeded."""
    on_job_failure_message_patterns: tuple[str, ...] | None = None
    """Not supported."""


class FailurePolicy(Model, frozen=True):
    """Replaces all pods when a Job fails."""

    max_restarts: Amount = 0
    """How often."""
    restart_strategy: str = ""
    """Recreate or BlockingRecreate. New pods always wait until the old ones have gone."""
    failure_rules: tuple[FailureRule, ...] = field(default=(), name="rules")
    """The first that matches decides."""


class SuccessPolicy(Model, frozen=True):
    """Which Jobs must succeed."""

    operator: Literal["All", "Any"]
    """Whether all of them must, or one."""
    target_replicated_jobs: tuple[str, ...] = ()
    """The jobs that count. The default is all."""


class StartupPolicy(Model, frozen=True):
    """The order in which jobs start."""

    startup_policy_order: Literal["AnyOrder", "InOrder"]
    """With InOrder, each waits until the one before it is ready."""


class Network(Model, frozen=True):
    """The job's headless Service."""

    enable_dns_hostnames: bool | None = field(default=None, name="enableDNSHostnames")
    """With false, there is no Service. The nodes of an mlPolicy need it."""
    subdomain: str = ""
    """Its name. The default is the job's."""
    publish_not_ready_addresses: bool | None = None
    """Whether a pod's name resolves before the pod is ready. The default is true."""


class RetentionPolicy(Model, frozen=True):
    """What happens to claims."""

    when_deleted: Literal["Delete", "Retain"] = "Delete"
    """Whether they are deleted with the job."""


class VolumeClaimPolicy(Model, frozen=True):
    """Claims that the job's pods share."""

    templates: tuple[Annotated[Raw, kubernetes_type("PersistentVolumeClaimTemplate")], ...] = ()
    """Each gives the claim NAME-JOB, which is a volume of the pods that mount NAME."""
    retention_policy: RetentionPolicy = RetentionPolicy()
    """What happens to them."""


class JobSetSpec(Model, frozen=True):
    """The jobs and the rules between them."""

    replicated_jobs: tuple[ReplicatedJob, ...] = ()
    """The jobs."""
    network: Network = Network()
    """The Service."""
    success_policy: SuccessPolicy | None = None
    """Which Jobs must succeed. The default is all."""
    failure_policy: FailurePolicy | None = None
    """Without one, a failed Job fails the TrainJob."""
    startup_policy: StartupPolicy | None = None
    """The order in which jobs start."""
    volume_claim_policies: tuple[VolumeClaimPolicy, ...] = ()
    """Claims that the pods share."""
    ttl_seconds_after_finished: Amount | None = None
    """The pods and the Service are deleted this long after the end. The TrainJob stays."""
    coordinator: Raw | None = None
    """Not supported."""
    managed_by: str | None = None
    """Not supported."""
    suspend: bool | None = None
    """Not supported; use the TrainJob's."""


class JobSetTemplate(Model, frozen=True):
    """A JobSet's template. No JobSet is created: the operator runs its pods."""

    metadata: TemplateMetadata = {}
    """The annotation scheduling.volcano.sh/queue-name gives Volcano's queue."""
    spec: JobSetSpec = JobSetSpec()
    """The jobs."""


class RuntimeSpec(Model, frozen=True):
    """How TrainJobs run."""

    template: JobSetTemplate = JobSetTemplate()
    """The jobs that make up a TrainJob."""
    ml_policy: MLPolicy = MLPolicy()
    """The framework's settings."""
    pod_group_policy: PodGroupPolicy = PodGroupPolicy()
    """Gang scheduling."""


class TrainingRuntime(Object, frozen=True):
    """A template for the TrainJobs of one namespace."""

    spec: RuntimeSpec
    """How they run."""


class ClusterTrainingRuntime(TrainingRuntime, frozen=True):
    """A template for the TrainJobs of all namespaces."""


RUNTIME = Kind(API_VERSION, "TrainingRuntime", "trainingruntimes", TrainingRuntime)
CLUSTER_RUNTIME = Kind(
    API_VERSION,
    "ClusterTrainingRuntime",
    "clustertrainingruntimes",
    ClusterTrainingRuntime,
    namespaced=False,
)
