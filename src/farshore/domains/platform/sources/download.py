"""Fetching a file over HTTP."""

import ssl
from pathlib import Path
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from farshore import __version__
from farshore.domains.platform.failures import FetchFailed, SourceRefused
from farshore.domains.platform.programs import mebibytes
from farshore.domains.platform.settings import PlatformSettings
from farshore.domains.platform.sources.addresses import check_url, shown
from farshore.domains.platform.sources.login import Login
from farshore.fetch.guard import GuardedResolver, cause_of
from farshore.fetch.urls import redirected

_TIMEOUT = aiohttp.ClientTimeout(total=300, sock_connect=10, sock_read=60)
_MOST_REDIRECTS = 10


async def download(url: URL, login: Login, path: Path, settings: PlatformSettings) -> None:
    """Redirects are followed here, so that each is checked and credentials stay with their host."""
    origin, authorization = url.origin(), login.header_for(url)
    headers = {"User-Agent": f"farshore/{__version__}", "Accept-Encoding": "identity"}
    try:
        tls = ssl.create_default_context(cadata=login.authority) if login.authority else True
    except (ssl.SSLError, TypeError, ValueError):
        raise FetchFailed("the Secret's ca.crt is not a PEM certificate") from None
    connector = aiohttp.TCPConnector(resolver=None if settings.allow_source else GuardedResolver())
    try:
        async with aiohttp.ClientSession(
            connector=connector, headers=headers, timeout=_TIMEOUT, auto_decompress=False
        ) as session:
            for _ in range(_MOST_REDIRECTS + 1):
                check_url(url, settings)
                trusted = authorization and url.origin() == origin
                async with session.get(
                    url.with_user(None),
                    headers={"Authorization": authorization} if trusted else {},
                    allow_redirects=False,
                    proxy=_proxy_for(url),
                    ssl=tls,
                ) as response:
                    if response.status // 100 != 3 or "Location" not in response.headers:
                        return await _save(response, path, settings.max_source_size)
                    url = redirected(url, response.headers["Location"])
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise FetchFailed(f"cannot get {shown(url)}: {cause_of(error)}") from None
    raise FetchFailed(f"{shown(url)} is behind more than {_MOST_REDIRECTS} redirects")


async def _save(response: aiohttp.ClientResponse, path: Path, limit: int) -> None:
    if response.status != 200:
        raise FetchFailed(f"{shown(response.url)} answered HTTP {response.status}")
    with path.open("wb") as file:
        async for chunk in response.content.iter_any():
            if max(file.tell() + len(chunk), response.content_length or 0) > limit:
                raise SourceRefused(
                    f"{shown(response.url)} is larger than {mebibytes(limit)} (--max-source-size)"
                )
            file.write(chunk)


def _proxy_for(url: URL) -> str | None:
    """Not aiohttp's `trust_env`, which would also lend tenants the operator's .netrc."""
    return None if proxy_bypass(url.host or "") else getproxies().get(url.scheme)
