"""One MQTT connection: paho's protocol engine, driven by the event loop in place of a thread.

A connection is never reopened. All that belongs to it (unacknowledged messages, unconfirmed
publishes) ends with it, so an acknowledgement can't reach a later connection, where its packet id
would mean another message.
"""

import asyncio
import logging
import select
import socket
import ssl
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from farshore.core.errors import FarshoreError
from farshore.mqtt.limits import Limits

log = logging.getLogger(__name__)

_PUBLISH_OVERHEAD = 10
"""The most bytes of a PUBLISH packet that are neither its topic nor its payload."""
_RECEIVE_WINDOW = 1000
_DOZE_SECONDS = 0.25
_VERSIONS = {"5": MQTTProtocolVersion.MQTTv5, "3.1.1": MQTTProtocolVersion.MQTTv311}


class BrokerError(FarshoreError):
    """The broker can't be reached, refused something, or has gone."""


class TooLarge(FarshoreError):
    """A message was not sent, because the broker would end the connection for it."""


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    tls: ssl.SSLContext | None = None

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


@dataclass(frozen=True)
class Login:
    entity_id: str
    """The user name and, unless that is given, the client id."""
    api_key: str = field(repr=False)
    durable: bool = False
    """Whether the broker should queue our QoS 1 messages while we are away."""
    will: tuple[str, bytes] | None = None
    timeout: float = 30
    keep_alive: int = 30
    client_id: str = ""
    limits: Limits = field(default_factory=Limits)
    """What the broker is said to allow. It may announce less."""
    api_key_file: Path | None = None
    """A file that holds the key in place of `api_key`, and may change between connections."""

    def password(self) -> str:
        file = self.api_key_file
        return file.read_text("utf-8-sig").strip() if file else self.api_key


@dataclass(frozen=True)
class Delivery:
    topic: str
    payload: bytes
    acknowledge: Callable[[], None]
    """Must be called for every delivery, sooner or later. Calling it again is harmless."""


