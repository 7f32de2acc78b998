"""Models an object of any kind: its wanted state, its live state, and its owner."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from farshore.domains.platform.api import GROUP, Entry, KfDef
from farshore.domains.platform.plans.fields import FieldTree, Path, paths_in
from farshore.domains.platform.plans.manifests import dig
from farshore.domains.platform.plans.revision import Revision
from farshore.domains.platform.plans.versions import converted
from farshore.kube.objects import Key, Kind, Manifest, Metadata, Model, Object

MARK = "kfctl.kubeflow.io/kfdef-instance"
"""Upstream's annotation, NAME.NAMESPACE. A KfDef deletes only objects that have it."""
REPAIR = f"{GROUP}/repair"
PRUNE = f"{GROUP}/prune"
RECREATE = f"{GROUP}/recreate"
_LABEL_PREFIX = f"{GROUP}/instance-"
_VOLUMES = (("", "PersistentVolumeClaim"), ("", "PersistentVolume"))
KFDEF_MANAGER = re.compile("farshore-[0-9a-f]{16}")
"""Matches the field manager of any KfDef."""


class Ref(NamedTuple):
    """Names an object in any of its kind's versions."""

    group: str
    kind: str
    namespace: str
    name: str

    @classmethod
    def of(cls, entry: Entry) -> "Ref":
        return cls(entry.api_version.rpartition("/")[0], entry.kind, entry.namespace, entry.name)

    @property
    def key(self) -> Key:
        return Key(self.namespace, self.name)

    @property
    def is_namespace(self) -> bool:
        return (self.group, self.kind) == ("", "Namespace")

    @property
    def is_definition(self) -> bool:
        return (self.group, self.kind) == ("apiextensions.k8s.io", "CustomResourceDefinition")

    @property
    def bears_data(self) -> bool:
        return self.is_namespace or self.is_definition or self[:2] in _VOLUMES

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"


class ManagedFields(Model, frozen=True):
    """The fields that one manager has set."""

    manager: str = ""
    operation: str = ""
    api_version: str = ""
    subresource: str = ""
    time: str | None = None
    fields_v1: FieldTree = {}

    @property
    def paths(self) -> frozenset[Path]:
        return frozenset(paths_in(self.fields_v1))

    def owns(self, path: Path) -> bool:
        return dig(self.fields_v1, *path) is not None

    def is_apply_by(self, manager: str) -> bool:
        return (self.manager, self.operation, self.subresource) == (manager, "Apply", "")


class _Metadata(Metadata, frozen=True):
    managed_fields: tuple[ManagedFields, ...] = ()


class Spec(Model, frozen=True):
    """The few spec fields that plans depend on. A CRD's whole spec can be a megabyte."""

    replicas: Any = None
    update_strategy: Any = None
    names: Any = None
    storage_class_name: Any = None
    volume_name: Any = None
    template: Any = None


class LiveObject(Object, frozen=True):
    metadata: _Metadata
    spec: Spec | list[Any] | str | float | bool | None = None
    status: Any = None
    aggregation_rule: Any = None

    @property
    def brief(self) -> Spec:
        """Return the spec's fields, which are empty if it is no mapping."""
        return self.spec if isinstance(self.spec, Spec) else Spec()

    def fields_of(self, manager: str) -> FieldTree:
        """Return our managed fields. An edit by anyone else removes a field from this set."""
        entries = (each for each in self.metadata.managed_fields if each.operation == "Apply")
        return next((each.fields_v1 for each in entries if each.manager == manager), {})

    @property
    def marked_by(self) -> Key | None:
        # A namespace has no dots, but a name may.
        name, _, namespace = self.metadata.annotations.get(MARK, "").rpartition(".")
        return Key(namespace, name) if name and namespace else None


