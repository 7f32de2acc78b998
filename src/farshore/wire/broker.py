"""Where a broker is, and how to stay connected to it."""

import asyncio
import logging
import ssl
from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import urlsplit

from farshore.backoff import backoff
from farshore.errors import FarshoreError
from farshore.wire.connection import Address, BrokerError, Connection, Login

log = logging.getLogger(__name__)

_PLAIN, _SECURE = ("tcp", "mqtt"), ("ssl", "tls", "mqtts")

# Well under the silence after which the operator gives a device up.
_LONGEST_PAUSE = 8


def broker_address(
    url: str,
    *,
    ca_cert: Path | None = None,
    client_cert: Path | None = None,
    client_key: Path | None = None,
    skip_verify: bool = False,
) -> Address:
    """Read `tcp://host:1883` or `mqtts://host:8883`, and load the certificates for the latter."""
    try:
        parts = urlsplit(url if "://" in url else f"tcp://{url}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    # The address is not quoted back, since it may hold a password.
    if not host or parts.scheme not in _PLAIN + _SECURE or parts.username:
        raise FarshoreError("the MQTT address must be tcp://HOST[:PORT] or mqtts://HOST[:PORT]")
    if parts.scheme in _PLAIN:
        if ca_cert or client_cert:
            raise FarshoreError("TLS certificates are given, but the MQTT address is not mqtts://")
        return Address(host, port or 1883)

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if skip_verify:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    try:
        if ca_cert:
            tls.load_verify_locations(ca_cert)
        else:
            tls.load_default_certs()
        if client_cert:
            tls.load_cert_chain(client_cert, client_key, password="")
    except OSError as error:
        files = ", ".join(str(path) for path in (ca_cert, client_cert, client_key) if path)
        raise FarshoreError(f"cannot load the MQTT certificates {files}: {error}") from None
    return Address(host, port or 8883, tls)


async def stay_connected(
    address: Address,
    login: Login,
    serve: Callable[[Connection], Awaitable[None]],
    on_down: Callable[[str], None] = lambda cause: None,
) -> None:
    """Connect for ever. `serve` runs once per connection and is cancelled when that is lost."""
    clock = asyncio.get_running_loop().time
    failures, last_cause = 0, ""
    while True:
        try:
            connection = await Connection.open(address, login)
            log.info("connected", extra={"broker": address, "mqtt": connection.version})
            opened, last_cause = clock(), ""
            try:
                async with asyncio.TaskGroup() as group:
                    group.create_task(connection.keep_alive())
                    await serve(connection)
            finally:
                connection.close()
                # Two clients with one id evict each other, which must not go on at full speed.
                if clock() - opened > _LONGEST_PAUSE:
                    failures = 0
        except* BrokerError as errors:
            cause = f"broker {address}: {errors.exceptions[0]}"
            if cause != last_cause:
                log.warning("no broker connection; trying on", extra={"error": cause})
            last_cause = cause
            on_down(cause)
        failures += 1
        await asyncio.sleep(backoff(failures, first=0.25, limit=_LONGEST_PAUSE))
