"""What the plan of a rollout is given, and what it can ask of a device."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from farshore.domains.edge.api.proplet import HeldModel
from farshore.domains.edge.models.api import Rollout
from farshore.domains.edge.plans.outages import NO_OUTAGES, Outages
from farshore.models.references import Pin
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Effect


class Member(NamedTuple):
    """A device that a rollout selects."""

    name: str
    id: str
    is_ready: bool
    is_heard: bool
    """Whether this process has had its heartbeat. Before that, `held` may be out of date."""
    is_able: bool
    """Whether it can hold a model, for all that we know."""
    held: HeldModel | None

    @property
    def is_present(self) -> bool:
        return self.is_ready and self.is_heard and self.is_able

    def holds(self, pin: Pin) -> bool:
        return self.held == HeldModel(pin.version, pin.digest)


class Order(NamedTuple):
    device: str
    """The device's id."""
    action: Literal["install", "evaluate"]
    model: Pin | None
    """Installing None removes the file."""
    retry: str | None = None
    """The rollout's latest retry, so that no answer from before it counts."""


@dataclass(frozen=True)
class Answer:
    error: str = ""
    samples: int = 0
    metrics: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Deliver(Effect):
    """Have devices carry out these orders, and stop the rollout's others."""

    rollout: Rollout
    orders: frozenset[Order]

    def __str__(self) -> str:
        return f"keep {len(self.orders)} orders with the devices"


@dataclass(frozen=True)
class ObservedRollout:
    wanted: Pin | Blocker | None = None
    """The version that the spec names now."""
    versions: Sequence[Pin] = ()
    members: Sequence[Member] = ()
    superseded: int = 0
    answers: Mapping[Order, Answer | None] = field(default_factory=dict)
    """The orders that are with devices. They are kept only in memory, and given again if lost."""
    broker: Blocker | None = None
    outages: Outages = NO_OUTAGES
