"""The edge API groups, with the kinds of federated learning added."""

from farshore.domains.edge.api import group
from farshore.domains.edge.api.group import PHASE
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.round import Round
from farshore.kube.objects import Kind
from farshore.runtime.crd import AGE, Column, Definition

_FEDERATED_COLUMNS = (
    PHASE,
    Column("Current Round", ".status.currentRound", "integer"),
    Column("Completed Rounds", ".status.completedRounds", "integer"),
    AGE,
)


_ROUND_COLUMNS = (
    PHASE,
    Column("Job", ".spec.federatedJobRef.name"),
    Column("Updates", ".status.updatesReceived", "integer"),
    Column("Required", ".status.updatesRequired", "integer"),
    AGE,
)


class Group(group.Group):
    def __init__(self, edge: group.Group) -> None:
        super().__init__(edge.name, legacy=edge.legacy)
        version = edge.task.api_version
        self.federated_job = Kind(version, "FederatedJob", "federatedjobs", FederatedJob)
        self.round = Kind(version, "TrainingRound", "trainingrounds", Round)

    @property
    def definitions(self) -> list[Definition]:
        earlier = ["v1alpha1"] if self.legacy else []
        return [
            *super().definitions,
            Definition(self.federated_job, _FEDERATED_COLUMNS, earlier_versions=earlier),
            Definition(self.round, _ROUND_COLUMNS, earlier_versions=earlier),
        ]


CURRENT, LEGACY = Group(group.CURRENT), Group(group.LEGACY)
