"""The KfDef kind."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta

from farshore.kube.objects import Kind, Model, Object
from farshore.runtime.crd import AGE, Column, Definition, ValidationRule
from farshore.runtime.status import Status

GROUP = "kfdef.apps.kubeflow.org"
FINALIZER = f"kfdef-finalizer.{GROUP}"
REFRESH = f"{GROUP}/refresh"
"""An annotation. Each new value has the repos fetched again."""

Name = Annotated[str, Meta(min_length=1, max_length=253)]
Duration = Annotated[str, Meta(pattern=r"^([0-9]{1,5}(ms|s|m|h)){1,4}$")]


class SecretRef(Model, frozen=True):
    """A Secret in the KfDef's namespace."""

    name: Name
    """Its name."""


class Repo(Model, frozen=True):
    """A tree of kustomize directories."""

    name: Name
    """What applications call it."""
    uri: str
    """A .tar.gz over http(s), git::URL[//DIRECTORY][?ref=REF], or an allowed local path."""
    checksum: Annotated[str, Meta(pattern="^(sha256:[0-9a-f]{64}|sha1:[0-9a-f]{40})?$")] = ""
    """sha256: and the archive's digest, or sha1: and the commit. Anything else is refused."""
    secret_ref: SecretRef | None = None
    """Holds username and password, or bearerToken; and ca.crt for a private authority."""


class RepoRef(Model, frozen=True):
    """A directory in a repo."""

    name: str = "manifests"
    """The repo."""
    path: str = ""
    """The directory, from the repo's root."""


class Parameter(Model, frozen=True):
    """A line of params.env."""

    name: str
    """The line's key."""
    value: str = ""
    """Its new value."""


Mode = Literal["Legacy", "Stack", "InPlace"]


class KustomizeConfig(Model, frozen=True):
    """What to build."""

    repo_ref: RepoRef
    overlays: tuple[str, ...] = ()
    """Directories under overlays/, in order. For Legacy mode."""
    parameters: tuple[Parameter, ...] = ()
    """Values for params.env. For Legacy mode."""
    mode: Mode | None = None
    """InPlace builds the directory as `kustomize build` does. The default is Stack if any
    application is called kubeflow-apps, and otherwise Legacy."""


class Application(Model, frozen=True):
    """One kustomize build."""

    name: Name
    """Its name. If several applications share a name, only the first is applied."""
    kustomize_config: KustomizeConfig


class SecretSource(Model, frozen=True):
    """Where a plugin's secret comes from."""

    literal_source: dict[str, str] | None = None
    """Holds the value."""
    env_source: dict[str, str] | None = None
    """Refused, since it would read the operator's environment."""


class PluginSecret(Model, frozen=True):
    """A value that only plugins read."""

    name: str = ""
    """What plugins call it."""
    secret_source: SecretSource | None = None


class KubeConfigRef(SecretRef, frozen=True):
    """A Secret in the KfDef's namespace."""

    key: str = ""
    """The entry to read. By default value, value.yaml or kubeconfig."""


class KubeConfig(Model, frozen=True):
    """A self-contained kubeconfig: no plug-ins, and no paths of files."""

    secret_ref: KubeConfigRef


class KfDefSpec(Model, frozen=True):
    """What to install, where, and as whom."""

    rules: ClassVar = [
        ValidationRule(
            "has(self.kubeConfig) == has(oldSelf.kubeConfig)",
            "kubeConfig cannot be added or removed: what is installed would be left behind",
        )
    ]

    version: str = ""
    """A caption."""
    repos: tuple[Repo, ...] = ()
    """The sources. Those that no application uses are not fetched."""
    applications: Annotated[tuple[Application, ...], Meta(max_length=500)] = ()
    """Applied in this order."""
    plugins: tuple[dict[str, Any], ...] = ()
    """Plugins are not run. Those for a cloud are reported as unsupported."""
    secrets: tuple[PluginSecret, ...] = ()
    """These are not used, since plugins are not run."""
    kube_config: KubeConfig | None = None
    """The kubeconfig of another cluster to install on."""
    service_account_name: Annotated[str, Meta(pattern="^[-.a-z0-9]{0,253}$")] = ""
    """Act with the rights of this account in the KfDef's namespace."""
    suspend: bool = False
    """Fetch, apply, repair and delete nothing."""
    interval: Duration | None = None
    """Fetch the repos again this often. Without it, a branch that moves is not followed."""
    wait: bool = True
    """Be Ready only when the objects are healthy, and not as soon as they are applied."""
    timeout: Duration = "10m"
    """How long it may take to become Ready before it counts as Stalled. Work goes on after."""
    deletion_policy: Literal["Delete", "RetainData", "Orphan"] = "Delete"
    """What becomes of objects that leave the manifests, and of all when the KfDef is deleted.
    RetainData keeps Namespaces, claims, volumes and CRDs. Orphan keeps everything."""
    recreate: bool = False
    """Delete an object and create it again if one of its immutable fields has to change.
    Namespaces, claims, volumes, CRDs and custom objects are never recreated."""


