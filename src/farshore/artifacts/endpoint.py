"""The payload endpoint: uploads and downloads for the holder of a ticket."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime

from aiohttp import web

from farshore.artifacts.refs import LARGEST_PAYLOAD, SCHEME, UPLOADED, Ref, digest_of
from farshore.artifacts.store import Missing, Store, StoreError
from farshore.artifacts.tickets import (
    ADDRESS_ANNOTATION,
    TICKET,
    TICKET_LABEL,
    TICKET_LIFETIME,
    ticket_name,
)
from farshore.kube.objects import Key, Object
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller
from farshore.runtime.endpoints import read_body
from farshore.runtime.plan import Delete, Outcome, Patch, Plan

_TICKETS = {TICKET_LABEL: None}


def ticket_controller(cluster: Cluster, url: str) -> Controller[Object, None]:
    async def observe(ticket: Object, outcomes: Sequence[Outcome]) -> None:
        return None

    def plan(ticket: Object, seen: None, now: datetime) -> Plan:
        if now >= _expiry(ticket):
            return Plan(effects=[Delete(TICKET, ticket)])
        answered = ticket.metadata.annotations.get(ADDRESS_ANNOTATION) == url
        answer = Patch(TICKET, ticket, {"metadata": {"annotations": {ADDRESS_ANNOTATION: url}}})
        return Plan(effects=[] if answered else [answer], wake_at=_expiry(ticket))

    tickets = cluster.cache(TICKET, _TICKETS)
    return Controller(name="payloadticket", objects=tickets, observe=observe, plan=plan, workers=2)


def payload_routes(cluster: Cluster, store: Store) -> list[web.RouteDef]:
    tickets = cluster.cache(TICKET, _TICKETS)

    async def handle(request: web.Request) -> web.Response:
        namespace = request.match_info["namespace"]
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        ticket = tickets.get(Key(namespace, ticket_name(token)))
        if not token or ticket is None or datetime.now(UTC) >= _expiry(ticket):
            raise web.HTTPUnauthorized(text="there is no ticket for this namespace and token")
        ref = Ref.parse(SCHEME + request.match_info["ref"])
        if ref is None:
            raise web.HTTPNotFound(text="that is not a payload reference")
        try:
            match request.method, ref.owner:
                case "GET", _:
                    return web.Response(body=await store.get(namespace, ref))
                case "PUT", owner if owner == UPLOADED:
                    content = await read_body(request, LARGEST_PAYLOAD)
                    if await asyncio.to_thread(digest_of, content) != ref.digest:
                        raise web.HTTPBadRequest(text="the upload does not have its digest")
                    await store.put(namespace, UPLOADED, content)
                case "POST", _:
                    await store.retain(namespace, ref, ref.retained_copy.owner)
                case "DELETE", _ if ref.is_retained:
                    await store.delete(namespace, ref)
                case _:
                    raise web.HTTPForbidden(text=f"{ref} is not yours to write or delete")
        except StoreError as error:
            return web.Response(status=404 if isinstance(error, Missing) else 502, text=str(error))
        return web.Response(status=204)

    return [web.route("*", "/payloads/{namespace}/{ref:.*}", handle)]


def _expiry(ticket: Object) -> datetime:
    return (ticket.metadata.creation_timestamp or datetime.now(UTC)) + TICKET_LIFETIME
