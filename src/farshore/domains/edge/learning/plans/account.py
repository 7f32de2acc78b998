"""Keeps a private job's account up to date before any noise is drawn."""

from datetime import datetime

from msgspec.structs import replace

from farshore.core.errors import counted
from farshore.domains.edge.learning.api.job import (
    FederatedJob,
    FederatedStatus,
    PrivacyStatus,
)
from farshore.domains.edge.learning.api.results import RunWarning
from farshore.domains.edge.learning.api.round import RoundPhase
from farshore.domains.edge.learning.plans import privacy
from farshore.domains.edge.learning.plans.completion import BUDGET_SPENT, plan_completion
from farshore.domains.edge.learning.plans.conditions import (
    not_ready,
    plan_failure,
)
from farshore.domains.edge.learning.plans.observed import ObservedFederatedJob
from farshore.domains.edge.learning.plans.quorum import (
    population,
    too_few,
)
from farshore.domains.edge.learning.plans.warnings import (
    merged,
)
from farshore.runtime.plan import (
    Plan,
    outcome_of,
)


def plan_account(
    job: FederatedJob, status: FederatedStatus, seen: ObservedFederatedJob, now: datetime
) -> Plan | None:
    """Fix the population, charge a round that is ready for its noise, or stop at the budget."""
    dp, round = job.spec.differential, seen.rounds.get(status.current_round)
    assert dp
    if (account := status.privacy) is None:
        ready, away = population(job.spec, seen.devices)
        if not ready:
            return Plan(not_ready(status, "QuorumNotMet", too_few(1, ready, away), now))
        privacy.check_population(dp, len(names := sorted([*ready, *away])))
        stored = outcome_of(privacy.StorePopulation, seen.outcomes)
        if stored and isinstance(stored.effect, privacy.StorePopulation) and not stored.error:
            account = PrivacyStatus(
                population=len(stored.effect.names), population_ref=str(stored.value)
            )
            return Plan(replace(status, privacy=privacy.with_totals(account, dp.delta)))
        if stored:
            status = not_ready(status, "StoreUnavailable", f"Cannot store: {stored.error}", now)
        return Plan(status if stored else job.status, [privacy.StorePopulation(job, names)])

    privacy.check_population(dp, account.population)
    is_due = (
        round and round.status.phase is RoundPhase.AGGREGATING and round.metadata.generation == 1
    )
    if round and not (is_due and account.charged_round != privacy.charge_id(round)):
        return None
    own = privacy.accounted(round.spec if round else job.spec)
    if own and not privacy.is_affordable(
        replace(own, delta=dp.delta, max_epsilon=dp.max_epsilon), account
    ):
        message = (
            f"It stopped after {counted(status.completed_rounds, 'round')} "
            f"at epsilon {account.epsilon:g}, "
            f"since one more would pass maxEpsilon {dp.max_epsilon:g}"
        )
        if not status.completed_rounds:
            return plan_failure(status, message, now)
        status = replace(
            status,
            privacy=replace(account, spent_at_generation=job.metadata.generation),
            warnings=merged(status.warnings, [RunWarning(BUDGET_SPENT, message)]),
        )
        return plan_completion(job, status, seen, [], now)
    if round and own:
        return Plan(
            replace(status, privacy=privacy.with_totals(privacy.charged(account, round), dp.delta))
        )
    return None
