"""The interface between the planner and a framework."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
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
    """One way to train. Its objects depend only on stored status, so a restart rebuilds them."""

    learning: FederatedLearning
    seen: ObservedRun

    isolation: ClassVar[tuple[bool, str, str]]
    """Whether the run is isolated from other runs and encrypted, with a reason and a message."""
    alike: ClassVar[bool] = False
    """Whether every site gets the same objects."""
    needs_data_claim: ClassVar[bool] = False

    @property
    @abstractmethod
    def server(self) -> WorkloadRef:
        """Return the server's Job. The run ends when it does."""

    @property
    @abstractmethod
    def client(self) -> WorkloadRef: ...

    @property
    def service_name(self) -> str:
        """Return the name of the Service for the server's Job, if sites need one."""
        return ""

    @property
    def site_namespace(self) -> str:
        """Return where clients must run, if not in the site's usual namespace."""
        return ""

    @property
    @abstractmethod
    def destination(self) -> SavedModel | None:
        """Return where the spec has the model written, unless another run's is there."""

    def own_file(self, usual: str) -> str:
        """Return a name for the model that no other resource's run has."""
        path = PurePosixPath(usual)
        return f"{path.stem}-{self.learning.uid[:8]}{path.suffix}"

    @abstractmethod
    def check(self) -> None:
        """Raise `InvalidSpec` if the spec cannot work with this framework."""

    @abstractmethod
    def at_hub(self) -> Sequence[Effect]: ...

    @abstractmethod
    def at_site(self, site: Site) -> Sequence[Manifest]:
        """Return a site's objects, if it is time. The last is the client's Deployment or Job."""

    @abstractmethod
    def follow(self, status: LearningStatus) -> RunState:
        """Judge the run, given a status with the sites' health. The spec may have been edited."""

    def near(self, name: str) -> Key:
        return Key(self.learning.namespace, name)
