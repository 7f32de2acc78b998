"""The payload endpoint: uploads and downloads for the holder of a ticket."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from aiohttp import web

from farshore.artifacts.refs import SCHEME, UPLOADED, Ref
from farshore.artifacts.store import Store
from farshore.artifacts.streams import announced_size, http_errors, receive, serve
from farshore.artifacts.tickets import (
    ADDRESS_ANNOTATION,
    CERTIFICATE_ANNOTATION,
    TICKET,
    TICKET_LABEL,
    TICKET_LIFETIME,
    ticket_name,
)
from farshore.artifacts.uploads import Uploads
from farshore.kube.objects import Key, Object
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller
from farshore.runtime.plan import Delete, Outcome, Patch, Plan
from farshore.runtime.tls import ServerCertificate

_TICKETS = {TICKET_LABEL: None}


def ticket_controller(
    cluster: Cluster, url: str, certificate: ServerCertificate | None
) -> Controller[Object, dict[str, str]]:
    async def observe(ticket: Object, outcomes: Sequence[Outcome]) -> dict[str, str]:
        trusted = {CERTIFICATE_ANNOTATION: certificate.pem} if certificate else {}
        return {ADDRESS_ANNOTATION: url, **trusted}

    def plan(ticket: Object, annotations: dict[str, str], now: datetime) -> Plan:
        if now >= _expiry(ticket):
            return Plan(effects=[Delete(TICKET, ticket)])
        answered = annotations.items() <= ticket.metadata.annotations.items()
        answer = Patch(TICKET, ticket, {"metadata": {"annotations": annotations}})
        return Plan(effects=[] if answered else [answer], wake_at=_expiry(ticket))

    tickets = cluster.cache(TICKET, _TICKETS)
    return Controller(name="payloadticket", objects=tickets, observe=observe, plan=plan, workers=2)


def ticket_checker(cluster: Cluster) -> Callable[[web.Request], str]:
    """Return a function that gives a request's namespace, if the request has a ticket for it."""
    tickets = cluster.cache(TICKET, _TICKETS)

    def check(request: web.Request) -> str:
        namespace = request.match_info["namespace"]
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        ticket = tickets.get(Key(namespace, ticket_name(token)))
        if not token or ticket is None or datetime.now(UTC) >= _expiry(ticket):
            raise web.HTTPUnauthorized(text="there is no ticket for this namespace and token")
        return namespace

    return check


def payload_routes(cluster: Cluster, store: Store, uploads: Uploads) -> list[web.RouteDef]:
    namespace_of = ticket_checker(cluster)

    async def handle(request: web.Request) -> web.StreamResponse:
        namespace = namespace_of(request)
        ref = Ref.parse(SCHEME + request.match_info["ref"])
        if ref is None:
            raise web.HTTPNotFound(text="that is not a payload reference")
        with http_errors():
            match request.method, ref.owner:
                case "GET", _:
                    return await serve(request, await store.open(namespace, ref))
                case "PUT", owner if owner == UPLOADED:
                    return await receive(request, uploads, namespace, ref, announced_size(request))
                case "POST", _:
                    await store.retain(namespace, ref, ref.retained_copy.owner)
                case "DELETE", _ if ref.is_retained:
                    await store.delete(namespace, ref)
                case _:
                    raise web.HTTPForbidden(text=f"{ref} is not yours to write or delete")
        return web.Response(status=204)

    return [web.route("*", "/payloads/{namespace}/{ref:.*}", handle)]


def _expiry(ticket: Object) -> datetime:
    return (ticket.metadata.creation_timestamp or datetime.now(UTC)) + TICKET_LIFETIME
