"""What the last plan's failed effects mean for the resource."""

from collections.abc import Sequence

from farshore.domains.federation.api.builtin import SERVICE
from farshore.domains.federation.plans.children import Taken
from farshore.domains.federation.plans.effects import GenerateKeys, Provide, Put
from farshore.kube.errors import Invalid
from farshore.runtime.plan import InvalidSpec, Outcome
from farshore.runtime.status import Obstacle


def refusal(outcomes: Sequence[Outcome]) -> Obstacle | None:
    """Raises `InvalidSpec` for what would be refused again. All else is tried until it works."""
    obstacle = None
    for outcome in outcomes:
        effect, error = outcome.effect, outcome.fault
        if not error or not isinstance(effect, Put | Provide | GenerateKeys):
            continue
        message = f"Cannot {effect}: {error}"
        # A node port may come free, and a webhook change its mind.
        may_pass = (
            isinstance(effect, GenerateKeys) or effect.kind is SERVICE or "webhook" in str(error)
        )
        if isinstance(error, Invalid) and not may_pass:
            raise InvalidSpec(message)
        obstacle = obstacle or Obstacle(
            "NameTaken" if isinstance(error, Taken) else "Refused", message
        )
    return obstacle
