"""The Proplet kind."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field

from farshore.domains.edge.api.metrics import Usage
from farshore.kube.objects import Model, Object
from farshore.runtime.crd import ValidationRule
from farshore.runtime.status import Status

NonEmpty = Annotated[str, Meta(min_length=1)]

KEY_ROTATED = "farshore/key-rotated"
"""For 15 minutes from the time in this annotation, a device that is away keeps its tasks."""


class SecretKey(Model, frozen=True):
    """One entry of a Secret in the same namespace."""

    key: str
    """The entry's key."""
    name: str = ""
    """The Secret's name."""
    optional: bool = False
    """Whether the entry may be missing."""


class ConnectionConfig(Model, frozen=True):
    """How the device reaches the broker."""

    rules: ClassVar = [
        ValidationRule(
            "!has(self.apiKey) || self.apiKey == '' || !has(self.apiKeySecretRef)",
            "give apiKey or apiKeySecretRef, not both",
        )
    ]

    tenant_id: NonEmpty
    """The tenant in the device's topics."""
    channel_id: NonEmpty
    """The channel in the device's topics."""
    entity_id: NonEmpty
    """The device's id in messages, which is also its MQTT client id and user name."""
    mqtt_address: str
    """The broker's address as the device sees it, such as tcp://broker:1883."""
    api_key: str = ""
    """The device's MQTT password. Prefer apiKeySecretRef."""
    api_key_secret_ref: SecretKey | None = None
    """The Secret entry that holds the device's MQTT password."""
    mqtt_qos: Annotated[int, Meta(ge=0, le=2)] = 0
    """The QoS that a stock proplet uses. At 0, a broker queues none of its results."""
    mqtt_timeout: str = "30s"
    """How long the device waits for the broker."""


class External(Model, frozen=True):
    """What a device that somebody else runs can do."""

    device_type: str = ""
    """Matched by a task's matchDeviceTypes."""
    capabilities: tuple[str, ...] = ()
    """Matched by a task's matchCapabilities."""


class PropletEnv(Model, frozen=True):
    """Settings for the proplet program. Each one that is given becomes a PROPLET_* variable."""

    aa_config_path: str | None = None
    """The attestation agent's configuration file."""
    description: str | None = None
    """Free text that the device reports about itself."""
    external_wasm_runtime: str | None = None
    """A wasmtime program to use in place of the built-in runtime."""
    hal_enabled: bool | None = None
    """Whether guests may import the hardware abstraction layer."""
    http_enabled: bool | None = None
    """Whether guests may serve HTTP."""
    kbs_uri: str | None = None
    """The key broker for encrypted workloads."""
    liveliness_interval: str | None = None
    """The time between heartbeats."""
    location: str | None = None
    """Where the device says it is."""
    metrics_enabled: bool | None = None
    """Whether the device reports its resource usage."""
    metrics_interval: str | None = None
    """The time between usage reports."""
    metrics_port: int | None = None
    """The port of the proplet's own Prometheus endpoint."""
    mqtt_tls_ca_cert: str | None = None
    """The file that holds the broker's certificate authority."""
    mqtt_tls_client_cert: str | None = None
    """The file that holds the device's certificate."""
    mqtt_tls_client_key: str | None = None
    """The file that holds that certificate's key."""
    mqtt_tls_insecure_skip_verify: bool | None = None
    """Whether to accept any certificate from the broker."""
    otel_url: str | None = None
    """Where the proplet sends traces."""
    tags: str | None = None
    """Comma-separated tags that the device reports."""
    trace_ratio: str | None = None
    """The share of traces to send."""
    usb_enabled: bool | None = None
    """Whether guests may use USB devices."""


class InCluster(Model, frozen=True):
    """A proplet that runs as a Deployment."""

    image: NonEmpty
    """The proplet's container image."""
    log_level: Literal["debug", "info", "warn", "error"] = "info"
    """The least severe messages that the proplet logs."""
    replicas: Annotated[int, Meta(ge=0, le=100)] = 1
    """0 or 1. More would share one identity and evict each other from the broker."""
    image_pull_policy: Literal["Always", "IfNotPresent", "Never"] = "Always"
    """When the node pulls the image."""
    command: tuple[str, ...] = ()
    """What to run in place of the image's entry point, such as [farshore, agent]."""
    plugin_dir: str = ""
    """The folder in the image from which the proplet loads plug-ins."""
    env: PropletEnv = PropletEnv()
    """Further settings."""


