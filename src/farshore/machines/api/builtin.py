"""Kubernetes' own kinds, as far as we read them."""

from datetime import datetime
from typing import Any

from msgspec import field

from farshore.kube.objects import Kind, Manifest, Model, Object
from farshore.machines.api.machine import Address, Taint, internal_ip


class Sign(Model, frozen=True):
    """A condition that somebody else reports."""

    type: str
    status: str
    reason: str = ""
    last_transition_time: datetime | None = None


class _Signs(Model, frozen=True):
    conditions: tuple[Sign, ...] = ()

    def condition(self, type: str) -> Sign:
        return next((each for each in self.conditions if each.type == type), Sign(type, ""))


class _NodeSpec(Model, frozen=True):
    provider_id: str = field(default="", name="providerID")
    unschedulable: bool = False
    taints: tuple[Taint, ...] = ()


class _NodeStatus(_Signs, frozen=True):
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
    def readiness(self) -> Sign:
        return self.status.condition("Ready")

    @property
    def in_control_plane(self) -> bool:
        roles = ("node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane")
        return any(role in self.metadata.labels for role in roles)


class Rollout(_Signs, frozen=True):
    """The status of a Deployment or a DaemonSet."""

    observed_generation: int = 0
    replicas: int = 0
    updated_replicas: int = 0
    available_replicas: int = 0
    unavailable_replicas: int = 0
    desired_number_scheduled: int = 0
    updated_number_scheduled: int = 0
    number_unavailable: int = 0


class Part(Object, frozen=True):
    """An object of the operand, with its content kept raw, so that any drift shows."""

    spec: Manifest = {}
    webhooks: list[Manifest] = []
    status: Rollout = Rollout()


class ConfigMap(Object, frozen=True):
    data: dict[str, str] = {}


class RawPod(Object, frozen=True):
    spec: dict[str, Any] = {}


_ADMISSION = "admissionregistration.k8s.io/v1"

NODE = Kind("v1", "Node", "nodes", Node, namespaced=False)
POD = Kind("v1", "Pod", "pods", RawPod)
CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps", ConfigMap)
DEPLOYMENT = Kind("apps/v1", "Deployment", "deployments", Part)
DAEMON_SET = Kind("apps/v1", "DaemonSet", "daemonsets", Part)
VALIDATING = Kind(
    _ADMISSION, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", Part, False
)
MUTATING = Kind(
    _ADMISSION, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", Part, False
)
