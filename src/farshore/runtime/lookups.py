"""Requests that explanations make besides their caches. The user may lack permission."""

from contextlib import suppress

from farshore.kube.client import Client
from farshore.kube.errors import Forbidden
from farshore.kube.kinds import EVENT
from farshore.kube.nodes import NODE
from farshore.kube.objects import Key, Kind, Object, T
from farshore.runtime.progress import Named, State, Step


class _Event(Object, frozen=True):
    message: str = ""


async def look_up(client: Client, kind: Kind[T], key: Key) -> T | None:
    with suppress(Forbidden):
        return await client.get(kind, key)
    return None


async def look_for(
    client: Client, kind: Kind[T], namespace: str = "", fields: str = "", limit: int = 500
) -> list[T] | None:
    """List objects, or return None if the user may not list them."""
    with suppress(Forbidden):
        return await client.find(kind, namespace, fields=fields, limit=limit)
    return None


async def has_no_nodes(client: Client) -> bool:
    return await look_for(client, NODE, limit=1) == []


async def describe_node(client: Client, name: str) -> Step | None:
    """Describe a Node as a step, which has failed unless the Node is Ready."""
    if not name or (node := await look_up(client, NODE, Key("", name))) is None:
        return None
    ready, about = node.readiness, Named(NODE.name, name)
    if ready.status == "True":
        phase = "Cordoned" if node.spec.unschedulable else "Ready"
        return Step(name, State.SUCCEEDED, phase, about=about)
    detail = ready.message if ready.status else "It has never reported"
    return Step(name, State.FAILED, "NotReady", detail, about=about)


async def last_warning(client: Client, about: Object) -> str:
    fields = f"involvedObject.uid={about.uid},type=Warning"
    events = await look_for(client, EVENT.read_as(_Event), about.namespace, fields)
    return max(events, key=lambda each: each.version).message if events else ""
