"""Assigns tasks to devices: it filters them, scores them and picks one.

Capacity is claimed at the pick, before the status write, so that concurrent passes cannot both take
it. The claims of running tasks are read from their status, so a restart rebuilds them.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from farshore.domains.edge.api.proplet import Proplet
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.plans.batch import runs_as_batch_job
from farshore.domains.edge.plans.placement import Amounts, Device, feasible, needs_of
from farshore.domains.edge.settings import Policy
from farshore.runtime.blocker import Blocker
from farshore.runtime.cache import Change
from farshore.runtime.plan import InvalidSpec
from farshore.runtime.signals import Signal


@dataclass
class _Load:
    tasks: int = 0
    amounts: dict[str, Fraction] = field(default_factory=lambda: defaultdict(Fraction))


_IDLE = _Load()
_Claim = tuple[str, Amounts]
"""A device's id, and what a task takes of the device."""


class Scheduler:
    def __init__(self, policy: Policy, *, batch_jobs: bool = False) -> None:
        """With `batch_jobs`, a task that can be one needs no running device on a k8s Proplet."""
        self.devices_changed: Signal[str] = Signal()
        """Emits a namespace in which a task that found no device might find one now."""
        self.room_freed: Signal[str] = Signal()
        """Emits a namespace in which a task that found no capacity might find some now."""
        self._policy = policy
        self._batch_jobs = batch_jobs
        self._devices: dict[str, dict[str, Device]] = {}
        self._namespaces: dict[str, Counter[str]] = {}
        """By device id, how many Proplets name the device in each namespace."""
        self._loads: dict[str, _Load] = {}
        """The load of each device that has a claim on it, by device id."""
        self._last_turns: dict[str, int] = {}
        self._claims: dict[str, _Claim] = {}
        """Each task's claim, by the task's UID."""
        self._reserved: dict[str, str] = {}
        """By the UID of a task that is about to start, the name of its Proplet."""
        self._turns = itertools.count(1)

    def choose(self, task: Task) -> Device | Blocker:
        """Return the device that is reserved for the task if that still fits, or else the best."""
        devices = self._devices.get(task.namespace, {})
        pinned, reserved = task.spec.proplet_selector.proplet_id, self._reserved.get(task.uid)
        if reserved in devices and isinstance(
            found := self._fitting(task, [devices[reserved]]), list
        ):
            return found[0]
        found = self._fitting(task, [devices[pinned]] if pinned in devices else devices.values())
        return found if isinstance(found, Blocker) else min(found, key=self._score)

    def has_reserved(self, task: Task, device: Device | None) -> bool:
        return self._claims.get(task.uid) == (device and (device.id, needs_of(task.spec)))

    def reserve(self, task: Task, device: Device | None) -> None:
        """Replace whatever the task has claimed by a claim on a device, or by none."""
        earlier = self._release(task)
        if device is None:
            self._announce_room(earlier)
        else:
            self._last_turns[device.id], self._reserved[task.uid] = next(self._turns), device.name
            self._claim(task, device.id, earlier)

    def devices(self, namespace: str) -> list[Device]:
        return sorted(self._devices.get(namespace, {}).values(), key=lambda device: device.name)

    def count(self, namespace: str) -> int:
        return len(self._devices.get(namespace, ()))

    def follow_proplet(self, change: Change[Proplet]) -> None:
        if (old := change.old) and not (change.new and change.new.device == old.device):
            self._last_turns.pop(old.device, None)
        for each, sign in (change.new, +1), (old, -1):
            if each:
                counts = self._namespaces.pop(each.device, Counter())
                counts[each.namespace] += sign
                if counts := +counts:
                    self._namespaces[each.device] = counts
        if proplet := change.new:
            devices, device = self._devices.setdefault(proplet.namespace, {}), Device.of(proplet)
            if devices.get(proplet.name) != device:
                devices[proplet.name] = device
                self.devices_changed.emit(proplet.namespace)
        elif old:
            del self._devices[old.namespace][old.name]
            if not self._devices[old.namespace]:
                del self._devices[old.namespace]
            self.devices_changed.emit(old.namespace)

    def follow_task(self, change: Change[Task]) -> None:
        if (task := change.new) and (device := task.occupied_device):
            self._claim(task, device, self._release(task))
        elif old := change.old:
            self.reserve(old, None)

    def _fitting(self, task: Task, devices: Iterable[Device]) -> list[Device] | Blocker:
        own_device, own = self._claims.get(task.uid, ("", {}))

        def used_by_others(device: Device) -> Amounts:
            amounts = self._load(device).amounts
            if device.id != own_device:
                return amounts
            return {name: amount - own.get(name, 0) for name, amount in amounts.items()}

        if self._batch_jobs:
            devices = [
                replace(d, running=True) if runs_as_batch_job(task, d) else d for d in devices
            ]
        return feasible(task.spec, devices, used_by_others)

    def _score(self, device: Device) -> tuple[int, int, str]:
        """The lowest score wins: the least recently picked, or under `priority` the least busy."""
        busy = self._load(device).tasks if self._policy == "priority" else 0
        return busy, self._last_turns.get(device.id, 0), device.name

    def _load(self, device: Device) -> _Load:
        return self._loads.get(device.id, _IDLE)

    def _claim(self, task: Task, device: str, earlier: _Claim | None) -> None:
        needs: Amounts = {}
        with suppress(InvalidSpec):  # The spec was edited after the task started.
            needs = needs_of(task.spec)
        self._claims[task.uid] = device, needs
        self._add_load(device, needs, +1)
        if earlier != (device, needs):
            self._announce_room(earlier)

    def _release(self, task: Task) -> _Claim | None:
        self._reserved.pop(task.uid, None)
        if claim := self._claims.pop(task.uid, None):
            self._add_load(*claim, -1)
        return claim

    def _announce_room(self, released: _Claim | None) -> None:
        """Wake the tasks of every namespace that has a Proplet for the device."""
        if released and released[1]:
            for namespace in list(self._namespaces.get(released[0], ())):
                self.room_freed.emit(namespace)

    def _add_load(self, device: str, needs: Amounts, sign: int) -> None:
        load = self._loads.setdefault(device, _Load())
        load.tasks += sign
        for name, amount in needs.items():
            load.amounts[name] += sign * amount
        if not load.tasks:
            del self._loads[device]
