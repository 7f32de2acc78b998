"""The four stages of secure aggregation. Each gives every remaining device one task.

Status records how many stages each participant has finished. The replies stay in the tasks, since
they are public keys and sealed shares. Masked inputs are in the payload store.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from farshore.domains.edge.api.task import Phase, Task
from farshore.domains.edge.learning.api.round import (
    Participant,
    ParticipantPhase,
    Round,
    RoundStatus,
)
from farshore.domains.edge.learning.plans.inspection import failed
from farshore.domains.edge.learning.plans.stages import common
from farshore.domains.edge.learning.plans.stages.aggregate import aggregate
from farshore.domains.edge.learning.plans.stages.common import OPEN, ObservedRound, plan_failure
from farshore.domains.edge.learning.plans.tasks import create_task, task_name, task_of
from farshore.domains.edge.plans.children import avoiding
from farshore.privacy import protocol
from farshore.privacy.protocol import (
    INPUT,
    KEYS,
    SHARES,
    STAGE_NAMES,
    UNMASK,
    Keys,
    Request,
    Revelation,
)
from farshore.runtime.plan import Delete, Effect, Plan

_USUAL_PATIENCE = timedelta(minutes=2)
"""The most that a stage without training waits for a device."""
_REPLIES = {KEYS: Keys, SHARES: dict[str, protocol.Sealed], UNMASK: Revelation}
T = TypeVar("T")


class _Lost(Exception):
    """A reply that later stages need is no longer in its task."""


def gather(stage: int, round: Round, seen: ObservedRound, now: datetime) -> Plan | RoundStatus:
    """Plan one of the first three stages. Who has finished it is on record before the next."""
    if round.status.finished_stages > stage:
        return round.status
    everyone = common.participants_of(round)
    participants = [_advanced(stage, round, each, seen, now) for each in everyone]
    done = [each.proplet_id for each in participants if _has_finished(each, stage)]
    status = common.collecting(
        round, participants, len(done) * (stage == INPUT), len(everyone), now
    )
    unfinished = [p for p in participants if p.status in OPEN and not _has_finished(p, stage)]
    inspect = common.uninspected(round, seen, unfinished if stage == INPUT else ())
    deadline = _deadline(stage, replace(round, status=status), seen, now)
    if lost := common.lost_payload(seen, seen.tasks.values()):
        return plan_failure(status, "PayloadMissing", lost, now)
    is_late = deadline and now >= deadline and seen.caught_up and not inspect.updates
    possible = done if is_late else [*done, *(each.proplet_id for each in unfinished)]
    if shortfall := _shortfall(round, possible):
        causes = common.causes_of(each for each in participants if not _has_finished(each, stage))
        if not causes and round.spec.differential and _shortfall(round, round.spec.participants):
            causes = "Too few were drawn and ready. Raise spec.privacy.differential.samplingRate"
        message = (
            f"{shortfall} in the stage {STAGE_NAMES[stage]}, so nothing was revealed. {causes}"
        )
        return plan_failure(status, "InsufficientUpdates", message.strip(), now)
    if is_late or not unfinished:
        final = [p if _has_finished(p, stage) else common.closed(p, None) for p in participants]
        status = replace(
            status, participants=tuple(final), finished_stages=stage + 1, stage_time=now
        )
        return Plan(common.aggregating(status, now) if stage == INPUT else status)

    try:
        creates = _creations(stage, round, seen, [each.proplet_id for each in unfinished])
    except _Lost:
        return plan_failure(status, "InsufficientUpdates", "A task of the round was deleted", now)
    blocker = common.creation_blocker(round, seen, creates) or common.store_trouble(
        inspect, seen, now
    )
    status, due = common.paced(round.status, common.waiting(status, blocker, now), now)
    alarm = common.next_alarm(round, seen, now, deadline, due)
    return Plan(status, creates, common.inspections_due(inspect, seen), wake_at=alarm)


def unmask(round: Round, seen: ObservedRound, now: datetime) -> Plan | RoundStatus:
    """Ask for the shares, and aggregate. A new process cannot open them, and asks again."""
    if (status := round.status).aggregated_model_ref:
        return status
    survivors = _finishers(round, INPUT)
    tasks = {name: _task(UNMASK, round, seen, name) for name in survivors}
    if outdated := [t for t in tasks.values() if t and _request(t).reveal_to != seen.unmasking_key]:
        return Plan(replace(status, stage_time=now), [Delete(seen.group.task, t) for t in outdated])
    deadline = _deadline(UNMASK, round, seen, now)
    is_late = deadline and now >= deadline and seen.caught_up
    replies = {name: _reply(task, Revelation) for name, task in tasks.items()}
    revelations = {name: each for name, each in replies.items() if each}
    try:
        # The shares that are in may be enough, and then nobody is waited for.
        if _shortfall(round, list(revelations), survivors, _finishers(round, SHARES)) is None:
            return aggregate(round, seen, now, _transcript(round, seen, revelations))
        is_over = all(t and common.is_over_for(round, seen, t, now) for t in tasks.values())
        if not (is_late or is_over):
            effects = [*common.stop_stragglers(seen), *_creations(UNMASK, round, seen, survivors)]
            return Plan(status, effects, wake_at=common.next_alarm(round, seen, now, deadline))
    except _Lost:
        return plan_failure(status, "UnmaskingFailed", "A task of the round was deleted", now)
    errors = [
        f"{name}: {task.status.error}" for name, task in tasks.items() if task and task.status.error
    ]
    message = (
        f"Only {len(revelations)} of {len(survivors)} devices took off their masks. The round is "
        f"not tried again, since two sums could give a device away. {'; '.join(errors[:3])}"
    )
    return plan_failure(status, "UnmaskingFailed", message.strip(), now)


def terms_of(round: Round) -> protocol.Terms:
    secure, dp = round.spec.secure, round.spec.differential
    assert secure
    bounds = (1, dp.clip_norm, dp.clip_norm) if dp else (secure.max_weight, secure.max_value, None)
    job, cohort = round.owner.uid if round.owner else round.uid, len(round.spec.participants)
    return protocol.Terms(job, round.number, round.uid, cohort, _graph(round).threshold, *bounds)


def _graph(round: Round) -> protocol.Graph:
    assert round.spec.secure
    return protocol.graph_of(round.spec.participants, round.uid, round.spec.secure.min_participants)


def _shortfall(
    round: Round,
    holders: Sequence[str],
    counted: Sequence[str] | None = None,
    owners: Sequence[str] = (),
) -> str | None:
    """Say why the secrets of `owners`, by default the holders', could not be rebuilt."""
    assert round.spec.secure
    graph, least, held = _graph(round), round.spec.secure.min_participants, set(holders)
    if len(holders if counted is None else counted) < least:
        return f"Only {len(holders)} devices were left of the {least} that minParticipants asks for"
    if any(len(graph.neighbours[name] & held) < graph.threshold for name in owners or holders):
        return (
            f"Only {len(holders)} devices were left, and each secret needs {graph.threshold} shares"
        )
    return None


