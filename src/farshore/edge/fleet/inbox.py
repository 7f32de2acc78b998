"""What each message from a device means for presence and the ledger."""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from prometheus_client import Counter

from farshore.edge.fleet.ledger import Attempt, Ledger
from farshore.edge.fleet.presence import Presence
from farshore.edge.plans.causes import Loss
from farshore.wire.connection import Delivery
from farshore.wire.messages import (
    Announcement,
    Attempts,
    Junk,
    Message,
    Receipt,
    Result,
    Stop,
    TaskMetrics,
    decode,
)
from farshore.wire.topics import Topic

log = logging.getLogger(__name__)

DROPPED = Counter("farshore_edge_messages_dropped", "Device messages not acted on", ["reason"])

# Only results are worth queueing. At QoS 0 the rest never waits behind them.
SUBSCRIPTIONS = {Topic.RESULTS: 1, Topic.ALIVE: 0, Topic.CREATE: 0, Topic.TASK_METRICS: 0}


class Inbox:
    def __init__(
        self,
        presence: Presence,
        ledger: Ledger,
        grace: timedelta,
        reply: Callable[[Topic, Message], None],
    ) -> None:
        self._presence = presence
        self._ledger = ledger
        self._grace = grace
        self._reply = reply
        ledger.settled.subscribe(self._on_settled)

    def receive(self, topic: str, delivery: Delivery) -> Attempt | None:
        """Returns the attempt that the message is the result of, which now owes the broker."""
        attempt = None
        try:
            match topic:
                case Topic.RESULTS:
                    attempt = self._on_result(decode(delivery.payload, Result))
                case Topic.ALIVE:
                    self._on_alive(decode(delivery.payload, Announcement))
                case Topic.CREATE:
                    self._on_create(decode(delivery.payload, Announcement))
                case Topic.TASK_METRICS:
                    sample = decode(delivery.payload, TaskMetrics)
                    self._stop_if_unknown(sample.task_id, sample.proplet_id)
        except Junk as error:
            _drop("junk", topic=topic, error=error)
        if attempt:
            attempt.acknowledgements.append(delivery.acknowledge)
        else:
            delivery.acknowledge()
        return attempt

    def _on_result(self, result: Result) -> Attempt | None:
        attempt = self._ledger.get(result.task_id)
        if attempt is None or not attempt.awaited:
            _drop("orphan", attempt=result.task_id)
            self._send_receipt(result)
        elif result.sender not in (None, attempt.device):
            _drop("wrong_device", attempt=attempt.id, sender=result.sender)
        elif attempt.result:
            # After a reconnect, this may be the broker's only copy of what is still being stored.
            _drop("repeat", attempt=attempt.id)
            return attempt
        else:
            attempt.result = result
            self._ledger.changed.emit(attempt.id)
            return attempt
        return None

    def _on_settled(self, attempt: Attempt) -> None:
        if attempt.result:
            self._send_receipt(attempt.result)

    def _send_receipt(self, result: Result) -> None:
        if result.receipt:
            self._reply(Topic.RECEIPT, Receipt(result.task_id, result.sender))

    def _on_alive(self, message: Announcement) -> None:
        if message.status == "offline":
            self._presence.left(message.proplet_id)
            return
        self._presence.heartbeat(message.proplet_id, message.metadata)
        if message.attempts is not None:
            self._compare(message.proplet_id, message.attempts)

    def _on_create(self, message: Announcement) -> None:
        device, kept = message.proplet_id, message.attempts or Attempts()
        self._presence.started(device, message.metadata)
        for attempt in self._ledger.awaited(device):
            if attempt.sent_at is not None and attempt.id not in kept.running + kept.finished:
                due = datetime.now(UTC) + self._grace
                loss = Loss("PropletRestarted", f"The device {device} restarted", due)
                attempt.loss = attempt.loss or loss
                self._ledger.changed.emit(attempt.id)

    def _compare(self, device: str, held: Attempts) -> None:
        """Mend whatever a lost start, stop, result or receipt has left out of step."""
        for attempt_id in held.running:
            self._stop_if_unknown(attempt_id, device)
        for attempt_id in held.finished:
            attempt = self._ledger.get(attempt_id)
            if (attempt is None or not attempt.awaited) and self._presence.expects(device):
                self._reply(Topic.RECEIPT, Receipt(attempt_id, device))

        running, long_ago = set(held.running), time.monotonic() - self._grace.total_seconds()
        for attempt in self._ledger.awaited(device):
            overdue = attempt.sent_at is not None and attempt.sent_at < long_ago
            if overdue and attempt.id not in running and not (attempt.result or attempt.loss):
                attempt.sent_at = None  # Our agent answers a repeated start with its result.
                self._ledger.changed.emit(attempt.id)

    def _stop_if_unknown(self, attempt_id: str, device: str) -> None:
        if self._ledger.get(attempt_id) is None and self._presence.expects(device):
            self._reply(Topic.STOP, Stop(attempt_id, device))


def _drop(reason: str, **about: object) -> None:
    DROPPED.labels(reason).inc()
    log.debug("message dropped", extra={"reason": reason, **about})
