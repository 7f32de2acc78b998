"""HTTP to the API server: authentication, throttling and streams."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from contextvars import ContextVar

import aiohttp
import msgspec
from yarl import URL

from farshore import __version__
from farshore.core.backoff import backoff
from farshore.core.fairness import FairSemaphore
from farshore.fetch.guard import cause_of, read_at_most
from farshore.kube.config import RestConfig, web_url
from farshore.kube.credentials import Credential, Credentials
from farshore.kube.errors import KubeError, TooLarge, Unreachable, api_error

Query = Mapping[str, str]
ResponseHook = Callable[[str, str], None]
"""A function that is given the method and status code of every request."""

REQUESTER: ContextVar[tuple[str, int]] = ContextVar("requester", default=("", 0))
"""The namespace and priority of the object that requests are made for. Namespaces take turns."""

_REQUEST_TIMEOUT = aiohttp.ClientTimeout(total=60, sock_connect=10)
_CONCURRENT_REQUESTS = 16
"""Each request needs a connection, whose handshake costs as much as five requests."""
_KEEP_IDLE_SECONDS = 75
"""Work that comes once a minute finds its connections open. The API server closes them at 90."""
_MOST_TRIES = 10
_LONGEST_PAUSE = 30
_GATEWAY_ERRORS = (502, 503, 504)


class Transport:
    def __init__(self, rest_config: RestConfig, on_response: ResponseHook | None = None) -> None:
        self.address = web_url(rest_config.server.server, "server")
        self.read_only = False
        self.unanswered_since: float | None = None
        """When we first asked after the server's latest answer, as `time.time()`."""
        self._prefix = self.address.raw_path.rstrip("/")
        self._proxy = web_url(url, "proxy-url") if (url := rest_config.server.proxy_url) else None
        self._server_name = rest_config.server.tls_server_name or None
        self._largest_reply = rest_config.largest_reply
        self._credentials = Credentials(rest_config)
        self._on_response = on_response or (lambda method, code: None)
        # The connector's own limit is not used, since watches would use it up.
        self._slots = FairSemaphore(_CONCURRENT_REQUESTS)
        headers = [("User-Agent", f"farshore/{__version__}"), ("Accept", "application/json, */*")]
        if rest_config.user.act_as:
            headers.append(("Impersonate-User", rest_config.user.act_as))
            headers += [("Impersonate-Group", group) for group in rest_config.user.as_groups]
        self._requests = _session(headers)
        # TLS keeps a buffer as large as a connection's largest burst. In one pool, every
        # connection would in turn carry a busy watch, and memory would creep up for hours.
        self._streams = _session(headers)

    async def close(self) -> None:
        await self._requests.close()
        await self._streams.close()

    def check_size(self, size: int) -> None:
        """Raise if a size is over the reply limit, for callers that keep several replies."""
        if self._largest_reply is not None and size > self._largest_reply:
            raise TooLarge(self._largest_reply)

    async def request(
        self,
        method: str,
        path: str,
        query: Query | None = None,
        body: object = None,
        content_type: str = "application/json",
        most_tries: int = _MOST_TRIES,
    ) -> bytes:
        if self.read_only and method != "GET":
            raise KubeError(f"a dry run makes no {method} request")
        data = None if body is None else msgspec.json.encode(body)
        opened = self._open(
            self._requests, method, path, query, _REQUEST_TIMEOUT, data, content_type, most_tries
        )
        async with self._slots.slot(*REQUESTER.get()), opened as response:
            return await self._read(response)

    @asynccontextmanager
    async def lines(
        self, path: str, query: Query, silence: float | None
    ) -> AsyncIterator[AsyncIterator[bytes]]:
        """Stream a response by lines. `silence` seconds without a byte raise `Unreachable`."""
        timeout = aiohttp.ClientTimeout(sock_connect=10, sock_read=silence)
        async with self._open(self._streams, "GET", path, query, timeout) as response:
            yield self._split_lines(response.content)

    async def messages(self, path: str, protocol: str) -> AsyncIterator[bytes]:
        """Yield what the server sends on a WebSocket. `path` includes the encoded query."""
        credential = await self._credentials.credential()
        try:
            async with self._streams.ws_connect(
                URL(str(self.address).rstrip("/") + path, encoded=True),
                protocols=[protocol],
                headers={"Authorization": f"Bearer {credential.token}"} if credential.token else {},
                heartbeat=30,
                ssl=credential.tls,
                server_hostname=self._server_name,
                proxy=self._proxy,
            ) as socket:
                async for message in socket:
                    if message.type is aiohttp.WSMsgType.BINARY:
                        yield message.data
        except aiohttp.WSServerHandshakeError as error:
            refusal = f"the API server refuses {path.partition('?')[0]}"
            raise api_error(error.status, refusal.encode()) from None
        except (aiohttp.ClientError, OSError) as error:
            raise self._unreachable(error) from error

    @asynccontextmanager
    async def _open(
        self,
        session: aiohttp.ClientSession,
        method: str,
        path: str,
        query: Query | None,
        timeout: aiohttp.ClientTimeout,
        data: bytes | None = None,
        content_type: str = "application/json",
        most_tries: int = _MOST_TRIES,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Send a request. Retry only refusals, as a lost reply may hide a successful write."""
        url = self.address.with_path(self._prefix + path, encoded=True).with_query(query)
        rejected: Credential | None = None
        try:
            for tries in itertools.count(1):
                credential = await self._credentials.credential(rejected)
                headers = {"Content-Type": content_type}
                if credential.token:
                    headers["Authorization"] = f"Bearer {credential.token}"
                self.unanswered_since = self.unanswered_since or time.time()
                async with session.request(
                    method,
                    url,
                    data=data,
                    headers=headers,
                    timeout=timeout,
                    ssl=credential.tls,
                    server_hostname=self._server_name,
                    proxy=self._proxy,
                    allow_redirects=False,
                ) as response:
                    self._on_response(method, str(response.status))
                    if response.status not in _GATEWAY_ERRORS:
                        self.unanswered_since = None
                    if response.status < 300:
                        yield response
                        return
                    refusal = api_error(response.status, await self._read(response))
                if response.status == 401 and rejected is None:
                    rejected = credential
                elif (pause := _pause(response, tries)) is not None and tries < most_tries:
                    await asyncio.sleep(pause)
                else:
                    raise refusal
        except (aiohttp.ClientError, OSError) as error:
            self._on_response(method, "<error>")
            raise self._unreachable(error) from error

    async def _read(self, response: aiohttp.ClientResponse) -> bytes:
        if self._largest_reply is None:
            return await response.read()
        if (body := await read_at_most(response, self._largest_reply)) is None:
            raise TooLarge(self._largest_reply)
        return body

    async def _split_lines(self, content: aiohttp.StreamReader) -> AsyncIterator[bytes]:
        """Split a stream into lines. Unlike aiohttp's reader, this allows lines of megabytes."""
        partial = bytearray()
        async for chunk in content.iter_any():
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                yield bytes(partial) + end
                partial.clear()
            partial += rest
            self.check_size(len(partial))
        if partial:
            yield bytes(partial)

    def _unreachable(self, error: Exception) -> Unreachable:
        where = self.address.with_user(None)
        return Unreachable(f"cannot reach the API server {where}: {cause_of(error)}")


def _session(headers: list[tuple[str, str]]) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_IDLE_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers=headers,
    )


def _pause(response: aiohttp.ClientResponse, tries: int) -> float | None:
    """Return how long the server wants us to wait, if it asks for a retry."""
    asked = response.headers.get("Retry-After", "")
    if response.status in (429, 503) and asked.isdecimal():
        return min(int(asked), _LONGEST_PAUSE)
    return backoff(tries, first=0.25, limit=_LONGEST_PAUSE) if response.status == 429 else None
