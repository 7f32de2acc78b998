"""Lets a device move an attempt's payloads without the broker: at the payload endpoint, or in S3.

A grant is a signed address. It covers one input or the output of one attempt, and expires.
"""

import time
from datetime import timedelta

from aiohttp import web

from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Payload, Store, is_signature
from farshore.artifacts.streams import http_errors, receive, serve
from farshore.artifacts.uploads import Uploads
from farshore.domains.edge.fleet.gauges import TRANSFERRED
from farshore.domains.edge.fleet.ledger import Attempt
from farshore.domains.edge.fleet.link import Link
from farshore.mqtt.frames import Offer
from farshore.mqtt.messages import Blob
from farshore.runtime.tls import ServerCertificate

LIFETIME = timedelta(minutes=15)


class Grants:
    def __init__(
        self,
        link: Link,
        store: Store,
        uploads: Uploads,
        url: str,
        certificate: ServerCertificate | None,
    ) -> None:
        self._link, self._store, self._uploads = link, store, uploads
        self._url, self._certificate = url, certificate

    def routes(self) -> list[web.RouteDef]:
        path = "/transfers/{attempt}/{digest}/{expiry:[0-9]{1,12}}/{signature}"
        return [web.get(path, self._download, allow_head=False), web.put(path, self._upload)]

    async def for_download(self, attempt: Attempt, payload: Payload) -> Offer:
        namespace, is_s3 = attempt.task.namespace, self._store.backend.is_s3
        refs = list(dict.fromkeys(each.source for each in payload.extents))
        sources = [
            (ref.digest, await self._store.presign(namespace, ref, LIFETIME) if is_s3 else "")
            for ref in refs
        ]
        extents = [(refs.index(each.source), each.offset, each.length) for each in payload.extents]
        digest = payload.ref.digest
        endpoint = await self._endpoint("GET", attempt, digest)
        return Offer(attempt.id, digest, *endpoint, tuple(sources), tuple(extents))

    async def for_upload(self, attempt: Attempt, output: Blob) -> Offer:
        namespace, ref = attempt.task.namespace, Ref(attempt.task.uid, output.digest)
        if await self._store.has(namespace, ref):
            return Offer(attempt.id, output.digest)
        parts = await self._uploads.missing_parts(namespace, ref, output.size, LIFETIME)
        endpoint = await self._endpoint("PUT", attempt, output.digest)
        return Offer(attempt.id, output.digest, *endpoint, parts=tuple(parts))

    async def _endpoint(self, method: str, attempt: Attempt, digest: str) -> tuple[str, str]:
        """Return the address at the payload endpoint and its certificate, if there are any."""
        if not self._url:
            return "", ""
        path = f"{attempt.id}/{digest}/{int(time.time() + LIFETIME.total_seconds())}"
        signature = await self._store.sign(f"{method} {path}")
        url = f"{self._url}/transfers/{path}/{signature}"
        return url, self._certificate.pem if self._certificate else ""

    async def _granted(self, request: web.Request) -> tuple[Attempt, str]:
        name, digest, expiry, signature = request.match_info.values()
        expected = await self._store.sign(f"{request.method} {name}/{digest}/{expiry}")
        attempt = self._link.ledger.get(name)
        is_signed = is_signature(signature, expected)
        if not (is_signed and time.time() < int(expiry) and attempt and attempt.awaited):
            raise web.HTTPForbidden(text="the grant is wrong or has expired, or the task has ended")
        return attempt, digest

    async def _download(self, request: web.Request) -> web.StreamResponse:
        with http_errors():
            attempt, digest = await self._granted(request)
            if (
                ref := next((each for each in attempt.inputs if each.digest == digest), None)
            ) is None:
                raise web.HTTPForbidden(text="that is not an input of the task")
            payload = attempt.opened.get(digest) or await self._store.open(
                attempt.task.namespace, ref
            )
            return await serve(request, payload, TRANSFERRED.labels("download", "endpoint").inc)

    async def _upload(self, request: web.Request) -> web.Response:
        with http_errors():
            attempt, digest = await self._granted(request)
            if (output := attempt.output) is None or output.digest != digest:
                raise web.HTTPForbidden(text="that is not the output that the device announced")

            def progress(count: int, received: int) -> None:
                TRANSFERRED.labels("upload", "endpoint").inc(count)
                self._link.note_progress(attempt, "Upload", received, output.size)

            ref = Ref(attempt.task.uid, digest)
            return await receive(
                request, self._uploads, attempt.task.namespace, ref, output.size, progress
            )
