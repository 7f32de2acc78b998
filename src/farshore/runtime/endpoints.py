"""The operator's own HTTP endpoints: probes and metrics."""

import ssl
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from farshore.core.errors import FarshoreError
from farshore.fetch.guard import read_at_most
from farshore.runtime.metrics_auth import MetricsAuth


def probe_routes(obstacles: Callable[[], Sequence[str]]) -> list[web.RouteDef]:
    """Return the probes' routes. `obstacles` says what keeps the operator from being ready."""

    async def healthy(request: web.Request) -> web.Response:
        # Any worker or watcher that dies takes the process with it, so an answer is proof enough.
        return web.Response(text="ok")

    async def ready(request: web.Request) -> web.Response:
        found = obstacles()
        return web.Response(status=503 if found else 200, text="\n".join(found) or "ok")

    return [web.get("/healthz", healthy), web.get("/readyz", ready)]


def metrics_routes(guard: MetricsAuth | None) -> list[web.RouteDef]:
    async def metrics(request: web.Request) -> web.Response:
        if guard:
            await guard.admit(request)
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    return [web.get("/metrics", metrics)]


async def read_body(request: web.Request, limit: int) -> bytes:
    if (body := await read_at_most(request, limit)) is None:
        raise web.HTTPRequestEntityTooLarge(limit, limit + 1, text=f"the limit is {limit} bytes")
    return body


@asynccontextmanager
async def serving(
    what: str, address: str, routes: Sequence[web.RouteDef], tls: ssl.SSLContext | None = None
) -> AsyncIterator[None]:
    """Serve on `host:port` or `:port`. As in controller-runtime, "0" switches it off."""
    if address in ("", "0"):
        yield
        return
    host, _, port = address.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise FarshoreError(f"cannot serve {what} on {address!r}: expected host:port, :port or 0")
    application = web.Application()
    application.add_routes(routes)
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host.strip("[]") or None, int(port), ssl_context=tls).start()
        except OSError as error:
            raise FarshoreError(f"cannot serve {what} on {address}: {error.strerror}") from None
        yield
    finally:
        await runner.cleanup()
