"""The operator's connection to the broker.

The link's main duty is to know when the absence of a message means something. Nothing is concluded
from silence while we are disconnected, before the broker's queue is drained, or without proof that
the line still works.
"""

import asyncio
import logging
import math
import time
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from typing import Literal

from msgspec.structs import replace

from farshore.core.content import digest_of
from farshore.domains.edge.api.proplet import Topics
from farshore.domains.edge.api.task import Transfer
from farshore.domains.edge.fleet.gauges import CONNECTED
from farshore.domains.edge.fleet.inbox import SUBSCRIPTIONS, Inbox
from farshore.domains.edge.fleet.ledger import Attempt, Ledger
from farshore.domains.edge.fleet.outage_log import PROOF_SECONDS, OutageLog
from farshore.domains.edge.fleet.presence import Presence
from farshore.domains.edge.plans.effects import Acknowledge, SendStop
from farshore.domains.edge.plans.outages import Outages
from farshore.domains.edge.settings import EdgeSettings
from farshore.mqtt.broker import stay_connected
from farshore.mqtt.connection import BrokerError, Connection, Delivery, Login, TooLarge
from farshore.mqtt.frames import LARGEST_INLINE, VERSION, Frame, pack
from farshore.mqtt.messages import Addressed, Blob, Message, Start, Stop, encode
from farshore.mqtt.topics import ANY_DEVICE, Channel, Topic
from farshore.runtime.blocker import Blocker
from farshore.runtime.controller import EffectHandlers
from farshore.runtime.domain import CheckResult
from farshore.runtime.signals import Signal

log = logging.getLogger(__name__)

_DRAIN_PAUSE = 0.05
_FIRST_TRY_SECONDS = 3
_LARGE_RESULT = 2**20
_LONGEST_STORING_SECONDS = 2
_MOST_BULK_MESSAGES = 8
_PROGRESS_SECONDS = 5


