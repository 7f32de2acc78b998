"""Creates a federated job's next round, once enough devices are ready for it."""

from datetime import datetime, timedelta
from typing import Any

from farshore.domains.edge.api.task import Named
from farshore.domains.edge.learning.api.job import (
    DEFAULT_STALENESS,
    FederatedJob,
    FederatedStatus,
)
from farshore.domains.edge.learning.api.round import RoundSpec
from farshore.domains.edge.learning.api.spec import TrainingSpec
from farshore.domains.edge.learning.plans.conditions import (
    blocked,
    not_ready,
    plan_failure,
    under_way,
)
from farshore.domains.edge.learning.plans.observed import ObservedFederatedJob
from farshore.domains.edge.learning.plans.quorum import (
    Cohort,
    choose_cohort,
    private_cohort,
)
from farshore.domains.edge.plans.children import avoiding, create_child
from farshore.runtime.blocker import Blocker, refusal
from farshore.runtime.plan import (
    Create,
    Effect,
    Plan,
)

_JOB_GENERATION = "farshore/job-generation"
"""This annotation on a round holds the generation of the job's spec that it was made from."""
RETRIES = "farshore/retries"
"""This one holds the number of earlier tries, if there were any."""


def round_name(job: FederatedJob, number: int) -> str:
    return f"round-{number}-{job.name}"


def plan_next_round(
    job: FederatedJob,
    status: FederatedStatus,
    seen: ObservedFederatedJob,
    number: int,
    effects: list[Effect],
    now: datetime,
) -> Plan:
    if isinstance(seen.sample, Blocker):
        return Plan(blocked(status, seen.sample, now), wake_at=seen.sample.retry_at)
    if job.spec.differential:
        cohort = private_cohort(job.spec, seen.devices, seen.sample or {})
    else:
        cohort = choose_cohort(job.spec, seen.devices, number, status.round_retries or 0)
    if isinstance(cohort, str):
        return _plan_without_quorum(job, status, seen, cohort, now)
    create = avoiding(seen.name_holder, _create_round(job, seen, number, cohort), job)
    creations = (each for each in seen.outcomes if isinstance(each.effect, Create))
    if blocker := refusal(creations, "CreateRefused", started=number > 1):
        return Plan(
            blocked(status, blocker, now), [] if blocker.is_terminal else [*effects, create]
        )
    return Plan(under_way(status, now), [*effects, create])


def _plan_without_quorum(
    job: FederatedJob, status: FederatedStatus, seen: ObservedFederatedJob, why: str, now: datetime
) -> Plan:
    if (old := status.condition("Ready")) and old.reason != "QuorumNotMet":
        status = status.without_conditions(["Ready"])  # This resets the condition's time.
    status = not_ready(status, "QuorumNotMet", why, now)
    # After an edit, the fault may be the edit's and not the devices', so the job only waits.
    last, generation = seen.rounds.get(status.completed_rounds), str(job.metadata.generation)
    is_edited = last and last.metadata.annotations.get(_JOB_GENERATION, "1") != generation
    if is_edited or job.spec.tolerates_absence or not (seconds := job.spec.timeout_seconds):
        return Plan(status)
    since = status.conditions[-1].last_transition_time
    deadline = seen.outages.deadline(since, timedelta(seconds=seconds))
    if now >= deadline:
        return plan_failure(status, f"Round {status.current_round} could not start: {why}", now)
    return Plan(status, wake_at=deadline)


def _create_round(
    job: FederatedJob, seen: ObservedFederatedJob, number: int, cohort: Cohort
) -> Create:
    spec, group, is_current = job.spec, seen.group, number == job.status.completed_rounds + 1
    last = job.status if is_current else seen.rounds[number - 1].status
    retries = job.status.round_retries if is_current else None
    staleness = spec.rounds.max_staleness
    if spec.is_async and staleness is None:
        staleness = DEFAULT_STALENESS
    shared: dict[str, Any] = {
        name: getattr(spec, name) for name in TrainingSpec.__struct_fields__
    } | {
        "model_ref": last.aggregated_model_ref or job.first_model,
        "k_of_n": cohort.goal,
        "min_updates": cohort.minimum,
        "retain_model": spec.retain_model and number == spec.rounds.total,
    }
    round = RoundSpec(
        round_id=f"round-{number}",
        federated_job_ref=Named(job.name),
        participants=tuple(cohort.participants),
        experiment_id=spec.experiment_id,
        optimizer_state_ref=last.optimizer_state_ref,
        max_staleness=staleness,
        population=job.status.privacy.population if job.status.privacy else None,
        **shared,
    )
    return create_child(
        group.round,
        round_name(job, number),
        group.federated_job,
        job,
        labels={group.qualify("federated-job"): job.name},
        annotations={_JOB_GENERATION: str(job.metadata.generation)}
        | ({RETRIES: str(retries)} if retries else {}),
        spec=round,
    )
