"""The FederatedLearning resource and its status."""

from datetime import datetime
from enum import StrEnum

from farshore.domains.federation.api.spec import Spec, Via
from farshore.kube.objects import Kind, Model, Object
from farshore.models.claims import claim_name
from farshore.runtime.status import Status

FINALIZER = "federated-learning.open-cluster-management.io/resource-cleanup"
SIDECAR_IMAGE = "federated-learning.io/sidecar-image"


class Phase(StrEnum):
    WAITING = "Waiting"
    RUNNING = "Running"
    COMPLETED = "Completed"
    FAILED = "Failed"
    START = "Start"
    """Only users set this phase. It makes the operator leave the resource alone."""

    @property
    def finished(self) -> bool:
        return self in (Phase.COMPLETED, Phase.FAILED)


class Layout(StrEnum):
    SHARED_FLOWER = "SharedFlower"
    DEDICATED_FLOWER = "DedicatedFlower"
    OPENFL = "OpenFL"


class Health(StrEnum):
    PENDING = "Pending"
    READY = "Ready"
    UNREACHABLE = "Unreachable"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    RELEASED = "Released"


class Site(Model, frozen=True):
    """A site that takes part. Its place in the list is its partition id."""

    name: str
    """The managed cluster, or the Secret."""
    namespace: str
    """Where its pods run, in its own cluster."""
    data: str = ""
    """The value of its data claim."""
    health: Health | None = None
    """The state of its client."""
    message: str = ""
    """Why it isn't ready."""


class Endpoint(Model, frozen=True):
    """Where sites reach the server."""

    name: str = ""
    """Names the Service."""
    type: str = ""
    """The Service's type."""
    address: str = ""
    """HOST:PORT."""
    port: int = 0
    """The node port, if it is one."""


class Round(Model, frozen=True):
    """A round, as the app's strategy logged it."""

    round: int
    """Its number, from 1."""
    results: int | None = None
    """How many clients trained."""
    failures: int | None = None
    """How many failed to."""
    train: dict[str, float] = {}
    """The clients' training metrics, aggregated."""
    evaluate: dict[str, float] = {}
    """The clients' evaluation metrics, aggregated."""
    server: dict[str, float] = {}
    """The server's own evaluation."""


class Run(Model, frozen=True):
    """A Flower run. It is recorded before the pod that submits it is created."""

    id: str = ""
    """Flower's id, once it is submitted."""
    flower_version: str = ""
    """The Flower version in the server's image."""
    round: int = 0
    """The latest round that has begun."""
    rounds: tuple[Round, ...] = ()
    """The last 200 rounds."""


class SavedModel(Model, frozen=True):
    """A model on a volume."""

    claim: str
    """The PersistentVolumeClaim."""
    file: str
    """The file's path from the top of the claim."""


class LearningStatus(Status, frozen=True):
    """The training's observed state."""

    phase: Phase = Phase.WAITING
    """Completed is final. After Failed, an edit of the spec starts it again."""
    message: str = ""
    """What it does, what it waits for, or why it failed."""
    listeners: tuple[Endpoint, ...] = ()
    """Where sites reach the server."""
    observed_generation: int | None = None
    """The generation of the spec that is being run."""
    layout: Layout | None = None
    """What that spec runs."""
    via: Via | None = None
    """How that spec reaches its sites."""
    inherited: Phase | None = None
    """The phase in which it was taken over from upstream's controller."""
    plain_works: bool | None = None
    """Whether ManifestWorks stand in for a ManifestWorkReplicaSet."""
    sites: tuple[Site, ...] = ()
    """Chosen once there are enough, and then kept for the whole run."""
    start_time: datetime | None = None
    """When the sites were chosen."""
    completion_time: datetime | None = None
    """When it ended."""
    run: Run | None = None
    server_pod: str | None = None
    """The pod in which an OpenFL server has begun to train. Another would start at round 1."""
    destination: SavedModel | None = None
    """Where the model is being written, whatever an edit of the spec says meanwhile."""
    model: SavedModel | None = None

    @property
    def from_upstream(self) -> bool:
        """Whether upstream's controller has worked on it, even if we have since taken it over."""
        return self.inherited is not None or (self.layout is None and self.message != "")

    @property
    def released(self) -> bool:
        """Whether nothing of it runs any more, here or at a site."""
        return self.holds("Released")


class FederatedLearning(Object, frozen=True):
    """Trains one model across clusters, whose data stays where it is."""

    spec: Spec = Spec()
    status: LearningStatus = LearningStatus()

    @property
    def model_claim(self) -> str:
        """Return the name of this run's ModelClaim. An edit that starts it again gets another."""
        return claim_name(self, self.status.observed_generation or 0)

    @property
    def edited(self) -> bool:
        """Whether the spec has changed since the run began."""
        return self.metadata.generation != self.status.observed_generation


LEARNING = Kind(
    "federation-ai.open-cluster-management.io/v1alpha1",
    "FederatedLearning",
    "federatedlearnings",
    FederatedLearning,
)
