"""What we read of a node."""

from datetime import datetime

from msgspec import field

from farshore.kube.conditions import Condition, ConditionSet
from farshore.kube.objects import Kind, Model, Object


class Taint(Model, frozen=True):
    """Keeps pods that don't tolerate it off a Node."""

    key: str
    """What a toleration names."""
    effect: str
    """NoSchedule, PreferNoSchedule or NoExecute."""
    value: str = ""
    """What a toleration may compare."""
    time_added: datetime | None = None
    """When it was added."""


class Address(Model, frozen=True):
    """A way to reach an instance."""

    type: str
    """InternalIP, Hostname or the like."""
    address: str
    """The address or name."""


def internal_ip(addresses: tuple[Address, ...]) -> str:
    return next((each.address for each in addresses if each.type == "InternalIP"), "")


class _NodeSpec(Model, frozen=True):
    provider_id: str = field(default="", name="providerID")
    unschedulable: bool = False
    taints: tuple[Taint, ...] = ()


class _NodeStatus(ConditionSet, frozen=True):
    addresses: tuple[Address, ...] = ()


class Node(Object, frozen=True):
    spec: _NodeSpec = _NodeSpec()
    status: _NodeStatus = _NodeStatus()

    @property
    def provider_id(self) -> str:
        return self.spec.provider_id

    @property
    def internal_ip(self) -> str:
        return internal_ip(self.status.addresses)

    @property
    def readiness(self) -> Condition:
        return self.status.condition("Ready")

    @property
    def in_control_plane(self) -> bool:
        roles = ("node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane")
        return any(role in self.metadata.labels for role in roles)


NODE = Kind("v1", "Node", "nodes", Node, namespaced=False)
