"""Lets a client outside the cluster use the payload store, authorized by Kubernetes.

The client generates a token, and creates a Lease that holds the token's hash. Permission to create
that Lease in a namespace is the authorization, so the user's own credentials never reach the
operator. The operator writes its address and certificate on the Lease.
"""

import asyncio
import hashlib
import os
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from farshore.core.errors import FarshoreError
from farshore.kube.client import Client
from farshore.kube.errors import KubeError
from farshore.kube.kinds import LEASE
from farshore.kube.objects import Key, Object

TICKET = LEASE
TICKET_LABEL = "farshore/payload-ticket"
ADDRESS_ANNOTATION = "farshore/payload-url"
"""The operator's answer. It is empty if the operator has no endpoint."""
CERTIFICATE_ANNOTATION = "farshore/payload-certificate"
"""The certificate with which the endpoint serves TLS, if it does."""
TICKET_LIFETIME = timedelta(minutes=15)

_ANSWER_SECONDS = 15


def ticket_name(token: str) -> str:
    return f"farshore-ticket-{hashlib.sha256(token.encode(errors='replace')).hexdigest()}"


@dataclass(frozen=True)
class Ticket:
    lease: Object
    token: str = field(repr=False)
    url: str
    certificate: str


async def request_ticket(client: Client, namespace: str) -> Ticket:
    token = secrets.token_urlsafe(32)
    key = Key(namespace, ticket_name(token))
    lease = await client.create(
        TICKET, TICKET.manifest(key, metadata={"labels": {TICKET_LABEL: "true"}})
    )
    try:
        answer = await _answer(client, key)
    except BaseException:
        await release(client, lease)
        raise
    url = os.environ.get("FARSHORE_PAYLOAD_URL") or answer[ADDRESS_ANNOTATION]
    return Ticket(lease, token, url.rstrip("/"), answer.get(CERTIFICATE_ANNOTATION, ""))


async def release(client: Client, lease: Object) -> None:
    with suppress(KubeError):  # If this fails, the operator removes the Lease when it expires.
        await client.delete(TICKET, lease)


async def _answer(client: Client, key: Key) -> dict[str, str]:
    with suppress(TimeoutError):
        async with asyncio.timeout(_ANSWER_SECONDS):
            while ticket := await client.get(TICKET, key):
                address = ticket.metadata.annotations.get(ADDRESS_ANNOTATION)
                if address == "":
                    raise FarshoreError(
                        "this needs the operator's payload endpoint; "
                        "start the operator with --payload-bind-address"
                    )
                if address:
                    return ticket.metadata.annotations
                await asyncio.sleep(0.03)
    raise FarshoreError(f"no operator answered for payloads in the namespace {key.namespace}")
