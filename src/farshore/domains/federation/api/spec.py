"""The spec of a FederatedLearning. Upstream's CRD checks little, so the plans check it."""

from enum import StrEnum
from typing import Annotated, Any, Literal

from msgspec import Meta

from farshore.kube.objects import Model

Raw = dict[str, Any]
Positive = Annotated[int, Meta(ge=1)]


class Via(StrEnum):
    OCM = "OCM"
    DIRECT = "Direct"


class PodSettings(Model, frozen=True):
    """Added to a role's pods. Each field is as in a pod or its container."""

    command: tuple[str, ...] = ()
    """Replaces the image's entrypoint. It is not used with a dedicated SuperLink."""
    env: tuple[Raw, ...] = ()
    """Variables, which win over the operator's."""
    env_from: tuple[Raw, ...] = ()
    """Secrets and ConfigMaps to take variables from."""
    resources: Raw = {}
    """The resources of the container that runs the app, such as its GPUs."""
    volumes: tuple[Raw, ...] = ()
    """Volumes, such as the one with a site's data."""
    volume_mounts: tuple[Raw, ...] = ()
    """Where the app finds them."""
    image_pull_policy: Literal["Always", "IfNotPresent", "Never"] = "Always"
    """When the image is pulled."""
    image_pull_secrets: tuple[Raw, ...] = ()
    """Logins for the image's registry."""
    node_selector: dict[str, str] = {}
    """Labels that the node must have."""
    tolerations: tuple[Raw, ...] = ()
    """Taints that the node may have."""
    runtime_class_name: str = ""
    """The container runtime."""
    service_account_name: str = ""
    """The pods' service account."""
    security_context: Raw = {}
    """The pod's security context."""


class Listener(Model, frozen=True):
    """How sites reach the server."""

    name: str = ""
    """Not used."""
    port: int = 8080
    """The Service's port. From 30000 to 32767, it is the node port too."""
    type: str = ""
    """NodePort, LoadBalancer or ClusterIP."""
    ip: str = ""
    """The address or name to give to sites, in place of the one that Kubernetes reports."""


class Bucket(Model, frozen=True):
    """A bucket that the S3 CSI driver mounts."""

    bucket_name: str
    """Its name."""
    region: str = ""
    """Its region."""
    prefix: str = ""
    """A folder within it."""


class Storage(Model, frozen=True):
    """Where the model is kept. It outlives the resource."""

    type: str = ""
    """PersistentVolumeClaim or S3Bucket."""
    name: str = ""
    """The claim. One that exists is used as it is."""
    size: str = ""
    """The size of a new claim."""
    path: str = ""
    """The folder that it is mounted at, or a file in that folder if the last part has a dot."""
    s3: Bucket | None = None
    """The bucket, if the type is S3Bucket."""


class Server(Model, frozen=True):
    """The side that aggregates, in this cluster."""

    image: str = ""
    """Holds the framework and the app."""
    rounds: int = 0
    """How many rounds to train. Without it, a Flower app's own setting holds."""
    min_available_clients: Positive | None = None
    """How many sites must be selected before anything is sent to them; 1 if not given."""
    superlink: str = "superlink.flower-system:9091"
    """Where executors reach the shared SuperLink."""
    listeners: tuple[Listener, ...] = ()
    """For OpenFL and a dedicated SuperLink. Only the first is read."""
    storage: Storage | None = None
    """OpenFL needs it. Without it, Flower keeps no model."""
    pod: PodSettings = PodSettings()


class Client(Model, frozen=True):
    """The side that trains, at each site."""

    image: str = ""
    """Holds the framework and what the app imports."""
    supernode: str = "flower-supernode.flower-addon:9094"
    """Where executors reach a site's shared SuperNode. They run in its namespace."""
    via: Via = Via.OCM
    """OCM chooses among managed clusters, and Direct among this namespace's site Secrets."""
    placement: Raw = {}
    """Which sites take part, as the spec of an OCM Placement."""
    pod: PodSettings = PodSettings()


class Flower(Model, frozen=True):
    """How a Flower app is run."""

    mode: Literal["Shared", "Dedicated"] = "Shared"
    """Whether the SuperLink and SuperNodes are those named in the spec, or the resource's own."""
    app: str = "/app"
    """The folder in the server's pod that holds the app's pyproject.toml."""
    run_config: Raw = {}
    """Strings, numbers and booleans that override the app's own configuration."""
    control: str = ""
    """HOST:PORT of a shared SuperLink's Control API, if it isn't at the usual port."""
    root_certificates: str = ""
    """A file in the server's pod with the authority of that API, if it speaks TLS."""


class Spec(Model, frozen=True):
    """One federated training."""

    framework: str = "other"
    """flower, or else OpenFL."""
    server: Server = Server()
    client: Client = Client()
    flower: Flower = Flower()
    model_ref: str = ""
    """A Model that the server gets as the file in FARSHORE_MODEL: model/NAME or model/NAME@3."""
    publish: str = ""
    """The Model that gets the Flower app's model as a new version, once the run has completed."""
    progress_deadline_seconds: Positive = 1800
    """Once the sites are chosen, it fails if it stays Blocked for this long."""

    @property
    def quorum(self) -> int:
        return self.server.min_available_clients or 1