def _has_finished(participant: Participant, stage: int) -> bool:
    return participant.update_received if stage == INPUT else participant.finished_stages > stage


def _finishers(round: Round, stage: int) -> list[str]:
    return [each.proplet_id for each in round.status.participants if _has_finished(each, stage)]


def _advanced(
    stage: int, round: Round, participant: Participant, seen: ObservedRound, now: datetime
) -> Participant:
    if stage == INPUT:
        return common.updated(round, participant, seen, now)
    task = _task(stage, round, seen, participant.proplet_id)
    if participant.status not in OPEN or _has_finished(participant, stage) or task is None:
        return participant
    if task.status.phase is not Phase.COMPLETED:
        return (
            failed(participant, task) if common.is_over_for(round, seen, task, now) else participant
        )
    reply = _reply(task, _REPLIES[stage])
    if reply is None or (
        stage == SHARES and {*reply, participant.proplet_id} != _request(task).keys.keys()
    ):
        message = f"Its reply in the stage {STAGE_NAMES[stage]} is malformed"
        return replace(participant, status=ParticipantPhase.REJECTED, message=message)
    return replace(participant, status=ParticipantPhase.RUNNING, finished_stages=stage + 1)


def _deadline(stage: int, round: Round, seen: ObservedRound, now: datetime) -> datetime | None:
    since = round.status.stage_time or round.status.start_time or now
    timeout = timedelta(seconds=round.spec.timeout_seconds)
    if stage != INPUT:
        return seen.outages.deadline(since, min(timeout or _USUAL_PATIENCE, _USUAL_PATIENCE))
    shifted = replace(round, status=replace(round.status, start_time=since))
    return common.deadline_of(shifted, seen, now) if timeout else None


def _prefix(stage: int) -> str:
    return "" if stage == INPUT else f"{STAGE_NAMES[stage]}-"


def _task(stage: int, round: Round, seen: ObservedRound, name: str) -> Task | None:
    return task_of(round, seen.tasks, name, prefix=_prefix(stage))


def _request(task: Task) -> Request:
    assert task.spec.training and task.spec.training.privacy
    return msgspec.json.decode(task.spec.training.privacy.request, type=Request)


def _reply(task: Task | None, model: type[T]) -> T | None:
    if task is None or task.status.phase is not Phase.COMPLETED:
        return None
    try:
        return msgspec.json.decode(task.status.results, type=model)
    except (msgspec.DecodeError, TypeError, RecursionError):
        return None


def _replies(stage: int, round: Round, seen: ObservedRound, model: type[T]) -> Mapping[str, T]:
    found = {n: _reply(_task(stage, round, seen, n), model) for n in _finishers(round, stage)}
    if None in found.values():
        raise _Lost
    return {name: each for name, each in found.items() if each is not None}


def _creations(stage: int, round: Round, seen: ObservedRound, names: Sequence[str]) -> list[Effect]:
    if not (missing := [name for name in names if _task(stage, round, seen, name) is None]):
        return []
    terms, around = terms_of(round), _graph(round).neighbours
    keys = _replies(KEYS, round, seen, Keys) if stage == SHARES else {}
    shares = _replies(SHARES, round, seen, dict[str, bytes]) if stage == INPUT else {}
    survivors = _finishers(round, INPUT) if stage == UNMASK else []

    def create(name: str) -> Effect:
        request = Request(
            terms,
            stage,
            keys={peer: each for peer, each in keys.items() if peer in around[name]},
            shares={peer: each[name] for peer, each in shares.items() if name in each},
            survivors=tuple(peer for peer in survivors if peer in around[name]),
            reveal_to=seen.unmasking_key if stage == UNMASK else None,
        )
        usual = task_name(round, name, prefix=_prefix(stage))
        task = create_task(round, seen.group, name, name=usual, request=request)
        return avoiding(seen.name_holders.get(usual), task, round)

    return list(map(create, missing))


def _transcript(
    round: Round, seen: ObservedRound, revelations: Mapping[str, Revelation]
) -> protocol.Transcript:
    survivors, keys = _finishers(round, INPUT), _replies(KEYS, round, seen, Keys)
    dropped = sorted({*_finishers(round, SHARES)} - {*survivors})
    neighbours = _graph(round).neighbours
    return protocol.Transcript(terms_of(round), neighbours, keys, survivors, dropped, revelations)
