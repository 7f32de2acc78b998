"""The domain's own effects. `site` names a direct site. Without it, they act on the hub."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from farshore.domains.federation.api.learning import FederatedLearning
from farshore.kube.objects import Key, Kind, Manifest, Object
from farshore.runtime.plan import Effect


def _at(site: str) -> str:
    return f" at {site}" if site else ""


@dataclass(frozen=True)
class Put(Effect):
    """Create a child, unless its name is taken by an object that is not the owner's."""

    owner: FederatedLearning = field(repr=False)
    kind: Kind[Object]
    manifest: Manifest = field(repr=False)
    site: str = ""

    def __str__(self) -> str:
        key = Key.of(self.manifest)
        name = key.name if self.site or key.namespace == self.owner.namespace else key
        return f"put {self.kind.name} {name}{_at(self.site)}"


@dataclass(frozen=True)
class Remove(Effect):
    requeues = True  # No cache holds what upstream's controller left.

    owner: FederatedLearning = field(repr=False)
    kind: Kind[Object]
    seen: Object
    site: str = ""

    @property
    def what(self) -> str:
        is_near = self.site or self.seen.namespace == self.owner.namespace
        return f"{self.kind.name} {self.seen.name if is_near else self.seen.key}{_at(self.site)}"

    def __str__(self) -> str:
        return f"remove {self.what}"


@dataclass(frozen=True)
class Provide(Effect):
    """Create what several resources may share and none owns. One that exists is left as it is."""

    kind: Kind[Object]
    manifest: Manifest

    def __str__(self) -> str:
        return f"provide {self.kind.name} {Key.of(self.manifest).name}"


@dataclass(frozen=True)
class GenerateKeys(Effect):
    """Fill a new Secret with a certificate for `hosts`, its authority's, and a key per node."""

    owner: FederatedLearning = field(repr=False)
    secret: Manifest
    hosts: Sequence[str]
    nodes: int

    def __str__(self) -> str:
        return f"mint Secret {Key.of(self.secret).name}"
