"""A domain's one declaration, from which the operator, the CRDs and the RBAC are derived."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from prometheus_client.core import Metric

from farshore.kube.objects import Kind, Object
from farshore.runtime.cluster import Cluster
from farshore.runtime.crd import Definition
from farshore.runtime.progress import Runnable, View

if TYPE_CHECKING:
    from farshore.runtime.controller import Controller

Settings = TypeVar("Settings")

READ = ("get", "list", "watch")


@dataclass(frozen=True)
class PolicyRule:
    kind: Kind[Object]
    verbs: Sequence[str]
    subresource: str = ""
    everywhere: bool = False
    """Whether it is needed in every namespace, even by an operator that serves only one."""


@dataclass(frozen=True, kw_only=True)
class Option:
    """An optional part of a domain. An installation gets it, and its RBAC, only on request."""

    name: str
    help: str
    policy_rules: Sequence[PolicyRule]
    kinds: Sequence[Kind[Object]] = ()
    """The kinds that are installed only with this option."""
    otherwise: Sequence[str] = ()
    """The flags that an operator gets when this option is off."""
    is_on: Callable[[Any], bool]
    """Whether an operator with these settings of the domain needs it."""
    rival: "Predecessor | None" = None
    """Another operator that has CRDs of the same names, and may be kept."""


@dataclass(frozen=True)
class Predecessor:
    """How to recognize the replaced operator in a cluster, since many run with no Lease."""

    title: str
    marks: Sequence[str]
    """One of these is part of its Deployment's name, labels or image."""
    earlier_leases: Sequence[str] = ()
    operands: Sequence[str] = ()
    """The names of Deployments that match a mark, but are not the replaced operator."""


@dataclass(frozen=True)
class CheckResult:
    """A line of `farshore check`."""

    verdict: Literal["ok", "warn", "fail"]
    message: str
    advice: str = ""


def lazily(module: str, function: str = "start") -> Callable[..., Any]:
    """Import a function only when it is called, so that a declaration imports no controller."""
    return lambda *arguments: getattr(import_module(module), function)(*arguments)


def reconciling(kind: Kind[Object]) -> list[PolicyRule]:
    """Return the RBAC rules for a controller's own kind: status, finalizers and ownership."""
    return [
        PolicyRule(kind, (*READ, "patch")),
        PolicyRule(kind, ["patch"], "status"),
        PolicyRule(kind, ["update"], "finalizers"),
    ]


@dataclass(frozen=True, kw_only=True)
class Domain(Generic[Settings]):
    name: str
    definitions: Sequence[Definition]
    policy_rules: Sequence[PolicyRule]
    settings: type[Settings]
    """A dataclass of `flag` fields, which become options of `farshore operator`."""
    start: Callable[[Cluster, Settings], Sequence["Controller[Any, Any]"]]
    """Returns the controllers once this replica leads. It may spawn work on the cluster."""
    lease: str | Callable[[Settings], str]
    legacy_definitions: Sequence[Definition] = ()
    """The CRDs of an earlier API group, which is served only where somebody installs them."""
    runnables: Sequence[Runnable[Any]] = ()
    views: Sequence[View[Any]] = ()
    """The views of the kinds that are not runnable, such as devices and rounds."""
    ignored_flags: Sequence[str] = ()
    """Flags of the replaced operator that mean nothing here."""
    options: Sequence[Option] = ()
    replaces: Predecessor | None = None
    gauges: Callable[[Cluster], Iterable[Metric]] = lambda cluster: ()
    """Returns the domain's gauges, for each scrape of the leader."""
    probe: Callable[[Settings], Awaitable[list[CheckResult]]] | None = None
    """Checks what the domain needs outside Kubernetes, for `farshore check`."""

    @property
    def kinds(self) -> list[Kind[Object]]:
        return [each.kind for each in (*self.definitions, *self.legacy_definitions)]

    def lease_name(self, settings: Settings) -> str:
        return self.lease if isinstance(self.lease, str) else self.lease(settings)