class Link:
    def __init__(self, settings: EdgeSettings, outage_log: OutageLog) -> None:
        self.channel = settings.channel()
        self.outage_log = outage_log
        self.ledger = Ledger()
        self.presence = Presence(
            settings.last_seen_threshold, settings.grace, lambda id: bool(self.ledger.on(id))
        )
        self.inbox = Inbox(self.presence, self.ledger, settings.grace, self.send)
        self.blocker: Blocker | None = Blocker(
            "BrokerUnavailable", "Still connecting to the broker"
        )
        """Why nothing can be sent."""
        self.caught_up = False
        self.changed: Signal[None] = Signal()
        self.tried = asyncio.Event()
        """This is set once the first try to connect ends or is overdue. Then `blocker` counts."""

        self._settings = settings
        self._address = settings.address()
        self._topics = self.channel or Channel("none", "none")
        self._connection: Connection | None = None
        self._connected_at = 0.0
        self._session_ends = math.inf
        self._bulk = asyncio.Semaphore()
        self._backlog_results = 0

    @property
    def handlers(self) -> EffectHandlers:
        return {SendStop: self._stop, Acknowledge: self._acknowledge}

    async def run(self) -> None:
        if self._address is None:
            self._announce(Blocker("MQTTNotConfigured", "The operator has no --mqtt-address"))
            return
        asyncio.get_running_loop().call_later(_FIRST_TRY_SECONDS, self.tried.set)
        settings = self._settings
        timeout = settings.mqtt_timeout.total_seconds()
        login = Login(
            settings.entity_id,
            settings.api_key,
            durable=True,
            timeout=timeout,
            limits=settings.limits(),
        )
        await stay_connected(self._address, login, self._serve, self._on_down)

    def assume_connected(self) -> None:
        """Act as connected in a dry run, since connecting would evict the real operator."""
        self._announce(None, caught_up=True)

    def trouble(self) -> str:
        """Say why devices get no work, if the operator has a broker that it cannot reach."""
        return (
            self.blocker.message if self._address and self.tried.is_set() and self.blocker else ""
        )

    def outages(self, *, of_store: bool = False) -> Outages:
        return self.outage_log.outages(of_store=of_store) if self._address else Outages()

    def has_own_topics(self, device: str) -> bool:
        return self.presence.topics(device) in (Topics.OWN, Topics.OWN_ONLY)

    def room_for(self, device: str | None, topic: Topic) -> int:
        """Return the size of the largest message that the broker takes for a device."""
        if self._connection is None:
            return self._settings.limits().packet_size
        return self._connection.room_on(self._path_to(device, topic))

    def send(self, device: str | None, topic: Topic, message: Message) -> None:
        """Send a message that may be lost. With no device, use the shared topic."""
        if self._connection:
            self._connection.send(self._path_to(device, topic), encode(message))

    def send_frame(self, device: str, frame: Frame) -> None:
        """Send a small frame, which may be lost."""
        if self._connection:
            self._connection.send(self._topics.path(Topic.TO_DEVICE, device), pack(frame))

    async def publish(self, device: str | None, topic: Topic, message: Message) -> None:
        """Publish a message, and return when the broker has it."""
        await self._publish(self._path_to(device, topic), encode(message))

    async def publish_frame(self, device: str, frame: Frame) -> None:
        await self._publish(self._topics.path(Topic.TO_DEVICE, device), pack(frame), bulk=True)

    async def start(self, start: Start) -> None:
        device, attempt = start.proplet_id or "", self.ledger.get(start.id)
        payload = encode(replace(start, transfer=VERSION if self.has_own_topics(device) else 0))
        if len(payload) > LARGEST_INLINE and attempt and self.presence.takes_frames(device):
            attempt.body, body = payload, Blob(digest_of(payload), len(payload))
            payload = encode(Addressed(start.id, device, receipt=True, transfer=VERSION, body=body))
        try:
            await self._publish(self._path_to(device, Topic.START), payload)
        except TooLarge as error:
            if attempt:
                self.fail_as_too_large(attempt, "its start", error)
        self.presence.was_given_work(device)
        if attempt := self.ledger.get(start.id):
            attempt.sent_at = time.monotonic()

    def note_progress(
        self, attempt: Attempt, direction: Literal["Download", "Upload"], done: int, size: int
    ) -> None:
        """Record how far a transfer has come. The task is woken only every few seconds."""
        old, now = attempt.transfer, datetime.now(UTC).replace(microsecond=0)
        if old and (old.direction, old.total_bytes, old.bytes) == (direction, size, done):
            return
        attempt.transfer = new = Transfer(direction, done, size, now)
        self.presence.heard(attempt.device)
        steps = {
            each.last_progress_time.timestamp() // _PROGRESS_SECONDS for each in (old or new, new)
        }
        if len(steps) > 1 or (new.is_done and attempt.task.status.transfer):
            self.ledger.changed.emit(attempt.id)

    def fail_as_too_large(self, attempt: Attempt, what: str, error: TooLarge) -> None:
        message = f"The device {attempt.device} cannot take {what} in smaller pieces, and {error}"
        self.ledger.conclude(attempt, Blocker.terminal("MessageTooLarge", message))

    async def _publish(self, path: str, payload: bytes, *, bulk: bool = False) -> None:
        # Only a few large messages are on their way at once, so a `stop` never waits for long.
        async with self._bulk if bulk or len(payload) > LARGEST_INLINE else nullcontext():
            if self._connection is None:
                raise BrokerError("there is no connection to the broker")
            await self._connection.publish(path, payload)

    async def _serve(self, connection: Connection) -> None:
        self._connection, self._connected_at = connection, time.monotonic()
        limits = connection.limits
        self._bulk = asyncio.Semaphore(
            min(_MOST_BULK_MESSAGES, max(1, limits.receive_maximum // 2))
        )
        self.presence.restart_clocks()
        if self.ledger and (self._connected_at > self._session_ends or not connection.is_resumed):
            log.warning("the broker has lost our session, so running attempts are started again")
            for attempt in self.ledger:  # Their results may be lost, as after our own restart.
                attempt.sent_at = None
        connection.may_batch = lambda: not self.ledger  # With no attempts, little is urgent.
        connection.listen(self._receive)
        await connection.subscribe(
            {
                self._topics.path(topic, device): qos
                for topic, qos in SUBSCRIPTIONS.items()
                for device in ([None] if topic is Topic.ROUND_START else [None, ANY_DEVICE])
            }
            | {self._topics.path(topic, ANY_DEVICE): 0 for topic in (Topic.FROM_DEVICE, Topic.LOG)}
        )
        self._announce(None)
        # The wait is bounded, so that a flood of junk cannot stop tasks from timing out.
        with suppress(TimeoutError):
            async with asyncio.timeout(self._settings.last_seen_threshold.total_seconds()):
                await self._drain(connection)
        self.outage_log.heard()
        self._announce(None, caught_up=True)
        await self._watch_for_silence(connection)

    async def _drain(self, connection: Connection) -> None:
        """Wait until all queued messages are acknowledged and a round trip brings no more."""
        earlier = list(self.ledger)
        while True:
            before = self._backlog_results
            all_acknowledged = not any(attempt.acknowledgements for attempt in earlier)
            await asyncio.sleep(_DRAIN_PAUSE)
            await self._round_trip(connection)
            if all_acknowledged and self._backlog_results == before:
                return

    async def _watch_for_silence(self, connection: Connection) -> None:
        settings = self._settings
        period = min(settings.liveliness_interval, settings.last_seen_threshold / 10)
        due = time.monotonic() + period.total_seconds()
        while True:
            await asyncio.sleep(min(period.total_seconds(), PROOF_SECONDS))
            overdue = []
            if (moment := time.monotonic()) >= due:
                due, overdue = moment + period.total_seconds(), self.presence.overdue(moment)
            if overdue or self.outage_log.needs_proof:
                await self._round_trip(connection)  # Our own connection may be the dead one.
                self.outage_log.heard()
            for device in self.presence.overdue(moment) if overdue else ():
                self.presence.give_up(device)

    async def _round_trip(self, connection: Connection) -> None:
        await connection.round_trip(self._topics.path(Topic.RECEIPT))

    def _on_down(self, cause: str) -> None:
        if self._connection:
            self._session_ends = time.monotonic() + self._connection.limits.session_seconds
        self._connection = None
        self._announce(Blocker("BrokerUnavailable", f"No connection to the {cause}"))

    def _announce(self, blocker: Blocker | None, *, caught_up: bool = False) -> None:
        CONNECTED.set(blocker is None)
        self.tried.set()
        if (blocker, caught_up) != (self.blocker, self.caught_up):
            self.blocker, self.caught_up = blocker, caught_up
            self.changed.emit(None)

    def _receive(self, delivery: Delivery) -> None:
        if self.caught_up:
            self.outage_log.heard()
        topic, owner = self._topics.parse(delivery.topic)
        attempt = self.inbox.receive(topic, owner, delivery)
        if attempt and self._connection and len(delivery.payload) > _LARGE_RESULT:
            # One at a time, or a round's updates would all be in memory at once.
            attempt.acknowledgements.append(self._connection.pause(_LONGEST_STORING_SECONDS))
        is_fresh = attempt and attempt.sent_at and attempt.sent_at > self._connected_at
        if topic == Topic.RESULTS and not is_fresh:
            self._backlog_results += 1

    def _path_to(self, device: str | None, topic: Topic) -> str:
        return self._topics.path(topic, device if device and self.has_own_topics(device) else None)

    async def _stop(self, effect: SendStop) -> None:
        if self._address:  # With no broker, waiting would block a daemon's deletion for ever.
            await self.publish(effect.device, Topic.STOP, Stop(effect.attempt, effect.device))

    async def _acknowledge(self, effect: Acknowledge) -> None:
        if attempt := self.ledger.get(effect.attempt):
            attempt.acknowledge()


async def try_broker(settings: EdgeSettings) -> list[CheckResult]:
    """Log in and subscribe, under a client id that evicts nobody and keeps no session."""
    address, channel = settings.address(), settings.channel()
    if address is None or channel is None:
        return [
            CheckResult("warn", "the broker was not tried", "Give --mqtt-address and the login.")
        ]
    timeout, client = settings.mqtt_timeout.total_seconds(), f"{settings.entity_id}-check"
    login = Login(settings.entity_id, settings.api_key, timeout=timeout, client_id=client)
    try:
        connection = await Connection.open(address, login)
        try:
            await connection.subscribe({channel.path(topic): 0 for topic in SUBSCRIPTIONS})
        finally:
            connection.close()
    except BrokerError as error:
        return [CheckResult("fail", f"broker {address}: {error}")]
    return [CheckResult("ok", f"the broker {address} admits {settings.entity_id}")]
