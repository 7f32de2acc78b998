"""Serves and receives a payload over HTTP, in pieces and from any offset.

A download takes a `Range`. An upload is a PUT with its `Upload-Length`, and the `Upload-Offset` at
which its body begins. The answer has the offset to go on from, so an empty PUT asks for that.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from aiohttp import web
from aiohttp.http import HttpProcessingError

from farshore.artifacts.errors import Missing, StoreError, WrongDigest
from farshore.artifacts.refs import Ref
from farshore.artifacts.uploads import TooLarge, Upload, Uploads
from farshore.core.content import PIECE, Content, cuts
from farshore.core.partial import NoRoom
from farshore.fetch.resumable import UPLOAD_LENGTH, UPLOAD_OFFSET

_SILENCE_SECONDS = 60
_BATCH_SECONDS = 0.25


@contextmanager
def http_errors() -> Iterator[None]:
    try:
        yield
    except Missing as error:
        raise web.HTTPNotFound(text=str(error)) from None
    except StoreError as error:
        raise web.HTTPBadGateway(text=str(error)) from None
    except WrongDigest as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    except NoRoom as error:
        raise web.HTTPInsufficientStorage(text=f"on the operator, {error}") from None
    except TooLarge as error:
        raise web.HTTPRequestEntityTooLarge(0, text=str(error)) from None


async def serve(
    request: web.Request, payload: Content, sent: Callable[[int], None] = lambda count: None
) -> web.StreamResponse:
    try:
        start, stop, _ = request.http_range.indices(payload.size)
    except ValueError:
        raise web.HTTPRequestRangeNotSatisfiable() from None
    response = web.StreamResponse()
    if "Range" in request.headers:
        if start >= stop:
            raise web.HTTPRequestRangeNotSatisfiable()
        response.set_status(206)
        response.headers["Content-Range"] = f"bytes {start}-{stop - 1}/{payload.size}"
    response.content_length = stop - start
    try:
        await response.prepare(request)
        for offset, length in cuts(start, stop):
            data = await asyncio.to_thread(payload.read, offset, length)
            async with asyncio.timeout(10 * _SILENCE_SECONDS):
                await response.write(data)
            sent(length)
    except (OSError, StoreError):
        if request.transport:  # The status has been sent, so only a cut can tell the client.
            request.transport.abort()
    return response


async def receive(
    request: web.Request,
    uploads: Uploads,
    namespace: str,
    ref: Ref,
    size: int | None,
    progress: Callable[[int, int], None] = lambda count, received: None,
) -> web.Response:
    """`progress` is told how many bytes have just come, and how many are there in all."""
    if not request.body_exists and await uploads.is_finished(namespace, ref):
        return web.Response(status=204, headers={UPLOAD_OFFSET: str(size)})
    async with uploads.resume(namespace, ref, size) as upload:
        offset = _number(request, UPLOAD_OFFSET) or 0
        if offset > upload.received:
            raise web.HTTPConflict(text=f"only {upload.received} bytes have arrived")
        if not await _copy(request, upload, offset, progress):
            raise web.HTTPRequestTimeout(text="the upload was cut short")
        reached = upload.received
        if reached >= (size or 0):
            await upload.finish()
    return web.Response(status=204, headers={UPLOAD_OFFSET: str(reached)})


def announced_size(request: web.Request) -> int | None:
    size = _number(request, UPLOAD_LENGTH)
    return request.content_length if size is None else size


def _number(request: web.Request, name: str) -> int | None:
    text = request.headers.get(name)
    if text is not None and not (text.isascii() and text.isdecimal() and len(text) < 20):
        raise web.HTTPBadRequest(text=f"{name} must be a number")
    return None if text is None else int(text)


async def _copy(
    request: web.Request, upload: Upload, offset: int, progress: Callable[[int, int], None]
) -> bool:
    """Write the body, and return whether it came to its end. What came before a cut is kept."""
    clock = asyncio.get_running_loop().time
    while True:
        batch: list[bytes] = []
        size, due, is_cut = 0, clock() + _BATCH_SECONDS, True
        with suppress(OSError, HttpProcessingError, web.RequestPayloadError):
            while size < PIECE and clock() < due and not request.content.at_eof():
                async with asyncio.timeout(_SILENCE_SECONDS):
                    batch.append(await request.content.readany())
                size += len(batch[-1])
            is_cut = False
        await upload.write(offset, b"".join(batch))
        offset += size
        progress(size, upload.received)
        if is_cut or request.content.at_eof():
            return not is_cut