class Entry(Model, frozen=True):
    """An object that has been applied, or is about to be."""

    api_version: str
    """The version it was applied in."""
    kind: str
    """Its kind."""
    name: str
    """Its name."""
    namespace: str = ""
    """Its namespace, if its kind has them."""
    application: str = ""
    """The application that it came from."""
    keep: bool = False
    """Whether the repo forbids its deletion, even if the live object lacks the annotation."""
    ran: str = ""
    """For a Job that deletes itself, the digest of the manifest that has been run."""


class Problem(Model, frozen=True):
    """An object that is not yet installed and healthy."""

    object: str
    """Its kind, namespace and name."""
    reason: str
    """The cause, as a word for programs."""
    message: str
    """The cause, as a sentence for people."""


class Phase(StrEnum):
    READY = "Ready"
    PROGRESSING = "Progressing"
    FAILED = "Failed"


class ApplicationStatus(Model, frozen=True, omit_defaults=False):
    """The observed state of one application."""

    name: str
    """Its name in the spec."""
    phase: Phase
    """Failed if it cannot be built, or if one of its objects cannot recover by itself."""
    objects: int = 0
    """How many objects its build gave."""
    installed: int = 0
    """How many of those the cluster has accepted."""
    problems: tuple[Problem, ...] = ()
    """The objects that are not installed, or not healthy."""
    warnings: tuple[str, ...] = ()
    """Settings that had no effect, and objects that are not applied exactly as written."""


class FetchedRepo(Model, frozen=True):
    """A repo as it was fetched."""

    name: str
    """Its name in the spec."""
    revision: str = ""
    """The archive's digest, or the commit. A local directory has none."""


class KfDefStatus(Status, frozen=True):
    """What is installed, and what is in the way."""

    observed_generation: int = 0
    """The generation of the spec that this describes."""
    last_attempted_revision: str = ""
    """The digest of the build that is being applied and kept repaired."""
    last_applied_revision: str = ""
    """The digest of the last build that was installed in full."""
    built_from: str = ""
    """A digest of the parts of the spec that lastAttemptedRevision was built from."""
    repos_cache: tuple[FetchedRepo, ...] = ()
    """What lastAttemptedRevision was built from."""
    progressing_since: datetime | None = None
    """When the timeout started."""
    applications: tuple[ApplicationStatus, ...] = ()
    """The result for each application."""
    inventory: tuple[Entry, ...] = ()
    """Every object that pruning and deletion have to consider."""


class KfDef(Object, frozen=True):
    """A platform, built from kustomize directories, installed and kept repaired."""

    spec: KfDefSpec = KfDefSpec()
    status: KfDefStatus = KfDefStatus()


KFDEF = Kind(f"{GROUP}/v1", "KfDef", "kfdefs", KfDef)


class StorageClass(Object, frozen=True):
    volume_binding_mode: str = ""


STORAGE_CLASS = Kind(
    "storage.k8s.io/v1", "StorageClass", "storageclasses", StorageClass, namespaced=False
)

_READY = '.status.conditions[?(@.type=="Ready")]'
DEFINITION = Definition(
    KFDEF,
    (
        Column("Ready", f"{_READY}.status"),
        Column("Reason", f"{_READY}.reason"),
        AGE,
        Column("Message", f"{_READY}.message"),
    ),
    earlier_versions=["v1beta1"],
)
