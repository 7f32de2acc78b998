"""Notices a device that keeps losing its connection, and two agents with one identity."""

import time
from collections import deque
from dataclasses import dataclass, field

_FLAPPING_DROPS, _FLAPPING_SECONDS = 10, 60
_DAMPED_SECONDS = 5


@dataclass
class Stability:
    drops: deque[float] = field(default_factory=lambda: deque(maxlen=_FLAPPING_DROPS))
    """When its latest last wills came, on the monotonic clock."""
    instances: deque[tuple[str, str]] = field(default_factory=lambda: deque(maxlen=4))
    """The id and host of the latest processes that sent heartbeats, the last one last."""
    clashed_at: float | None = None

    @property
    def damping(self) -> float:
        """Return how many seconds must pass between two writes of its Proplet."""
        is_full = len(self.drops) == _FLAPPING_DROPS
        is_flapping = is_full and time.monotonic() - self.drops[0] < _FLAPPING_SECONDS
        return _DAMPED_SECONDS if is_flapping else 0

    def note_instance(self, id: str, host: str) -> None:
        """A restart brings a new process. One that comes back after another has never ended."""
        if not self.instances or self.instances[-1] != (id, host):
            if (id, host) in self.instances:
                self.instances.remove((id, host))
                self.clashed_at = time.monotonic()
            self.instances.append((id, host))

    def clash(self, device: str, seconds: float) -> str | None:
        """Describe a clash of identities, if there was one within the last seconds."""
        if self.clashed_at is None or time.monotonic() - self.clashed_at > seconds:
            return None
        hosts = " and ".join(sorted({host for _, host in list(self.instances)[-2:]}))
        return (
            f"Two agents, on {hosts}, use the identity {device}, and throw each other off the "
            "broker. Stop one, or give it an identity of its own"
        )
