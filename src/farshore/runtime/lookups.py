"""What explanations ask the API server besides their caches. The user may lack the right."""

from contextlib import suppress
from typing import Generic

from farshore.kube.client import Client
from farshore.kube.decoding import decode
from farshore.kube.errors import Forbidden
from farshore.kube.objects import Key, Kind, Model, Object, T
from farshore.runtime.progress import Named, State, Step


class _Items(Model, Generic[T], frozen=True):
    items: list[T] | None = None


class _Condition(Model, frozen=True):
    type: str
    status: str
    message: str = ""


class _NodeStatus(Model, frozen=True):
    conditions: tuple[_Condition, ...] = ()


class _NodeSpec(Model, frozen=True):
    unschedulable: bool = False


class _Node(Object, frozen=True):
    spec: _NodeSpec = _NodeSpec()
    status: _NodeStatus = _NodeStatus()


class _Event(Object, frozen=True):
    message: str = ""


_NODE = Kind("v1", "Node", "nodes", _Node, namespaced=False)
_EVENT = Kind("v1", "Event", "events", _Event)


async def look_up(client: Client, kind: Kind[T], key: Key) -> T | None:
    with suppress(Forbidden):
        return await client.get(kind, key)
    return None


async def look_for(
    client: Client, kind: Kind[T], namespace: str = "", fields: str = "", limit: int = 500
) -> list[T] | None:
    """None if the user may not know."""
    query = {"fieldSelector": fields, "limit": str(limit)}
    with suppress(Forbidden):
        reply = await client.transport.request("GET", kind.path(namespace), query)
        return decode(reply, _Items[kind.model]).items or []  # type: ignore[name-defined]
    return None


async def has_no_nodes(client: Client) -> bool:
    return await look_for(client, _NODE, limit=1) == []


async def describe_node(client: Client, name: str) -> Step | None:
    """FAILED unless it is Ready."""
    if not name or (node := await look_up(client, _NODE, Key("", name))) is None:
        return None
    ready = next((each for each in node.status.conditions if each.type == "Ready"), None)
    about = Named(_NODE.name, name)
    if ready and ready.status == "True":
        phase = "Cordoned" if node.spec.unschedulable else "Ready"
        return Step(name, State.SUCCEEDED, phase, about=about)
    detail = ready.message if ready else "It has never reported"
    return Step(name, State.FAILED, "NotReady", detail, about=about)


async def last_warning(client: Client, about: Object) -> str:
    fields = f"involvedObject.uid={about.uid},type=Warning"
    events = await look_for(client, _EVENT, about.namespace, fields)
    return max(events, key=lambda each: each.version).message if events else ""
