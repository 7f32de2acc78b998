"""The device's end of the proplet protocol."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from farshore.agent.calls import GuestError, Unfit, saving
from farshore.agent.device import check_platform, describe_device
from farshore.agent.exchange import Exchange
from farshore.agent.executor import Executor
from farshore.agent.journal import Journal
from farshore.agent.metrics import sample_device
from farshore.agent.settings import AgentSettings
from farshore.agent.uploads import Uploads
from farshore.core.content import OnDisk, digest_of
from farshore.core.errors import shorten
from farshore.core.folders import state_folder
from farshore.mqtt.broker import broker_address, stay_connected
from farshore.mqtt.connection import BrokerError, Connection, Delivery, Login, TooLarge
from farshore.mqtt.frames import (
    LARGEST_INLINE,
    VERSION,
    Data,
    Frame,
    Offer,
    Ready,
    Refusal,
    Want,
    pack,
    unpack,
)
from farshore.mqtt.messages import (
    LARGEST_RESULT,
    Addressed,
    Announcement,
    Attempts,
    Blob,
    Chunk,
    Durations,
    LogRequest,
    MalformedMessage,
    Message,
    Pace,
    Receipt,
    Result,
    Start,
    Stop,
    decode,
    encode,
)
from farshore.mqtt.topics import TO_AGENTS, TO_DEVICES, Channel, Topic, can_have_topics

log = logging.getLogger(__name__)

_UNANSWERED = ("queued", "accepted")


async def run_agent(settings: AgentSettings) -> None:
    """Run the agent until it is cancelled."""
    check_platform()
    identity = quote(f"{settings.tenant_id}/{settings.channel_id}/{settings.entity_id}", safe="")
    with closing(Journal((settings.state_dir or state_folder() / "agents") / identity)) as journal:
        await Agent(settings, journal).run()


class Agent:
    def __init__(self, settings: AgentSettings, journal: Journal) -> None:
        self._settings = settings
        self._journal = journal
        self._exchange = Exchange(settings, self._send_frame)
        self._uploads = Uploads(journal.folder / "results", self._exchange)
        self._executor = Executor(settings, self._send, self._exchange, journal, self._beat)
        self._group = asyncio.TaskGroup()
        self._id = settings.entity_id
        self._channel = Channel(settings.tenant_id, settings.channel_id)
        self._has_own_topics = settings.topics != "shared" and can_have_topics(self._id)
        self._info = describe_device(settings)
        self._running: dict[str, tuple[Addressed, asyncio.Task[None]]] = {}
        self._crashed: dict[str, str] = {}
        self._connection: Connection | None = None
        self._announced = False
        self._instance = secrets.token_hex(8)
        self._pace = 0

    async def run(self) -> None:
        settings = self._settings
        address = broker_address(
            settings.mqtt_address,
            ca_cert=settings.mqtt_tls_ca_cert,
            ca_data=settings.mqtt_tls_ca_data,
            client_cert=settings.mqtt_tls_client_cert,
            client_key=settings.mqtt_tls_client_key,
            skip_verify=settings.mqtt_tls_insecure_skip_verify,
        )
        login = Login(
            self._id,
            settings.api_key,
            api_key_file=settings.api_key_file,
            will=(self._path(Topic.ALIVE), encode(self._last_will())),
            timeout=settings.mqtt_timeout.total_seconds(),
            keep_alive=min(65535, max(1, round(settings.mqtt_keep_alive.total_seconds()))),
            limits=settings.limits(),
        )
        # An attempt runs once: one that the last process left unfinished is reported, not rerun.
        for attempt, receipt in self._journal.at("accepted").items():
            self._interrupt(attempt, "restarted before the task ended", receipt)
        for attempt, receipt in self._journal.at("queued").items():
            if not receipt:  # Only our operator would send its `start` again.
                self._interrupt(attempt, "restarted before the task began", receipt)
        self._uploads.keep_only(self._journal.at("finished"))
        async with self._executor, self._group:
            if settings.metrics_enabled:
                self._group.create_task(self._report_usage())
            await stay_connected(address, login, self._serve)

    def _path(self, topic: Topic, for_our_operator: bool = False) -> str:
        """Choose a topic. Messages for any operator use the shared topics, unless those are off."""
        own = self._settings.topics == "own" or (for_our_operator and self._has_own_topics)
        return self._channel.path(topic, self._id if own else None)

    def _send(self, topic: Topic, message: Message, for_our_operator: bool = False) -> None:
        if self._connection:
            self._connection.send(self._path(topic, for_our_operator), encode(message))

    def _send_frame(self, frame: Frame) -> None:
        if self._connection:
            self._connection.send(self._channel.path(Topic.FROM_DEVICE, self._id), pack(frame))

    async def _serve(self, connection: Connection) -> None:
        connection.listen(self._receive)
        paths = [self._path(topic, ours) for topic in TO_DEVICES for ours in (False, True)]
        own = [self._channel.path(topic, self._id) for topic in TO_AGENTS if self._has_own_topics]
        await connection.subscribe(dict.fromkeys(paths, 1) | dict.fromkeys(own, 0))
        self._connection, self._pace = connection, 0
        try:
            if not self._announced:  # Send it once, as `create` means a restart.
                await connection.publish(self._path(Topic.CREATE), encode(self._announcement(None)))
                self._announced = True
                self._send_usage()
            for attempt in self._journal.at("finished"):
                self._group.create_task(self._report(attempt))
            self._exchange.ask_again()
            while True:
                self._beat()
                await self._pause(self._settings.liveliness_interval, self._journal.repair)
        finally:
            self._send(Topic.ALIVE, self._last_will())  # A clean disconnect sends no last will.
            self._connection = None

    def _beat(self) -> None:
        self._send(Topic.ALIVE, self._announcement("alive"))

    async def _pause(self, interval: timedelta, check: Callable[[], None] = lambda: None) -> None:
        """Wait one interval, or as many as the operator's pace allows while all is well."""
        since = time.monotonic()
        while True:
            await asyncio.sleep(interval.total_seconds())
            check()
            if self._journal.problem:
                self._pace = 0
            if time.monotonic() - since >= self._pace:
                return

    async def _report_usage(self) -> None:
        while True:
            await self._pause(self._settings.metrics_interval)
            self._send_usage()

    def _send_usage(self) -> None:
        if self._settings.metrics_enabled:
            self._send(Topic.METRICS, sample_device(self._id, self._settings.namespace))

    def _announcement(self, status: str | None) -> Announcement:
        attempts = Attempts(
            running=tuple(name for name, (start, _) in self._running.items() if start.receipt),
            finished=tuple(name for name, ours in self._journal.at("finished").items() if ours),
            crashed=self._crashed,
            queued=tuple(name for name in self._journal.at("queued") if name not in self._running),
            installing=tuple(self._executor.apps.installing),
        )
        namespace, own = self._settings.namespace, self._has_own_topics
        about = self._id, status, namespace, self._info, attempts, own, VERSION * own
        problem = shorten(self._journal.problem, 500) or None
        pace, executor = self._pace if own else None, self._executor
        return Announcement(
            *about, self._instance, problem, pace, executor.features, executor.models.held
        )

    def _last_will(self) -> Announcement:
        return Announcement(self._id, "offline", self._settings.namespace)

    def _receive(self, delivery: Delivery) -> None:
        try:
            match self._channel.parse(delivery.topic)[0]:
                case Topic.START:
                    self._on_start(decode(delivery.payload, Addressed), delivery.payload)
                case Topic.STOP:
                    self._on_stop(decode(delivery.payload, Stop))
                case Topic.CHUNK:
                    self._executor.chunks.receive(decode(delivery.payload, Chunk))
                case Topic.TO_DEVICE:
                    self._on_frame(unpack(delivery.payload))
                case Topic.PACE if not self._running:
                    self._pace = decode(delivery.payload, Pace).seconds
                case Topic.LOG_REQUEST:
                    request = decode(delivery.payload, LogRequest)
                    self._send(Topic.LOG, self._executor.logs.answer(request), True)
                case Topic.RECEIPT:
                    receipt = decode(delivery.payload, Receipt)
                    if receipt.proplet_id in (None, self._id):
                        self._deliver(receipt.id)
        except MalformedMessage as error:
            log.warning("junk ignored", extra={"topic": delivery.topic, "error": error})
        delivery.acknowledge()

    def _on_frame(self, frame: Frame) -> None:
        if isinstance(frame, Offer | Data | Refusal):
            self._exchange.receive(frame)
        elif isinstance(frame, Want) and self._journal.output(frame.attempt):
            self._uploads.answer(frame)

    def _deliver(self, attempt: str) -> None:
        if self._journal.stage(attempt) == "finished":
            self._journal.deliver(attempt)
            self._uploads.discard(attempt)

    def _on_start(self, start: Addressed, payload: bytes) -> None:
        if not start.is_for(self._id):
            return
        stage, self._pace = self._journal.stage(start.id), 0
        self._exchange.ask_again(start.id)  # A start is repeated when the operator has restarted.
        if stage == "finished":
            if self._journal.output(start.id) and not start.transfer:
                self._interrupt(
                    start.id, "can send its result only to an operator that takes frames"
                )
            self._group.create_task(self._report(start.id))
        # Upstream's operator gives every run of a recurring task the same id.
        elif start.id not in self._running and (stage in (None, "queued") or not start.receipt):
            self._journal.accept(start.id, start.receipt)
            execution = self._group.create_task(self._execute(start, payload))
            self._running[start.id] = start, execution

    def _on_stop(self, stop: Stop) -> None:
        self._crashed.pop(stop.id, None)
        if stop.id in self._running:
            start, execution = self._running.pop(stop.id)
            execution.cancel()
            self._finish(start, error="the task was stopped")
        elif self._journal.stage(stop.id) == "queued":
            self._finish(Addressed(stop.id, receipt=True), error="the task was stopped")

    async def _execute(self, addressed: Addressed, payload: bytes) -> None:
        log.info("task started", extra={"attempt": addressed.id})
        results: object = ""
        durations = None
        error, takes_frames = None, addressed.transfer and self._has_own_topics
        path = self._uploads.path(addressed.id) if takes_frames else None
        try:
            if self._journal.problem:
                raise Unfit(self._journal.problem)
            if addressed.body:
                self._journal.queue(addressed.id)
                payload = await self._executor.downloads.start_body(addressed.id, addressed.body)
            start = decode(payload, Start)
            results, took = await self._executor.run(start, lambda: self._finish(start), path)
            durations = took if start.training and start.receipt else None
            if path and (path.exists() or len(msgspec.json.encode(results)) > LARGEST_INLINE):
                results = await asyncio.to_thread(_as_payload, results, path)
        except MalformedMessage as junk:
            error = f"the start message is malformed: {junk}"
        except (GuestError, OSError) as failure:
            error = str(failure)
        except Unfit as problem:
            del self._running[addressed.id]
            self._interrupt(addressed.id, f"can take no work. {problem}", addressed.receipt)
            self._beat()
            await self._report(addressed.id)
            return
        del self._running[addressed.id]
        if error and addressed.receipt and self._journal.stage(addressed.id) not in _UNANSWERED:
            self._crashed[addressed.id] = shorten(error)
        self._finish(addressed, results, error, durations)

    def _finish(
        self,
        start: Addressed,
        results: object = "",
        error: str | None = None,
        durations: Durations | None = None,
    ) -> None:
        log.info("task answered", extra={"attempt": start.id, "error": error})
        if self._journal.stage(start.id) not in _UNANSWERED:  # A daemon reported at its launch.
            return
        output, results = (results, "") if isinstance(results, Blob) else (None, results)
        # Check before writing the journal, or a bad result would be resent at every start.
        if (size := len(msgspec.json.encode(results))) > LARGEST_RESULT:
            results, error = "", f"the result has {size} bytes; the limit is {LARGEST_RESULT}"
        error = error and shorten(error, LARGEST_INLINE // 8)
        result = Result(
            start.id, results, self._id, error, receipt=start.receipt, durations=durations
        )
        self._journal.finish(result, output)
        self._group.create_task(self._report(start.id))

    def _interrupt(self, attempt: str, what: str, receipt: bool = True) -> None:
        error = f"The device {self._id} {what}"
        self._journal.finish(Result(attempt, "", self._id, error, True, receipt))

    async def _report(self, attempt: str) -> None:
        """Send a result. One that is not delivered stays in the journal for the next connection."""
        if (result := self._journal.result(attempt)) is None:
            return
        if output := self._journal.output(attempt):
            ready = Ready(attempt, output.digest, output.size, result.durations)
            self._uploads.send(ready, self._group)
        elif connection := self._connection:
            path = self._path(Topic.RESULTS, result.receipt)
            with suppress(BrokerError):
                try:
                    await connection.publish(path, encode(result))
                except TooLarge as error:
                    cause = f"the operator cannot take the result in smaller pieces, and {error}"
                    await connection.publish(path, encode(replace(result, results="", error=cause)))
                if not result.receipt:
                    self._deliver(attempt)


def _as_payload(results: object, path: Path) -> Blob:
    """Describe a result's file. An update is there already, and a guest's text is written now."""
    with saving():
        if not path.exists():
            path.write_bytes(
                results.encode() if isinstance(results, str) else msgspec.json.encode(results)
            )
        content = OnDisk(path)
        return Blob(digest_of(content), content.size)
