"""Limits how often a job's status is written while its pods start.

A write for each pod would add half to a job's cost. So in a larger job, the count of started pods
is written only when it has grown by a factor, or after a while.
"""

from dataclasses import replace as with_changes
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from farshore.domains.training.api.job import JobStatus, PodOutcome
from farshore.domains.training.plans.layout import Layout
from farshore.runtime.plan import Plan

PROGRESS_DELAY = timedelta(seconds=10)
_FACTOR = 4


def with_fewer_writes(layout: Layout[Any], plan: Plan, now: datetime) -> Plan:
    old = layout.job.status
    new, due = plan.status, (old.last_reconcile_time or now - PROGRESS_DELAY) + PROGRESS_DELAY
    assert isinstance(new, JobStatus)
    more = [record for name, record in new.pods.items() if name not in old.pods]
    only_starts = (
        all(new.pods.get(name) == record for name, record in old.pods.items())
        and all(record.fate is PodOutcome.STARTED for record in more)
        and replace(new, pods=old.pods, replica_statuses=old.replica_statuses) == old
    )
    minor = layout.total > _FACTOR and len(new.pods) < _FACTOR * len(old.pods)
    if more and only_starts and minor and now < due and not plan.events:
        return with_changes(plan, status=old, wake_at=min(due, plan.wake_at or due))
    return plan
