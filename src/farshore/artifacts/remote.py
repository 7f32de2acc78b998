"""Reads and writes one namespace's payloads from outside the cluster, through the operator."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from pathlib import Path
from urllib.parse import urlencode

from farshore.artifacts.errors import Missing
from farshore.artifacts.refs import Ref
from farshore.artifacts.tickets import Ticket, release, request_ticket
from farshore.core.content import Content, digest_of
from farshore.core.errors import FarshoreError
from farshore.core.partial import PartialFile, check_room
from farshore.fetch.resumable import Interrupted, Refused, TransferClient
from farshore.kube.client import Client

Meter = Callable[[int, int], None]
"""A function that is told how many bytes of how many have moved."""
Metering = Callable[[str], AbstractContextManager[Meter]]
"""A function that gives the meter for one transfer, which it is told the caption of."""

_PATIENCE_SECONDS = 60
"""How long a transfer that has begun may make no progress, as while the operator restarts."""
_TRANSIENT = (408, 409, 502, 503, 504)


def _ignore(done: int, total: int) -> None:
    pass


def unmetered(caption: str) -> AbstractContextManager[Meter]:
    return nullcontext(_ignore)


class RemoteStore:
    def __init__(
        self, client: Client, namespace: str, ticket: Ticket, http: TransferClient
    ) -> None:
        self.ticket = ticket
        self._client = client
        self._namespace = namespace
        self._http = http

    async def put(self, ref: Ref, content: Content, meter: Meter = _ignore) -> None:
        """Upload what the store does not have yet of a payload."""
        reached = sent = 0

        def progress(offset: int) -> None:
            nonlocal sent
            meter(sent := offset, content.size)

        async def send(url: str) -> None:
            nonlocal reached
            try:
                reached = await self._http.upload_offset(url, content.size)
            except Refused as error:
                if error.status != 400:  # An earlier release's operator cannot resume.
                    raise
                reached = 0
            if reached < content.size:
                meter(reached, content.size)
                await self._http.upload_rest(url, content, reached, progress)

        await self._resuming(ref, send, lambda: reached or min(sent, 1))

    async def get(self, ref: Ref) -> bytes:
        """Download a payload into memory."""
        parts: list[bytes] = []

        async def receive(url: str) -> None:
            async for data in self._http.download(url, sum(map(len, parts)), None):
                parts.append(data)

        await self._resuming(ref, receive, lambda: sum(map(len, parts)))
        content = b"".join(parts)
        if digest_of(content) != ref.digest:
            raise _damaged(ref)
        return content

    async def save(self, ref: Ref, path: Path, meter: Meter = _ignore) -> None:
        """Download a payload into a file, after what an earlier try has left there."""
        file = await asyncio.to_thread(PartialFile, path)
        earlier, total = file.size, 0

        def sized(size: int) -> None:
            nonlocal total
            total = size
            check_room(path.parent, size - file.size, "the download")

        async def receive(url: str) -> None:
            try:
                async for data in self._http.download(url, file.size, None, sized):
                    await asyncio.to_thread(file.write, file.size, data)
                    meter(file.size, total)
            except Refused as error:
                if error.status != 416:  # That status means that nothing is left to send.
                    raise

        await self._resuming(ref, receive, lambda: file.size - earlier)
        if file.digest != ref.digest:
            file.clear()
            if not earlier:
                raise _damaged(ref)
            await self.save(ref, path, meter)

    async def ask(self, path: str, query: Mapping[str, object]) -> bytes:
        """Read another route of the endpoint that takes a ticket."""
        self._http.headers["Authorization"] = f"Bearer {self.ticket.token}"
        url = f"{self.ticket.url}/{path}?{urlencode(query)}"
        try:
            return b"".join([data async for data in self._http.download(url, 0, None)])
        except Interrupted as error:
            raise _explained(error) from None

    async def retain(self, ref: Ref) -> Ref:
        """Have the operator keep a copy until it is deleted by its reference."""
        await self._resuming(ref, lambda url: self._http.call("POST", url, {}))
        return ref.retained_copy

    async def delete(self, ref: Ref) -> None:
        await self._resuming(ref, lambda url: self._http.call("DELETE", url, {}))

    async def _resuming(
        self,
        ref: Ref,
        work: Callable[[str], Awaitable[object]],
        moved: Callable[[], int] = lambda: 0,
    ) -> None:
        """Repeat the work until it ends. An error is final unless something `moved` lately."""
        most, give_up_at = 0, 0.0
        while True:
            self._http.headers["Authorization"] = f"Bearer {self.ticket.token}"
            try:
                await work(f"{self.ticket.url}/payloads/{self._namespace}/{ref.owner}/{ref.digest}")
                return
            except (Interrupted, Refused) as error:
                if moved() > most:
                    most, give_up_at = moved(), time.monotonic() + _PATIENCE_SECONDS
                status = error.status if isinstance(error, Refused) else None
                if time.monotonic() > give_up_at or status not in (None, 401, *_TRANSIENT):
                    raise _explained(error) from None
            if status == 401:  # The transfer has outlasted its ticket.
                await release(self._client, self.ticket.lease)
                self.ticket = await request_ticket(self._client, self._namespace)
            await asyncio.sleep(0.5)


@asynccontextmanager
async def remote_store(client: Client, namespace: str) -> AsyncIterator[RemoteStore]:
    ticket, store = await request_ticket(client, namespace), None
    try:
        async with TransferClient(ticket.certificate) as http:
            yield (store := RemoteStore(client, namespace, ticket, http))
    finally:
        await release(client, (store.ticket if store else ticket).lease)


def _explained(error: Interrupted | Refused) -> FarshoreError:
    if isinstance(error, Refused):
        return Missing(str(error)) if error.status == 404 else error
    return FarshoreError(
        f"cannot reach the operator's payload endpoint: {error}. If it has another "
        "address from here, as behind `kubectl port-forward`, set FARSHORE_PAYLOAD_URL"
    )


def _damaged(ref: Ref) -> Missing:
    return Missing(f"{ref} is damaged in the payload store, or was damaged on its way")
