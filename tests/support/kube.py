import json
from dataclasses import dataclass

import msgspec

from farshore.kube.client import Client
from farshore.kube.kinds import EVENT
from farshore.kube.objects import Key
from tests.support.waiting import eventually


@dataclass
class Kube:
    """Short forms for one namespace."""

    client: Client
    namespace: str

    def key(self, name):
        return Key(self.namespace, name)

    async def create(self, kind, name, **fields):
        return await self.client.create(kind, kind.manifest(self.key(name), **fields))

    async def get(self, kind, name):
        return await self.client.get(kind, self.key(name))

    async def raw(self, kind, name=""):
        """An object, or the list of all, with every field that the server has."""
        path = kind.path(self.namespace, name)
        return json.loads(await self.client.transport.request("GET", path))

    async def list(self, kind):
        return msgspec.convert((await self.raw(kind))["items"], list[kind.model])

    async def patch(self, kind, name, patch, subresource=""):
        path = kind.path(self.namespace, name, subresource)
        merge = "application/merge-patch+json"
        await self.client.transport.request("PATCH", path, body=patch, content_type=merge)

    async def delete(self, kind, name):
        await self.client.delete(kind, await self.get(kind, name))

    async def until(self, kind, name, holds):
        return await eventually(lambda: self.get(kind, name), lambda obj: obj and holds(obj))

    async def until_phase(self, kind, name, phase):
        return await self.until(kind, name, lambda obj: obj.status.phase == phase)

    async def until_reason(self, kind, name, condition, reason):
        """Wait for a condition to have a reason, and return the condition."""

        def holds(obj):
            return (found := obj.status.condition(condition)) and found.reason == reason

        return (await self.until(kind, name, holds)).status.condition(condition)

    async def until_gone(self, kind, name):
        await eventually(lambda: self.get(kind, name), lambda obj: obj is None)

    async def events(self, name):
        """The reason and message of each Event about an object."""
        items = (await self.raw(EVENT))["items"]
        return [(e["reason"], e["message"]) for e in items if e["involvedObject"]["name"] == name]
