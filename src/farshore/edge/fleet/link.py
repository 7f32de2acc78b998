"""The operator's end of the channel.

The link's main duty is to know when the absence of a message means something. Nothing is concluded
from silence while we are disconnected, before the broker's queue is drained, or without proof that
the line still works.
"""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress

from prometheus_client import Gauge

from farshore.edge.fleet.inbox import SUBSCRIPTIONS, Inbox
from farshore.edge.fleet.ledger import Ledger
from farshore.edge.fleet.presence import Presence
from farshore.edge.plans.causes import Wait
from farshore.edge.plans.commands import Acknowledge, SendStart, SendStop
from farshore.edge.settings import EdgeSettings
from farshore.runtime.controller import Performers
from farshore.runtime.signals import Signal
from farshore.wire.broker import stay_connected
from farshore.wire.connection import BrokerError, Connection, Delivery, Login
from farshore.wire.messages import Message, Stop, encode
from farshore.wire.topics import Topic

CONNECTED = Gauge("farshore_edge_broker_connected", "Whether the operator has a broker connection")

_DRAIN_PAUSE = 0.05
_FIRST_TRY_SECONDS = 3


class Link:
    def __init__(self, settings: EdgeSettings) -> None:
        self.channel = settings.channel()
        self.presence = Presence(settings.last_seen_threshold, settings.grace)
        self.ledger = Ledger()
        self.obstacle: Wait | None = Wait("BrokerUnavailable", "Still connecting to the broker")
        """Why nothing can be sent."""
        self.caught_up = False
        self.changed: Signal[None] = Signal()
        self.tried = asyncio.Event()
        """Set once `obstacle` says something that is worth writing into a status."""

        self._settings = settings
        self._address = settings.address()
        self._inbox = Inbox(self.presence, self.ledger, settings.grace, self._reply)
        self._connection: Connection | None = None
        self._connected_at = 0.0
        self._backlog_results = 0

    @property
    def performers(self) -> Performers:
        return {SendStart: self._start, SendStop: self._stop, Acknowledge: self._acknowledge}

    async def run(self, prerequisites: Sequence[asyncio.Event]) -> None:
        """Connect once the ledger is whole: before that, every result would look like an orphan."""
        if self._address is None:
            self._announce(Wait("MQTTNotConfigured", "The operator has no --mqtt-address"))
            return
        for event in prerequisites:
            await event.wait()
        asyncio.get_running_loop().call_later(_FIRST_TRY_SECONDS, self.tried.set)
        settings = self._settings
        timeout = settings.mqtt_timeout.total_seconds()
        login = Login(settings.entity_id, settings.api_key, durable=True, timeout=timeout)
        await stay_connected(self._address, login, self._serve, self._on_down)

    async def _serve(self, connection: Connection) -> None:
        self._connection, self._connected_at = connection, time.monotonic()
        self.presence.restart_clocks()
        connection.listen(self._receive)
        await connection.subscribe({self._path(topic): qos for topic, qos in SUBSCRIPTIONS.items()})
        self._announce(None)
        # Bounded, so that a flood of junk can't suspend all verdicts.
        with suppress(TimeoutError):
            async with asyncio.timeout(self._settings.last_seen_threshold.total_seconds()):
                await self._drain(connection)
        self._announce(None, caught_up=True)
        await self._watch_for_silence(connection)

    async def _drain(self, connection: Connection) -> None:
        """The queue is empty when all of it is acknowledged and a round trip brings no more."""
        earlier = self.ledger.awaited()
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
        while True:
            await asyncio.sleep(period.total_seconds())
            moment = time.monotonic()
            if self.presence.overdue(moment):
                await self._round_trip(connection)  # A dead line of ours looks just the same.
                for device in self.presence.overdue(moment):
                    self.presence.give_up(device)

    async def _round_trip(self, connection: Connection) -> None:
        await connection.round_trip(self._path(Topic.RECEIPT))

    def _on_down(self, cause: str) -> None:
        self._connection = None
        self._announce(Wait("BrokerUnavailable", f"No connection to the {cause}"))

    def _announce(self, obstacle: Wait | None, *, caught_up: bool = False) -> None:
        CONNECTED.set(obstacle is None)
        self.tried.set()
        if (obstacle, caught_up) != (self.obstacle, self.caught_up):
            self.obstacle, self.caught_up = obstacle, caught_up
            self.changed.emit(None)

    def _receive(self, delivery: Delivery) -> None:
        topic = delivery.topic.removeprefix(self._path(""))
        attempt = self._inbox.receive(topic, delivery)
        is_fresh = attempt and attempt.sent_at and attempt.sent_at > self._connected_at
        if topic == Topic.RESULTS and not is_fresh:
            self._backlog_results += 1

    def _path(self, topic: str) -> str:
        return self.channel.prefix + topic if self.channel else topic

    def _reply(self, topic: Topic, message: Message) -> None:
        if self._connection:
            self._connection.send(self._path(topic), encode(message))

    async def _publish(self, topic: Topic, message: Message) -> None:
        if self._connection is None:
            raise BrokerError("there is no connection to the broker")
        await self._connection.publish(self._path(topic), encode(message))

    async def _start(self, effect: SendStart) -> None:
        await self._publish(Topic.START, effect.message)
        if attempt := self.ledger.get(effect.message.id):
            attempt.sent_at = time.monotonic()

    async def _stop(self, effect: SendStop) -> None:
        if self._address:  # Without one, waiting would hold a daemon's deletion up for ever.
            await self._publish(Topic.STOP, Stop(effect.attempt, effect.device))

    async def _acknowledge(self, effect: Acknowledge) -> None:
        if attempt := self.ledger.get(effect.attempt):
            attempt.acknowledge()
