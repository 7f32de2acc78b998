"""What every Kubernetes object has in common."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import quote

import msgspec

Manifest = dict[str, Any]
"""An object as it is sent to the API server."""

LONGEST_LABEL = 63
"""The longest label value, and the longest name that DNS allows."""
DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
OBJECT_NAME = re.compile(rf"(?=.{{1,253}}$){DNS_LABEL}(\.{DNS_LABEL})*")
ASSIGNED = ("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields")
"""The metadata that the API server adds, and that an apply must not carry."""


class Model(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """A part of an object. A model holds only the fields it declares, so it is never PUT back."""


class Key(NamedTuple):
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name

    @classmethod
    def of(cls, manifest: Manifest) -> "Key":
        metadata = manifest["metadata"]
        return cls(metadata.get("namespace", ""), metadata.get("name", ""))


class OwnerReference(Model, frozen=True):
    """An object that this one belongs to."""

    api_version: str
    """The owner's group and version."""
    kind: str
    """Its kind."""
    name: str
    """Its name."""
    uid: str
    """Its UID, which distinguishes it from other objects of that name."""
    controller: bool = False
    """Whether it manages the object."""
    block_owner_deletion: bool = False
    """Whether its deletion waits for the object."""


class ObjectReference(Model, frozen=True):
    """Another object."""

    api_version: str = ""
    """Its group and version."""
    kind: str = ""
    """Its kind."""
    namespace: str = ""
    """Its namespace."""
    name: str = ""
    """Its name."""
    uid: str = ""
    """Its UID, which distinguishes it from other objects of that name."""
    resource_version: str = ""
    """Not used."""
    field_path: str = ""
    """Not used."""


class Metadata(Model, frozen=True):
    name: str = ""
    namespace: str = ""
    uid: str = ""
    resource_version: str = ""
    generation: int = 0
    creation_timestamp: datetime | None = None
    deletion_timestamp: datetime | None = None
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    finalizers: tuple[str, ...] = ()
    owner_references: tuple[OwnerReference, ...] = ()

    def __post_init__(self) -> None:
        # kubectl keeps a second copy of the whole object here, which would double every cache.
        self.annotations.pop("kubectl.kubernetes.io/last-applied-configuration", None)


class Object(Model, frozen=True):
    metadata: Metadata

    @property
    def key(self) -> Key:
        return Key(self.metadata.namespace, self.metadata.name)

    @property
    def name(self) -> str:
        return self.metadata.name

    @property
    def namespace(self) -> str:
        return self.metadata.namespace

    @property
    def uid(self) -> str:
        return self.metadata.uid

    @property
    def version(self) -> int:
        """Return the resource version as a number. A later write has a larger one."""
        return int(self.metadata.resource_version)

    @property
    def deleting(self) -> bool:
        return self.metadata.deletion_timestamp is not None

    @property
    def owner(self) -> OwnerReference | None:
        """Return the reference to the object that controls this one."""
        return next((owner for owner in self.metadata.owner_references if owner.controller), None)


T = TypeVar("T", bound=Object)
T_co = TypeVar("T_co", bound=Object, covariant=True)


@dataclass(frozen=True)
class Kind(Generic[T_co]):
    """Where the API serves a kind, and the model that we read it with."""

    api_version: str
    name: str
    plural: str
    model: type[T_co]
    namespaced: bool = True

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    def read_as(self, model: type[T]) -> "Kind[T]":
        """Return the same kind with another model, for a reader that needs other fields."""
        return Kind(self.api_version, self.name, self.plural, model, self.namespaced)

    def path(self, namespace: str = "", name: str = "", subresource: str = "") -> str:
        scope = ["namespaces", namespace] if namespace and self.namespaced else []
        parts = [quote(part, safe="") for part in (*scope, self.plural, name, subresource) if part]
        return "/".join([api_path(self.api_version), *parts])

    def manifest(self, key: Key, *, metadata: Manifest | None = None, **fields: object) -> Manifest:
        names = {"name": key.name} | ({"namespace": key.namespace} if self.namespaced else {})
        head = {"apiVersion": self.api_version, "kind": self.name}
        return head | {"metadata": names | (metadata or {})} | fields

    def owner_reference(self, owner: Object) -> OwnerReference:
        """Return the reference with which a child names `owner` as its controller."""
        return OwnerReference(self.api_version, self.name, owner.name, owner.uid, True, True)


def api_path(api_version: str) -> str:
    return f"/{'apis' if '/' in api_version else 'api'}/{quote(api_version)}"


def without_nulls(value: Any) -> Any:
    """Return a copy without null values, which Kubernetes treats as absent."""
    if isinstance(value, dict):
        return {key: without_nulls(each) for key, each in value.items() if each is not None}
    return [without_nulls(each) for each in value] if isinstance(value, list) else value
