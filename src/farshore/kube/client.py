"""Reads and writes objects."""

from typing import Literal, Self
from urllib.parse import quote

import msgspec

from farshore.kube.config import RestConfig
from farshore.kube.decoding import decode
from farshore.kube.errors import NotFound
from farshore.kube.objects import Key, Kind, Manifest, Object, T, api_path
from farshore.kube.transport import ResponseHook, Transport

Propagation = Literal["Background", "Foreground", "Orphan"]

MERGE_PATCH = "application/merge-patch+json"

# Validation is strict, so that a misspelt field is an error and is not dropped.
_STRICT = {"fieldManager": "farshore", "fieldValidation": "Strict"}
_DRY_RUN = {"dryRun": "All"}


class _Typed(msgspec.Struct):
    kind: str = ""


class _Resource(msgspec.Struct):
    name: str
    kind: str
    namespaced: bool
    categories: tuple[str, ...] = ()


class _Resources(msgspec.Struct):
    resources: list[_Resource]


class _Group(msgspec.Struct):
    versions: list[dict[str, str]]


class _List(msgspec.Struct):
    items: list[msgspec.Raw] | None = None


class Client:
    def __init__(self, rest_config: RestConfig, on_response: ResponseHook | None = None) -> None:
        self.rest_config = rest_config
        self.transport = Transport(rest_config, on_response)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.transport.close()

    async def discover(self, api_version: str, name: str) -> Kind[Object] | None:
        """Return where the server serves a kind, or None if it does not."""
        return (await self.served(api_version)).get(name)

    async def serves(self, kind: Kind[Object], category: str = "") -> bool:
        """Whether the server has a kind, and lists it in the category if one is given."""
        return any(
            each.kind == kind.name and category in ("", *each.categories)
            for each in await self._resources(kind.api_version)
        )

    async def served(self, api_version: str) -> dict[str, Kind[Object]]:
        """Return the kinds of an API version, by name."""
        return {
            each.kind: Kind(api_version, each.kind, each.name, Object, each.namespaced)
            for each in await self._resources(api_version)
        }

    async def _resources(self, api_version: str) -> list[_Resource]:
        try:
            reply = await self.transport.request("GET", api_path(api_version))
        except NotFound:
            return []
        return [each for each in decode(reply, _Resources).resources if "/" not in each.name]

    async def versions(self, group: str) -> list[str]:
        """Return the API versions in which a named group is served."""
        try:
            reply = await self.transport.request("GET", f"/apis/{quote(group)}")
        except NotFound:
            return []
        return [each["groupVersion"] for each in decode(reply, _Group).versions]

    async def get(self, kind: Kind[T], key: Key) -> T | None:
        try:
            reply = await self.transport.request("GET", kind.path(*key))
        except NotFound:
            return None
        return decode(reply, kind.model)

    async def find(
        self,
        kind: Kind[T],
        namespace: str = "",
        *,
        fields: str = "",
        labels: str = "",
        limit: int = 0,
    ) -> list[T]:
        """List objects once. This is for those that are needed too rarely to be worth a cache."""
        query = {"fieldSelector": fields, "labelSelector": labels, "limit": str(limit)}
        reply = await self.transport.request("GET", kind.path(namespace), query)
        return [decode(each, kind.model) for each in decode(reply, _List).items or ()]

    async def create(self, kind: Kind[T], manifest: Manifest) -> T:
        path = kind.path(Key.of(manifest).namespace)
        reply = await self.transport.request("POST", path, _STRICT, manifest)
        return decode(reply, kind.model)

    async def apply(
        self,
        kind: Kind[T],
        manifest: Manifest,
        *,
        dry_run: bool = False,
        manager: str = "farshore",
        force: bool = True,
    ) -> T:
        """Apply on the server. Fields that others own raise `Conflict`, unless `force` is set."""
        return decode(await self._apply(kind, manifest, manager, force, dry_run), kind.model)

    async def apply_whole(
        self,
        kind: Kind[Object],
        manifest: Manifest,
        *,
        manager: str,
        force: bool = True,
        dry_run: bool = False,
    ) -> Manifest:
        """Apply on the server, and return every field of the result."""
        return decode(await self._apply(kind, manifest, manager, force, dry_run), Manifest)

    async def _apply(
        self, kind: Kind[Object], manifest: Manifest, manager: str, force: bool, dry_run: bool
    ) -> bytes:
        query = {"fieldManager": manager, "force": str(force).lower()}
        query |= _DRY_RUN if dry_run else {}
        path, content_type = kind.path(*Key.of(manifest)), "application/apply-patch+yaml"
        return await self.transport.request("PATCH", path, _STRICT | query, manifest, content_type)

    async def patch(self, kind: Kind[T], seen: Object, patch: Manifest, subresource: str = "") -> T:
        """Merge-patch an object, or raise `Conflict` if it has changed since it was `seen`."""
        metadata = patch.get("metadata", {}) | {"resourceVersion": seen.metadata.resource_version}
        reply = await self.transport.request(
            "PATCH",
            kind.path(*seen.key, subresource),
            {"fieldManager": "farshore"},
            patch | {"metadata": metadata},
            MERGE_PATCH,
        )
        return decode(reply, kind.model)

    async def delete(
        self, kind: Kind[T], seen: Object, propagation: Propagation = "Background"
    ) -> T | None:
        """Delete the object with this UID. Return it if it still exists, or else None."""
        options = {"preconditions": {"uid": seen.uid}, "propagationPolicy": propagation}
        try:
            reply = await self.transport.request("DELETE", kind.path(*seen.key), body=options)
        except NotFound:
            return None
        if decode(reply, _Typed).kind == "Status":
            return None
        remains = decode(reply, kind.model)
        return remains if remains.deleting else None

    async def delete_all(self, kind: Kind[Object], namespace: str, labels: str) -> None:
        """Delete the objects of a namespace that match a label selector."""
        await self.transport.request("DELETE", kind.path(namespace), {"labelSelector": labels})
