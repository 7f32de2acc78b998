"""Plans a TrainJob. As for the other kinds, success comes before suspension and failure.

The Kubeflow SDK calls a job Running only while it has no condition at all. So a condition exists
only while it holds, and `status.state` says the rest.
"""

from collections.abc import Sequence
from dataclasses import replace as with_changes
from datetime import datetime

from msgspec.structs import replace

from farshore.core.errors import shorten, some_of
from farshore.domains.training.api.job import JobCondition
from farshore.domains.training.api.trainjob import (
    OUR_MANAGER,
    TrainJob,
    TrainJobState,
    TrainJobStatus,
)
from farshore.domains.training.plans import models
from farshore.domains.training.plans.deadlines import later, overdue
from farshore.domains.training.plans.events import Count, transition_counts, transition_events
from farshore.domains.training.plans.pacing import with_fewer_writes
from farshore.domains.training.plans.pods import PodClassification, classify_pods
from farshore.domains.training.plans.progress import plan_pods
from farshore.domains.training.plans.restart_policy import (
    RestartDecision,
    pause_after,
    without_replaced,
)
from farshore.domains.training.plans.trainjob import verdicts
from farshore.domains.training.plans.trainjob.layout import TrainJobLayout
from farshore.domains.training.plans.trainjob.snapshot import (
    ObservedTrainJob,
    missing_snapshot,
    runtime_kind,
    runtime_of,
)
from farshore.domains.training.plans.trainjob.stopping import plan_end, plan_suspension
from farshore.kube.objects import Key
from farshore.kube.pods import POD
from farshore.runtime.blocker import Blocker, invalid_spec
from farshore.runtime.plan import Create, InvalidSpec, Plan


def plan_train_job(job: TrainJob, seen: ObservedTrainJob, now: datetime) -> Plan:
    old = job.status
    if job.spec.managed_by != OUR_MANAGER:
        return Plan()
    if old.jobs_status and old.state is None:
        return Plan() if old.end else Plan(_left_to_trainer(old, now))
    plan = plan_end(job, seen, now) if old.end else _plan_unfinished(job, seen, now)
    new = plan.status if isinstance(plan.status, TrainJobStatus) else old
    if new != old:
        new = replace(new, last_reconcile_time=now.replace(microsecond=0))
    created = [Count("created", job)] if old.state is None else []
    return with_changes(
        models.with_signals(plan, seen.children),
        status=new,
        after=[*plan.after, *created, *transition_counts(job, old, new)],
        events=[*plan.events, *transition_events(old, new)],
    )


def _left_to_trainer(status: TrainJobStatus, now: datetime) -> TrainJobStatus:
    message = "Kubeflow Trainer has made a JobSet for it. Create the job again to run it here"
    if status.holds("Blocked"):
        return status
    blocked = _condition(status, "Blocked", Blocker("ManagedByJobSet", message), now)
    return replace(status, conditions=(*status.conditions, blocked))


def _plan_unfinished(job: TrainJob, seen: ObservedTrainJob, now: datetime) -> Plan:
    status, ref = job.status, job.spec.runtime_ref
    if runtime_kind(job) is None:
        message = f"spec.runtimeRef: {ref.kind} in {ref.api_group} is no kind of runtime"
        return Plan(_ended(status, Blocker.terminal("TrainingRuntimeNotSupported", message), now))
    if job.spec.suspend:
        status = replace(status, start_time=None, retry_time=None)
    elif status.start_time is None:
        created = None if status.state else job.metadata.creation_timestamp
        status = replace(status, start_time=created or now.replace(microsecond=0))

    blocker = Blocker("RuntimeNotFound", f"The {ref.kind} {ref.name} does not exist")
    try:
        if runtime := runtime_of(seen):
            layout = TrainJobLayout(job, runtime, seen.children.settings)
            return _plan_valid(layout, status, seen, now)
    except InvalidSpec as error:
        # A bad edit only blocks a job, so that it keeps its work and its turn.
        edited = bool(status.jobs_status) and job.metadata.generation > 1
        has_work = status.pods or job.spec.suspend or status.state in ("Suspended", "Blocked")
        blocker = invalid_spec(str(error), started=edited and bool(has_work))
    seconds = job.spec.active_deadline_seconds
    if failure := blocker if blocker.is_terminal else overdue(status.start_time, seconds, now):
        return Plan(_ended(status, failure, now))
    if job.spec.suspend:
        return plan_suspension(_suspended(status, now, blocker), None, seen.children)
    return Plan(
        _in_state(status, "Pending", blocker, now), wake_at=later(status.start_time, seconds)
    )


