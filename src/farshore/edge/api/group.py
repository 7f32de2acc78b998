"""The edge kinds as one API group serves them."""

from farshore.edge.api.job import Job
from farshore.edge.api.proplet import Proplet
from farshore.edge.api.task import Task
from farshore.kube.objects import Kind
from farshore.runtime.crd import AGE, Column, Definition


class Group:
    def __init__(self, name: str) -> None:
        self.name = name
        self.proplet = Kind(f"{name}/v1", "Proplet", "proplets", Proplet)
        self.task = Kind(f"{name}/v1", "Task", "tasks", Task)
        self.job = Kind(f"{name}/v1", "PropellerJob", "propellerjobs", Job)

    def qualify(self, name: str) -> str:
        """The key of one of the group's labels, annotations or finalizers."""
        return f"{self.name}/{name}"

    @property
    def definitions(self) -> list[Definition]:
        return [
            Definition(self.proplet, _PROPLET_COLUMNS),
            Definition(self.task, _TASK_COLUMNS),
            Definition(self.job, _JOB_COLUMNS, short_names=["pjob"]),
        ]


_PHASE = Column("Phase", ".status.phase")
_PROPLET_COLUMNS = (
    Column("Type", ".spec.type"),
    _PHASE,
    Column("Ready", '.status.conditions[?(@.type=="Ready")].status'),
    Column("Tasks", ".status.taskCount", "integer"),
    Column("Replicas", ".status.k8sStatus.readyReplicas"),
    Column("Last Seen", ".status.lastSeen", "date"),
    AGE,
)
_TASK_COLUMNS = (
    _PHASE,
    Column("Mode", ".spec.mode"),
    Column("Proplet", ".status.assignedProplet"),
    Column("Start Time", ".status.startedAt", "date"),
    Column("Finish Time", ".status.finishedAt", "date"),
    Column("Preferred Type", ".spec.preferredPropletType"),
    AGE,
)
_JOB_COLUMNS = (
    _PHASE,
    Column("Mode", ".spec.executionMode"),
    Column("Tasks", ".status.taskCount", "integer"),
    Column("Completed", ".status.completedCount", "integer"),
    Column("Failed", ".status.failedCount", "integer"),
    AGE,
)

CURRENT = Group("propeller.propeller.absmach.eu")