class PropletSpec(Model, frozen=True):
    """What the device is and how it connects."""

    rules: ClassVar = [
        ValidationRule("self.type != 'k8s' || has(self.k8s)", "type k8s needs spec.k8s")
    ]

    type: Literal["k8s", "external"]
    """Whether the proplet runs in this cluster or elsewhere."""
    connection_config: ConnectionConfig
    """How the device reaches the broker."""
    external: External = External()
    """What the device can do."""
    k8s: InCluster | None = None
    """The Deployment of a proplet of type k8s."""
    resources: dict[str, int | str] = {}
    """What the device offers to tasks, as quantities by name, such as cpu and memory."""
    revoked: bool = False
    """Whether the operator ignores the device, and interrupts its tasks."""


class PropletPhase(StrEnum):
    INITIALIZING = "Initializing"
    RUNNING = "Running"
    OFFLINE = "Offline"


class Topics(StrEnum):
    SHARED = "Shared"
    OWN = "Own"
    OWN_ONLY = "OwnOnly"


class Resources(Model, frozen=True):
    """Amounts, as Kubernetes quantities."""

    cpu: str = ""
    """Cores, such as 500m."""
    memory: str = ""
    """Bytes, such as 128Mi."""
    custom: dict[str, str] = {}
    """Anything else, by name."""


class Replicas(Model, frozen=True, omit_defaults=False):
    """The state of the Deployment."""

    ready_replicas: int = 0
    """Pods that are ready."""
    available_replicas: int = 0
    """Pods that are available."""


class DeviceMetadata(Model, frozen=True):
    """What the device says about itself."""

    description: str | None = None
    """Free text from the device's owner."""
    tags: tuple[str, ...] | None = None
    """Tags from the device's owner."""
    location: str | None = None
    """Where it is."""
    ip: str | None = None
    """Its network address."""
    hostname: str | None = None
    """Its host name."""
    environment: str | None = None
    """Whether it runs in a container (docker) or not (binary)."""
    os: str | None = None
    """Its operating system."""
    cpu_arch: str | None = None
    """Its processor architecture."""
    total_memory_bytes: int | None = None
    """The size of its memory."""
    proplet_version: str | None = None
    """The version of the program that it runs."""
    wasm_runtime: str | None = None
    """What executes its guests."""


class HeldModel(Model, frozen=True):
    """The version of a model that a device holds."""

    version: int
    """Its number."""
    digest: str
    """Its hash, which is empty if a swap was cut short."""


class PropletStatus(Status, frozen=True):
    """What is known of the device."""

    phase: PropletPhase = PropletPhase.INITIALIZING
    """Initializing until it is first heard, then Running or Offline."""
    alive: bool = False
    """Whether its heartbeats arrive."""
    problem: str | None = None
    """Why it gets no new tasks, though its heartbeats arrive."""
    topics: Topics | None = None
    """Which topics it uses. Once OwnOnly, messages in its name on shared topics are ignored."""
    transfer_version: int | None = None
    """The version of the transfer protocol that it speaks. Without one, large models fail."""
    features: tuple[str, ...] = ()
    """What its agent can do that earlier ones could not, such as apps."""
    models: dict[str, HeldModel] = {}
    """The models that rollouts have brought to it, by name. Updated with lastSeen."""
    last_seen: datetime | None = None
    """Its latest heartbeat, written about once a minute, or less often in a large fleet."""
    alive_history: tuple[datetime, ...] = ()
    """Its ten latest heartbeats, oldest first."""
    task_count: int = 0
    """The tasks assigned to it, finished ones included. Updated with lastSeen."""
    available_resources: Resources | None = None
    """spec.resources, sorted by kind."""
    k8s_status: Replicas | None = None
    """The state of its Deployment."""
    metadata: DeviceMetadata | None = None
    """What it says about itself."""
    latest_metrics: Usage | None = None
    """Its latest resource usage. Updated with lastSeen."""


class Proplet(Object, frozen=True):
    """A device that runs WebAssembly tasks."""

    spec: PropletSpec
    status: PropletStatus = PropletStatus()

    @property
    def device(self) -> str:
        """Return the id that the device uses in messages."""
        return self.spec.connection_config.entity_id


class LegacyConnection(ConnectionConfig, frozen=True, kw_only=True):
    """How the device reaches the broker."""

    rules: ClassVar = [
        ValidationRule(
            "!has(self.clientKey) || self.clientKey == '' || !has(self.clientKeySecretRef)",
            "give clientKey or clientKeySecretRef, not both",
        )
    ]

    tenant_id: NonEmpty = field(name="domainId")
    entity_id: NonEmpty = field(name="clientId")
    api_key: str = field(default="", name="clientKey")
    """The device's MQTT password. Prefer clientKeySecretRef."""
    api_key_secret_ref: SecretKey | None = field(default=None, name="clientKeySecretRef")


class LegacySpec(PropletSpec, frozen=True, kw_only=True):
    """What the device is and how it connects."""

    connection_config: LegacyConnection


class LegacyProplet(Proplet, frozen=True, kw_only=True):
    """A device that runs WebAssembly tasks."""

    spec: LegacySpec
