import ssl
import time
import tracemalloc

import pytest
from aiohttp import connector, web

from farshore.kube import config
from farshore.kube.credentials import Credentials
from farshore.kube.transport import Transport
from tests.domains.platform.repos import Server


async def port(request):
    return web.Response(text=str(request.transport.get_extra_info("peername")[1]))


async def test_streams_and_requests_each_keep_to_their_own_connection():
    requests, streams = set(), set()
    async with Server() as server:
        server.handlers["/port"] = port
        rest_config = config.RestConfig(config.Server(server.url), config.User())
        transport = Transport(rest_config)
        try:
            for _ in range(3):
                requests.add(await transport.request("GET", "/port"))
                async with transport.lines("/port", {}, silence=None) as lines:
                    streams.update([line async for line in lines])
        finally:
            await transport.close()
    assert len(requests) == len(streams) == 1
    assert requests != streams


async def test_a_connection_outlasts_a_quiet_minute_but_not_the_servers_patience(monkeypatch):
    async def port_after(seconds):
        monkeypatch.setattr(connector, "monotonic", lambda: time.monotonic() + seconds)
        return await transport.request("GET", "/port")

    async with Server() as server:
        server.handlers["/port"] = port
        transport = Transport(config.RestConfig(config.Server(server.url), config.User()))
        try:
            first = await port_after(0)
            assert await port_after(65) == first
            assert await port_after(65 + 89) != first
        finally:
            await transport.close()


async def test_a_tls_read_allocates_no_more_than_a_record(local):
    tls = (await Credentials(local.control_plane.rest_config).credential()).tls
    session = tls.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_hostname="localhost")
    tracemalloc.start()
    try:
        with pytest.raises(ssl.SSLWantReadError):
            session.read(256 * 1024)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 32 * 1024