class Connection:
    def __init__(self, login: Login, version: str) -> None:
        self.version = version
        self.may_batch: Callable[[], bool] = lambda: False
        """Whether to batch incoming messages. Waking for each one costs several times the CPU."""
        self.limits = login.limits
        self.is_resumed = False
        """Whether the broker has kept our session, and so the messages that it queued."""
        self._login = login
        self._keep_alive = login.keep_alive
        self._quota = asyncio.Semaphore(0)
        self._in_flight: set[int] = set()
        """The ids of our QoS 1 messages that the broker has not acknowledged."""
        self._loop = asyncio.get_running_loop()
        self._descriptor: int | None = None
        self._cause = ""
        self._replies: dict[int, asyncio.Future[list[ReasonCode] | None]] = {}
        """The awaited replies by packet id, with 0 for the connect. None means a disconnect."""
        self._ended = asyncio.Event()
        self._early: list[Delivery] = []
        self._handle: Callable[[Delivery], None] = self._early.append
        self._unacknowledged: deque[paho.MQTTMessage] = deque()
        self._handled: set[int] = set()
        self._pauses: set[asyncio.TimerHandle] = set()
        self._end_doze: Callable[[], None] | None = None
        self._has_heard = False

        self._client = client = paho.Client(
            CallbackAPIVersion.VERSION2,
            client_id=login.client_id or login.entity_id,
            clean_session=None if version == "5" else not login.durable,
            protocol=_VERSIONS[version],
            reconnect_on_failure=False,
            manual_ack=True,
        )
        client.connect_timeout = login.timeout
        client.username_pw_set(login.entity_id, login.password() or None)
        if login.will:
            client.will_set(*login.will, qos=1)

    @classmethod
    async def open(cls, address: Address, login: Login) -> Self:
        """Connect with MQTT 5, or else 3.1.1. Older brokers refuse 5 in too many ways to list."""
        try:
            try:
                return await cls(login, "5")._open(address)
            except BrokerError:
                return await cls(login, "3.1.1")._open(address)
        except (OSError, ValueError) as error:
            raise BrokerError(str(error)) from None

    def listen(self, handle: Callable[[Delivery], None]) -> None:
        """Hand over every message, starting with those that a resumed session has brought."""
        self._handle = handle
        for delivery in self._early:
            handle(delivery)
        self._early.clear()

    async def subscribe(self, qos_by_topic: Mapping[str, int]) -> None:
        _, packet = self._client.subscribe(list(qos_by_topic.items()))
        for topic, code in zip(qos_by_topic, await self._prompt_reply(packet), strict=False):
            if code.is_failure:
                raise BrokerError(f"subscribing to {topic} was refused: {code}")

    async def publish(self, topic: str, payload: bytes) -> None:
        """Publish at QoS 1, and return when the broker has the message."""
        self.check_size(topic, payload)
        await self._quota.acquire()
        if self._cause:
            self._quota.release()  # This wakes the next one that waits.
            raise BrokerError(self._cause)
        self._in_flight.add(packet := self._client.publish(topic, payload, qos=1).mid)
        (code,) = await self._reply(packet)
        if code.is_failure:
            raise BrokerError(f"publishing to {topic} was refused: {code}")

    def send(self, topic: str, payload: bytes) -> None:
        """Publish at QoS 0. This is for messages whose loss a later one makes up for."""
        try:
            self.check_size(topic, payload)
        except TooLarge as error:
            log.warning("message not sent", extra={"topic": topic, "error": error})
        else:
            self._client.publish(topic, payload)

    def room_on(self, topic: str) -> int:
        """Return the size of the largest payload that the broker takes on a topic."""
        return self.limits.packet_size - len(topic.encode()) - _PUBLISH_OVERHEAD

    def check_size(self, topic: str, payload: bytes) -> None:
        if len(payload) > self.room_on(topic):
            raise TooLarge(
                f"a message of {len(payload)} bytes is too large for the broker, "
                f"whose packets may have {self.limits.packet_size}"
            )

    async def round_trip(self, unused_topic: str) -> None:
        """Prove that the connection works, and that all earlier messages have been handled."""
        _, packet = self._client.unsubscribe(unused_topic)  # paho has no ping to wait for.
        await self._prompt_reply(packet)

    def pause(self, seconds: float) -> Callable[[], None]:
        """Stop reading from the broker for some seconds, or until the result is called."""
        if self._descriptor is not None:
            self._loop.remove_reader(self._descriptor)

        def resume() -> None:
            timer.cancel()
            self._pauses.discard(timer)
            if not self._pauses and self._descriptor is not None:
                self._loop.add_reader(self._descriptor, self._read, self._client.socket())
                self._loop.call_soon(self._read, self._client.socket())  # TLS may buffer some.

        timer = self._loop.call_later(seconds, resume)
        self._pauses.add(timer)
        return resume

    async def keep_alive(self) -> None:
        """Run for the life of the connection, and raise the cause of its end."""
        while not self._cause:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._keep_alive / 4):
                    await self._ended.wait()
            self._client.loop_misc()
            if self._keep_alive < self._login.keep_alive and not self._cause:
                self._client.unsubscribe("farshore/none")  # paho pings at its own, longer interval.
        raise BrokerError(self._cause)

    def close(self) -> None:
        """Leave properly, so that the broker sends no last will."""
        if not self._cause:
            self._client.disconnect()
            self._client.loop_write()
        self._end("the connection was closed")

    async def _open(self, address: Address) -> Self:
        client = self._client
        if address.tls:
            client.tls_set_context(address.tls)
            client.tls_insecure_set(not address.tls.check_hostname)
        options: dict[str, Any] = {}
        if self.version == "5":
            properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            properties.ReceiveMaximum = _RECEIVE_WINDOW
            properties.SessionExpiryInterval = self.limits.session_seconds * self._login.durable
            options = {"clean_start": not self._login.durable, "properties": properties}
        # Name look-up, TCP and TLS all block in paho. After them, the socket is the loop's alone.
        await asyncio.to_thread(
            client.connect, address.host, address.port, self._login.keep_alive, **options
        )
        try:
            self._attach(client.socket())
            (code,) = await self._prompt_reply(0)
            if code.is_failure:
                raise BrokerError(f"the connection was refused: {code}")
        except BaseException:
            self._end("the connection was not accepted")
            raise
        return self

    def _attach(self, sock: Any) -> None:
        if sock is None:
            raise BrokerError("the connection was closed at once")
        client, loop = self._client, self._loop
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # This saves 40 ms per exchange.
        self._descriptor = descriptor = sock.fileno()
        client.on_connect = lambda _, __, flags, code, props: self._on_connect(flags, code, props)
        client.on_publish = lambda _, __, packet, code, props: self._on_publish(packet, code)
        client.on_subscribe = lambda _, __, packet, codes, props: self._answer(packet, codes)
        client.on_unsubscribe = lambda _, __, packet, codes, props: self._answer(packet, codes)
        client.on_message = lambda _, __, message: self._receive(message)
        client.on_socket_close = lambda *_: self._detach()
        client.on_disconnect = lambda _, __, flags, code, props: self._end(
            f"the broker ended the connection: {code}"
            if flags.is_disconnect_packet_from_server
            else "the connection was lost"
        )
        client.on_socket_register_write = lambda *_: loop.add_writer(descriptor, client.loop_write)
        client.on_socket_unregister_write = lambda *_: self._stop_writing(descriptor)
        loop.add_reader(descriptor, self._read, sock)
        if client.want_write():
            loop.add_writer(descriptor, client.loop_write)

    def _on_connect(
        self, flags: paho.ConnectFlags, code: ReasonCode, properties: Properties | None
    ) -> None:
        self.is_resumed = flags.session_present
        names = "MaximumPacketSize", "ReceiveMaximum", "SessionExpiryInterval"
        self.limits = self.limits.lowered(*(getattr(properties, name, None) for name in names))
        asked = getattr(properties, "ServerKeepAlive", 0)
        self._keep_alive = min(self._keep_alive, asked or self._keep_alive)
        self._quota = asyncio.Semaphore(self.limits.receive_maximum)
        self._answer(0, [code])

    def _on_publish(self, packet: int, code: ReasonCode) -> None:
        if packet in self._in_flight:
            self._in_flight.remove(packet)
            self._quota.release()
        self._answer(packet, [code])

    def _stop_writing(self, descriptor: int) -> None:
        self._loop.remove_writer(descriptor)

    def _read(self, sock: Any) -> None:
        try:
            self._client.loop_read()
            # What TLS has already decrypted never makes the socket readable again.
            while not self._cause and isinstance(sock, ssl.SSLSocket) and sock.pending():
                self._client.loop_read()
        except Exception as error:
            self._end(f"a packet could not be handled: {error!r}")
        # After a reset, uvloop calls this once more and then stops watching the socket. If that
        # call finds a packet from before the reset, only the socket's error state shows the end.
        if not self._cause and sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            self._end("the connection was lost")
        if self._has_heard and not (self._replies or self._pauses) and self.may_batch():
            self._pause_to_batch()

    def _pause_to_batch(self) -> None:
        """Pause to batch messages. It is called when all is read, so a busy link never waits."""
        if self._descriptor is not None:
            poll = select.poll()
            poll.register(self._descriptor, select.POLLIN)
            if not poll.poll(0):
                self._has_heard, self._end_doze = False, self.pause(_DOZE_SECONDS)

    def _receive(self, message: paho.MQTTMessage) -> None:
        done, self._has_heard = False, True

        def acknowledge() -> None:
            nonlocal done
            if message.qos and not done:
                done = True
                self._acknowledge(message)

        if message.qos:
            self._unacknowledged.append(message)
        if message.retain:
            acknowledge()  # The protocol retains nothing, so this is somebody else's stale message.
        else:
            payload, message.payload = bytes(message.payload), b""  # It is kept until acked.
            self._handle(Delivery(message.topic, payload, acknowledge))

    def _acknowledge(self, message: paho.MQTTMessage) -> None:
        """Acknowledge in the order of arrival, as MQTT requires, whatever the order of handling."""
        self._handled.add(id(message))
        while self._unacknowledged and id(self._unacknowledged[0]) in self._handled:
            first = self._unacknowledged.popleft()
            self._handled.remove(id(first))
            if not self._cause:
                self._client.ack(first.mid, first.qos)

    def _answer(self, packet: int, codes: list[ReasonCode]) -> None:
        if (reply := self._replies.get(packet)) and not reply.done():
            reply.set_result(codes)

    async def _reply(self, packet: int | None) -> list[ReasonCode]:
        if packet is not None and not self._cause:
            self._replies[packet] = self._loop.create_future()
            if end_doze := self._end_doze:
                self._end_doze = None
                end_doze()
            try:
                if (codes := await self._replies[packet]) is not None:
                    return codes
            finally:
                del self._replies[packet]
        raise BrokerError(self._cause or "the connection was lost")

    async def _prompt_reply(self, packet: int | None) -> list[ReasonCode]:
        try:
            async with asyncio.timeout(self._login.timeout):
                return await self._reply(packet)
        except TimeoutError:
            self._end(f"no answer in {self._login.timeout:g} s")
            raise BrokerError(self._cause) from None

    def _detach(self) -> None:
        if self._descriptor is not None:
            self._loop.remove_reader(self._descriptor)
            self._loop.remove_writer(self._descriptor)
            self._client.on_socket_register_write = lambda *_: None
            self._client.on_socket_unregister_write = None
            self._descriptor = None

    def _end(self, cause: str) -> None:
        self._cause = self._cause or cause
        self._ended.set()
        self._quota.release()
        self._detach()
        if sock := self._client.socket():
            sock.close()
        for reply in self._replies.values():
            if not reply.done():
                reply.set_result(None)
