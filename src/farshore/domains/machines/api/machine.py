"""The Machine kind."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from msgspec import field

from farshore.domains.machines.api.common import API_VERSION, Duration, MigratingStatus
from farshore.kube.nodes import Address, Taint, internal_ip
from farshore.kube.objects import Kind, Model, Object, ObjectReference, OwnerReference

CLUSTER_LABEL = "machine.openshift.io/cluster-api-cluster"
INSTANCE_STATE = "machine.openshift.io/instance-state"
FINALIZER = "machine.machine.openshift.io"


class TemplateMetadata(Model, frozen=True):
    """Metadata for another object. Only labels and annotations are passed on."""

    labels: dict[str, str] = {}
    """Labels to give it."""
    annotations: dict[str, str] = {}
    """Annotations to give it."""
    name: str = ""
    """Not used."""
    generate_name: str = ""
    """Not used."""
    namespace: str = ""
    """Not used."""
    owner_references: tuple[OwnerReference, ...] = ()
    """Not used."""


class Hook(Model, frozen=True):
    """Holds up a step of the Machine's deletion until its owner removes it."""

    name: str
    """What it is for."""
    owner: str
    """Who will remove it."""


class Hooks(Model, frozen=True):
    """What deletion waits for."""

    pre_drain: tuple[Hook, ...] = ()
    """Before the Node is drained."""
    pre_terminate: tuple[Hook, ...] = ()
    """Before the instance is deleted."""


class ProviderSpec(Model, frozen=True):
    """What instance to make."""

    value: dict[str, Any] | None = None
    """The provider's own settings. Their kind names the provider."""


class MachineSpec(Model, frozen=True):
    """An instance, and what its Node is to carry."""

    provider_spec: ProviderSpec = ProviderSpec()
    provider_id: str = field(default="", name="providerID")
    """The provider's name for the instance, by which its Node is found."""
    metadata: TemplateMetadata = TemplateMetadata()
    """Labels and annotations that are kept on the Node."""
    taints: tuple[Taint, ...] = ()
    """Taints that are kept on the Node."""
    lifecycle_hooks: Hooks = Hooks()
    node_drain_timeout: Duration | None = None
    """How long a drain may take before deletion goes on without it. Unset or 0 is no limit."""


class Operation(Model, frozen=True):
    """What some providers last did."""

    description: str = ""
    """The operation, as a sentence."""
    last_updated: datetime | None = None
    """When it last changed."""
    state: str = ""
    """How it went."""
    type: str = ""
    """Create, Update or Delete."""


class Phase(StrEnum):
    PROVISIONING = "Provisioning"
    PROVISIONED = "Provisioned"
    RUNNING = "Running"
    FAILED = "Failed"
    DELETING = "Deleting"


class MachineStatus(MigratingStatus, frozen=True):
    """The observed state of the instance and its Node."""

    phase: str | None = None
    """Provisioning, Provisioned, Running, Failed or Deleting."""
    addresses: tuple[Address, ...] = ()
    """The instance's addresses."""
    node_ref: ObjectReference | None = None
    """The Node that runs on the instance."""
    provider_status: dict[str, Any] | None = None
    """The provider's own status."""
    error_reason: str | None = None
    """Why the Machine has failed, as a word for programs."""
    error_message: str | None = None
    """Why the Machine has failed."""
    last_operation: Operation | None = None
    last_updated: datetime | None = None
    """When this status, or the Node's readiness, last changed."""


class Machine(Object, frozen=True):
    """An instance that is to run a Node."""

    spec: MachineSpec = MachineSpec()
    status: MachineStatus = MachineStatus()

    @property
    def provider_id(self) -> str:
        return self.spec.provider_id

    @property
    def internal_ip(self) -> str:
        return internal_ip(self.status.addresses)


MACHINE = Kind(API_VERSION, "Machine", "machines", Machine)
