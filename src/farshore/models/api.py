"""The Model and ModelClaim kinds."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta

from farshore.artifacts.refs import MODELS, Ref
from farshore.kube.objects import Kind, Model, Object
from farshore.models.references import Pin, Reference, payload_of, uses_of
from farshore.runtime.blocker import Blocker, Subject
from farshore.runtime.status import Status

API_VERSION = "farshore.dev/v1alpha1"
MOST_METRICS = 32
WAITING_FOR_MODEL = "WaitingForModel"

PUSH = "farshore.dev/push"
"""This annotation holds an uploaded file's reference and a random word. Each new value becomes a
version."""
DELETE_VERSIONS = "farshore.dev/delete-versions"
"""This one lists the numbers of versions that are to go, as soon as nothing uses them."""


class Origin(Model, frozen=True):
    """Where a version came from."""

    run: str = ""
    """The run that made it, as KIND/NAME."""
    source: str = ""
    """Or else what it was imported from."""
    parent: str = ""
    """The model that the run started from, as NAME@VERSION or as a digest."""
    code: str = ""
    """The digest of the code that trained it. For pods, this is the image."""
    epsilon: float | None = None
    """The privacy that the run has spent."""
    delta: float | None = None
    """The delta at which that holds."""


class Version(Model, frozen=True):
    """One version, which never changes."""

    version: int
    """Its number, from 1. A number is never used again."""
    digest: str
    """The hash of its safetensors file."""
    size: int
    """That file's bytes."""
    creation_time: datetime
    """When it was added."""
    metrics: dict[str, float] = {}
    """What its run measured of it."""
    origin: Origin = Origin()

    @property
    def ref(self) -> Ref:
        return Ref(MODELS, self.digest)


class Publication(Model, frozen=True):
    """The record that keeps a completion from being published twice."""

    id: str
    """What identifies the completion."""
    version: int
    """The version that it became."""


class ModelSpec(Model, frozen=True):
    """Where versions come from besides runs, and how many are kept."""

    source: Annotated[str, Meta(max_length=512)] = ""
    """A model to import as a new version, whenever this changes: hf://OWNER/REPO[@REVISION], a
    farshore:// reference, or for farshore run a local file."""
    history_limit: Annotated[int, Meta(ge=1, le=100)] = 10
    """How many of the latest versions are kept. Those in use are kept besides."""


class ModelStatus(Status, frozen=True):
    """The versions that exist."""

    latest: int | None = None
    """The number of the newest one."""
    versions: tuple[Version, ...] = ()
    """All of them, oldest first."""
    source: str | None = None
    """The spec's source, as it was last imported."""
    pushed: str | None = None
    """The last push that was imported."""
    publications: tuple[Publication, ...] = ()
    """The latest additions, also those whose version has gone."""


class NamedModel(Object, frozen=True):
    """A name for a model, with numbered versions that never change."""

    spec: ModelSpec = ModelSpec()
    status: ModelStatus = ModelStatus()

    def find(self, number: int | None) -> Version | None:
        """Return the version of this number, or with None the latest."""
        matching = (e for e in reversed(self.status.versions) if number in (None, e.version))
        return next(matching, None)

    def pin(self, version: Version) -> Pin:
        return Pin(self.name, version.version, str(version.ref))

    @property
    def pending_import(self) -> str:
        """Return the source or the push that has not become a version yet."""
        if self.spec.source and self.spec.source != self.status.source:
            return self.spec.source
        push = self.metadata.annotations.get(PUSH, "")
        return "" if push == self.status.pushed else push

    @property
    def payloads(self) -> list[str | None]:
        return [self.pending_import.partition(" ")[0], *(str(v.ref) for v in self.status.versions)]


class ClaimSpec(Model, frozen=True):
    """What a run's pods may read and publish."""

    model_ref: str = ""
    """The Model that they read, as model/NAME or model/NAME@3."""
    publish: str = ""
    """The Model to which their output is added."""
    completed: bool = False
    """Set once the run has succeeded. The output is then published."""
    code: str = ""
    """The image that made the output."""
    metrics: dict[str, float] = {}
    """What the run has measured of it."""


class Output(Model, frozen=True):
    """What a pod has reported."""

    ref: str = ""
    """Where the payload store keeps the file that it sent."""
    metrics: dict[str, float] = {}
    """The figures that it sent with the file."""
    error: str = ""
    """Or else why it sent none."""


class ClaimStatus(Status, frozen=True):
    """Ready says that pods may start, and Published how their output has fared."""

    model: Pin | None = None
    """The version that the pods read. It is fixed before the first of them starts."""
    output: Output | None = None
    published: str | None = None
    """The version that the output became, as NAME@VERSION."""


class Claim(Object, frozen=True):
    """Lets the pods of one run read a Model, and publish to one. The operator creates it."""

    spec: ClaimSpec = ClaimSpec()
    status: ClaimStatus = ClaimStatus()

    @property
    def payloads(self) -> list[str | None]:
        output = None if self.status.published else self.status.output
        return [payload_of(self.status.model), output.ref if output else None]

    @property
    def uses(self) -> list[Reference]:
        return uses_of(self.status.model, self.spec.model_ref)


MODEL = Kind(API_VERSION, "Model", "models", NamedModel)
MODEL_CLAIM = Kind(API_VERSION, "ModelClaim", "modelclaims", Claim)


def resolve(reference: Reference, model: NamedModel | None) -> Pin | Blocker:
    """Return the version that a reference names now, or else what a run has to wait for."""
    name, number = reference
    if model is None or model.deleting:
        cause = "which does not exist yet"
    elif number is None and (pending := model.pending_import):
        blocked = model.status.condition("Blocked")
        cause = f"which is importing {pending.partition(' ')[0]}"
        cause += f". {blocked.message}" if blocked else ""
    elif version := model.find(number):
        return model.pin(version)
    elif number and any(each.version >= number for each in model.status.publications):
        cause = f"whose version {number} has been deleted"
    else:
        cause = f"which has no version {number} yet" if number else "which has no version yet"
    message = f"Waiting for model/{reference}, {cause}"
    return Blocker(WAITING_FOR_MODEL, message, subject=Subject(MODEL.name, name))
