"""A federated job: one round after another, each starting from the model of the one before."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from farshore.artifacts.refs import RETAINED, Ref
from farshore.core.errors import some_of
from farshore.domains.edge.api.job import JobPhase
from farshore.domains.edge.api.task import Named, Task
from farshore.domains.edge.learning.api.job import (
    DEFAULT_STALENESS,
    FederatedJob,
    FederatedStatus,
    PrivacyStatus,
)
from farshore.domains.edge.learning.api.results import RunWarning
from farshore.domains.edge.learning.api.round import Round, RoundPhase, RoundSpec
from farshore.domains.edge.learning.api.spec import TrainingSpec
from farshore.domains.edge.learning.plans import privacy
from farshore.domains.edge.learning.plans.aggregation import evaluations_by_device
from farshore.domains.edge.learning.plans.checks import check_job
from farshore.domains.edge.learning.plans.conditions import (
    blocked,
    not_ready,
    plan_failure,
    under_way,
)
from farshore.domains.edge.learning.plans.dispatch import dispatch, failed_tasks, spent_tasks
from farshore.domains.edge.learning.plans.flower import plan_flower
from farshore.domains.edge.learning.plans.observed import ObservedFederatedJob
from farshore.domains.edge.learning.plans.publication import due_publication
from farshore.domains.edge.learning.plans.quorum import (
    Cohort,
    choose_cohort,
    population,
    private_cohort,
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
from farshore.domains.edge.learning.plans.stages.common import causes_of
from farshore.domains.edge.learning.plans.tasks import delete_round
from farshore.domains.edge.learning.plans.warnings import (
    SPEC_REASONS,
    merged,
    model_ref_warnings,
    spec_warnings,
)
from farshore.domains.edge.plans.children import avoiding, cancel, create_child
from farshore.domains.edge.plans.steering import RETRY, SUSPEND, plan_retry
from farshore.models.claims import NOT_SERVED
from farshore.models.references import Pin
from farshore.runtime.blocker import Blocker, invalid_spec, refusal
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

_JOB_GENERATION = "farshore/job-generation"
"""This annotation on a round holds the generation of the job's spec that it was made from."""
_RETRIES = "farshore/retries"
"""This one holds the number of earlier tries, if there were any."""
_TOO_FEW_UPDATES = ("Timeout", "InsufficientUpdates")
_SPENT = "PrivacyBudgetSpent"
_LONGEST_BACKOFF_SECONDS = 60
_MOST_EVALUATING = 100
"""How many asynchronous rounds may wait for an evaluation before training waits too."""


@dataclass(frozen=True)
class Retain(Effect):
    """Copy a model to where it outlives its job. The outcome is the copy's reference."""

    namespace: str
    ref: Ref

    def __str__(self) -> str:
        return f"retain {self.ref}"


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
        return _plan_completion(job, status, seen, effects, now)

    check_job(job.spec)
    needs_model = job.spec.is_async or job.spec.privacy
    if isinstance(seen.model, Pin):
        return Plan(replace(status, model=seen.model))
    # Where there are no Models, such a modelRef is text for the guest, as any other is.
    if seen.model and (seen.model is not NOT_SERVED or needs_model):
        return Plan(status.blocked_by(seen.model, now, "Ready"))
    if needs_model and not Ref.parse(model := status.aggregated_model_ref or job.first_model):
        raise InvalidSpec(f"spec.modelRef is the file {model}, which only `farshore run` uploads")
    kept = [each for each in status.warnings if each.reason not in (*SPEC_REASONS, _SPENT)]
    status = replace(
        status, warnings=merged([*spec_warnings(job.spec), *model_ref_warnings(job)], kept)
    )
    if not (status.completed_rounds or 1 in seen.rounds):
        first = job.first_model
        status = replace(status, initial_model_ref=first if Ref.parse(first) else None)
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


def round_name(job: FederatedJob, number: int) -> str:
    return f"round-{number}-{job.name}"


def open_round_number(job: FederatedJob, rounds: Mapping[int, Round]) -> int:
    """Return the round that needs updates next. Under async, earlier ones may still evaluate."""
    number = job.status.completed_rounds + 1
    while (round := rounds.get(number)) and round.is_async and round.status.aggregated_model_ref:
        number += 1
    return number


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
        return _plan_completion(job, final, seen, [], now)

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
        return _plan_completion(job, status, seen, effects, now)
    number = status.completed_rounds + 1
    status = replace(status, phase=JobPhase.RUNNING, current_round=number)
    if archive := due_for_archive(job):
        return _plan_archive(archive, status, seen, now)
    if job.spec.differential and (plan := _plan_account(job, status, seen, now)):
        return plan
    if round := seen.rounds.get(number):
        status = with_members(status, round, now)
        if round.status.phase is RoundPhase.FAILED:
            return _plan_failed_round(job, status, seen, round, now)
        if round.status.phase is RoundPhase.COMPLETED:
            return _plan_completed_round(job, status, seen, round, now)
    return _plan_open_round(job, status, seen, effects, now)


def _plan_account(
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
            f"It stopped after {status.completed_rounds} rounds at epsilon {account.epsilon:g}, "
            f"since one more would pass maxEpsilon {dp.max_epsilon:g}"
        )
        if not status.completed_rounds:
            return plan_failure(status, message, now)
        status = replace(
            status,
            privacy=replace(account, spent_at_generation=job.metadata.generation),
            warnings=merged(status.warnings, [RunWarning(_SPENT, message)]),
        )
        return _plan_completion(job, status, seen, [], now)
    if round and own:
        return Plan(
            replace(status, privacy=privacy.with_totals(privacy.charged(account, round), dp.delta))
        )
    return None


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
        return _plan_next_round(job, status, seen, number, effects, now)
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
        return _plan_only_noise(status, seen, now)
    if round.number >= job.spec.rounds.total:
        return _plan_completion(job, status, seen, [], now)
    return Plan(replace(status, current_round=round.number + 1))


def _plan_only_noise(status: FederatedStatus, seen: ObservedFederatedJob, now: datetime) -> Plan:
    last = seen.rounds.get(status.completed_rounds)
    causes = causes_of(last.status.participants if last else ())
    causes = causes or "No update came within spec.timeoutSeconds"
    return plan_failure(status, f"The last rounds have added only noise. {causes}", now)


def _plan_failed_round(
    job: FederatedJob,
    status: FederatedStatus,
    seen: ObservedFederatedJob,
    round: Round,
    now: datetime,
) -> Plan:
    """Count the try, and after a pause delete the round, so that it is created again."""
    verdict, text = round.status.condition("Ready"), round.metadata.annotations.get(_RETRIES, "")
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


def _plan_completion(
    job: FederatedJob,
    status: FederatedStatus,
    seen: ObservedFederatedJob,
    effects: list[Effect],
    now: datetime,
) -> Plan:
    """The last round retains its own model, unless an edit came too late for that."""
    if status.privacy and privacy.is_only_noise(status.rounds, is_ending=True):
        return _plan_only_noise(status, seen, now)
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
    ending = next((each for each in status.warnings if each.reason == _SPENT), usual)
    return Plan(status.with_condition("Ready", True, ending.reason, ending.message, now), effects)


def _plan_next_round(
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
        | ({_RETRIES: str(retries)} if retries else {}),
        spec=round,
    )
