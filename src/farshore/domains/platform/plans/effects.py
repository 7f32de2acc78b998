"""The platform's own effects. Each is for one KfDef, whose cluster and rights it uses."""

from dataclasses import dataclass, field

from farshore.domains.platform.api import KfDef
from farshore.domains.platform.plans.objects import LiveObject, Ref
from farshore.kube.objects import Kind, Manifest
from farshore.runtime.plan import Effect


@dataclass(frozen=True, repr=False)
class _For(Effect):
    requeues = True

    kfdef: KfDef


class PrepareNamespace(_For):
    def __str__(self) -> str:
        return "prepare the namespace"


@dataclass(frozen=True)
class Install(_For):
    """Apply an object. A refusal is recorded as an `Attempt`, and blocks no other object."""

    ref: Ref
    kind: Kind[LiveObject]
    manifest: Manifest = field(repr=False)
    digest: str = ""
    live: LiveObject | None = None
    is_repair: bool = False
    is_autoscaled: bool = False

    def __str__(self) -> str:
        return f"{'repair' if self.is_repair else 'install'} {self.ref}"


@dataclass(frozen=True)
class Remove(_For):
    ref: Ref
    kind: Kind[LiveObject]
    live: LiveObject

    def __str__(self) -> str:
        return f"delete {self.ref}"


@dataclass(frozen=True)
class Release(_For):
    """Remove our label and annotation from an object that stays, so another KfDef can adopt it."""

    ref: Ref
    kind: Kind[LiveObject]
    live: LiveObject

    def __str__(self) -> str:
        return f"release {self.ref}"


@dataclass(frozen=True)
class ForgetAttempts(Effect):
    """Forget the applies of objects that have left the revision, in case they come back."""

    kfdef: KfDef
    refs: frozenset[Ref]
