"""Tracks which devices are online. Heartbeats stay in memory, and only changes wake anyone."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from farshore.domains.edge.api.metrics import Usage
from farshore.domains.edge.api.proplet import KEY_ROTATED, HeldModel, Proplet, Topics
from farshore.domains.edge.fleet.gauges import forget_device
from farshore.domains.edge.fleet.stability import Stability
from farshore.domains.edge.plans.causes import REVOKED, Loss
from farshore.domains.edge.plans.proplet import HISTORY_LENGTH, DeviceLiveness
from farshore.domains.edge.plans.stock import Device, sends_nameless_results
from farshore.formats.units import format_duration
from farshore.mqtt.messages import SLOWEST_PACE, Announcement, DeviceInfo, Pace
from farshore.runtime.cache import Change
from farshore.runtime.signals import Signal

_PACED_FROM = 2000
_HEARTBEATS_A_SECOND = 100
_MISSED_HEARTBEATS = 2
_ROTATION_PATIENCE = timedelta(minutes=15)


class Presence:
    def __init__(
        self, threshold: timedelta, grace: timedelta, has_work: Callable[[str], bool]
    ) -> None:
        self.changed: Signal[str] = Signal()
        self._threshold = threshold
        self._grace = grace
        self._has_work = has_work
        self._sightings: dict[str, DeviceLiveness] = {}
        self._quiet_since: dict[str, float] = {}
        """When each tracked device was last heard, on the monotonic clock."""
        self._proplets: Counter[str] = Counter()
        self._stability: dict[str, Stability] = {}
        self._on_record: dict[str, Device] = {}
        self._paces: dict[str, int] = {}
        """The most seconds that each device may now leave between heartbeats, where we know."""
        self._revoked: Counter[str] = Counter()
        self._rotated: dict[str, datetime] = {}

    @property
    def size(self) -> int:
        """Return how many devices have a Proplet."""
        return len(self._proplets)

    @property
    def pace(self) -> int:
        """Return the seconds between an idle agent's heartbeats. At 0, its own setting holds."""
        thousands = self.size // 1000 if self.size >= _PACED_FROM else 0
        return min(thousands * 1000 // _HEARTBEATS_A_SECOND, SLOWEST_PACE)

    def of(self, device: str) -> DeviceLiveness:
        """Return what was heard of a device. Its silence is timed from the first call."""
        if device not in self._sightings:
            self._sightings[device] = DeviceLiveness()
            self._quiet_since[device] = time.monotonic()
        return self._sightings[device]

    def expects(self, device: str) -> bool:
        return device in self._proplets

    def is_revoked(self, device: str) -> bool:
        return device in self._revoked

    def loss(self, device: str) -> Loss | None:
        """Return why, and from when, the device's tasks count as lost."""
        loss, rotated = self.of(device).loss, self._rotated.get(device)
        if loss and rotated and not self.is_revoked(device):
            return replace(loss, due=max(loss.due, rotated + _ROTATION_PATIENCE))
        return loss

    def topics(self, device: str) -> Topics | None:
        return self._sightings[device].topics if device in self._sightings else None

    def takes_frames(self, device: str) -> bool:
        return device in self._sightings and bool(self._sightings[device].transfer)

    def has_feature(self, device: str, feature: str) -> bool:
        return self.takes_frames(device) and feature in (self._sightings[device].features or ())

    def described(self, device: str) -> Device:
        stored, seen = self._on_record.get(device, Device(None)), self._sightings.get(device)
        return stored._replace(said=seen.info) if seen and seen.info else stored

    def sends_nameless_results(self, device: str) -> bool:
        others = (name for name, seen in self._sightings.items() if name != device and seen.online)
        return sends_nameless_results(self.described(device), map(self.described, others))

    def follow(self, change: Change[Proplet]) -> None:
        if proplet := change.new:
            self._proplets[proplet.device] += 1
            self._on_record[proplet.device] = Device.of(proplet)
            seen, stored = self.of(proplet.device), proplet.status.topics
            if seen.transfer is None:
                seen = replace(seen, transfer=proplet.status.transfer_version)
                seen = replace(seen, features=proplet.status.features)
                self._sightings[proplet.device] = seen
            if stored and (seen.topics is None or stored is Topics.OWN_ONLY):
                self._sightings[proplet.device] = replace(seen, topics=stored)
        if old := change.old:
            self._proplets[old.device] -= 1
            if not self._proplets[old.device]:
                del self._proplets[old.device], self._on_record[old.device]
                forget_device(old.device)
                self._rotated.pop(old.device, None)
                self._quiet_since.setdefault(old.device, time.monotonic())  # It is forgotten later.
                # To use the shared topics again, a device's Proplet must be deleted.
                if self.topics(old.device) is Topics.OWN_ONLY:
                    self._sightings[old.device] = replace(self.of(old.device), topics=Topics.OWN)
        self._follow_keys(*change)

    def _follow_keys(self, old: Proplet | None, new: Proplet | None) -> None:
        if new and (text := new.metadata.annotations.get(KEY_ROTATED)):
            with suppress(ValueError, OverflowError):
                moment = datetime.fromisoformat(text).astimezone(UTC)
                self._rotated[new.device] = min(moment, datetime.now(UTC) + _ROTATION_PATIENCE)
        if new and new.spec.revoked:
            self._revoked[device := new.device] += 1
            if self._revoked[device] == 1:
                loss = Loss(REVOKED, f"The device {device} is revoked", datetime.now(UTC))
                self._update(device, replace(self.of(device), online=False, loss=loss))
        if old and old.spec.revoked:
            self._revoked -= Counter([device := old.device])
            if not self.is_revoked(device):
                self._update(device, replace(self.of(device), loss=None))

    def damping(self, device: str) -> float:
        return self._stability[device].damping if device in self._stability else 0

    def heartbeat(self, message: Announcement, topics: Topics, transfer: int) -> Pace | None:
        """Record a heartbeat, and return the pace to tell the device, if it keeps another."""
        device, problem = message.proplet_id, message.problem
        old = self.of(device)
        info = message.metadata or old.info
        if message.instance:
            stability = self._stability.setdefault(device, Stability())
            stability.note_instance(message.instance, (info and info.hostname) or "unknown hosts")
            problem = stability.clash(device, self._threshold.total_seconds()) or problem
        beats = (*old.heartbeats, datetime.now(UTC).replace(microsecond=0))[-HISTORY_LENGTH:]
        self._quiet_since[device] = time.monotonic()
        models = {name: HeldModel(e.version, e.digest) for name, e in message.models.items()}
        about = beats, info, topics, old.usage, transfer, problem, message.features, models
        self._update(device, DeviceLiveness(True, None, *about))
        is_idle = not (problem or self._has_work(device))
        wanted = self.pace if is_idle and message.pace is not None else 0
        self._paces[device] = max(wanted, message.pace or 0)
        return Pace(wanted) if wanted != (message.pace or 0) else None

    def was_given_work(self, device: str) -> None:
        """A `start` ends an agent's pace, so its silence is timed as usual from now on."""
        if device in self._quiet_since and self._paces.get(device, self.pace):
            self._paces[device], self._quiet_since[device] = 0, time.monotonic()

    def heard(self, device: str) -> None:
        """Count a transfer's progress as a sign of life, as its heartbeats may be held up."""
        if device in self._quiet_since:
            self._quiet_since[device] = time.monotonic()

    def started(self, device: str, info: DeviceInfo | None) -> None:
        """Record a start. It is no heartbeat, as the device does not yet listen for commands."""
        old = self.of(device)
        self._sightings[device] = replace(old, info=info or old.info)
        self.changed.emit(device)

    def measured(self, device: str, usage: Usage) -> None:
        self._update(device, replace(self.of(device), usage=usage))

    def left(self, device: str) -> None:
        """Handle a last will. The device is offline at once, but its tasks get a grace period."""
        self._stability.setdefault(device, Stability()).drops.append(time.monotonic())
        due = datetime.now(UTC) + self._grace
        loss = Loss("PropletLost", f"The device {device} disconnected from the broker", due)
        self._update(device, replace(self.of(device), online=False, loss=loss))

    def restart_clocks(self) -> None:
        """Give every device its full time again, after we or the broker have been away."""
        self._quiet_since = dict.fromkeys(self._sightings, time.monotonic())
        self._sightings = {
            name: seen if self.is_revoked(name) else replace(seen, loss=None)
            for name, seen in self._sightings.items()
        }

    def overdue(self, moment: float) -> list[str]:
        """A device that this process has not heard may keep the pace that the last one gave it."""
        limit, usual, paces = moment - self._threshold.total_seconds(), self.pace, self._paces
        return [
            device
            for device, since in self._quiet_since.items()
            if since + _MISSED_HEARTBEATS * paces.get(device, usual) < limit
        ]

    def give_up(self, device: str) -> None:
        del self._quiet_since[device]
        old = self._sightings[device]
        if not self.expects(device):
            if not self._has_work(device):
                del self._sightings[device]
                self._stability.pop(device, None)
                self._paces.pop(device, None)
                return
            self._quiet_since[device] = time.monotonic()  # It is forgotten once its work ends.
        if old.loss is None:
            paced = _MISSED_HEARTBEATS * self._paces.get(device, self.pace)
            silence = format_duration(self._threshold + timedelta(seconds=paced))
            message = f"The device {device} sent no heartbeat for {silence}"
            loss = Loss("PropletLost", message, datetime.now(UTC))
            self._update(device, replace(old, online=False, loss=loss))

    def _update(self, device: str, new: DeviceLiveness) -> None:
        def state(seen: DeviceLiveness) -> object:
            about = seen.info, seen.topics, seen.transfer, seen.features, seen.usage is None
            return seen.online, seen.loss, seen.problem, seen.models, about

        old, self._sightings[device] = self._sightings[device], new
        if state(old) != state(new):
            self.changed.emit(device)
