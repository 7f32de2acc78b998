"""Ends a federated job whose rounds are done: retains its model, and publishes it."""

from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from farshore.artifacts.refs import RETAINED, Ref
from farshore.domains.edge.api.job import JobPhase
from farshore.domains.edge.learning.api.job import (
    FederatedJob,
    FederatedStatus,
)
from farshore.domains.edge.learning.api.results import RunWarning
from farshore.domains.edge.learning.plans import privacy
from farshore.domains.edge.learning.plans.conditions import (
    not_ready,
    plan_failure,
)
from farshore.domains.edge.learning.plans.observed import ObservedFederatedJob
from farshore.domains.edge.learning.plans.publication import due_publication
from farshore.domains.edge.learning.plans.stages.common import causes_of
from farshore.runtime.plan import (
    Effect,
    Plan,
    outcome_of,
)

BUDGET_SPENT = "PrivacyBudgetSpent"


@dataclass(frozen=True)
class Retain(Effect):
    """Copy a model to where it outlives its job. The outcome is the copy's reference."""

    namespace: str
    ref: Ref

    def __str__(self) -> str:
        return f"retain {self.ref}"


def plan_completion(
    job: FederatedJob,
    status: FederatedStatus,
    seen: ObservedFederatedJob,
    effects: list[Effect],
    now: datetime,
) -> Plan:
    """The last round retains its own model, unless an edit came too late for that."""
    if status.privacy and privacy.is_only_noise(status.rounds, is_ending=True):
        return plan_only_noise(status, seen, now)
    ref = Ref.parse(status.aggregated_model_ref)
    if job.spec.retain_model and ref and ref.owner != RETAINED:
        retain, outcome = Retain(job.namespace, ref), outcome_of(Retain, seen.outcomes)
        if outcome and outcome.error and not status.phase.ended:
            message = f"Cannot retain the model: {outcome.error}"
            status = not_ready(status, "StoreUnavailable", message, now)
        if outcome is None or outcome.error or outcome.effect != retain:
            return Plan(status, [*effects, retain])
        status = replace(status, aggregated_model_ref=str(outcome.value))
    if start := due_publication(job, status):
        task = seen.publishing
        published = task.outcome if task and task.key == start.key else None
        if published is None or published.error:
            cause = f"Cannot {start}: {published.error}" if published else "Publishing its model"
            waiting = status if status.phase.ended else not_ready(status, "Publishing", cause, now)
            return Plan(waiting, effects, after=[start])
        status = replace(status, published=str(published.value))
    status = replace(status, phase=JobPhase.COMPLETED, current_round=status.completed_rounds)
    usual = RunWarning("Completed", "All rounds have completed")
    ending = next((each for each in status.warnings if each.reason == BUDGET_SPENT), usual)
    return Plan(status.with_condition("Ready", True, ending.reason, ending.message, now), effects)


def plan_only_noise(status: FederatedStatus, seen: ObservedFederatedJob, now: datetime) -> Plan:
    last = seen.rounds.get(status.completed_rounds)
    causes = causes_of(last.status.participants if last else ())
    causes = causes or "No update came within spec.timeoutSeconds"
    return plan_failure(status, f"The last rounds have added only noise. {causes}", now)
