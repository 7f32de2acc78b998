"""The one HTTP downloader. It checks every redirect, and streams a body up to a limit."""

import io
import ssl
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import IO, Self
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from farshore import __version__
from farshore.core.errors import FarshoreError
from farshore.fetch.guard import (
    GuardedResolver,
    cause_of,
    refuse_link_local,
    refuse_link_local_name,
)
from farshore.fetch.urls import is_web, redirected, shown

_MOST_REDIRECTS = 10


class FetchError(FarshoreError):
    """A download failed."""


class TransientError(FetchError):
    """A download error that a retry may fix."""


class Throttled(TransientError):
    """The server asks for fewer requests."""

    def __init__(self, message: str, seconds: float | None) -> None:
        super().__init__(message)
        self.seconds = seconds
        """How long its Retry-After asks us to wait."""


class NotFound(FetchError):
    """The server has nothing at the address."""


class TooLarge(FetchError):
    """A body is larger than the caller's limit."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes = b""


class Fetcher:
    def __init__(
        self,
        check: Callable[[URL], None] = lambda url: None,
        *,
        allow_link_local: bool = False,
        use_proxy: bool = False,
        decompress: bool = True,
        tls: ssl.SSLContext | bool = True,
        seconds: float | None = 600,
    ) -> None:
        """`check` raises for an address that is not allowed. Each request may take `seconds`."""
        self._check = check
        self._allow_link_local = allow_link_local
        self._use_proxy = use_proxy
        resolver = None if allow_link_local else GuardedResolver()
        encoding = {} if decompress else {"Accept-Encoding": "identity"}
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=resolver, ssl=tls),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": f"farshore/{__version__}"} | encoding,
            timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=10, sock_read=60),
            auto_decompress=decompress,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._session.close()

    async def get(self, url: URL, limit: int, headers: Mapping[str, str] | None = None) -> Reply:
        """Read a body into memory. A 401 is returned too, so that the caller can log in."""
        body = io.BytesIO()
        reply = await self._request(url, body, limit, headers or {}, (200, 401))
        return Reply(reply.status, reply.headers, body.getvalue())

    async def head(self, url: URL, headers: Mapping[str, str] | None = None) -> Reply:
        """Ask for the headers alone. A 401 is returned too."""
        reply = await self._request(url, None, 0, headers or {}, (200, 401))
        return Reply(reply.status, reply.headers)

    async def download(
        self, url: URL, into: IO[bytes], limit: int, headers: Mapping[str, str] | None = None
    ) -> None:
        await self._request(url, into, limit, headers or {}, (200,))

    async def _request(
        self,
        url: URL,
        into: IO[bytes] | None,
        limit: int,
        given: Mapping[str, str],
        ok: tuple[int, ...],
    ) -> aiohttp.ClientResponse:
        headers, method = dict(given), "HEAD" if into is None else "GET"
        for _ in range(_MOST_REDIRECTS + 1):
            self._check(url)
            if not is_web(url):
                raise FetchError("only valid http and https addresses can be fetched")
            proxy = self._proxy_for(url)
            if not self._allow_link_local:
                refuse_link_local(url.host or "")
                if proxy:
                    await refuse_link_local_name(url.host or "")
            try:
                async with self._session.request(
                    method, url, headers=headers, allow_redirects=False, proxy=proxy
                ) as reply:
                    if reply.status in ok:
                        if into is not None:
                            await _copy(reply, into, limit)
                        return reply
            except (aiohttp.ClientError, TimeoutError, ValueError) as error:
                raise TransientError(f"cannot get {shown(url)}: {cause_of(error)}") from None
            if reply.status // 100 != 3 or "Location" not in reply.headers:
                raise _failure(url, reply)
            target = redirected(url, reply.headers["Location"])
            if not is_web(target) or target.origin() != url.origin():
                headers.pop("Authorization", None)  # Credentials stay with their own server.
            url = target
        raise FetchError(f"{shown(url)} is behind more than {_MOST_REDIRECTS} redirects")

    def _proxy_for(self, url: URL) -> str | None:
        """aiohttp's `trust_env` is not used, as it would also lend tenants our .netrc."""
        is_direct = not self._use_proxy or proxy_bypass(url.host or "")
        return None if is_direct else getproxies().get(url.scheme)


def _failure(url: URL, reply: aiohttp.ClientResponse) -> FetchError:
    message = f"{shown(url)} answered HTTP {reply.status}"
    seconds = _seconds_in(reply.headers.get("Retry-After", ""))
    if reply.status == 429 or (reply.status == 503 and seconds is not None):
        return Throttled(message, seconds)
    if reply.status == 404:
        return NotFound(message)
    return TransientError(message) if reply.status >= 500 else FetchError(message)


def _seconds_in(retry_after: str) -> float | None:
    """Read a Retry-After header, which is a number of seconds or a date."""
    with suppress(ValueError, OverflowError):
        if retry_after.isdecimal():
            return float(int(retry_after))
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None


async def _copy(reply: aiohttp.ClientResponse, into: IO[bytes], limit: int) -> None:
    size = 0
    while max(size, reply.content_length or 0) <= limit:
        if not (chunk := await reply.content.readany()):
            return
        size += into.write(chunk)
    raise TooLarge(f"{shown(reply.url)} is larger than the limit of {limit / 2**20:.4g} MiB")
