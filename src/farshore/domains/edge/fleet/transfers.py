"""The operator's end of the transfer protocol: it sends inputs, and takes in large results."""

import asyncio
import logging
from contextlib import aclosing
from dataclasses import dataclass, field

from farshore.artifacts.errors import Missing, StoreError, WrongDigest
from farshore.artifacts.refs import LARGEST_PAYLOAD, Ref
from farshore.artifacts.store import Payload, Store
from farshore.artifacts.uploads import Uploads
from farshore.core.content import Content, InMemory, digest_of, format_size
from farshore.core.errors import FarshoreError, shorten
from farshore.core.partial import NoRoom
from farshore.domains.edge.fleet.gauges import DROPPED, TRANSFERRED
from farshore.domains.edge.fleet.grants import Grants
from farshore.domains.edge.fleet.ledger import Attempt
from farshore.domains.edge.fleet.link import Link
from farshore.domains.edge.plans.verdicts import LARGEST_INLINE_RESULT
from farshore.mqtt.connection import BrokerError, TooLarge
from farshore.mqtt.frames import AnyFrame, Data, Offer, Open, Progress, Ready, Refusal, Want
from farshore.mqtt.messages import LARGEST_RESULT, Blob, Result
from farshore.mqtt.receiver import FIRST_PATIENCE, MOST_CHUNKS_ASKED, Receiver, TransferRefused
from farshore.runtime.blocker import Blocker
from farshore.runtime.signals import Spawn

log = logging.getLogger(__name__)

_MOST_CHUNKS_IN_ALL = 256
"""How many chunks all devices together are asked for. This bounds what the broker holds for us."""
_READ_AHEAD = 512 * 1024


@dataclass(eq=False)
class _Session:
    """The transfers of one attempt."""

    attempt: Attempt
    requests: asyncio.Queue[Open | Want] = field(default_factory=asyncio.Queue)
    receiver: Receiver | None = None
    tasks: list[asyncio.Task[None]] = field(default_factory=list)


