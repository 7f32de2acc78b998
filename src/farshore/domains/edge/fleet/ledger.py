"""The attempts that devices should be running.

The attempts are read from task status, so a restart rebuilds the ledger. What it adds to them
(sent, answered, lost) is safe to forget: the start is sent again, and so is the result.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from farshore.artifacts.refs import Ref
from farshore.core.content import Content
from farshore.domains.edge.api.metrics import Usage
from farshore.domains.edge.api.task import Phase, Task, Transfer
from farshore.domains.edge.fleet.gauges import forget_task
from farshore.domains.edge.plans.causes import Loss
from farshore.models.references import payload_of
from farshore.mqtt.messages import Blob, Durations, Result
from farshore.runtime.blocker import Blocker
from farshore.runtime.cache import Change
from farshore.runtime.signals import Signal


@dataclass(eq=False)
class Attempt:
    id: str
    device: str
    task: Task
    awaited: bool
    """Whether a result is expected. It is not from a daemon that has reported its launch."""
    sent_at: float | None = None
    """When the broker took its `start`, on the monotonic clock."""
    body: bytes = b""
    """Its `start`, if the device has to fetch that in chunks."""
    opened: dict[str, Content] = field(default_factory=dict)
    """The inputs that the device has asked for, by digest."""
    output: Blob | None = None
    """The payload that the device has announced as its result. It cannot announce another."""
    is_pulled: bool = False
    """Whether we have begun to take in that payload."""
    transfer: Transfer | None = None
    result: Result | Ref | Blocker | None = None
    """What the device answered, the payload that it sent as its answer, or why it cannot."""
    is_installing: bool | None = None
    """Whether the device waits for the app's dependencies, once it has said."""
    durations: Durations | None = None
    loss: Loss | None = None
    usage: Usage | None = None
    acknowledgements: list[Callable[[], None]] = field(default_factory=list)
    """The MQTT acknowledgements to send once the result is stored."""

    @property
    def inputs(self) -> list[Ref]:
        """Return the payloads that the device may read."""
        training, status = self.task.spec.training, self.task.status
        texts = status.module_ref, training.model_ref if training else payload_of(status.model)
        return [ref for ref in map(Ref.parse, texts) if ref]

    def acknowledge(self) -> None:
        while self.acknowledgements:
            self.acknowledgements.pop()()


class Ledger:
    def __init__(self) -> None:
        self.changed: Signal[str] = Signal()
        """Emits the id of an attempt whose task has something new to act on."""
        self.settled: Signal[Attempt] = Signal()
        """Emits an attempt whose result is no longer awaited."""
        self._attempts: dict[str, Attempt] = {}
        self._by_device: dict[str, set[Attempt]] = {}

    def __iter__(self) -> Iterator[Attempt]:
        return iter(self._attempts.values())

    def __len__(self) -> int:
        return len(self._attempts)

    def get(self, attempt_id: str) -> Attempt | None:
        return self._attempts.get(attempt_id)

    def on(self, device: str) -> list[Attempt]:
        return list(self._by_device.get(device, ()))

    def conclude(self, attempt: Attempt, result: Result | Ref | Blocker) -> None:
        """Give an attempt its result, unless it has one."""
        if attempt.result is None:
            attempt.result = result
            self.changed.emit(attempt.id)

    def follow(self, change: Change[Task]) -> None:
        """Update the ledger from a task's status, and acknowledge a result once status has it."""
        task, attempt = change.new, self.get(change.old.attempt_id()) if change.old else None
        device = task.occupied_device if task and not task.deleting else None
        if attempt and not (task and (task.attempt_id(), device) == (attempt.id, attempt.device)):
            self._close(attempt)
            attempt = None
        if not (task and device):
            return
        running = task.status.phase is Phase.RUNNING
        if attempt is None:
            attempt = Attempt(task.attempt_id(), device, task, running)
            self._attempts[attempt.id] = attempt
            self._by_device.setdefault(device, set()).add(attempt)
        attempt.task = task
        if not running:
            self._settle(attempt)

    def _close(self, attempt: Attempt) -> None:
        del self._attempts[attempt.id]
        self._by_device[attempt.device].remove(attempt)
        if not self._by_device[attempt.device]:
            del self._by_device[attempt.device]
        if attempt.usage:
            forget_task(attempt.task.key)
        self._settle(attempt)

    def _settle(self, attempt: Attempt) -> None:
        if attempt.awaited:
            attempt.awaited = False
            attempt.acknowledge()
            self.settled.emit(attempt)
