"""Writes a FederatedLearning's phase and conditions when it waits or ends."""

from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from farshore.core.errors import shorten
from farshore.domains.federation.api.learning import LearningStatus, Phase
from farshore.runtime.blocker import Blocker, Subject


@dataclass(frozen=True)
class Verdict:
    reason: str
    message: str
    succeeded: bool = False
    subject: Subject | None = None


def blocked(status: LearningStatus, blocker: Blocker | None, now: datetime) -> LearningStatus:
    status = replace(status, message=shorten(blocker.message)) if blocker else status
    return status.blocked_by(blocker, now)


def ended(status: LearningStatus, verdict: Verdict, now: datetime) -> LearningStatus:
    status = replace(
        status.without_conditions(["Blocked", "SpecApplied"]),
        phase=Phase.COMPLETED if verdict.succeeded else Phase.FAILED,
        message=shorten(verdict.message),
        completion_time=now.replace(microsecond=0),
    )
    return status.with_condition(
        "Completed", verdict.succeeded, verdict.reason, verdict.message, now, verdict.subject
    )
