"""Which devices are there. Heartbeats stay in memory; only changes of state wake anyone."""

import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from farshore.edge.plans.causes import Loss
from farshore.edge.plans.proplet import HISTORY_LENGTH, Sighting
from farshore.runtime.signals import Signal
from farshore.units import format_duration
from farshore.wire.messages import DeviceInfo


class Presence:
    def __init__(self, threshold: timedelta, grace: timedelta) -> None:
        self.changed: Signal[str] = Signal()
        self._threshold = threshold
        self._grace = grace
        self._sightings: dict[str, Sighting] = {}
        self._quiet_since: dict[str, float] = {}
        """On the monotonic clock, for each device that has not been given up."""
        self._expected: set[str] = set()

    def of(self, device: str) -> Sighting:
        """What was heard of a device. From the first time of asking, its silence counts."""
        self._expected.add(device)
        return self._sighting(device)

    def expects(self, device: str) -> bool:
        return device in self._expected

    def heartbeat(self, device: str, info: DeviceInfo | None) -> None:
        old = self._sighting(device)
        heartbeats = (*old.heartbeats, datetime.now(UTC).replace(microsecond=0))[-HISTORY_LENGTH:]
        self._quiet_since[device] = time.monotonic()
        self._update(device, Sighting(True, None, heartbeats, info or old.info))

    def started(self, device: str, info: DeviceInfo | None) -> None:
        """Not a heartbeat: a device announces itself before it listens for commands."""
        old = self._sighting(device)
        self._update(device, replace(old, info=info or old.info))

    def left(self, device: str) -> None:
        """A last will. The device is offline at once, but a short drop needn't cost its tasks."""
        due = datetime.now(UTC) + self._grace
        loss = Loss("PropletLost", f"The device {device} disconnected from the broker", due)
        self._update(device, replace(self._sighting(device), online=False, loss=loss))

    def restart_clocks(self) -> None:
        """We were away, and so may the broker have been: every device gets the full time anew."""
        self._quiet_since = dict.fromkeys(self._sightings, time.monotonic())
        self._sightings = {name: replace(seen, loss=None) for name, seen in self._sightings.items()}

    def overdue(self, moment: float) -> list[str]:
        limit = moment - self._threshold.total_seconds()
        return [device for device, since in self._quiet_since.items() if since < limit]

    def give_up(self, device: str) -> None:
        del self._quiet_since[device]
        old = self._sightings[device]
        if device not in self._expected:
            del self._sightings[device]
        elif old.loss is None:
            silence = format_duration(self._threshold)
            message = f"The device {device} sent no heartbeat for {silence}"
            loss = Loss("PropletLost", message, datetime.now(UTC))
            self._update(device, replace(old, online=False, loss=loss))

    def _sighting(self, device: str) -> Sighting:
        if device not in self._sightings:
            self._sightings[device] = Sighting()
            self._quiet_since[device] = time.monotonic()
        return self._sightings[device]

    def _update(self, device: str, new: Sighting) -> None:
        old, self._sightings[device] = self._sightings[device], new
        if (old.online, old.loss, old.info) != (new.online, new.loss, new.info):
            self.changed.emit(device)
