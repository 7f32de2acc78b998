"""A federated job: one round after another, each starting from the model of the one before."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import asdict, replace

from farshore.edge.api.federated import (
    MOST_PARTICIPANTS,
    MOST_ROUNDS,
    FederatedJob,
    FederatedSpec,
    FederatedStatus,
    Measures,
    MemberStatus,
    Recipe,
    Round,
    RoundPhase,
    RoundRecord,
    RoundSpec,
    Standing,
)
from farshore.edge.api.group import Group
from farshore.edge.api.job import JobPhase
from farshore.edge.api.task import Named, TaskSpec
from farshore.edge.plans.causes import Wait
from farshore.edge.plans.children import create_child, refused_creation
from farshore.edge.plans.placement import Device, feasible
from farshore.edge.plans.round_tasks import check_quorum, check_recipe
from farshore.edge.plans.steering import RETRY, SUSPEND, plan_retry
from farshore.errors import shorten, some_of
from farshore.kube.errors import Conflict
from farshore.runtime.plan import Create, Delete, Effect, Event, InvalidSpec, Outcome, Plan


@dataclass(frozen=True)
class Seen:
    group: Group
    rounds: Mapping[int, Round] = field(default_factory=dict)
    """The job's own, by number."""
    devices: Sequence[Device] = ()
    outcomes: Sequence[Outcome] = ()


def plan_federated_job(job: FederatedJob, seen: Seen, now: datetime) -> Plan:
    status, spec = job.status, job.spec
    if RETRY in job.metadata.annotations:
        return _plan_retry(job, seen)
    kept_from = status.completed_rounds - spec.rounds_history_limit + 1
    unwanted = [
        each
        for number, each in seen.rounds.items()
        if number < kept_from or (status.phase.ended and not each.status.phase.ended)
    ]
    effects: list[Effect] = [
        Delete(seen.group.round, each) for each in unwanted if not each.deleting
    ]
    if status.phase.ended:
        return Plan(effects=effects)

    check_job(spec)
    if status.completed_rounds >= spec.rounds.total:  # Its total was lowered.
        return Plan(_completed(status, now))
    number = status.completed_rounds + 1
    status = replace(status, phase=JobPhase.RUNNING, current_round=number)
    round = seen.rounds.get(number)
    if round is None and SUSPEND in job.metadata.annotations:
        return Plan(_running(status, "Suspended", "It is suspended", now), effects)
    if round is None:
        return _plan_next_round(job, status, seen, effects, now)

    status = replace(status, participants=_members(status, round, now))
    verdict = round.status.condition("Ready")
    if round.status.phase is RoundPhase.FAILED:
        return _plan_failure(status, f"Round {number}: {verdict.message if verdict else ''}", now)
    if round.status.phase is not RoundPhase.COMPLETED:
        return Plan(_running(status, "Running", "Its rounds are under way", now), effects)
    status = replace(
        status,
        completed_rounds=number,
        aggregated_model_ref=round.status.aggregated_model_ref,
        optimizer_state_ref=round.status.optimizer_state_ref,
        rounds=(*status.rounds, _record(round)),
    )
    if number >= spec.rounds.total:
        return Plan(_completed(status, now))
    return Plan(replace(status, current_round=number + 1))


def refuse_federated_job(job: FederatedJob, message: str, now: datetime) -> FederatedStatus:
    status = replace(job.status, phase=JobPhase.FAILED)
    return status.with_condition("Ready", False, "InvalidSpec", message, now)


def sample(names: Sequence[str], count: int | None, seed: int, round: int) -> list[str]:
    """The same for the same seed, whatever the order of the names or the version of Python."""
    if count is None or count >= len(names):
        return list(names)
    drawn = sorted(
        names, key=lambda name: hashlib.sha256(f"{seed}/{round}/{name}".encode()).digest()
    )
    return sorted(drawn[:count])


def check_job(spec: FederatedSpec) -> None:
    check_recipe(spec)
    if not spec.experiment_id:
        raise InvalidSpec("spec.experimentId is empty")
    if not 1 <= spec.rounds.total <= MOST_ROUNDS:
        raise InvalidSpec(f"spec.rounds.total must be from 1 to {MOST_ROUNDS}")
    if spec.rounds.strategy not in ("", "sequential"):
        raise InvalidSpec("spec.rounds.strategy must be sequential")
    if spec.participant_selector is None:
        names = [each.proplet_id for each in spec.participants]
        check_quorum(spec, names)
        check_quorum(spec, names[: spec.participants_per_round])
    elif spec.participants:
        raise InvalidSpec("give spec.participants or spec.participantSelector, not both")
    else:
        check_quorum(spec, [*map(str, range(spec.participants_per_round or MOST_PARTICIPANTS))])


def _plan_retry(job: FederatedJob, seen: Seen) -> Plan:
    """It goes on from the last round that completed."""
    status, kind = job.status, seen.group.federated_job
    if status.phase is not JobPhase.FAILED:
        return plan_retry(kind, job, None)
    fresh = replace(status, phase=JobPhase.PENDING, participants=(), conditions=())
    later = [each for number, each in seen.rounds.items() if number > status.completed_rounds]
    return plan_retry(kind, job, fresh, [Delete(seen.group.round, each) for each in later])


