"""What a job's status keeps of each finished round."""

from dataclasses import dataclass
from datetime import timedelta

import msgspec
from msgspec.structs import asdict, replace

from farshore.core.errors import shorten, some_of
from farshore.domains.edge.learning.api import (
    FederatedJob,
    FederatedStatus,
    ParticipantPhase,
    Round,
    RoundMetrics,
    RoundRecord,
)
from farshore.runtime.plan import Effect

_MOST_WHOLE_RECORDS = 20
_MOST_WHOLE_BYTES = 64 * 1024
_LEFT_OUT = (ParticipantPhase.FAILED, ParticipantPhase.REJECTED, ParticipantPhase.SKIPPED)


@dataclass(frozen=True)
class Archive(Effect):
    """Put whole records into the payload store. The outcome is their page's reference."""

    job: FederatedJob
    records: tuple[RoundRecord, ...]

    def __str__(self) -> str:
        return f"archive rounds {self.records[0].round} to {self.records[-1].round}"


def record_of(round: Round) -> RoundRecord:
    status = round.status
    accepted = [each for each in status.participants if each.update_received]
    left_out = [each.proplet_id for each in status.participants if each.status in _LEFT_OUT]
    unused = [each.proplet_id for each in status.participants if not each.update_received]
    took = status.end_time - status.start_time if status.end_time and status.start_time else None
    return RoundRecord(
        round=round.number,
        participants=len(accepted),
        samples=min(sum(each.samples or 0 for each in accepted), 2**63 - 1),
        duration_seconds=took // timedelta(milliseconds=1) / 1000 if took else 0,
        left_out=shorten(some_of(left_out, 5), 300) or None,
        not_aggregated=name_list(unused),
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
