"""Applies each message from a device to `Presence` and `Ledger`."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from farshore.domains.edge.api.metrics import Usage
from farshore.domains.edge.api.proplet import Topics
from farshore.domains.edge.fleet.gauges import DROPPED, measure_device, measure_task
from farshore.domains.edge.fleet.ledger import Attempt, Ledger
from farshore.domains.edge.fleet.presence import Presence
from farshore.domains.edge.plans.causes import Loss
from farshore.mqtt.connection import Delivery
from farshore.mqtt.frames import VERSION, AnyFrame, unpack
from farshore.mqtt.messages import (
    Announcement,
    Attempts,
    ChunkRequest,
    DeviceMetrics,
    LogText,
    MalformedMessage,
    Message,
    Receipt,
    Result,
    RoundStart,
    Stop,
    TaskMetrics,
    decode,
)
from farshore.mqtt.topics import Topic, can_have_topics
from farshore.runtime.signals import Signal

log = logging.getLogger(__name__)

MESSAGES_PER_SECOND = 200
"""The limit for one device. Results are not counted, since each attempt has only one."""
LARGEST_MESSAGE = 2**20
"""The limit for every message except a result."""

_MODELS: dict[str, type[Message]] = {
    Topic.ALIVE: Announcement,
    Topic.CREATE: Announcement,
    Topic.METRICS: DeviceMetrics,
    Topic.TASK_METRICS: TaskMetrics,
    Topic.CHUNK_REQUEST: ChunkRequest,
    Topic.ROUND_START: RoundStart,
}
# The broker queues only results. The rest uses QoS 0, so it never waits behind them.
SUBSCRIPTIONS = {Topic.RESULTS: 1} | {Topic(topic): 0 for topic in _MODELS}


class Inbox:
    def __init__(
        self,
        presence: Presence,
        ledger: Ledger,
        grace: timedelta,
        reply: Callable[[str | None, Topic, Message], None],
    ) -> None:
        self.chunk_wanted: Signal[tuple[ChunkRequest, str | None]] = Signal()
        """Emits a chunk request, and the device if the request came on its own topic."""
        self.frame_came: Signal[tuple[Attempt, AnyFrame]] = Signal()
        """Emits a frame that a device sent about one of its own attempts."""
        self.log_came: Signal[tuple[str, LogText]] = Signal()
        """Emits a device, and its answer to a request for a log."""
        self.round_wanted: Signal[RoundStart] = Signal()
        self._presence = presence
        self._ledger = ledger
        self._grace = grace
        self._reply = reply
        self._second, self._counts = 0, Counter[str]()
        ledger.settled.subscribe(self._on_settled)

    def receive(self, topic: str, owner: str | None, delivery: Delivery) -> Attempt | None:
        """Handle a message. If it is a result, return its attempt, which must acknowledge it."""
        attempt = None
        try:
            if owner and self._presence.is_revoked(owner):
                _drop("revoked", device=owner)
            elif topic == Topic.RESULTS:
                attempt = self.take_result(decode(delivery.payload, Result), owner)
            elif len(delivery.payload) > LARGEST_MESSAGE:
                _drop("too_large", topic=topic)
            elif topic == Topic.FROM_DEVICE and owner:
                self._on_frame(unpack(delivery.payload), owner)
            elif topic == Topic.LOG and owner:
                self.log_came.emit((owner, decode(delivery.payload, LogText)))
            elif topic in _MODELS:
                self._dispatch(topic, owner, decode(delivery.payload, _MODELS[topic]))
        except MalformedMessage as error:
            _drop("junk", topic=topic, error=error)
        if attempt:
            attempt.acknowledgements.append(delivery.acknowledge)
        else:
            delivery.acknowledge()
        return attempt

    def take_result(self, result: Result, owner: str | None = None) -> Attempt | None:
        attempt = self._ledger.get(result.task_id)
        if attempt is None or not attempt.awaited:
            _drop("orphan", attempt=result.task_id)
            if result.receipt:
                self._send_receipt(result.task_id, owner or result.sender)
        elif result.sender not in (None, attempt.device) or not self._is(attempt.device, owner):
            _drop("wrong_device", attempt=attempt.id, sender=owner or result.sender)
        elif not (owner or result.sender or self._presence.sends_nameless_results(attempt.device)):
            _drop("wrong_device", attempt=attempt.id, sender="unnamed")
        elif attempt.result:
            # After a reconnect, this may be the broker's only copy of what is still being stored.
            _drop("repeat", attempt=attempt.id)
            return attempt
        else:
            attempt.durations = result.durations
            self._ledger.conclude(attempt, result)
            return attempt
        return None

    def _on_frame(self, frame: AnyFrame, device: str) -> None:
        attempt = self._ledger.get(frame.attempt)
        if attempt and attempt.device != device:
            _drop("wrong_device", attempt=attempt.id, sender=device)
        elif attempt and attempt.awaited:
            self.frame_came.emit((attempt, frame))
        else:
            _drop("orphan", attempt=frame.attempt)

    def _is(self, device: str, owner: str | None) -> bool:
        """Whether a message may be taken as the device's. Its own topic proves the sender."""
        if self._presence.is_revoked(device):
            return False
        return owner == device if owner else self._presence.topics(device) is not Topics.OWN_ONLY

    def _dispatch(self, topic: str, owner: str | None, message: Message) -> None:
        device: str | None = getattr(message, "proplet_id", None)
        if device and not self._is(device, owner):
            _drop("wrong_device", topic=topic, device=device)
            return
        if not self._within_rate(owner or device or topic):
            return
        match message:
            case Announcement() if topic == Topic.CREATE:
                self._on_create(message)
            case Announcement(status="offline"):
                self._presence.left(message.proplet_id)
            case Announcement():
                self._on_heartbeat(message, owner)
            case DeviceMetrics(cpu_metrics=cpu, memory_metrics=memory):
                usage = _usage(cpu.percent, memory.percent, memory.rss_bytes)
                self._presence.measured(message.proplet_id, usage)
                if self._presence.expects(message.proplet_id):
                    measure_device(message.proplet_id, usage)
            case TaskMetrics():
                self._on_task_metrics(message)
            case ChunkRequest():
                self.chunk_wanted.emit((message, owner))
            case RoundStart():
                self.round_wanted.emit(message)

    def _within_rate(self, sender: str) -> bool:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._counts = second, Counter()
        self._counts[sender] += 1
        if self._counts[sender] == MESSAGES_PER_SECOND + 1:
            fields = {"sender": sender, "limit_per_second": MESSAGES_PER_SECOND}
            log.warning("dropping messages over the rate limit", extra=fields)
        if self._counts[sender] > MESSAGES_PER_SECOND:
            DROPPED.labels("rate_limit").inc()
        return self._counts[sender] <= MESSAGES_PER_SECOND

    def _on_settled(self, attempt: Attempt) -> None:
        if attempt.output or (isinstance(attempt.result, Result) and attempt.result.receipt):
            self._send_receipt(attempt.id, attempt.device)

    def _send_receipt(self, attempt_id: str, device: str | None) -> None:
        self._reply(device, Topic.RECEIPT, Receipt(attempt_id, device))

    def _on_heartbeat(self, message: Announcement, owner: str | None) -> None:
        device = message.proplet_id
        announced = Topics.OWN if message.own_topics and can_have_topics(device) else Topics.SHARED
        topics = Topics.OWN_ONLY if owner else announced
        transfer = 0 if topics is Topics.SHARED else min(message.transfer, VERSION)
        pace = self._presence.heartbeat(message, topics, max(0, transfer))
        if pace and topics is not Topics.SHARED:
            self._reply(device, Topic.PACE, pace)
        if message.attempts is not None:
            self._compare(device, message.attempts)

    def _on_create(self, message: Announcement) -> None:
        device, kept = message.proplet_id, message.attempts or Attempts()
        self._presence.started(device, message.metadata)
        for attempt in self._ledger.on(device):
            had_it = attempt.sent_at is not None or not attempt.awaited
            if attempt.id in kept.queued:
                attempt.sent_at = None
                self._ledger.changed.emit(attempt.id)
            elif had_it and attempt.id not in kept.running + kept.finished:
                self._lose(attempt, "PropletRestarted", f"The device {device} restarted")

    def _on_task_metrics(self, message: TaskMetrics) -> None:
        self._stop_if_unknown(message.task_id, message.proplet_id)
        attempt, sample = self._ledger.get(message.task_id), message.metrics
        if attempt and attempt.device == message.proplet_id:
            attempt.usage = _usage(sample.cpu_percent, sample.memory_percent, sample.memory_bytes)
            measure_task(attempt.task.key, attempt.usage)
            self._ledger.changed.emit(attempt.id)

    def _compare(self, device: str, held: Attempts) -> None:
        """Compare the device's attempts with ours, and repair what a lost message has caused."""
        for attempt_id in (*held.running, *held.queued, *held.crashed):
            self._stop_if_unknown(attempt_id, device)
        for attempt_id in held.finished:
            attempt = self._ledger.get(attempt_id)
            if (attempt is None or not attempt.awaited) and self._presence.expects(device):
                self._send_receipt(attempt_id, device)

        running, long_ago = set(held.running), time.monotonic() - self._grace.total_seconds()
        for attempt in self._ledger.on(device):
            if attempt.is_installing != (is_installing := attempt.id in held.installing):
                attempt.is_installing = is_installing
                if is_installing or attempt.task.status.install_end_time:
                    self._ledger.changed.emit(attempt.id)
            is_uploading = attempt.is_pulled and attempt.id in held.finished
            if attempt.id in running or attempt.loss or is_uploading:
                continue
            # Devices do not list the attempts that upstream's operator started.
            if not attempt.awaited and attempt.task.status.attempt:
                cause = f": {held.crashed[attempt.id]}" if attempt.id in held.crashed else ""
                self._lose(attempt, "DaemonEnded", f"The daemon no longer runs on {device}{cause}")
            elif attempt.sent_at is not None and attempt.sent_at < long_ago and not attempt.result:
                attempt.sent_at = None  # Our agent answers a repeated start with its result.
                self._ledger.changed.emit(attempt.id)

    def _lose(self, attempt: Attempt, reason: str, message: str) -> None:
        attempt.loss = attempt.loss or Loss(reason, message, datetime.now(UTC) + self._grace)
        self._ledger.changed.emit(attempt.id)

    def _stop_if_unknown(self, attempt_id: str, device: str) -> None:
        if self._ledger.get(attempt_id) is None and self._presence.expects(device):
            self._reply(device, Topic.STOP, Stop(attempt_id, device))


def _usage(cpu_percent: float, memory_percent: float | None, memory_bytes: int) -> Usage:
    memory_share = None if memory_percent is None else round(memory_percent * 1000)
    now = datetime.now(UTC).replace(microsecond=0)
    return Usage(now, round(cpu_percent * 1000), memory_share, memory_bytes)


def _drop(reason: str, **about: object) -> None:
    DROPPED.labels(reason).inc()
    log.debug("message dropped", extra={"reason": reason, **about})
