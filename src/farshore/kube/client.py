"""Reading and writing objects."""

from typing import Literal, Self

import msgspec

from farshore.kube.config import Access
from farshore.kube.errors import NotFound
from farshore.kube.objects import Key, Kind, Manifest, Object, T, api_path
from farshore.kube.transport import ResponseHook, Transport

Propagation = Literal["Background", "Foreground", "Orphan"]

# Strict, so that a misspelt field is an error and not a silent omission.
_STRICT = {"fieldManager": "farshore", "fieldValidation": "Strict"}


class _Typed(msgspec.Struct):
    kind: str = ""


class _Resource(msgspec.Struct):
    name: str
    kind: str
    namespaced: bool


class _Resources(msgspec.Struct):
    resources: list[_Resource]


class Client:
    def __init__(self, access: Access, on_response: ResponseHook | None = None) -> None:
        self.transport = Transport(access, on_response)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.transport.close()

    async def discover(self, api_version: str, name: str) -> Kind[Object] | None:
        """Where the server serves a kind, or None if it doesn't."""
        try:
            reply = await self.transport.request("GET", api_path(api_version))
        except NotFound:
            return None
        for resource in msgspec.json.decode(reply, type=_Resources).resources:
            if resource.kind == name and "/" not in resource.name:
                return Kind(api_version, name, resource.name, Object, resource.namespaced)
        return None

    async def get(self, kind: Kind[T], key: Key) -> T | None:
        try:
            reply = await self.transport.request("GET", kind.path(*key))
        except NotFound:
            return None
        return msgspec.json.decode(reply, type=kind.model)

    async def create(self, kind: Kind[T], manifest: Manifest) -> T:
        path = kind.path(Key.of(manifest).namespace)
        reply = await self.transport.request("POST", path, _STRICT, manifest)
        return msgspec.json.decode(reply, type=kind.model)

    async def apply(self, kind: Kind[T], manifest: Manifest, *, dry_run: bool = False) -> T:
        """Server-side apply, taking over fields that others have set."""
        query = _STRICT | {"force": "true"} | ({"dryRun": "All"} if dry_run else {})
        reply = await self.transport.request(
            "PATCH", kind.path(*Key.of(manifest)), query, manifest, "application/apply-patch+yaml"
        )
        return msgspec.json.decode(reply, type=kind.model)

    async def patch(self, kind: Kind[T], seen: Object, patch: Manifest, subresource: str = "") -> T:
        """Merge-patch an object, or raise `Conflict` if it has changed since it was `seen`."""
        metadata = patch.get("metadata", {}) | {"resourceVersion": seen.metadata.resource_version}
        reply = await self.transport.request(
            "PATCH",
            kind.path(*seen.key, subresource),
            {"fieldManager": "farshore"},
            patch | {"metadata": metadata},
            "application/merge-patch+json",
        )
        return msgspec.json.decode(reply, type=kind.model)

    async def delete(
        self, kind: Kind[T], seen: Object, propagation: Propagation = "Background"
    ) -> T | None:
        """Delete this very object, not a namesake. Returns it if it lingers, else None."""
        options = {"preconditions": {"uid": seen.uid}, "propagationPolicy": propagation}
        try:
            reply = await self.transport.request("DELETE", kind.path(*seen.key), body=options)
        except NotFound:
            return None
        if msgspec.json.decode(reply, type=_Typed).kind == "Status":
            return None
        remains = msgspec.json.decode(reply, type=kind.model)
        return remains if remains.deleting else None
