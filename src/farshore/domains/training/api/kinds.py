"""The seven job kinds, and the fields that each has for itself."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import field

from farshore.domains.training.api.job import (
    MPI_MANAGER,
    OUR_MANAGER,
    Amount,
    Job,
    JobSpec,
    ReplicaSpec,
    manager_rules,
)
from farshore.kube.objects import Kind, Model
from farshore.runtime.crd import immutable


class ScalingPolicy(Model, frozen=True):
    """Bounds for the number of workers."""

    min_replicas: Amount | None = None
    """The fewest workers. The default is maxReplicas, or else the number of workers."""
    max_replicas: Amount | None = None
    """The most workers. The default is minReplicas, or else the number of workers."""
    max_restarts: int | None = None
    """How often the launcher restarts its processes."""
    metrics: tuple[dict[str, Any], ...] = ()
    """The metrics of a HorizontalPodAutoscaler, which is created only if there are any."""


class RendezvousOption(Model, frozen=True):
    """A setting of the rendezvous."""

    key: str = ""
    """Its name."""
    value: str = ""
    """Its value."""


class ElasticPolicy(ScalingPolicy, frozen=True):
    """Settings for torchrun's elastic mode."""

    rdzv_backend: str = ""
    """c10d, which is the default, etcd or etcd-v2."""
    rdzv_host: str = ""
    """Where the workers meet. The default is worker 0."""
    rdzv_port: int | None = None
    """The port there. The default is the workers'."""
    rdzv_id: str = ""
    """The rendezvous's name."""
    rdzv_conf: tuple[RendezvousOption, ...] = ()
    """More settings of the rendezvous."""
    standalone: bool = False
    """Gives each pod a rendezvous of its own."""
    n_proc_per_node: int | None = None
    """Deprecated; use spec.nprocPerNode."""


class PyTorchSpec(JobSpec, frozen=True, kw_only=True):
    replica_specs: dict[str, ReplicaSpec] = field(name="pytorchReplicaSpecs")
    nproc_per_node: str = ""
    """Processes per pod: a number, cpu, gpu or auto, which is the default. Without a GPU, auto is
    the container's CPU limit or request."""
    elastic_policy: ElasticPolicy | None = None
    """Lets the number of workers change while the job runs."""


class TFSpec(JobSpec, frozen=True, kw_only=True):
    replica_specs: dict[str, ReplicaSpec] = field(name="tfReplicaSpecs")
    success_policy: str = ""
    """In a job with no chief, AllWorkers waits for all workers and not only for worker 0."""
    enable_dynamic_worker: bool = False
    """Lets workers come, go and fail. None is told of the others."""


class XGBoostSpec(JobSpec, frozen=True, kw_only=True):
    replica_specs: dict[str, ReplicaSpec] = field(name="xgbReplicaSpecs")


class MXSpec(JobSpec, frozen=True, kw_only=True):
    replica_specs: dict[str, ReplicaSpec] = field(name="mxReplicaSpecs")
    job_mode: str
    """MXTrain or MXTune. Only the replica types matter."""


class JAXSpec(JobSpec, frozen=True, kw_only=True):
    replica_specs: dict[str, ReplicaSpec] = field(name="jaxReplicaSpecs")


class PaddleSpec(JobSpec, frozen=True, kw_only=True):
    replica_specs: dict[str, ReplicaSpec] = field(name="paddleReplicaSpecs")
    elastic_policy: ScalingPolicy | None = None
    """Accepted, and has no effect."""


class MPISpec(JobSpec, frozen=True, kw_only=True):
    rules: ClassVar = manager_rules(OUR_MANAGER, MPI_MANAGER)

    replica_specs: dict[str, ReplicaSpec] = field(name="mpiReplicaSpecs")
    slots_per_worker: int | None = None
    """Processes per worker, for the hostfile. The default is 1."""
    main_container: str = ""
    """The workers' container in which mpirun starts processes."""
    clean_pod_policy: str = ""
    """Used if runPolicy has none."""
    launch_mode: Annotated[Literal["Exec", "SSH"], immutable("launchMode")] = "Exec"
    """How mpirun enters the workers. A job that is created as v2beta1 has SSH by default."""
    ssh_auth_mount_path: str = ""
    """Over SSH, where the keys are mounted. The default is /root/.ssh."""
    mpi_implementation: Literal["OpenMPI", "Intel", "MPICH"] | None = None
    """Over SSH, whose variables and hostfile the launcher gets. The default is OpenMPI."""
    run_launcher_as_worker: bool = False
    """Over SSH, whether the launcher runs ranks too."""
    launcher_creation_policy: str = ""
    """Over SSH, WaitForWorkersReady delays the launcher until the workers are ready. Under
    AtStartup, which is the default, they need only run."""

    @property
    def clean_policy(self) -> str:
        return (self.run_policy.clean_pod_policy or self.clean_pod_policy).capitalize()


class PyTorchJob(Job[PyTorchSpec], frozen=True):
    """Distributed training with PyTorch."""


class TFJob(Job[TFSpec], frozen=True):
    """Distributed training with TensorFlow."""


class XGBoostJob(Job[XGBoostSpec], frozen=True):
    """Distributed training with XGBoost or LightGBM."""


class MXJob(Job[MXSpec], frozen=True):
    """Distributed training or tuning with MXNet."""


class JAXJob(Job[JAXSpec], frozen=True):
    """Distributed training with JAX."""


class PaddleJob(Job[PaddleSpec], frozen=True):
    """Distributed training with PaddlePaddle."""


class MPIJob(Job[MPISpec], frozen=True):
    """A launcher that runs mpirun, and the workers that it starts processes in."""


_V1 = "kubeflow.org/v1"
PYTORCH_JOB = Kind(_V1, "PyTorchJob", "pytorchjobs", PyTorchJob)
TF_JOB = Kind(_V1, "TFJob", "tfjobs", TFJob)
XGBOOST_JOB = Kind(_V1, "XGBoostJob", "xgboostjobs", XGBoostJob)
MX_JOB = Kind(_V1, "MXJob", "mxjobs", MXJob)
JAX_JOB = Kind(_V1, "JAXJob", "jaxjobs", JAXJob)
PADDLE_JOB = Kind(_V1, "PaddleJob", "paddlejobs", PaddleJob)
MPI_JOB = Kind(_V1, "MPIJob", "mpijobs", MPIJob)
