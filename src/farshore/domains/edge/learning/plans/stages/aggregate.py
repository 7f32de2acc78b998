"""The stage in which the operator makes a round's model."""

from datetime import datetime

from farshore.domains.edge.learning.api.round import Round, RoundStatus
from farshore.domains.edge.learning.plans.aggregation import (
    AGGREGATIONS,
    Aggregate,
    Aggregated,
    AggregationError,
    with_model,
)
from farshore.domains.edge.learning.plans.inspection import (
    spec_key,
)
from farshore.domains.edge.learning.plans.stages.common import (
    ObservedRound,
    plan_failure,
    stop_stragglers,
)
from farshore.domains.edge.plans.causes import store_unavailable
from farshore.privacy.protocol import Transcript
from farshore.runtime.plan import (
    Plan,
    Start,
    outcome_of,
)


def aggregate(
    round: Round, seen: ObservedRound, now: datetime, transcript: Transcript | None = None
) -> Plan | RoundStatus:
    if (status := round.status).aggregated_model_ref:
        return status
    outcome = outcome_of(Aggregate, seen.outcomes)
    if outcome and isinstance(outcome.error, AggregationError):
        return plan_failure(status, "AggregationFailed", f"No model: {outcome.error}", now)
    if outcome and isinstance(outcome.value, Aggregated):
        return with_model(round, outcome.value, now).blocked_by(None, now)
    message = f"Trying again: {outcome.error}" if outcome else "Aggregating the updates"
    status = status.with_condition("Ready", False, "Aggregating", message, now)
    status = status.blocked_by(store_unavailable(message, now) if outcome else None, now)
    start = Start(round, AGGREGATIONS, (spec_key(round),), Aggregate(round, transcript))
    return Plan(status, [*stop_stragglers(seen), start])
