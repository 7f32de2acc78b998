"""A round is a list of stages, each of which begins when the one before it is done."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from msgspec.structs import replace

from farshore.domains.edge.learning.api.round import Round, RoundPhase, RoundStatus
from farshore.domains.edge.learning.plans.stages.aggregate import aggregate
from farshore.domains.edge.learning.plans.stages.collect import collect
from farshore.domains.edge.learning.plans.stages.common import ObservedRound, ended
from farshore.domains.edge.learning.plans.stages.evaluate import evaluate
from farshore.domains.edge.learning.plans.stages.exchange import exchange
from farshore.domains.edge.learning.plans.stages.private import (
    await_charge,
    require_noise,
    train_all,
)
from farshore.domains.edge.learning.plans.stages.secure import gather, unmask
from farshore.domains.edge.learning.plans.stages.train import train
from farshore.domains.edge.plans.children import cancel
from farshore.privacy.protocol import INPUT, KEYS, SHARES
from farshore.runtime.blocker import invalid_spec
from farshore.runtime.plan import (
    Plan,
)

Stage = Callable[[Round, ObservedRound, datetime], Plan | RoundStatus]
"""Returns a plan while it has work to do, and after that the status that the next stage gets.

Each pass begins at the first stage, so a stage must see from status that it is done.
"""


def stages_of(round: Round) -> Sequence[Stage]:
    if round.spec.step:
        return [exchange]
    charge: list[Stage] = [await_charge] if round.spec.differential else []
    if round.spec.secure:
        gathering = [partial(gather, stage) for stage in (KEYS, SHARES, INPUT)]
        return [*gathering, *charge, unmask, evaluate]
    if charge:
        return [train_all, *charge, aggregate, evaluate]
    return [collect if round.is_async else train, aggregate, evaluate]


def plan_round(round: Round, seen: ObservedRound, now: datetime) -> Plan:
    if round.status.phase.ended:
        return Plan(effects=cancel(seen.group, seen.tasks.values(), "The round has ended"))
    for stage in (require_noise, *stages_of(round)):
        if isinstance(result := stage(round, seen, now), Plan):
            return result
        round = replace(round, status=result)
    message = "The replies are in" if round.spec.step else "The model is aggregated"
    return Plan(ended(round.status, RoundPhase.COMPLETED, "Completed", message, now))


def refuse_round(round: Round, message: str, now: datetime) -> RoundStatus:
    """A bad edit blocks a round that has started, so that its updates are kept."""
    if not (blocker := invalid_spec(message, started=bool(round.status.start_time))).is_terminal:
        return round.status.blocked_by(blocker, now, "Ready")
    return ended(round.status, RoundPhase.FAILED, "InvalidSpec", message, now)
