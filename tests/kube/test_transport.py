from aiohttp import web

from farshore.kube import config
from farshore.kube.transport import Transport
from tests.platform.repos import Server


async def test_streams_and_requests_each_keep_to_their_own_connection():
    async def port(request):
        return web.Response(text=str(request.transport.get_extra_info("peername")[1]))

    requests, streams = set(), set()
    async with Server() as server:
        server.handlers["/port"] = port
        access = config.Access(config.Server(server.url), config.User())
        transport = Transport(access)
        try:
            for _ in range(3):
                requests.add(await transport.request("GET", "/port"))
                async with transport.lines("/port", {}, silence=None) as lines:
                    streams.update([line async for line in lines])
        finally:
            await transport.close()
    assert len(requests) == len(streams) == 1
    assert requests != streams
