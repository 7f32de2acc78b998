"""Reading objects that are needed too rarely to be worth a cache."""

import msgspec

from farshore.kube.client import Client
from farshore.kube.objects import Object


class _List(msgspec.Struct):
    items: list[Object] | None = None


async def list_objects(client: Client, path: str, **query: str) -> list[Object]:
    reply = await client.transport.request("GET", path, query)
    return msgspec.json.decode(reply, type=_List).items or []
