"""The client's end of transfers that resume: ranged downloads, and uploads from an offset."""

import asyncio
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Self

import aiohttp
from yarl import URL

from farshore.core.content import PIECE, Content, cuts
from farshore.core.errors import FarshoreError
from farshore.fetch.guard import GuardedResolver, cause_of, refuse_link_local

UPLOAD_OFFSET = "Upload-Offset"
UPLOAD_LENGTH = "Upload-Length"

_SENT_AT_ONCE = 256 * 1024
_BATCH_SECONDS = 0.25


class Interrupted(FarshoreError):
    """The connection broke. The transfer can resume."""


class Unreachable(Interrupted):
    """No connection to the server could be made."""


class Refused(FarshoreError):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(text or f"the server answered HTTP {status}")
        self.status = status


class TransferClient:
    """No error quotes an address, since that may hold a signature. Redirects are not followed."""

    def __init__(self, certificate: str = "", *, connect: float = 10, silence: float = 120) -> None:
        """`certificate` is trusted beside the system's authorities, even if it is not one."""
        self.headers: dict[str, str] = {}
        self._silence = silence
        tls: ssl.SSLContext | bool = True
        if certificate:
            tls = ssl.create_default_context()
            tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
            try:
                tls.load_verify_locations(cadata=certificate)
            except (ssl.SSLError, TypeError, ValueError) as error:
                raise FarshoreError(f"the endpoint's certificate is not valid: {error}") from None
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=GuardedResolver(), ssl=tls),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"Accept-Encoding": "identity"},
            skip_auto_headers=["Content-Type"],
            timeout=aiohttp.ClientTimeout(connect=connect, sock_read=silence),
            auto_decompress=False,
            read_bufsize=PIECE // 2,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._session.close()

    async def call(self, method: str, url: str, headers: Mapping[str, str]) -> Mapping[str, str]:
        """Make a request with no body, and return the answer's headers."""
        with _interruptions():
            async with await self._request(method, url, headers) as reply:
                return reply.headers

    async def download(
        self, url: str, start: int, stop: int | None, sized: Callable[[int], None] | None = None
    ) -> AsyncGenerator[bytes, None]:
        """Yield the bytes of a range. `sized` is told the offset at which they will end."""
        wanted = {"Range": f"bytes={start}-{stop - 1 if stop else ''}"} if start or stop else {}
        clock = asyncio.get_running_loop().time
        batch: list[bytes] = []
        size, due = 0, 0.0
        try:
            with _interruptions():
                async with await self._request("GET", url, wanted) as reply:
                    position = start if reply.status == 206 else 0  # A server may ignore ranges.
                    if sized and reply.content_length is not None:
                        sized(position + reply.content_length)
                    async for data in reply.content.iter_any():
                        end = None if stop is None else max(0, stop - position)
                        batch.append(data[max(0, start - position) : end])
                        position, size = position + len(data), size + len(batch[-1])
                        if stop is not None and position > stop:
                            break
                        if size >= PIECE or clock() >= due:
                            yield b"".join(batch)
                            batch, size, due = [], 0, clock() + _BATCH_SECONDS
        except Interrupted:
            yield b"".join(batch)
            raise
        yield b"".join(batch)
        if stop is not None and position < stop:
            raise Interrupted("the answer was cut short")

    async def upload_offset(self, url: str, size: int) -> int:
        """Ask the payload endpoint how much of an upload it has. If that is all, it is stored."""
        text = (await self.call("PUT", url, {UPLOAD_LENGTH: str(size)})).get(UPLOAD_OFFSET, "")
        if not (text.isascii() and text.isdecimal() and int(text) <= size):
            raise Refused(404, "the server is not a payload endpoint")
        return int(text)

    async def upload_rest(
        self, url: str, content: Content, start: int, progress: Callable[[int], None]
    ) -> None:
        """Send the payload endpoint all from `start` on."""
        headers = {UPLOAD_OFFSET: str(start), UPLOAD_LENGTH: str(content.size)}
        await self.put(url, content, start, content.size, progress, headers)

    async def put(
        self,
        url: str,
        content: Content,
        start: int,
        stop: int,
        progress: Callable[[int], None],
        headers: Mapping[str, str] | None = None,
    ) -> None:
        clock = asyncio.get_running_loop().time

        async def body(stall: asyncio.Timeout) -> AsyncIterator[bytes]:
            for offset, length in cuts(start, stop, _SENT_AT_ONCE):
                stall.reschedule(clock() + self._silence)
                yield await asyncio.to_thread(content.read, offset, length)
                progress(offset + length)
            stall.reschedule(None)  # From here on, the session's limit on silence applies.

        headers = {**(headers or {}), "Content-Length": str(stop - start)}
        with _interruptions():
            async with asyncio.timeout(None) as stall:
                (await self._request("PUT", url, headers, body(stall))).release()

    async def _request(
        self, method: str, url: str, headers: Mapping[str, str], body: object = None
    ) -> aiohttp.ClientResponse:
        address = URL(url, encoded=True)
        refuse_link_local(address.host or "")
        reply = await self._session.request(
            method, address, headers={**self.headers, **headers}, data=body, allow_redirects=False
        )
        if reply.status // 100 != 2:
            async with reply:
                is_text = reply.content_type == "text/plain"
                text = await reply.content.read(500) if is_text else b""
            raise Refused(reply.status, text.decode(errors="replace"))
        return reply


@contextmanager
def _interruptions() -> Iterator[None]:
    try:
        yield
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
        raise Unreachable(cause_of(error)) from None
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        raise Interrupted(cause_of(error)) from None
