import asyncio
from contextlib import suppress

import pytest
from aiohttp import web

from tests.support.federation import report_line, site  # noqa: F401


@pytest.fixture
def driver_says(proxy):
    """Adds a report to the log that the operator reads, as a kubelet would serve it."""
    lines = []

    async def serve(forward, http):
        response, sent = web.StreamResponse(), 0
        await response.prepare(http)
        with suppress(ConnectionError):
            while True:
                for line in lines[sent:]:
                    await response.write(f"{line}\n".encode())
                    sent += 1
                if "follow" not in http.query:
                    break
                await asyncio.sleep(0.02)
        return response

    proxy.spoil(lambda request: request.path.endswith("/log"), serve, None)
    return lambda **report: lines.append(report_line(**report))
