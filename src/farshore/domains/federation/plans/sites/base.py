"""What the plans ask of sites, however they are reached."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from farshore.domains.federation.api.learning import Site
from farshore.domains.federation.plans.effects import Remove
from farshore.domains.federation.plans.health import SiteHealth, WorkloadRef
from farshore.kube.objects import Manifest
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Effect


@dataclass(frozen=True)
class Candidate:
    name: str
    namespace: str
    """Where its pods run."""
    claims: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Selection:
    candidates: Sequence[Candidate] = ()
    notes: Sequence[str] = ()
    """Why more sites were not found."""
    effects: Sequence[Effect] = ()
    blocker: Blocker | None = None
    """Why the sites cannot be chosen yet."""


@dataclass(frozen=True)
class Delivery:
    effects: Sequence[Effect] = ()
    blocker: Blocker | None = None
    wake_at: datetime | None = None
    plain_works: bool = False
    """Whether to record that a ManifestWorkReplicaSet does not reach exactly the sites."""


@dataclass(frozen=True)
class Leftovers:
    removals: Sequence[Remove] = ()
    unknown: Sequence[str] = ()
    """The sites where objects may be left, each with why it cannot be read."""


class Sites(ABC):
    """One resource's sites, as they were observed."""

    @abstractmethod
    def select(self, namespace: str) -> Selection:
        """Return the sites that the placement picks now. `namespace` overrides where pods run."""

    @abstractmethod
    def deliver(
        self, by_site: Mapping[Site, Sequence[Manifest]], now: datetime, *, alike: bool
    ) -> Delivery:
        """Plan each site's objects. The last runs the pods. If `alike`, sites get equal ones."""

    @abstractmethod
    def examine(self, site: Site, role: WorkloadRef) -> SiteHealth: ...

    @abstractmethod
    def leftovers(self) -> Leftovers:
        """Return all that was created at sites, even those that the placement no longer picks."""
