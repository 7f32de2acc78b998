"""Lets a client outside the cluster use the payload store, authorized by Kubernetes.

The client generates a token, and creates a Lease that holds the token's hash. Permission to create
that Lease in a namespace is the authorization, so the user's own credentials never reach the
operator. The operator writes its address on the Lease.
"""

import asyncio
import hashlib
import os
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

import aiohttp

from farshore.artifacts.refs import Ref, digest_of
from farshore.artifacts.store import Missing
from farshore.core.errors import FarshoreError
from farshore.kube.client import Client
from farshore.kube.errors import KubeError
from farshore.kube.kinds import LEASE
from farshore.kube.objects import Key

TICKET = LEASE
TICKET_LABEL = "farshore/payload-ticket"
ADDRESS_ANNOTATION = "farshore/payload-url"
"""The operator's answer. It is empty if the operator has no endpoint."""
TICKET_LIFETIME = timedelta(minutes=15)

_ANSWER_SECONDS = 15


def ticket_name(token: str) -> str:
    return f"farshore-ticket-{hashlib.sha256(token.encode(errors='replace')).hexdigest()}"


class RemoteStore:
    """Reads and writes one namespace's payloads through the operator."""

    def __init__(self, session: aiohttp.ClientSession, url: str) -> None:
        self._session = session
        self._url = url

    async def put(self, ref: Ref, content: bytes) -> None:
        await self._request("PUT", ref, content)

    async def get(self, ref: Ref) -> bytes:
        content = await self._request("GET", ref)
        if digest_of(content) != ref.digest:
            raise FarshoreError(f"{ref} arrived damaged")
        return content

    async def retain(self, ref: Ref) -> Ref:
        """Have the operator keep a copy until it is deleted by its reference."""
        await self._request("POST", ref)
        return ref.retained_copy

    async def delete(self, ref: Ref) -> None:
        await self._request("DELETE", ref)

    async def _request(self, method: str, ref: Ref, content: bytes | None = None) -> bytes:
        async def body() -> AsyncIterator[bytes]:
            yield content or b""

        url = f"{self._url}/{ref.owner}/{ref.digest}"
        try:
            async with self._session.request(method, url, data=content and body()) as response:
                answer = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise FarshoreError(
                f"cannot reach the operator's payload endpoint: {error}. If it has another "
                "address from here, as behind `kubectl port-forward`, set FARSHORE_PAYLOAD_URL"
            ) from None
        if not response.ok:
            failure = Missing if response.status == 404 else FarshoreError
            raise failure(answer[:500].decode(errors="replace"))
        return answer


@asynccontextmanager
async def remote_store(client: Client, namespace: str) -> AsyncIterator[RemoteStore]:
    token = secrets.token_urlsafe(32)
    key = Key(namespace, ticket_name(token))
    ticket = await client.create(
        TICKET, TICKET.manifest(key, metadata={"labels": {TICKET_LABEL: "true"}})
    )
    try:
        url = (await _address(client, key)).rstrip("/")
        async with aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {token}"},
            timeout=aiohttp.ClientTimeout(sock_connect=10, sock_read=120),
        ) as session:
            yield RemoteStore(session, f"{url}/payloads/{namespace}")
    finally:
        with suppress(KubeError):  # If this fails, the operator removes the Lease when it expires.
            await client.delete(TICKET, ticket)


async def _address(client: Client, key: Key) -> str:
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
                    return os.environ.get("FARSHORE_PAYLOAD_URL") or address
                await asyncio.sleep(0.03)
    raise FarshoreError(f"no operator answered for payloads in the namespace {key.namespace}")
