"""The attempts that devices should be running.

Which attempts exist is read off task status, so a restart rebuilds it. What the ledger adds (sent,
answered, lost) may be forgotten at any time: the start is sent again, and the result comes again.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from farshore.edge.api.task import Phase, Task
from farshore.edge.plans.causes import Loss
from farshore.runtime.cache import Change
from farshore.runtime.signals import Signal
from farshore.wire.messages import Result


@dataclass(eq=False)
class Attempt:
    id: str
    device: str
    awaited: bool = True
    """False for a daemon that has reported its launch and runs on."""
    sent_at: float | None = None
    """When the broker took its `start`, on the monotonic clock."""
    result: Result | None = None
    loss: Loss | None = None
    acknowledgements: list[Callable[[], None]] = field(default_factory=list)
    """Owed to the broker, once the result is stored."""

    def acknowledge(self) -> None:
        while self.acknowledgements:
            self.acknowledgements.pop()()


class Ledger:
    def __init__(self) -> None:
        self.changed: Signal[str] = Signal()
        """The id of an attempt whose task has something new to act on."""
        self.settled: Signal[Attempt] = Signal()
        """An attempt whose task has ended or gone."""
        self._attempts: dict[str, Attempt] = {}
        self._by_device: dict[str, set[Attempt]] = {}

    def get(self, attempt_id: str) -> Attempt | None:
        return self._attempts.get(attempt_id)

    def awaited(self, device: str | None = None) -> list[Attempt]:
        attempts = self._attempts.values() if device is None else self._by_device.get(device, ())
        return [attempt for attempt in attempts if attempt.awaited]

    def follow(self, change: Change[Task]) -> None:
        """A result is acknowledged here, when status shows it, however the status got there."""
        before, after = _attempts_of(change.old), _attempts_of(change.new)
        for attempt_id, (device, awaited) in after.items():
            if attempt_id not in self._attempts:
                self._attempts[attempt_id] = attempt = Attempt(attempt_id, device, awaited)
                self._by_device.setdefault(device, set()).add(attempt)
            elif not awaited:
                self._settle(self._attempts[attempt_id])
        for attempt_id in before.keys() - after.keys():
            attempt = self._attempts.pop(attempt_id)
            self._by_device[attempt.device].remove(attempt)
            if not self._by_device[attempt.device]:
                del self._by_device[attempt.device]
            self._settle(attempt)

    def _settle(self, attempt: Attempt) -> None:
        if attempt.awaited:
            attempt.awaited = False
            attempt.acknowledge()
            self.settled.emit(attempt)


def _attempts_of(task: Task | None) -> dict[str, tuple[str, bool]]:
    """By id: the device, and whether a result is awaited."""
    if task is None or task.deleting or not (device := task.occupied_device):
        return {}
    return {task.attempt_id(): (device, task.status.phase is Phase.RUNNING)}
