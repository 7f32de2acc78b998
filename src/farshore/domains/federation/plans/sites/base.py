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
    """Why there aren't more."""
    effects: Sequence[Effect] = ()
    blocker: Blocker | None = None
    """Why there is no telling."""


@dataclass(frozen=True)
class Delivery:
    effects: Sequence[Effect] = ()
    blocker: Blocker | None = None
    wake_at: datetime | None = None
    plain_works: bool = False
    """Whether to put on record that a ManifestWorkReplicaSet is of no use on this hub."""


@dataclass(frozen=True)
class Leftovers:
    removals: Sequence[Remove] = ()
    unknown: Sequence[str] = ()
    """Where more may be left, and why we can't see."""


class Sites(ABC):
    """One resource's sites, as they were observed."""

    @abstractmethod
    def select(self, namespace: str) -> Selection:
        """Those that the placement picks now. Without a `namespace`, pods go to the usual one."""

    @abstractmethod
    def deliver(
        self, by_site: Mapping[Site, Sequence[Manifest]], now: datetime, *, alike: bool
    ) -> Delivery:
        """Get each its objects, of which the last runs the pods. If `alike`, all are equal."""

    @abstractmethod
    def examine(self, site: Site, role: WorkloadRef) -> SiteHealth: ...

    @abstractmethod
    def leftovers(self) -> Leftovers:
        """All that was made for them, also for any that the placement no longer picks."""
