"""What a job's status keeps of its rounds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import msgspec
from msgspec.structs import asdict, replace

from farshore.core.errors import shorten, some_of
from farshore.domains.edge.learning.api.job import FederatedJob, FederatedStatus, MemberStatus
from farshore.domains.edge.learning.api.results import RoundMetrics, RoundRecord, RunWarning
from farshore.domains.edge.learning.api.round import LEFT_OUT, ParticipantPhase, Round, RoundPhase
from farshore.domains.edge.learning.plans.metrics import DeviceMetrics
from farshore.domains.edge.learning.plans.warnings import (
    UNHEARD_REASONS,
    code_change_warnings,
    merged,
    unheard_warnings,
)
from farshore.domains.edge.plans.children import FEW_CHILDREN
from farshore.runtime.plan import Effect

_MOST_WHOLE_RECORDS = 20
_MOST_WHOLE_BYTES = 64 * 1024


@dataclass(frozen=True)
class Archive(Effect):
    """Put whole records into the payload store. The outcome is their page's reference."""

    job: FederatedJob
    records: tuple[RoundRecord, ...]

    def __str__(self) -> str:
        return f"archive rounds {self.records[0].round} to {self.records[-1].round}"


@dataclass(frozen=True)
class CountParticipants(Effect):
    """Add a finished round to the stored record of each device. The outcome is `Counted`."""

    job: FederatedJob
    round: Round
    others: Sequence[str]
    """The job's devices that the round could not use, as they were away or still training."""
    evaluations: DeviceMetrics = field(default_factory=dict)

    def __str__(self) -> str:
        return f"record the devices of round {self.round.number}"


@dataclass(frozen=True)
class Counted:
    ref: str
    never_heard: Sequence[str]
    rarely_heard: Sequence[str]


def with_members(status: FederatedStatus, round: Round, now: datetime) -> FederatedStatus:
    """Show the current round's participants. Those of a large one wait while it aggregates."""
    participants, since = round.status.participants, round.status.start_time
    if len(participants) > FEW_CHILDREN and round.status.phase is RoundPhase.AGGREGATING:
        return status
    known, members = {each.proplet_id: each for each in status.participants}, {}
    for each in participants:
        old = known.get(each.proplet_id) or MemberStatus(each.proplet_id)
        is_news = each.update_received and not (
            old.last_update and since and old.last_update >= since
        )
        last_update = max(now, since or now) if is_news else old.last_update
        members[each.proplet_id] = MemberStatus(
            each.proplet_id, each.status, last_update, each.message, each.trainer_digest
        )
    return replace(status, participants=tuple(members.values()) or status.participants)


def with_round(
    status: FederatedStatus, count: CountParticipants, earlier: Round | None, counted: Counted
) -> FederatedStatus:
    round = count.round
    record = record_of(round, count.others if round.is_async else ())
    record = replace(record, retries=status.round_retries)
    warnings = [
        RunWarning(each.reason, f"Round {round.number}: {each.message}")
        for each in (*round.status.warnings, *code_change_warnings(earlier, round))
    ]
    kept = [each for each in status.warnings if each.reason not in UNHEARD_REASONS]
    return replace(
        status,
        completed_rounds=round.number,
        aggregated_model_ref=round.status.aggregated_model_ref,
        optimizer_state_ref=round.status.optimizer_state_ref,
        round_retries=None,
        rounds=(*status.rounds, record),
        participation_ref=counted.ref,
        stale_updates=(status.stale_updates or 0) + (record.stale_updates or 0) or None,
        buffers=round.status.buffers,
        buffer_count=round.status.buffer_count,
        warnings=merged(
            kept, [*warnings, *unheard_warnings(counted.never_heard, counted.rarely_heard)]
        ),
    )


def record_of(round: Round, others: Sequence[str]) -> RoundRecord:
    """`others` are devices that count as left out, though the round does not list them."""
    status = round.status
    accepted = [each for each in status.participants if each.update_received]
    left_out = [each.proplet_id for each in status.participants if each.status in LEFT_OUT]
    used = {each.proplet_id for each in accepted}
    everyone = dict.fromkeys([*(each.proplet_id for each in status.participants), *sorted(others)])
    unused = [name for name in everyone if name not in used]
    took = status.end_time - status.start_time if status.end_time and status.start_time else None
    ages = [each.staleness for each in accepted if each.staleness is not None]
    stale = sum(each.status == ParticipantPhase.STALE for each in status.participants)
    return RoundRecord(
        round=round.number,
        participants=len(accepted),
        samples=min(sum(each.samples or 0 for each in accepted), 2**63 - 1),
        duration_seconds=took // timedelta(milliseconds=1) / 1000 if took else 0,
        left_out=shorten(some_of(left_out, 5), 300) or None,
        not_aggregated=name_list(unused),
        mean_staleness=sum(ages) * 100 // len(ages) / 100 if ages else None,
        stale_updates=stale or None,
        **asdict(status.measures or RoundMetrics()),
    )


def name_list(devices: list[str]) -> str | None:
    return shorten(some_of(devices, 100), 4000) or None


def due_for_archive(job: FederatedJob) -> Archive | None:
    """Once status holds too many whole records, archive the older half of them."""
    whole = job.status.rounds[job.status.archived_rounds :]
    if len(whole) > _MOST_WHOLE_RECORDS or len(msgspec.json.encode(whole)) > _MOST_WHOLE_BYTES:
        return Archive(job, whole[: max(len(whole) // 2, 1)])
    return None


def with_archived(status: FederatedStatus, archive: Archive, ref: str) -> FederatedStatus:
    start, end = status.archived_rounds, status.archived_rounds + len(archive.records)
    return replace(
        status,
        rounds=(*status.rounds[:start], *map(_summary, archive.records), *status.rounds[end:]),
        archived_rounds=end,
        history_refs=(*status.history_refs, ref),
    )


def _summary(record: RoundRecord) -> RoundRecord:
    return replace(
        record,
        metrics=(),
        not_aggregated=None,
        not_evaluated=None,
        left_out=record.left_out and shorten(record.left_out, 60),
        evaluation_error=record.evaluation_error and record.evaluation_error.partition(";")[0],
    )
