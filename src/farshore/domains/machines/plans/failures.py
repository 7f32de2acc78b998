"""Why the last plan's effects failed."""

from collections.abc import Sequence

from farshore.core.errors import some_of
from farshore.runtime.plan import Outcome


def failures(outcomes: Sequence[Outcome]) -> str:
    """Empty if none did."""
    return some_of([f"cannot {each.effect}: {each.fault}" for each in outcomes if each.fault], 1)
