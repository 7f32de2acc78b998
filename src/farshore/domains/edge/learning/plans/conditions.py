"""Sets the phase of a FederatedJob, and its Ready condition."""

from datetime import datetime

from msgspec.structs import replace

from farshore.domains.edge.api.job import JobPhase
from farshore.domains.edge.learning.api.job import FederatedStatus
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Event, Plan


def under_way(status: FederatedStatus, now: datetime) -> FederatedStatus:
    return not_ready(status, "Running", "Its rounds are under way", now)


def not_ready(status: FederatedStatus, reason: str, message: str, now: datetime) -> FederatedStatus:
    return status.with_condition("Ready", False, reason, message, now)


def blocked(status: FederatedStatus, blocker: Blocker, now: datetime) -> FederatedStatus:
    phase = JobPhase.FAILED if blocker.is_terminal else JobPhase.RUNNING
    return replace(status, phase=phase).blocked_by(blocker, now, "Ready")


def plan_failure(
    status: FederatedStatus, message: str, now: datetime, reason: str = "RoundFailed"
) -> Plan:
    status = not_ready(replace(status, phase=JobPhase.FAILED), reason, message, now)
    return Plan(status, events=[Event(reason, message)])