def _plan_valid(
    layout: TrainJobLayout, status: TrainJobStatus, seen: ObservedTrainJob, now: datetime
) -> Plan:
    job, live = layout.train_job, verdicts.live(seen.children.pods)
    classified = classify_pods(layout, seen.children.pods)
    status = replace(status, jobs_status=verdicts.jobs_status(layout, classified, live))
    is_complete = verdicts.is_complete(layout, classified)
    if is_complete and not models.awaits_output(layout, classified, seen.children):
        output = models.plan_output(layout, seen.children)
        if output.blocker is None or output.blocker.is_terminal:
            return Plan(_ended(status, output.blocker, now, models.success_message(seen.children)))
        status = replace(status, pods=classified.records)
        return Plan(_in_state(status, "Running", output.blocker, now), after=output.effects)
    if job.spec.suspend:
        plan = plan_suspension(_suspended(status, now), layout, seen.children)
        return with_changes(plan, effects=missing_snapshot(job, seen))

    status = replace(status, failed_pods=verdicts.count_failures(layout, classified))
    failed = verdicts.failed_jobs(layout, classified, status.failed_pods)
    outcome = verdicts.judge(layout, failed) if failed else False
    late = overdue(status.start_time, job.spec.active_deadline_seconds, now)
    if failure := outcome if isinstance(outcome, Blocker) else late:
        counts = verdicts.jobs_status(layout, classified, live, [each.role for each in failed])
        return Plan(_ended(replace(status, jobs_status=counts), failure, now))
    if failed:
        attempt, count = status.restart_attempt + 1, status.restart_count + bool(outcome)
        status = replace(status, restart_attempt=attempt, restart_count=count, failed_pods={})
        why = f"All pods are replaced. {failed[0].message}"
        slots = tuple(layout.slots.values())
        decision = RestartDecision(count, None, why, slots, pause_after(attempt))
    else:
        decision = _replace_failed(classified, status)
    plan = _plan_progress(layout, status, classified, decision, seen, now)
    return with_fewer_writes(layout, plan, now)


def _replace_failed(classified: PodClassification, status: TrainJobStatus) -> RestartDecision:
    causes = [
        *(f"{slot.name} was deleted" for slot in classified.lost),
        *(f"{slot.name} {pod.ending}" for slot, pod in classified.failed.items()),
    ]
    is_fault = any(not pod.disrupted for pod in classified.failed.values())
    pause = pause_after(max(status.failed_pods.values())) if is_fault else None
    replaced = tuple(classified.failed)
    return RestartDecision(status.restart_count, None, some_of(causes, 3), replaced, pause)


def _plan_progress(
    layout: TrainJobLayout,
    status: TrainJobStatus,
    classified: PodClassification,
    decision: RestartDecision,
    seen: ObservedTrainJob,
    now: datetime,
) -> Plan:
    job, children = layout.train_job, seen.children
    classified = without_replaced(classified, decision, children.pods)
    pods = plan_pods(
        job,
        layout,
        classified,
        decision,
        children,
        now,
        retry_time=status.retry_time,
        deadline=later(status.start_time, job.spec.active_deadline_seconds),
        restart_reason="Restarting",
        before=missing_snapshot(job, seen),
    )
    status = replace(status, pods=classified.records, retry_time=pods.retry_time)
    # Counting the pods that are about to be created saves a write.
    creates = (e for e in pods.plan.effects if isinstance(e, Create) and e.kind is POD)
    live = verdicts.live(children.pods) | {Key.of(each.manifest).name for each in creates}
    status = replace(status, jobs_status=verdicts.jobs_status(layout, classified, live))

    state: TrainJobState = "Pending"
    if decision.restart or status.state == "Restarting":
        state = "Restarting"
    if _is_running(layout, classified):
        state = "Running"
    return with_changes(pods.plan, status=_in_state(status, state, pods.blocker, now))


def _is_running(layout: TrainJobLayout, classified: PodClassification) -> bool:
    """Whether some Job has all its pods. The others may be waiting for that one."""
    started = {*classified.running, *classified.succeeded}
    roles = {slot.role for slot in classified.running}
    return any(started.issuperset(layout.of(role)) for role in roles)


def _condition(status: TrainJobStatus, type: str, cause: Blocker, now: datetime) -> JobCondition:
    old = status.condition(type)
    since = old.last_transition_time if old else now.replace(microsecond=0)
    message = shorten(cause.message)
    return JobCondition(type, "True", since, cause.reason, message, subject=cause.subject)


def _with(
    status: TrainJobStatus,
    state: TrainJobState,
    causes: Sequence[tuple[str, Blocker | None]],
    now: datetime,
) -> TrainJobStatus:
    conditions = tuple(_condition(status, type, each, now) for type, each in causes if each)
    return replace(status, state=state, conditions=conditions)


def _in_state(
    status: TrainJobStatus, state: TrainJobState, blocker: Blocker | None, now: datetime
) -> TrainJobStatus:
    shown = "Blocked" if blocker and state != "Running" else state
    return _with(status, shown, [("Blocked", blocker)], now)


def _suspended(
    status: TrainJobStatus, now: datetime, blocker: Blocker | None = None
) -> TrainJobStatus:
    cause = Blocker("Suspended", "The job is suspended")
    return _with(status, "Suspended", [("Blocked", blocker), ("Suspended", cause)], now)


def _ended(
    status: TrainJobStatus, failure: Blocker | None, now: datetime, success: str = ""
) -> TrainJobStatus:
    state: TrainJobState = "Failed" if failure else "Complete"
    cause = failure or Blocker("AllJobsCompleted", success)
    status = _with(status, state, [(state, cause)], now)
    counts = tuple(replace(each, ready=0, suspended=0) for each in status.jobs_status)
    ended = now.replace(microsecond=0)
    return replace(status, jobs_status=counts, completion_time=ended, retry_time=None, pods={})
