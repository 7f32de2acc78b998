"""A domain's one declaration, from which the operator, the CRDs and the RBAC are derived."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from farshore.kube.objects import Kind, Object
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller
from farshore.runtime.crd import Definition
from farshore.runtime.progress import Runnable, View

Settings = TypeVar("Settings")

READ = ("get", "list", "watch")


@dataclass(frozen=True)
class Right:
    kind: Kind[Object]
    verbs: Sequence[str]
    subresource: str = ""


def reconciling(kind: Kind[Object]) -> list[Right]:
    """What the runtime needs for a controller's own kind: status, finalizers and ownership."""
    return [
        Right(kind, (*READ, "patch")),
        Right(kind, ["patch"], "status"),
        Right(kind, ["update"], "finalizers"),
    ]


@dataclass(frozen=True, kw_only=True)
class Domain(Generic[Settings]):
    name: str
    definitions: Sequence[Definition]
    rights: Sequence[Right]
    settings: type[Settings]
    """A dataclass of `flag` fields, which become options of `farshore operator`."""
    start: Callable[[Cluster, Settings], Sequence[Controller[Any, Any]]]
    """Called once this replica leads. It may spawn background work on the cluster."""
    lease: str | Callable[[Settings], str]
    legacy_definitions: Sequence[Definition] = ()
    """Of an earlier API group, which is served only where somebody installs them."""
    runnables: Sequence[Runnable[Any]] = ()
    views: Sequence[View[Any]] = ()
    """Of its other kinds: those that stay, or that only a controller creates."""
    ignored_flags: Sequence[str] = ()
    """Flags of the replaced operator that mean nothing here."""
    opt_in: bool = False

    def lease_name(self, settings: Settings) -> str:
        return self.lease if isinstance(self.lease, str) else self.lease(settings)