class Owner:
    """The label and annotation that mark a KfDef's objects. They depend only on its key."""

    def __init__(self, key: Key) -> None:
        instance = hashlib.sha256(str(key).encode()).hexdigest()[:16]
        self.key = key
        self.mark = f"{key.name}.{key.namespace}"
        self.label = _LABEL_PREFIX + instance
        """The label that is watched. Each KfDef has its own key, as they may share a Namespace."""
        self.manager = f"farshore-{instance}"

    def shares(self, live: LiveObject) -> bool:
        labels = live.metadata.labels
        return any(each.startswith(_LABEL_PREFIX) and each != self.label for each in labels)

    def takes_over(self, ref: Ref, live: LiveObject | None) -> bool:
        """Whether to replace an object's earlier appliers. A Namespace may rightly have others."""
        if not ref.is_namespace or live is None:
            return True
        return live.marked_by == self.key and not self.shares(live)

    def marked_as_ours(self, manifest: Manifest, ref: Ref, live: LiveObject | None) -> Manifest:
        metadata = dict(manifest["metadata"])
        labels = (metadata.get("labels") or {}).items()
        metadata["labels"] = {k: v for k, v in labels if not k.startswith(_LABEL_PREFIX)}
        metadata["labels"][self.label] = "true"
        annotations = (metadata.get("annotations") or {}).items()
        metadata["annotations"] = {k: v for k, v in annotations if k != MARK}
        # Like upstream, skip Namespaces not made by us, and the Profile CRD, which guards data.
        found = ref.is_namespace and live is not None and live.marked_by != self.key
        if not found and not (ref.is_definition and ref.name == "profiles.kubeflow.org"):
            metadata["annotations"][MARK] = self.mark
        return manifest | {"metadata": metadata}


Kinds = Mapping[tuple[str, str], Kind[LiveObject]]
"""What a cluster serves, by API version and kind."""


@dataclass(frozen=True, repr=False)
class DesiredObject:
    ref: Ref
    kind: Kind[LiveObject] | None
    """The served kind, or None if the cluster does not serve it."""
    manifest: Manifest
    digest: str
    applications: tuple[str, ...]
    written_as: str
    """The API version in the repo."""

    @property
    def entry(self) -> Entry:
        ref, version = self.ref, self.manifest["apiVersion"]
        keep = dig(self.manifest, "metadata", "annotations", PRUNE) == "disabled"
        return Entry(version, ref.kind, ref.name, ref.namespace, self.applications[0], keep)

    @property
    def deletes_itself(self) -> bool:
        lifetime = dig(self.manifest, "spec", "ttlSecondsAfterFinished")
        return self.ref[:2] == ("batch", "Job") and lifetime is not None


@dataclass(frozen=True)
class ClusterState:
    """The live state of the objects in a revision and an inventory."""

    wanted: Mapping[Ref, DesiredObject] = field(default_factory=dict)
    kinds: Mapping[Ref, Kind[LiveObject]] = field(default_factory=dict)
    live: Mapping[Ref, LiveObject] = field(default_factory=dict)
    hidden: Mapping[Ref, str] = field(default_factory=dict)
    """For each object that cannot be read, the reason."""
    neighbours: Sequence[Ref] = ()
    """The objects that other KfDefs have in the cluster."""
    autoscaled: frozenset[Ref] = frozenset()
    """The objects whose replicas are left to an autoscaler."""
    late_classes: frozenset[str] = frozenset()
    """The storage classes of pending claims that bind only once a pod uses them."""


def kinds_in(revision: Revision) -> set[tuple[str, str]]:
    manifests = [manifest for each in revision.applications for manifest in each.manifests]
    return {
        (each["apiVersion"], each["kind"]) for m in manifests for each in (m, converted(m)) if each
    }


def wanted_by(kfdef: KfDef, revision: Revision, kinds: Kinds) -> dict[Ref, DesiredObject]:
    """Return a revision's objects. A duplicate has its first position and its last content."""
    wanted: dict[Ref, DesiredObject] = {}
    for built, digests in zip(revision.applications, revision.digests, strict=True):
        for manifest, digest in zip(built.manifests, digests, strict=True):
            each = _placed(manifest, digest, built.name, kfdef.namespace, kinds)
            if earlier := wanted.get(each.ref):
                names = dict.fromkeys([*earlier.applications, built.name])
                each = replace(each, applications=tuple(names))
            wanted[each.ref] = each
    return wanted


def _placed(
    manifest: Manifest, digest: str, application: str, home: str, kinds: Kinds
) -> DesiredObject:
    written_as, name = manifest["apiVersion"], manifest["kind"]
    kind = kinds.get((written_as, name))
    if kind is None and (newer := converted(manifest)):
        manifest, kind = newer, kinds.get((newer["apiVersion"], name))
    metadata = dict(manifest["metadata"])
    namespace = metadata.pop("namespace", None) or ""
    if kind:
        namespace = (namespace or home) if kind.namespaced else ""
    manifest = manifest | {"metadata": metadata | ({"namespace": namespace} if namespace else {})}
    ref = Ref(manifest["apiVersion"].rpartition("/")[0], name, namespace, metadata["name"])
    return DesiredObject(ref, kind, manifest, digest, (application,), written_as)
