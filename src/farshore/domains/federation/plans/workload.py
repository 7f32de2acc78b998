"""What the engine asks of a way to train."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from farshore.domains.federation.api.learning import (
    FederatedLearning,
    LearningStatus,
    SavedModel,
    Site,
)
from farshore.domains.federation.plans.conditions import Verdict
from farshore.domains.federation.plans.health import WorkloadRef
from farshore.domains.federation.plans.observed import ObservedRun
from farshore.kube.objects import Key, Manifest
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Effect


@dataclass(frozen=True)
class RunState:
    status: LearningStatus
    blocker: Blocker | None = None
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Workload(ABC):
    """Objects follow from the stored status alone, so each is on record before it is made."""

    learning: FederatedLearning
    seen: ObservedRun

    isolation: ClassVar[tuple[bool, str, str]]
    """Whether the run is kept from others and from eavesdroppers, with reason and message."""
    alike: ClassVar[bool] = False
    """Whether every site gets the same objects."""
    needs_data_claim: ClassVar[bool] = False

    @property
    @abstractmethod
    def server(self) -> WorkloadRef:
        """The Job whose end is the end of the run."""

    @property
    @abstractmethod
    def client(self) -> WorkloadRef: ...

    @property
    def service_name(self) -> str:
        """Of the Service that leads to the server's Job, if sites need one."""
        return ""

    @property
    def site_namespace(self) -> str:
        """Where clients must run, if not in the site's usual namespace."""
        return ""

    @property
    @abstractmethod
    def destination(self) -> SavedModel | None:
        """Where the spec has the model written."""

    @abstractmethod
    def check(self) -> None:
        """Raises `InvalidSpec`."""

    @abstractmethod
    def at_hub(self) -> Sequence[Effect]: ...

    @abstractmethod
    def at_site(self, site: Site) -> Sequence[Manifest]:
        """Nothing if it is too early. The last is the client's Deployment or Job."""

    @abstractmethod
    def follow(self, status: LearningStatus) -> RunState:
        """Judge the run, given a status with the sites' health. The spec may have been edited."""

    def near(self, name: str) -> Key:
        return Key(self.learning.namespace, name)
