"""A job's conditions, in upstream's order: `kubectl get` shows the last as the job's state."""

from datetime import datetime

from msgspec.structs import replace

from farshore.core.errors import shorten
from farshore.domains.training.api.job import Cause, JobCondition, JobStatus
from farshore.runtime.blocker import Blocker

_EXCLUDES = {"Running": "Restarting", "Restarting": "Running"}


def entered(
    status: JobStatus, type: str, reason: str, message: str, now: datetime, *, holds: bool = True
) -> JobStatus:
    """Set a condition, and move it to the end if it changed. A new message is no change."""
    old = status.condition(type)
    if old and (old.status, old.reason) == (str(holds), reason):
        return status
    now = now.replace(microsecond=0)
    since = old.last_transition_time if old and old.status == str(holds) else now
    new = JobCondition(type, str(holds), since, reason, shorten(message), last_update_time=now)
    others = (each for each in status.conditions if each.type not in (type, _EXCLUDES.get(type)))
    return replace(status, conditions=(*others, new))


def halted(status: JobStatus, now: datetime, reason: str = "") -> JobStatus:
    """Mark the job as no longer running, restarting or blocked, keeping the conditions' order."""
    now = now.replace(microsecond=0)
    change = {"status": "False", "last_transition_time": now, "last_update_time": now}
    conditions = (
        replace(each, **change, reason=reason or each.reason)
        if each.type in _EXCLUDES and each.status == "True"
        else each
        for each in status.without_conditions(["Blocked"]).conditions
    )
    return replace(status, conditions=tuple(conditions), retry_time=None)


def blocked(status: JobStatus, blocker: Blocker | None, now: datetime) -> JobStatus:
    """Set or remove our own Blocked condition, which exists only while it is true."""
    old, status = status.condition("Blocked"), status.without_conditions(["Blocked"])
    if blocker is None:
        return status
    since = old.last_transition_time if old else now.replace(microsecond=0)
    reason, message = blocker.reason, shorten(blocker.message)
    new = JobCondition(
        "Blocked", "True", since, reason, message, subject=blocker.subject, last_update_time=since
    )
    conditions = list(status.conditions)
    # A job that trains although one pod is stuck should still show as Running.
    conditions.insert(len(conditions) - status.holds("Running"), new)
    return replace(status, conditions=tuple(conditions))


def succeeded(status: JobStatus, kind: str, message: str, now: datetime) -> JobStatus:
    counts = {
        role: replace(count, active=0, succeeded=count.succeeded + count.active)
        for role, count in status.replica_statuses.items()
    }
    return _ended(replace(status, replica_statuses=counts), kind, "Succeeded", message, now)


def failed(status: JobStatus, kind: str, failure: Blocker, now: datetime) -> JobStatus:
    """Mark the job as failed. The blocker's reason goes into `failureCause`."""
    status = _ended(status, kind, "Failed", failure.message, now)
    *others, verdict = status.conditions
    conditions = (*others, replace(verdict, subject=failure.subject))
    return replace(status, conditions=conditions, failure_cause=Cause(failure.reason))


def _ended(status: JobStatus, kind: str, verdict: str, message: str, now: datetime) -> JobStatus:
    status = entered(halted(status, now), verdict, f"{kind}{verdict}", message, now)
    return replace(status, completion_time=now.replace(microsecond=0), pods={})
