"""Where a broker is, and how to stay connected to it."""

import asyncio
import base64
import logging
import math
import ssl
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from farshore.core.backoff import backoff
from farshore.core.errors import FarshoreError
from farshore.mqtt.connection import Address, BrokerError, Connection, Login

log = logging.getLogger(__name__)

Serve = Callable[[Connection], Coroutine[Any, Any, None]]

_PLAIN, TLS_SCHEMES = ("tcp", "mqtt"), ("ssl", "tls", "mqtts")

# This is well under the silence after which the operator counts a device as offline.
_LONGEST_PAUSE = 8


def broker_address(
    url: str,
    *,
    ca_cert: Path | None = None,
    ca_data: str = "",
    client_cert: Path | None = None,
    client_key: Path | None = None,
    skip_verify: bool = False,
) -> Address:
    """Read `tcp://host:1883` or `mqtts://host:8883`, and load the certificates for the latter.

    `ca_data` is the authority's certificate itself, as base64 of its DER form.
    """
    try:
        parts = urlsplit(url if "://" in url else f"tcp://{url}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    # The address is not quoted back, since it may hold a password.
    if not host or parts.scheme not in _PLAIN + TLS_SCHEMES or parts.username:
        raise FarshoreError("the MQTT address must be tcp://HOST[:PORT] or mqtts://HOST[:PORT]")
    if parts.scheme in _PLAIN:
        if ca_cert or ca_data or client_cert:
            raise FarshoreError("TLS certificates are given, but the MQTT address is not mqtts://")
        return Address(host, port or 1883)

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if skip_verify:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    try:
        if ca_cert:
            tls.load_verify_locations(ca_cert)
        elif ca_data:
            tls.load_verify_locations(cadata=base64.b64decode(ca_data))
        else:
            tls.load_default_certs()
        if client_cert:
            tls.load_cert_chain(client_cert, client_key, password="")
    except (OSError, ValueError) as error:
        files = ", ".join(str(path) for path in (ca_cert, client_cert, client_key) if path)
        raise FarshoreError(f"cannot load the MQTT certificates {files}: {error}") from None
    return Address(host, port or 8883, tls)


async def stay_connected(
    address: Address,
    login: Login,
    serve: Serve,
    on_down: Callable[[str], None] = lambda cause: None,
) -> None:
    """Connect for ever. `serve` runs once per connection and is cancelled when that is lost."""
    clock = asyncio.get_running_loop().time
    failures, last_cause = 0, ""
    while True:
        opened = math.inf
        try:
            connection = await Connection.open(address, login)
            log.info("connected", extra={"broker": address, "mqtt": connection.version})
            opened, last_cause = clock(), ""
            await _serve_until_lost(connection, serve)
        except BrokerError as error:
            cause = f"broker {address}: {error}"
            if cause != last_cause:
                log.warning("no broker connection; will retry", extra={"error": cause})
            last_cause = cause
            on_down(cause)
        # Two clients with one id evict each other, which must not go on at full speed.
        failures = 1 if clock() - opened > _LONGEST_PAUSE else failures + 1
        await asyncio.sleep(backoff(failures, first=0.25, limit=_LONGEST_PAUSE))


async def _serve_until_lost(connection: Connection, serve: Serve) -> None:
    # Not a TaskGroup, which swallows a cancellation that comes together with a child's error.
    tasks = [asyncio.create_task(connection.keep_alive()), asyncio.create_task(serve(connection))]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        connection.close()
