"""Protects HTTP requests to addresses that users choose."""

import ipaddress
import socket
from contextlib import suppress
from typing import TYPE_CHECKING

import aiohttp
from aiohttp.abc import ResolveResult

from farshore.core.errors import FarshoreError

if TYPE_CHECKING:
    from aiohttp.web import Request


class LinkLocal(FarshoreError):
    """An address is link-local, which is where clouds serve a node's credentials."""


def refuse_link_local(host: str) -> None:
    """Raise if the host is a link-local IP address. `GuardedResolver` checks host names."""
    try:
        # inet_aton takes all that a connection would, such as one bare number.
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return
    if (getattr(address, "ipv4_mapped", None) or address).is_link_local:
        raise LinkLocal(f"{host} is a link-local address")


class GuardedResolver(aiohttp.ThreadedResolver):
    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        for each in found:
            refuse_link_local(each["host"])
        return found


async def refuse_link_local_name(host: str) -> None:
    """Check a name that a proxy is to resolve. One that only the proxy knows is left to it."""
    with suppress(OSError, UnicodeError):
        await GuardedResolver().resolve(host, family=socket.AF_UNSPEC)


async def read_at_most(message: "Request | aiohttp.ClientResponse", limit: int) -> bytes | None:
    """Read a body, or return None as soon as it is known to be longer than the limit."""
    if (message.content_length or 0) > limit:
        return None
    body = bytearray()
    async for chunk in message.content.iter_any():
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)


def cause_of(error: Exception) -> str:
    """Describe an error without aiohttp's message, which may quote a password in the URL."""
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answered {error.status}"
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return str(error.certificate_error)
    if isinstance(error, aiohttp.ClientConnectorError):
        return str(error.os_error)
    if isinstance(error, aiohttp.ClientPayloadError | aiohttp.ServerDisconnectedError):
        return "the answer was cut short"
    if isinstance(error, TimeoutError):
        return "it took too long"
    words = getattr(error, "strerror", None) or type(error).__name__
    return words.partition(" for http")[0]
