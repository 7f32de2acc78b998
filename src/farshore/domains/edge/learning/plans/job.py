"""A federated job: one round after another, each starting from the model of the one before."""

import dataclasses
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.artifacts.refs import Ref
from farshore.core.errors import some_of
from farshore.domains.edge.api.job import JobPhase
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.learning.api.job import (
    FederatedJob,
    FederatedStatus,
)
from farshore.domains.edge.learning.api.results import RunWarning
from farshore.domains.edge.learning.api.round import Round, RoundPhase
from farshore.domains.edge.learning.plans import privacy
from farshore.domains.edge.learning.plans.account import plan_account
from farshore.domains.edge.learning.plans.aggregation import evaluations_by_device
from farshore.domains.edge.learning.plans.checks import check_job
from farshore.domains.edge.learning.plans.completion import (
    BUDGET_SPENT,
    plan_completion,
    plan_only_noise,
)
from farshore.domains.edge.learning.plans.conditions import (
    blocked,
    not_ready,
    plan_failure,
    under_way,
)
from farshore.domains.edge.learning.plans.dispatch import dispatch, failed_tasks, spent_tasks
from farshore.domains.edge.learning.plans.flower import plan_flower
from farshore.domains.edge.learning.plans.next_round import RETRIES, plan_next_round
from farshore.domains.edge.learning.plans.observed import ObservedFederatedJob
from farshore.domains.edge.learning.plans.quorum import (
    population,
    too_few,
)
from farshore.domains.edge.learning.plans.records import (
    Archive,
    Counted,
    CountParticipants,
    due_for_archive,
    with_archived,
    with_members,
    with_round,
)
from farshore.domains.edge.learning.plans.tasks import delete_round
from farshore.domains.edge.learning.plans.warnings import (
    SPEC_REASONS,
    merged,
    model_ref_warnings,
    spec_warnings,
)
from farshore.domains.edge.plans.children import cancel
from farshore.domains.edge.plans.steering import RETRY, SUSPEND, plan_retry
from farshore.models.claims import NOT_SERVED
from farshore.models.references import Pin
from farshore.runtime.blocker import invalid_spec, refusal
from farshore.runtime.plan import (
    THEN,
    Create,
    Delete,
    Effect,
    Event,
    InvalidSpec,
    Plan,
    outcome_of,
)

_TOO_FEW_UPDATES = ("Timeout", "InsufficientUpdates")
_LONGEST_BACKOFF_SECONDS = 60
_MOST_EVALUATING = 100
"""How many asynchronous rounds may wait for an evaluation before training waits too."""


def plan_federated_job(job: FederatedJob, seen: ObservedFederatedJob, now: datetime) -> Plan:
    if spent := spent_tasks(seen.rounds.values(), seen.tasks):
        return Plan(effects=_deletions(seen, spent))  # Nothing else may happen until they are gone.
    if RETRY in job.metadata.annotations or job.extended:
        return _plan_continuation(job, seen)
    status = _with_spec_seen(job)
    if status.privacy and job.spec.differential:
        status = replace(
            status, privacy=privacy.with_totals(status.privacy, job.spec.differential.delta)
        )
    finished = len(status.flower.journal) if status.flower else status.completed_rounds
    kept_from = finished - job.spec.rounds_history_limit + 1
    effects: list[Effect] = [
        delete_round(seen.group, each)
        for number, each in seen.rounds.items()
        if number < kept_from or (status.phase.ended and not each.status.phase.ended)
        if not each.deleting
    ]
    if status.phase is JobPhase.FAILED:
        return Plan(status, [*effects, *cancel(seen.group, seen.tasks, "The job has failed")])
    if status.phase is JobPhase.COMPLETED:
        effects += _deletions(seen, seen.tasks)
        return plan_completion(job, status, seen, effects, now)

    check_job(job.spec)
    needs_model = job.spec.is_async or job.spec.privacy
    if isinstance(seen.model, Pin):
        return Plan(replace(status, model=seen.model))
    # Where there are no Models, such a modelRef is text for the guest, as any other is.
    if seen.model and (seen.model is not NOT_SERVED or needs_model):
        return Plan(status.blocked_by(seen.model, now, "Ready"))
    if needs_model and not Ref.parse(model := status.aggregated_model_ref or job.first_model):
        raise InvalidSpec(f"spec.modelRef is the file {model}, which only `farshore run` uploads")
    kept = [each for each in status.warnings if each.reason not in (*SPEC_REASONS, BUDGET_SPENT)]
    status = replace(
        status, warnings=merged([*spec_warnings(job.spec), *model_ref_warnings(job)], kept)
    )
    if not status.completed_rounds:
        status = replace(status, initial_model_ref=_initial_model(job, seen.rounds.get(1)))
    if job.started and bool(job.spec.flower) != bool(status.flower):
        raise InvalidSpec("spec.flower cannot be added or removed once the job has started")
    if (
        job.started
        and (status.privacy or status.completed_rounds or seen.rounds)
        and (bool(job.spec.differential) != bool(status.privacy))
    ):
        raise InvalidSpec(
            "spec.privacy.differential cannot be added or removed once the job has started"
        )
    if status.privacy and job.spec.differential:
        noise = privacy.noise_warnings(job.spec.differential, status.privacy.population)
        status = replace(status, warnings=merged(status.warnings, noise))
    if job.spec.flower:
        plan = _plan_flower(job, status, seen, effects, now)
    else:
        plan = _plan_rounds(job, replace(status, app_ref=job.spec.app or None), seen, effects, now)
    assert isinstance(plan.status, FederatedStatus)
    # Many jobs have no first model on purpose, so that is not worth an Event.
    known = {"NoInitialModel", *(each.reason for each in job.status.warnings)}
    events = [Event(w.reason, w.message) for w in plan.status.warnings if w.reason not in known]
    return dataclasses.replace(plan, events=[*plan.events, *events])


