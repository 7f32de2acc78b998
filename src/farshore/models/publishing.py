"""The effect that adds a version to a Model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from farshore.models.api import MOST_METRICS, Origin
from farshore.runtime.plan import Effect, Pool

PUBLISHING = Pool("publish", size=2, timeout=3600)


@dataclass(frozen=True)
class Publish(Effect):
    """Add a version, and create the Model if there is none. The outcome is a `Pin`."""

    namespace: str
    name: str
    id: str
    """Publishing under the same id again gives the same version."""
    source: str
    """A reference into the payload store, or an hf:// address."""
    origin: Origin
    metrics: Mapping[str, float] = field(default_factory=dict)
    is_checked: bool = False
    """Whether we made the file ourselves, so that it is known to be a good model."""

    def __str__(self) -> str:
        return f"publish to model/{self.name}"


def kept_metrics(given: Mapping[str, object]) -> dict[str, float]:
    """Keep the first few finite numbers that have short, printable names."""
    numbers = (
        (name, float(value))
        for name, value in given.items()
        if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300
        if math.isfinite(value) and 0 < len(name) <= 64 and name.isprintable()
    )
    return dict(islice(numbers, MOST_METRICS))
