"""A loopback proxy in front of the real API server, which records requests and can spoil them."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass

import aiohttp
from aiohttp import web
from yarl import URL

from farshore.kube.config import read_kubeconfig
from farshore.kube.credentials import Credentials


@dataclass
class Request:
    method: str
    path: str
    query: dict
    body: bytes
    status: int | None = None
    """The API server's answer, whether or not the operator got it."""

    @property
    def is_watch(self):
        return self.query.get("watch") == "true"

    @property
    def is_write(self):
        return self.method != "GET" and "/leases" not in self.path

    def __str__(self):
        return f"{self.method} {self.path}"


class ApiProxy:
    def __init__(self, upstream_kubeconfig, kubeconfig):
        self.kubeconfig = kubeconfig
        self.requests = []
        self._config = read_kubeconfig([upstream_kubeconfig])
        self._faults = []
        self.relay = _pass_on
        """Turns what a watch brings into what the operator gets: `relay(request, chunks)`."""
        self._watches = set()

    async def __aenter__(self):
        proof = await Credentials(self._config).credential()
        self._tls = proof.tls
        self._login = {"Authorization": f"Bearer {proof.token}"} if proof.token else {}
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout()
        )
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.address = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        config = {
            "clusters": [{"name": "proxy", "cluster": {"server": self.address}}],
            "contexts": [{"name": "proxy", "context": {"cluster": "proxy"}}],
            "current-context": "proxy",
        }
        self.kubeconfig.write_text(json.dumps(config))
        return self

    async def __aexit__(self, *error):
        await self._runner.cleanup()
        await self._session.close()

    def writes(self, containing=""):
        return [each for each in self.requests if each.is_write and containing in each.path]

    def spoil(self, matches, fault, times=1):
        """Hand the next matching requests to `fault(forward, http_request)`. None is for ever."""
        self._faults.append([matches, fault, times])

    def heal(self):
        self._faults.clear()

    def cut_watches(self):
        for transport in list(self._watches):
            transport.abort()

    async def _handle(self, http):
        request = Request(http.method, http.path, dict(http.query), await http.content.read())
        self.requests.append(request)
        for entry in self._faults:
            matches, fault, times = entry
            if times != 0 and matches(request):
                entry[2] = times and times - 1
                return await fault(lambda: self._forward(http, request), http)
        return await self._forward(http, request)

    async def _forward(self, http, request):
        kept = ("content-type", "accept", "impersonate-user")
        headers = self._login | {k: v for k, v in http.headers.items() if k.lower() in kept}
        url = URL(self._config.server.server + http.raw_path, encoded=True)
        async with self._session.request(
            request.method, url, data=request.body, headers=headers, ssl=self._tls
        ) as upstream:
            request.status = upstream.status
            if not (request.is_watch or request.query.get("follow") == "true"):
                return web.Response(status=upstream.status, body=await upstream.read())
            response = web.StreamResponse(status=upstream.status)
            await response.prepare(http)
            self._watches.add(transport := http.transport)
            try:
                with suppress(ConnectionError):
                    async for chunk in self.relay(request, upstream.content.iter_any()):
                        await response.write(chunk)
            finally:
                self._watches.discard(transport)
            return response


def _pass_on(request, chunks):
    return chunks


def refuse(code, message="refused by the test", **headers):
    async def fault(forward, http):
        status = {"kind": "Status", "code": code, "message": message}
        return web.json_response(status, status=code, headers=headers)

    return fault


def stream(content):
    """Answer a watch with these bytes and then drop the connection."""

    async def fault(forward, http):
        response = web.StreamResponse()
        await response.prepare(http)
        await response.write(content)
        http.transport.close()
        return response

    return fault


def after(action):
    """Run a coroutine function first, as if somebody else had been quicker."""

    async def fault(forward, http):
        await action()
        return await forward()

    return fault


async def lose_reply(forward, http):
    await forward()
    http.transport.abort()
    return web.Response()


async def stay_silent(forward, http):
    await asyncio.Event().wait()