def refuse_federated_job(job: FederatedJob, message: str, now: datetime) -> FederatedStatus:
    """A bad edit blocks a job that has started, so that its rounds are kept."""
    return blocked(_with_spec_seen(job), invalid_spec(message, started=job.started), now)


def open_round_number(job: FederatedJob, rounds: Mapping[int, Round]) -> int:
    """Return the round that needs updates next. Under async, earlier ones may still evaluate."""
    number = job.status.completed_rounds + 1
    while (round := rounds.get(number)) and round.is_async and round.status.aggregated_model_ref:
        number += 1
    return number


def _initial_model(job: FederatedJob, first_round: Round | None) -> str | None:
    """Round 1 knows best, since the pass that created it may have failed to store its status."""
    if first_round and first_round.spec.step:  # A Flower step is created after that is stored.
        return job.status.initial_model_ref
    model = first_round.spec.model_ref if first_round else job.first_model
    return model if Ref.parse(model) else None


def _deletions(seen: ObservedFederatedJob, tasks: Sequence[Task]) -> list[Delete]:
    return [Delete(seen.group.task, each) for each in tasks]


def _with_spec_seen(job: FederatedJob) -> FederatedStatus:
    total, generation = job.spec.rounds.total, job.metadata.generation
    return replace(job.status, total_rounds=total, observed_generation=generation)


def _plan_continuation(job: FederatedJob, seen: ObservedFederatedJob) -> Plan:
    """Have an ended job go on from the last round that completed."""
    status, kind = job.status, seen.group.federated_job
    if status.phase is not JobPhase.FAILED and not job.extended:
        return plan_retry(kind, job, None)
    # Earlier releases took the optimizer's state out of a completed job, but not out of its round.
    last = seen.rounds.get(status.completed_rounds)
    state_ref = status.optimizer_state_ref or (last.status.optimizer_state_ref if last else None)
    fresh = replace(
        status,
        phase=JobPhase.PENDING,
        participants=(),
        round_retries=None,
        conditions=(),
        published=None,
        optimizer_state_ref=state_ref,
        privacy=status.privacy and replace(status.privacy, spent_at_generation=None),
        flower=status.flower and replace(status.flower, attempt=status.flower.attempt + 1),
    )
    later = [each for number, each in seen.rounds.items() if number > status.completed_rounds]
    leftovers = [*(delete_round(seen.group, each) for each in later), *_deletions(seen, seen.tasks)]
    return plan_retry(kind, job, fresh, leftovers)


def _plan_flower(
    job: FederatedJob,
    status: FederatedStatus,
    seen: ObservedFederatedJob,
    effects: list[Effect],
    now: datetime,
) -> Plan:
    def complete(final: FederatedStatus) -> Plan:
        return plan_completion(job, final, seen, [], now)

    if archive := due_for_archive(job):
        return _plan_archive(archive, status, seen, now)
    plan = plan_flower(job, status, seen, complete, now)
    return dataclasses.replace(plan, effects=[*effects, *plan.effects])


def _plan_rounds(
    job: FederatedJob,
    status: FederatedStatus,
    seen: ObservedFederatedJob,
    effects: list[Effect],
    now: datetime,
) -> Plan:
    if status.completed_rounds >= job.spec.rounds.total:  # Its total was lowered.
        return plan_completion(job, status, seen, effects, now)
    number = status.completed_rounds + 1
    status = replace(status, phase=JobPhase.RUNNING, current_round=number)
    if archive := due_for_archive(job):
        return _plan_archive(archive, status, seen, now)
    if job.spec.differential and (plan := plan_account(job, status, seen, now)):
        return plan
    if round := seen.rounds.get(number):
        status = with_members(status, round, now)
        if round.status.phase is RoundPhase.FAILED:
            return _plan_failed_round(job, status, seen, round, now)
        if round.status.phase is RoundPhase.COMPLETED:
            return _plan_completed_round(job, status, seen, round, now)
    return _plan_open_round(job, status, seen, effects, now)


