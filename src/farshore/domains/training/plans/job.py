"""Plans every kind of training job but TrainJob, which has the package `trainjob`.

When several things happen at once, the order of the checks decides. Success comes first, because
workers often fail when their master exits. Then come suspension, failure and the deadline.
"""

from dataclasses import replace as with_changes
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from farshore.domains.training.api.job import OUR_MANAGERS, Job, JobStatus
from farshore.domains.training.plans import models
from farshore.domains.training.plans.cleanup import plan_cleanup
from farshore.domains.training.plans.conditions import blocked, entered, failed, succeeded
from farshore.domains.training.plans.deadlines import later, overdue
from farshore.domains.training.plans.events import (
    exit_events,
    outcome_events,
    transition_counts,
    transition_events,
)
from farshore.domains.training.plans.gang import is_queued
from farshore.domains.training.plans.layout import Layout
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.plans.pacing import with_fewer_writes
from farshore.domains.training.plans.pods import (
    PodClassification,
    classify_pods,
    is_under_way,
    tally,
)
from farshore.domains.training.plans.progress import plan_pods
from farshore.domains.training.plans.replicas import template_warnings
from farshore.domains.training.plans.restart_policy import (
    RestartDecision,
    decide_restart,
    without_replaced,
)
from farshore.domains.training.plans.success_policy import has_succeeded
from farshore.domains.training.plans.suspension import plan_suspension, resumed
from farshore.runtime.blocker import Blocker, invalid_spec
from farshore.runtime.plan import InvalidSpec, Plan


def plan_job(job: Job[Any], seen: ObservedJob, now: datetime) -> Plan:
    if job.spec.run_policy.managed_by not in OUR_MANAGERS:
        return Plan()
    old = job.status
    if seen.framework.is_anothers(job):
        message = "The MPI Operator has started it. Create the job again to run it here"
        blocker = Blocker("ManagedByMPIOperator", message)
        return Plan() if old.verdict else Plan(blocked(old, blocker, now))
    plan = plan_cleanup(job, seen, now) if old.verdict else _plan_unfinished(job, seen, now)
    new = plan.status if isinstance(plan.status, JobStatus) else old
    if new != old:
        new = replace(new, last_reconcile_time=now.replace(microsecond=0))
    reports = outcome_events(seen.outcomes, ended=old.verdict is not None)
    return with_changes(
        models.with_signals(plan, seen),
        status=new,
        after=[*plan.after, *transition_counts(job, old, new)],
        events=[*reports, *plan.events, *transition_events(old, new)],
    )


def _plan_unfinished(job: Job[Any], seen: ObservedJob, now: datetime) -> Plan:
    kind = seen.framework.kind.name
    status = entered(job.status, "Created", f"{kind}Created", "The job is created", now)
    if status.holds("Suspended") and not job.spec.run_policy.suspend:
        status = resumed(status, kind, now)
    try:
        layout = seen.framework.read(job, seen.settings)
    except InvalidSpec as error:
        was_valid = bool(status.replica_statuses)
        return _plan_invalid(job, status, str(error), seen, now, was_valid=was_valid)
    try:
        plan = _plan_valid(layout, status, seen, now)
    except InvalidSpec as error:  # Only a started pod shows that the templates were ever right.
        return _plan_invalid(job, status, str(error), seen, now, was_valid=bool(status.pods))
    warnings = [] if job.status.holds("Created") else template_warnings(layout)
    return with_changes(plan, events=[*warnings, *plan.events])


def _plan_invalid(
    job: Job[Any], status: JobStatus, why: str, seen: ObservedJob, now: datetime, *, was_valid: bool
) -> Plan:
    """Fail a new invalid job. A bad edit only blocks a job, so it keeps its work and its turn."""
    kind = seen.framework.kind.name
    started = status.has_run or (was_valid and job.metadata.generation > 1)
    if (blocker := invalid_spec(why, started=started)).is_terminal:
        return Plan(failed(status, kind, blocker, now))
    if job.spec.run_policy.suspend:
        return plan_suspension(status, seen, now)
    seconds = job.spec.run_policy.active_deadline_seconds
    if failure := overdue(status.start_time, seconds, now):
        return Plan(failed(status, kind, failure, now))
    return Plan(blocked(status, blocker, now), wake_at=later(status.start_time, seconds))


def _plan_valid(layout: Layout[Any], status: JobStatus, seen: ObservedJob, now: datetime) -> Plan:
    job, kind = layout.job, layout.kind.name
    classified = classify_pods(layout, seen.pods)
    status = replace(status, replica_statuses=tally(layout, classified))
    exits = exit_events(layout, classified, seen)
    if has_succeeded(layout, classified) and not models.awaits_output(layout, classified, seen):
        if (blocker := (output := models.plan_output(layout, seen)).blocker) is None:
            return Plan(succeeded(status, kind, models.success_message(seen), now), events=exits)
        if blocker.is_terminal:
            return Plan(failed(status, kind, blocker, now), events=exits)
        status = blocked(replace(status, pods=classified.records), blocker, now)
        return Plan(status, after=output.effects, events=exits)
    if job.spec.run_policy.suspend:
        return plan_suspension(status, seen, now)

    decision = decide_restart(layout, classified)
    status = replace(status, restart_count=decision.restart_count)
    seconds = job.spec.run_policy.active_deadline_seconds
    if failure := decision.failure or overdue(status.start_time, seconds, now):
        # Store the end first: with its pods deleted and no final state, the job would look new.
        return Plan(failed(status, kind, failure, now), events=exits)
    plan = _plan_progress(layout, status, classified, decision, seen, now)
    return with_fewer_writes(layout, with_changes(plan, events=[*exits, *plan.events]), now)


def _plan_progress(
    layout: Layout[Any],
    status: JobStatus,
    classified: PodClassification,
    decision: RestartDecision,
    seen: ObservedJob,
    now: datetime,
) -> Plan:
    kind = layout.kind.name
    classified = without_replaced(classified, decision, seen.pods)
    status = replace(
        status,
        pods=classified.records,
        replica_statuses=tally(layout, classified),
        start_time=status.start_time
        or (None if is_queued(layout, seen) else now.replace(microsecond=0)),
    )
    if is_under_way(layout, classified):
        status = entered(status, "Running", f"{kind}Running", "The job is running", now)
    elif decision.restart:
        status = entered(status, "Restarting", f"{kind}Restarting", decision.restart, now)

    pods = plan_pods(
        layout.job,
        layout,
        classified,
        decision,
        seen,
        now,
        retry_time=status.retry_time,
        deadline=later(status.start_time, layout.job.spec.run_policy.active_deadline_seconds),
        restart_reason=f"{kind}Restarting",
    )
    status = replace(status, retry_time=pods.retry_time)
    return with_changes(pods.plan, status=blocked(status, pods.blocker, now))
