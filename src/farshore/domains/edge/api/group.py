"""The edge kinds as one API group serves them."""

from farshore.domains.edge.api.job import Job
from farshore.domains.edge.api.proplet import LegacyProplet, Proplet
from farshore.domains.edge.api.task import Task
from farshore.kube.objects import Kind, Object
from farshore.runtime.crd import AGE, Column, Definition


class Group:
    def __init__(self, name: str, *, legacy: bool = False) -> None:
        """The `legacy` group has other field names, and can run a task as a batch Job."""
        self.name = name
        self.legacy = legacy
        version = f"{name}/v1"
        self.proplet = Kind(version, "Proplet", "proplets", LegacyProplet if legacy else Proplet)
        self.task = Kind(version, "Task", "tasks", Task)
        self.job = Kind(version, "PropellerJob", "propellerjobs", Job)

    def controller_name(self, kind: Kind[Object]) -> str:
        return kind.name.lower() + "-legacy" * self.legacy

    def qualify(self, name: str) -> str:
        """Return the full key of one of the group's labels, annotations or finalizers."""
        return f"{self.name}/{name}"

    @property
    def definitions(self) -> list[Definition]:
        return [
            Definition(self.proplet, _PROPLET_COLUMNS),
            Definition(self.task, _TASK_COLUMNS),
            Definition(self.job, _JOB_COLUMNS, short_names=["pjob"]),
        ]


PHASE = Column("Phase", ".status.phase")
_PROPLET_COLUMNS = (
    Column("Type", ".spec.type"),
    PHASE,
    Column("Ready", '.status.conditions[?(@.type=="Ready")].status'),
    Column("Tasks", ".status.taskCount", "integer"),
    Column("Replicas", ".status.k8sStatus.readyReplicas"),
    Column("Last Seen", ".status.lastSeen", "date"),
    AGE,
)
_TASK_COLUMNS = (
    PHASE,
    Column("Mode", ".spec.mode"),
    Column("Proplet", ".status.assignedProplet"),
    Column("Start Time", ".status.startedAt", "date"),
    Column("Finish Time", ".status.finishedAt", "date"),
    Column("Preferred Type", ".spec.preferredPropletType"),
    AGE,
)
_JOB_COLUMNS = (
    PHASE,
    Column("Mode", ".spec.executionMode"),
    Column("Tasks", ".status.taskCount", "integer"),
    Column("Completed", ".status.completedCount", "integer"),
    Column("Failed", ".status.failedCount", "integer"),
    AGE,
)

CURRENT = Group("propeller.propeller.absmach.eu")
LEGACY = Group("propeller.propeller.abstractmachines.fr", legacy=True)