def _plan_open_round(
    job: FederatedJob,
    status: FederatedStatus,
    seen: ObservedFederatedJob,
    effects: list[Effect],
    now: datetime,
) -> Plan:
    """Create the round that needs updates next, or keep the devices busy for it."""
    number = open_round_number(job, seen.rounds)
    round, running = seen.rounds.get(number), under_way(status, now)
    # Later rounds build on one that somebody has deleted. An edit may also have ended async.
    first_unwanted = number if round and round.is_async and not job.spec.is_async else number + 1
    if unwanted := [each for later, each in seen.rounds.items() if later >= first_unwanted]:
        return Plan(running, [delete_round(seen.group, e) for e in unwanted if not e.deleting])
    if number > job.spec.rounds.total or not (round.is_async if round else job.spec.is_async):
        effects = [*effects, *_deletions(seen, seen.tasks)]
        if number > status.current_round:
            return Plan(running, effects)
    if round is None and number > status.current_round + _MOST_EVALUATING:
        return Plan(running, effects)
    if round is None and SUSPEND in job.metadata.annotations:
        return Plan(not_ready(status, "Suspended", "It is suspended", now), effects)
    if round is None:
        return plan_next_round(job, status, seen, number, effects, now)
    # While a new model is being made, idle devices wait for that one.
    if not round.is_async or round.status.phase not in (RoundPhase.PENDING, RoundPhase.RUNNING):
        return Plan(running, effects)

    ready, away = population(job.spec, seen.devices)
    starts = dispatch(job, seen.group, round, seen.tasks, ready, seen.is_task_name_taken)
    creations = (each for each in seen.outcomes if starts and isinstance(each.effect, Create))
    if blocker := refusal(creations, "CreateRefused", started=True):
        return Plan(blocked(status, blocker, now), [*effects, *starts])
    status = running if ready else not_ready(status, "QuorumNotMet", too_few(1, ready, away), now)
    return Plan(status, [*effects, *starts])


def _plan_completed_round(
    job: FederatedJob,
    status: FederatedStatus,
    seen: ObservedFederatedJob,
    round: Round,
    now: datetime,
) -> Plan:
    training = [task.spec.proplet_selector.proplet_id for task in seen.tasks]
    away = population(job.spec, seen.devices)[1] if seen.devices else []
    evaluations = evaluations_by_device(round, seen.tasks_of(round))
    count = CountParticipants(job, round, [*training, *away], evaluations)
    outcome = outcome_of(count, seen.outcomes)
    if outcome is None:
        return Plan(job.status, [count])
    if not isinstance(outcome.value, Counted):
        message = f"Cannot {count}: {outcome.error}"
        return Plan(not_ready(status, "StoreUnavailable", message, now), [count])
    status = with_round(status, count, seen.rounds.get(round.number - 1), outcome.value)
    if status.privacy and privacy.is_only_noise(status.rounds, is_ending=False):
        return plan_only_noise(status, seen, now)
    if round.number >= job.spec.rounds.total:
        return plan_completion(job, status, seen, [], now)
    return Plan(replace(status, current_round=round.number + 1))


def _plan_failed_round(
    job: FederatedJob,
    status: FederatedStatus,
    seen: ObservedFederatedJob,
    round: Round,
    now: datetime,
) -> Plan:
    """Count the try, and after a pause delete the round, so that it is created again."""
    verdict, text = round.status.condition("Ready"), round.metadata.annotations.get(RETRIES, "")
    retries, limit = int(text) if text.isdecimal() else 0, job.spec.retry_limit
    reason, message = (verdict.reason, verdict.message) if verdict else ("", "")
    # Under async, devices that fail do not use up the retries of healthy ones that are only away.
    away = population(job.spec, seen.devices)[1] if round.is_async and limit else []
    if reason not in _TOO_FEW_UPDATES or (retries >= limit and not away):
        tries = f", in {retries + 1} tries" if retries else ""
        return plan_failure(status, f"Round {round.number}{tries}: {message}", now)
    warning = RunWarning("RoundRetried", f"Round {round.number} had to be tried again: {message}")
    status = replace(status, round_retries=retries + 1, warnings=merged(status.warnings, [warning]))
    count = f"until {some_of(away, 5)} can take part" if away else f"{retries + 1} of {limit}"
    message = f"Round {round.number} will be tried again ({count}): {message}"
    status = not_ready(status, "RetryingRound", message, now)
    pause = timedelta(seconds=min(2 ** min(retries, 16), _LONGEST_BACKOFF_SECONDS))
    if round.status.end_time and now < round.status.end_time + pause:
        return Plan(status, wake_at=round.status.end_time + pause)
    deletions = [*_deletions(seen, failed_tasks(round, seen.tasks)), THEN]
    return Plan(
        status, after=[] if round.deleting else [*deletions, delete_round(seen.group, round)]
    )


def _plan_archive(
    archive: Archive, status: FederatedStatus, seen: ObservedFederatedJob, now: datetime
) -> Plan:
    outcome = outcome_of(archive, seen.outcomes)
    if outcome and not outcome.error:
        return Plan(with_archived(status, archive, str(outcome.value)))
    if outcome:
        status = not_ready(status, "StoreUnavailable", f"Cannot {archive}: {outcome.error}", now)
    return Plan(status, [archive])
