"""The fields that the seven job kinds share.

Every default is empty, so that the API server writes none into a spec. An empty field can then
still mean the operator's setting.
"""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from msgspec import Meta

from farshore.kube.objects import Model, Object
from farshore.runtime.crd import ValidationRule, kubernetes_type
from farshore.runtime.status import Condition, Status

OUR_MANAGER = "kubeflow.org/training-operator"
MPI_MANAGER = "kubeflow.org/mpi-operator"
OUR_MANAGERS = ("", OUR_MANAGER, MPI_MANAGER)
BATCH_BACKOFF_LIMIT = 6
"""The default of a batch Job, which the operators of TrainJob and MPIJob v2beta1 created."""
SUCCESS_POLICY = r"^(Default|AllWorkers|AnyWorker|([1-9][0-9]?|100)%)$"

Amount = Annotated[int, Meta(ge=0, le=2**31 - 1)]
PodTemplate = Annotated[dict[str, Any], kubernetes_type("PodTemplateSpec")]
RestartScope = Literal["Pod", "Group"]

# Otherwise managedFields would list every key, and double a large job's size.
_ATOMIC = Meta(extra_json_schema={"x-kubernetes-map-type": "atomic"})


class ReplicaSpec(Model, frozen=True):
    """The pods of one type."""

    replicas: Amount | None = None
    """How many. The default is 1, but 0 for the workers of an MPIJob."""
    restart_policy: str = ""
    """Never, OnFailure, Always, or ExitCode, which retries exit codes from 128 up."""
    template: PodTemplate = {}
    """The pod template. A change reaches new pods only."""


class SchedulingPolicy(Model, frozen=True):
    """The PodGroup's settings."""

    rules: ClassVar = [
        ValidationRule(
            "!has(self.queue) || !has(oldSelf.queue) || self.queue == oldSelf.queue",
            "spec.runPolicy.schedulingPolicy.queue is immutable",
        )
    ]

    min_available: Amount | None = None
    """How many pods must fit before any starts. The default is all."""
    min_resources: dict[str, int | str] | None = None
    """What must be free before any pod starts. The default is what minAvailable pods ask for."""
    queue: str = ""
    """Volcano's queue."""
    priority_class: str = ""
    """The group's PriorityClass, for Volcano."""
    schedule_timeout_seconds: int | None = None
    """How long scheduler-plugins holds some pods while it waits for the rest."""


class RunPolicy(Model, frozen=True):
    """When the job ends, and what happens then."""

    active_deadline_seconds: int | None = None
    """The job fails this long after its startTime, and its pods are stopped."""
    backoff_limit: int | None = None
    """The job fails when restartCount reaches this. With 0, at the first failure."""
    clean_pod_policy: str = ""
    """Which pods to delete when the job ends: None, Running or All."""
    ttl_seconds_after_finished: int | None = None
    """The job is deleted this long after it ends."""
    suspend: Annotated[bool, Meta(extra_json_schema={"default": False})] = False
    """While this is true, the job has no pods."""
    managed_by: str = ""
    """The controller in charge. Farshore leaves the job alone if this names another."""
    scheduling_policy: SchedulingPolicy = SchedulingPolicy()
    """Used if the operator has a gang scheduler."""
    restart_scope: RestartScope | None = None
    """What is restarted when a replica dies: its Pod, or the whole Group."""
    success_policy: Annotated[str, Meta(pattern=SUCCESS_POLICY)] | None = None
    """How many workers must succeed: AllWorkers, AnyWorker, a share such as 75%, or Default for
    the kind's own rule. A master, chief, scheduler or launcher must succeed as well."""


def _manager(of: str) -> str:
    field = f"{of}.runPolicy.managedBy"
    return f"(has({of}.runPolicy) && has({field}) ? {field} : '')"


def manager_rules(*ours: str) -> list[ValidationRule]:
    allowed = [*ours, "kueue.x-k8s.io/multikueue"]
    return [
        ValidationRule(
            f"{_manager('self')} in {['', *allowed]}",
            f"spec.runPolicy.managedBy must be {' or '.join(allowed)}",
        ),
        ValidationRule(
            f"{_manager('self')} == {_manager('oldSelf')}", "spec.runPolicy.managedBy is immutable"
        ),
    ]


class JobSpec(Model, frozen=True, kw_only=True):
    rules: ClassVar = manager_rules(OUR_MANAGER)

    replica_specs: dict[str, ReplicaSpec]
    """The pods to run, by replica type."""
    run_policy: RunPolicy = RunPolicy()
    """When the job ends, and what happens then."""

    @property
    def clean_policy(self) -> str:
        """Return the job's own clean-up policy, if it gives one."""
        return self.run_policy.clean_pod_policy.capitalize()


class JobCondition(Condition, frozen=True, omit_defaults=True):
    """A state that the job has entered."""

    last_transition_time: datetime = datetime.fromtimestamp(0, UTC)
    last_update_time: datetime | None = None
    """When this entry was last set."""


class ReplicaStatus(Model, frozen=True):
    """The pods of one type."""

    active: int = 0
    """Pods that are running."""
    succeeded: int = 0
    """Replicas that have succeeded, whether or not their pods still exist."""
    failed: int = 0
    """Pods that have failed and will not be replaced."""
    selector: str = ""
    """Selects these pods, for the scale subresource."""
    label_selector: dict[str, Any] = {}
    """Not set; see selector."""


class PodOutcome(StrEnum):
    STARTED = "Started"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    DISCARDED = "Discarded"


class PodRecord(Model, frozen=True):
    """What must be known of a pod even if it disappears."""

    uid: str
    """The UID, which distinguishes the pod from its replacement."""
    fate: PodOutcome
    """A Discarded pod is being deleted, and how it ends no longer counts."""
    restarts: int = 0
    """Restarts of its containers that restartCount includes."""


class Cause(StrEnum):
    POD_FAILED = "PodFailed"
    BACKOFF_LIMIT = "BackoffLimitExceeded"
    DEADLINE = "DeadlineExceeded"
    INVALID_SPEC = "InvalidSpec"
    PUBLISH_FAILED = "PublishFailed"


class JobStatus(Status, frozen=True, omit_defaults=True):
    """The job's observed state."""

    conditions: tuple[JobCondition, ...] = ()
    replica_statuses: dict[str, ReplicaStatus] = {}
    """Counts of pods, by replica type."""
    start_time: datetime | None = None
    """When the job began to create pods, or was last resumed."""
    completion_time: datetime | None = None
    """When it succeeded or failed."""
    last_reconcile_time: datetime | None = None
    """When this status was last written."""
    restart_count: int = 0
    """Failures that count against backoffLimit: of pods, and of containers restarted in place."""
    retry_time: datetime | None = None
    """After a failure, no pod is created before this time."""
    failure_cause: Cause | None = None
    """Why the job failed."""
    pods: Annotated[dict[str, PodRecord], _ATOMIC] = {}
    """By name, until the job ends: the pods that have started or are being deleted."""

    @property
    def verdict(self) -> Condition | None:
        return next((self.condition(t) for t in ("Failed", "Succeeded") if self.holds(t)), None)

    @property
    def has_run(self) -> bool:
        return any(map(self.condition, ("Running", "Restarting")))


S_co = TypeVar("S_co", bound=JobSpec, covariant=True)


class Job(Object, Generic[S_co], frozen=True):
    spec: S_co
    """What to run."""
    status: JobStatus = JobStatus()
    """The job's observed state."""
