"""Why the last plan's effects failed."""

from collections.abc import Sequence

from farshore.errors import some_of
from farshore.kube.errors import Conflict
from farshore.runtime.plan import Outcome


def failures(outcomes: Sequence[Outcome]) -> str:
    """Empty if none did. A conflict is no failure: it only says that a cache was behind."""
    failed = [each for each in outcomes if each.error and not isinstance(each.error, Conflict)]
    return some_of([f"cannot {each.effect}: {each.error}" for each in failed], 1)
