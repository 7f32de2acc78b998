"""Serves the dashboard on loopback, to anyone who has the token in its address."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec
from aiohttp import web

from farshore.core.errors import FarshoreError
from farshore.dashboard.connection import Connection
from farshore.dashboard.pages import Query, page_for
from farshore.runtime.cluster import spawning

_STATIC = Path(__file__).with_name("static")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    # The page loads nothing from elsewhere, and the browser refuses to parse any string as markup.
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_FRAME_SECONDS, _STILL_SECONDS = 0.3, 1.5
"""An open page is updated at most and at least this often. Logs change without an event."""


@asynccontextmanager
async def serving(connection: Connection, port: int = 0) -> AsyncIterator[str]:
    """Serve the dashboard, and yield its address with a new token."""
    token = secrets.token_urlsafe(24)
    async with spawning() as spawn:
        spawn(connection.run())
        await connection.is_ready.wait()
        runner = web.AppRunner(
            _application(connection, token),
            access_log=None,
            shutdown_timeout=0.1,
            handler_cancellation=True,
        )
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, "127.0.0.1", port).start()
            except OSError as error:
                raise FarshoreError(f"cannot listen on port {port}: {error.strerror}") from None
            yield f"http://127.0.0.1:{runner.addresses[0][1]}/{token}/"
        finally:
            await runner.cleanup()


def _application(connection: Connection, token: str) -> web.Application:
    files = {each.name: each for each in _STATIC.iterdir() if each.suffix in _TYPES}

    async def answer(request: web.Request) -> web.Response:
        given, slash, name = request.path.removeprefix("/").partition("/")
        if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            raise web.HTTPForbidden(text="Open the address that `farshore dashboard` printed.")
        if not slash:
            raise web.HTTPFound(f"/{token}/")
        if name == "page":
            return await _page(connection, request)
        if (file := files.get(name or "index.html")) is None:
            raise web.HTTPNotFound
        return web.Response(
            body=file.read_bytes(),
            content_type=_TYPES[file.suffix],
            charset="utf-8",
            headers=_HEADERS,
        )

    application = web.Application()
    application.router.add_get("/{path:.*}", answer)
    return application


async def _page(connection: Connection, request: web.Request) -> web.Response:
    """Answer with a page's data. With `after`, wait for a revision later than that one."""
    try:
        query = msgspec.convert(dict(request.query), Query, strict=False)
        after = int(request.query.get("after", -1))
    except (msgspec.ValidationError, ValueError) as error:
        raise web.HTTPBadRequest(text=f"This address is not valid: {error}") from None
    if after >= 0:
        await asyncio.sleep(_FRAME_SECONDS)
        await connection.board.changed_since(after, _STILL_SECONDS - _FRAME_SECONDS)
    headers = _HEADERS | {"Revision": str(connection.board.revision)}
    body = msgspec.json.encode(await page_for(connection, query))
    return web.Response(body=body, content_type="application/json", headers=headers)
