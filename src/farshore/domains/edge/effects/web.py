"""HTTP on a tenant's behalf: every hop is checked, and every body is capped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import aiohttp
from yarl import URL

from farshore import __version__
from farshore.core.errors import FarshoreError
from farshore.fetch.guard import GuardedResolver, cause_of, read_at_most, refuse_link_local
from farshore.fetch.urls import is_web, redirected

_MOST_REDIRECTS = 5


class PullError(FarshoreError):
    """Trying again won't help."""


class TransientError(PullError):
    """It might."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes


class Web:
    def __init__(self, allowed: Sequence[str]) -> None:
        """`allowed` holds patterns of HOST[:PORT]. With none, any host is."""
        self._allowed = allowed
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=GuardedResolver()),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": f"farshore/{__version__}"},
            timeout=aiohttp.ClientTimeout(total=600, sock_connect=10, sock_read=30),
        )

    async def close(self) -> None:
        await self._session.close()

    async def get(self, url: URL, limit: int, headers: Mapping[str, str] | None = None) -> Reply:
        """Answers 2xx and 401 are returned. Messages hold no query, which may be a signature."""
        headers = dict(headers or {})
        for _ in range(_MOST_REDIRECTS + 1):
            self._check(url)
            shown = url.with_user(None).with_query(None)
            try:
                async with self._session.get(url, headers=headers, allow_redirects=False) as reply:
                    if reply.ok and "Location" in reply.headers and reply.status >= 300:
                        target = redirected(url, reply.headers["Location"])
                        if not is_web(target) or target.origin() != url.origin():
                            headers.pop("Authorization", None)
                        url = target
                    elif reply.status < 300 or reply.status == 401:
                        return Reply(reply.status, reply.headers, await _body(reply, limit, shown))
                    else:
                        passing = reply.status >= 500 or reply.status == 429
                        kind = TransientError if passing else PullError
                        raise kind(f"{shown} answered {reply.status} {reply.reason}")
            except (aiohttp.ClientError, TimeoutError, ValueError) as error:
                raise TransientError(f"cannot reach {shown}: {cause_of(error)}") from None
        raise PullError(f"more than {_MOST_REDIRECTS} redirects")

    def _check(self, url: URL) -> None:
        if not (is_web(url) and url.host):
            raise PullError("only valid http and https addresses can be fetched")
        names = (url.host, f"{url.host}:{url.port}")
        if self._allowed and not any(fnmatchcase(n, p) for n in names for p in self._allowed):
            raise PullError(f"{names[1]} is not among the operator's --module-source hosts")
        refuse_link_local(url.host)


async def _body(reply: aiohttp.ClientResponse, limit: int, url: URL) -> bytes:
    if (body := await read_at_most(reply, limit)) is None:
        raise PullError(f"{url} is larger than the limit of {limit // 2**20} MiB")
    return body