class Transfers:
    def __init__(
        self, link: Link, store: Store, uploads: Uploads, grants: Grants, spawn: Spawn
    ) -> None:
        self._link, self._store, self._uploads, self._grants = link, store, uploads, grants
        self._spawn = spawn
        self._sessions: dict[str, _Session] = {}
        self._budget = asyncio.Semaphore(_MOST_CHUNKS_IN_ALL)
        link.inbox.frame_came.subscribe(lambda came: self._on_frame(*came))
        link.ledger.settled.subscribe(self._on_settled)

    def _on_frame(self, attempt: Attempt, frame: AnyFrame) -> None:
        if (session := self._sessions.get(attempt.id)) is None:
            session = self._sessions[attempt.id] = _Session(attempt)
            session.tasks.append(self._spawn(self._answer_requests(session)))
        match frame:
            case Open(upload=True) | Ready() if not self._admit_output(attempt, frame):
                DROPPED.labels("unknown_output").inc()
            case Open() | Want() if session.requests.qsize() < 2 * MOST_CHUNKS_ASKED:
                session.requests.put_nowait(frame)
            case Ready() if not attempt.is_pulled:
                attempt.is_pulled, attempt.durations = True, frame.durations
                session.tasks.append(self._spawn(self._take_in(session)))
            case Ready() if session.receiver:  # The device says so again when it has reconnected.
                session.receiver.ask_again()
            case Data() | Refusal() if session.receiver:
                session.receiver.receive(frame)
            case Progress() if frame.done <= frame.size <= LARGEST_PAYLOAD:
                self._link.note_progress(
                    attempt, "Upload" if frame.upload else "Download", frame.done, frame.size
                )

    def _on_settled(self, attempt: Attempt) -> None:
        if session := self._sessions.pop(attempt.id, None):
            for task in session.tasks:
                task.cancel()

    def _admit_output(self, attempt: Attempt, frame: Open | Ready) -> bool:
        attempt.output = attempt.output or Blob(frame.digest, frame.size)
        limit = LARGEST_PAYLOAD if attempt.task.spec.makes_update else LARGEST_RESULT
        if attempt.output.size > limit:
            message = f"The result has {format_size(frame.size)}; the limit is {format_size(limit)}"
            self._link.ledger.conclude(attempt, Blocker.terminal("ResultTooLarge", message))
        return attempt.output == Blob(frame.digest, frame.size) and attempt.result is None

    async def _answer_requests(self, session: _Session) -> None:
        """Answer in order, since a receiver drops a chunk that comes early."""
        attempt = session.attempt
        while True:
            request = await session.requests.get()
            try:
                if answer := await self._answer(attempt, request):
                    await self._link.publish_frame(attempt.device, answer)
            except (Missing, NoRoom, TooLarge) as error:
                self._fail(attempt, error)
            except (BrokerError, StoreError) as error:  # The device will ask again.
                if isinstance(error, StoreError):
                    self._link.outage_log.store_failed()
                log.debug("request not answered", extra={"attempt": attempt.id, "error": error})

    async def _answer(self, attempt: Attempt, request: Open | Want) -> AnyFrame | None:
        digest = request.digest
        if isinstance(request, Open) and request.upload and attempt.output:
            return await self._grants.for_upload(attempt, attempt.output)
        if (content := await self._input(attempt, digest)) is None:
            # After our restart, a large `start` is known again only once it has been sent again.
            refusal = Refusal(attempt.id, digest, "it is not an input of the task")
            return refusal if attempt.sent_at else None
        if isinstance(request, Open):
            if isinstance(content, Payload):
                return await self._grants.for_download(attempt, content)
            return Offer(attempt.id, digest)
        if request.offset + request.length > content.size:
            return Refusal(attempt.id, digest, f"it has only {content.size} bytes")
        data = await asyncio.to_thread(content.read, request.offset, request.length)
        TRANSFERRED.labels("download", "mqtt").inc(len(data))
        return Data(attempt.id, digest, request.offset, data)

    async def _input(self, attempt: Attempt, digest: str) -> Content | None:
        if digest not in attempt.opened:
            if ref := next((each for each in attempt.inputs if each.digest == digest), None):
                payload = await self._store.open(attempt.task.namespace, ref, _READ_AHEAD)
                await self._store.verify(payload)  # Or the device would be blamed for damage.
                attempt.opened[digest] = payload
            elif attempt.body and digest_of(attempt.body) == digest:
                attempt.opened[digest] = InMemory(attempt.body)
        return attempt.opened.get(digest)

    async def _take_in(self, session: _Session) -> None:
        attempt = session.attempt
        assert attempt.output
        ref, size = Ref(attempt.task.uid, attempt.output.digest), attempt.output.size
        while attempt.result is None:
            try:
                try:
                    await self._pull(session, ref, size)
                except WrongDigest:  # A power cut may have spoilt the part that we had.
                    await self._pull(session, ref, size)
                self._link.ledger.conclude(attempt, await self._result(attempt, ref, size))
            except (NoRoom, TransferRefused, WrongDigest) as error:
                self._fail(attempt, error)
            except StoreError as error:
                log.warning("result not stored; will retry", extra={"error": error})
                self._link.outage_log.store_failed()
                await asyncio.sleep(FIRST_PATIENCE)

    async def _pull(self, session: _Session, ref: Ref, size: int) -> None:
        attempt, link = session.attempt, self._link
        if await self._store.has(attempt.task.namespace, ref):
            return
        session.receiver = Receiver(
            attempt.id, ref.digest, lambda want: link.send_frame(attempt.device, want), self._budget
        )
        async with self._uploads.resume(attempt.task.namespace, ref, size) as upload:
            link.note_progress(attempt, "Upload", upload.received, size)
            async with aclosing(session.receiver.pull([(upload.received, size)])) as chunks:
                async for offset, data in chunks:
                    TRANSFERRED.labels("upload", "mqtt").inc(len(data))
                    await upload.write(offset, data)
                    link.note_progress(attempt, "Upload", upload.received, size)
            await upload.finish()

    async def _result(self, attempt: Attempt, ref: Ref, size: int) -> Result | Ref:
        """Return the payload, or its text if that may fit into the task's status."""
        if attempt.task.spec.makes_update or size > LARGEST_INLINE_RESULT:
            return ref
        content = await self._store.get(attempt.task.namespace, ref)
        return Result(attempt.id, content.decode(errors="replace"))

    def _fail(self, attempt: Attempt, error: FarshoreError) -> None:
        match error:
            case Missing():
                failure = Blocker.terminal("PayloadMissing", str(error))
            case NoRoom():
                failure = Blocker.terminal("DiskTooSmall", f"On the operator, {error}")
            case _:
                message = f"A transfer with {attempt.device} failed: {shorten(str(error), 300)}"
                failure = Blocker.terminal("TransferFailed", message)
        self._link.ledger.conclude(attempt, failure)