def _plan_next_round(
    job: FederatedJob, status: FederatedStatus, seen: Seen, effects: list[Effect], now: datetime
) -> Plan:
    spec, number = job.spec, status.current_round
    names = [each.proplet_id for each in spec.participants]
    if spec.participant_selector:
        found = feasible(
            TaskSpec("round", proplet_selector=spec.participant_selector), seen.devices
        )
        needed = spec.k_of_n or spec.participants_per_round or 1
        if isinstance(found, Wait) or len(found) < needed:
            why = (
                found.message
                if isinstance(found, Wait)
                else f"Fewer than {needed} Proplets match and run"
            )
            return _plan_without_quorum(job, status, why, now)
        names = [device.name for device in found]
    chosen = sample(names, spec.participants_per_round or MOST_PARTICIPANTS, spec.seed, number)

    # The rounds of a deleted namesake hold their names until the garbage collector gets to them.
    taken = (str(each.error) for each in seen.outcomes if isinstance(each.error, Conflict))
    refusal = refused_creation(seen.outcomes) or next(taken, "")
    reason = "CreateRefused" if refusal else "Running"
    status = _running(status, reason, refusal or "Its rounds are under way", now)
    return Plan(status, [*effects, _create_round(job, seen.group, number, chosen)])


def _plan_without_quorum(
    job: FederatedJob, status: FederatedStatus, why: str, now: datetime
) -> Plan:
    if (old := status.condition("Ready")) and old.reason != "QuorumNotMet":
        status = status.without_conditions(["Ready"])  # So that its time is this wait's.
    status = _running(status, "QuorumNotMet", why, now)
    if not (seconds := job.spec.timeout_seconds):
        return Plan(status)
    deadline = status.conditions[-1].last_transition_time + timedelta(seconds=seconds)
    if now >= deadline:
        return _plan_failure(status, f"Round {status.current_round} could not start: {why}", now)
    return Plan(status, wake_at=deadline)


def _create_round(job: FederatedJob, group: Group, number: int, chosen: Sequence[str]) -> Create:
    spec = job.spec
    recipe: dict[str, Any] = {name: getattr(spec, name) for name in Recipe.__struct_fields__} | {
        "model_ref": job.status.aggregated_model_ref or spec.model_ref,
        "k_of_n": spec.k_of_n or len(chosen),
        "retain_model": spec.retain_model and number == spec.rounds.total,
    }
    round = RoundSpec(
        round_id=f"round-{number}",
        federated_job_ref=Named(job.name),
        participants=tuple(chosen),
        experiment_id=spec.experiment_id,
        optimizer_state_ref=job.status.optimizer_state_ref,
        **recipe,
    )
    name, labels = f"round-{number}-{job.name}", {group.qualify("federated-job"): job.name}
    return create_child(group.round, name, group.federated_job, job, labels=labels, spec=round)


def _members(status: FederatedStatus, round: Round, now: datetime) -> tuple[MemberStatus, ...]:
    known = {each.proplet_id: each for each in status.participants}
    members = []
    for each in round.status.participants:
        old = known.get(each.proplet_id) or MemberStatus(each.proplet_id)
        since = round.status.start_time
        is_news = each.update_received and not (
            old.last_update and since and old.last_update >= since
        )
        last_update = max(now, since or now) if is_news else old.last_update
        members.append(MemberStatus(each.proplet_id, each.status, last_update, each.message))
    return tuple(members) or status.participants


def _record(round: Round) -> RoundRecord:
    status = round.status
    accepted = [each for each in status.participants if each.update_received]
    bad = (Standing.FAILED, Standing.REJECTED)
    left_out = [each.proplet_id for each in status.participants if each.status in bad]
    took = status.end_time - status.start_time if status.end_time and status.start_time else None
    return RoundRecord(
        round=round.number,
        participants=len(accepted),
        samples=min(sum(each.samples or 0 for each in accepted), 2**63 - 1),
        duration_seconds=took // timedelta(milliseconds=1) / 1000 if took else 0,
        left_out=shorten(some_of(left_out, 5), 300) or None,
        **asdict(status.measures or Measures()),
    )


def _running(status: FederatedStatus, reason: str, message: str, now: datetime) -> FederatedStatus:
    return status.with_condition("Ready", False, reason, message, now)


def _completed(status: FederatedStatus, now: datetime) -> FederatedStatus:
    status = replace(status, phase=JobPhase.COMPLETED, optimizer_state_ref=None)
    return status.with_condition("Ready", True, "Completed", "All rounds have completed", now)


def _plan_failure(status: FederatedStatus, message: str, now: datetime) -> Plan:
    status = _running(replace(status, phase=JobPhase.FAILED), "RoundFailed", message, now)
    return Plan(status, events=[Event("RoundFailed", message)])
