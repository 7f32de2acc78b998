"""What the last plan's failed effects mean for the resource."""

from collections.abc import Sequence

from farshore.domains.federation.plans.children import HeldByEarlierRun, Taken
from farshore.domains.federation.plans.effects import GenerateKeys, Provide, Put
from farshore.runtime.blocker import Blocker, refusal
from farshore.runtime.plan import InvalidSpec, Outcome, Patch


def refused_child(outcomes: Sequence[Outcome]) -> Blocker | None:
    """Say why a child was not created. Raises `InvalidSpec` for one that never will be.

    An edit never reaches a run that has started, so it is the spec itself that is wrong.
    """
    creations = [o for o in outcomes if isinstance(o.effect, Put | Provide | GenerateKeys | Patch)]
    if held := [each for each in creations if isinstance(each.error, HeldByEarlierRun)]:
        return refusal(held, "EarlierRun", started=False)
    if taken := [each for each in creations if isinstance(each.error, Taken)]:
        return refusal(taken, "NameTaken", started=False)
    if (blocker := refusal(creations, "Refused", started=False)) and blocker.is_terminal:
        raise InvalidSpec(blocker.message)
    return blocker
