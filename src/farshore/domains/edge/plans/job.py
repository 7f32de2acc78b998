"""Plans a PropellerJob, which creates its tasks and succeeds or fails by how they end."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.core.errors import some_of
from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.job import Job, JobPhase, JobStatus
from farshore.domains.edge.api.task import CANCEL, Phase, Task, TaskSpec
from farshore.domains.edge.plans.children import cancel, create_child, owns, refused_creation
from farshore.domains.edge.plans.expiry import plan_expiry, time_to_live
from farshore.domains.edge.plans.job_layout import lay_out, member_names
from farshore.domains.edge.plans.steering import RETRY, SUSPEND, annotating, plan_retry
from farshore.runtime.blocker import invalid_spec
from farshore.runtime.plan import Create, Delete, Event, InvalidSpec, Outcome, Patch, Plan

REFERENCE_PATIENCE = timedelta(minutes=1)
"""How long a job waits for a Task in `taskRefs` to exist. Manifests are applied in any order."""
_WITH_ITS_JOB = "with its job"


@dataclass(frozen=True)
class ObservedJob:
    group: Group
    tasks: Mapping[str, Task]
    """The existing Tasks that bear the names of the job's members, whoever owns them."""
    outcomes: Sequence[Outcome] = ()
    default_ttl: timedelta = timedelta()


def plan_job(job: Job, seen: ObservedJob, now: datetime) -> Plan:
    if RETRY in job.metadata.annotations:
        return _plan_retry(job, seen, now)
    if job.status.phase.ended:
        if stranded := _stranded(job, seen):
            return Plan(effects=[Delete(seen.group.task, task) for task in stranded])
        ttl = time_to_live(job.spec.ttl_seconds_after_finished, seen.default_ttl)
        return plan_expiry(seen.group.job, job, job.status.finish_time, ttl, now)

    children = lay_out(job)
    members = _members(job, children, seen)
    status = _counted(job, members, now)
    if all(task and task.status.phase.ended for task in members.values()):
        return _plan_verdict(job, status, members, now)

    failed = _unsuccessful(members) if job.spec.fail_fast else []
    cause = f"{failed[0]} did not complete, and the job has failFast" if failed else ""
    cancelled = {name for name, spec in children.items() if cause and spec.run_if != "failure"}
    creates = [
        _create(job, seen.group, name, index, children[name], cause if name in cancelled else "")
        for index, name in _due(job, list(children), members)
        if name not in seen.tasks
    ]
    cancels = cancel(seen.group, [task for n in sorted(cancelled) if (task := members[n])], cause)
    reason, message, wake_at = "Running", "Waiting for its tasks to end", None
    if absent := [name for name in members if name not in children and not members[name]]:
        wake_at = (job.status.start_time or now) + REFERENCE_PATIENCE
        if now >= wake_at:
            raise InvalidSpec(f"spec.taskRefs names tasks that do not exist: {some_of(absent)}")
        reason, message = "TaskRefMissing", f"Waiting for {some_of(absent)} to be created"
    elif leaving := [name for name in children if name in seen.tasks and not members[name]]:
        reason, message = "NameInUse", f"Waiting for the old {some_of(leaving)} to be deleted"
    elif creates and (refused := refused_creation(job, seen.outcomes)):
        reason, message = refused.reason, refused.message
    elif SUSPEND in job.metadata.annotations:
        reason, message = "Suspended", "It is suspended"
    status = status.with_condition("Completed", False, reason, message, now)
    if status != job.status:
        status = replace(status, updated_at=now)
    return Plan(status, effects=[*creates, *(cancels or _holds(job, seen))], wake_at=wake_at)


def refuse_job(job: Job, message: str, now: datetime) -> JobStatus:
    blocker = invalid_spec(
        message, started=job.metadata.generation > 1 and job.status.task_count > 0
    )
    if not blocker.is_terminal:
        return job.status.blocked_by(blocker, now, "Completed")
    status = replace(job.status, created_at=job.metadata.creation_timestamp)
    return _ended(status, JobPhase.FAILED, "InvalidSpec", message, now)


def job_warnings(job: Job) -> dict[str, str]:
    """Return, by reason, what a job does that its author may not expect."""
    if not (recurring := [spec.name for spec in job.spec.tasks if spec.recurs]):
        return {}
    message = (
        f"The job ends after one run of the recurring task {some_of(recurring)}, "
        "which goes on firing until the job is deleted"
    )
    return {"RecurringTask": message}


def _plan_retry(job: Job, seen: ObservedJob, now: datetime) -> Plan:
    """Keep the completed tasks, and delete the others so that they are created again."""
    if job.status.phase is not JobPhase.FAILED:
        return plan_retry(seen.group.job, job, None)
    fresh = replace(job.status, phase=JobPhase.PENDING, start_time=now, finish_time=None)
    leftovers = [
        Delete(seen.group.task, task)
        for task in seen.tasks.values()
        if owns(job, task) and task.status.phase.ended and task.status.phase is not Phase.COMPLETED
    ]
    return plan_retry(seen.group.job, job, fresh.without_conditions(["Completed"]), leftovers)


def _holds(job: Job, seen: ObservedJob) -> list[Patch]:
    """Pass the job's suspension on to its tasks. One suspended on its own stays suspended."""
    wanted = _WITH_ITS_JOB if SUSPEND in job.metadata.annotations else None
    outdated = None if wanted else _WITH_ITS_JOB
    return [
        Patch(seen.group.task, task, annotating({SUSPEND: wanted}))
        for task in seen.tasks.values()
        if task.metadata.annotations.get(SUSPEND) == outdated
        and (outdated or not task.status.phase.ended)
        and owns(job, task)
    ]


def _members(
    job: Job, children: Mapping[str, TaskSpec], seen: ObservedJob
) -> dict[str, Task | None]:
    members = {name: seen.tasks.get(name) for name in member_names(job)}
    for name, spec in children.items():
        if (task := members[name]) and not owns(job, task):
            # A deleted job of this name keeps its tasks until the garbage collector removes them.
            owner = task.owner and (task.owner.kind, task.owner.name)
            if not task.deleting and owner != (seen.group.job.name, job.name):
                raise InvalidSpec(f"the task {spec.name} needs the name {name}, which is taken")
            members[name] = None
    return members


def _due(job: Job, names: list[str], members: Mapping[str, Task | None]) -> list[tuple[int, str]]:
    """Return the tasks that should exist by now, with their positions in the spec."""
    due = []
    for index, name in enumerate(names):
        due.append((index, name))
        task = members[name]
        if job.spec.execution_mode == "sequential" and not (task and task.status.phase.ended):
            break
    return due


def _create(job: Job, group: Group, name: str, index: int, spec: TaskSpec, cancel: str) -> Create:
    annotations = {group.qualify("spec-index"): str(index), group.qualify("spec-name"): spec.name}
    if SUSPEND in job.metadata.annotations:
        annotations[SUSPEND] = _WITH_ITS_JOB
    return create_child(
        group.task,
        name,
        group.job,
        job,
        labels={group.qualify("job"): job.name},
        annotations=annotations | ({CANCEL: cancel} if cancel else {}),
        spec=spec,
    )


def _counted(job: Job, members: Mapping[str, Task | None], now: datetime) -> JobStatus:
    phases = Counter(task.status.phase for task in members.values() if task)
    return replace(
        job.status,
        phase=JobPhase.RUNNING,
        created_at=job.metadata.creation_timestamp,
        start_time=job.status.start_time or now,
        task_count=len(members),
        completed_count=phases[Phase.COMPLETED],
        failed_count=phases[Phase.FAILED],
        skipped_count=phases[Phase.SKIPPED],
        interrupted_count=phases[Phase.INTERRUPTED],
    )


def _unsuccessful(members: Mapping[str, Task | None]) -> list[str]:
    """List the unsuccessful tasks. Cancelled ones come last, since they are not the cause."""
    bad = (Phase.FAILED, Phase.INTERRUPTED)
    tasks = [task for task in members.values() if task and task.status.phase in bad]
    return [task.name for task in sorted(tasks, key=lambda t: CANCEL in t.metadata.annotations)]


def _plan_verdict(
    job: Job, status: JobStatus, members: Mapping[str, Task | None], now: datetime
) -> Plan:
    events = [Event(*each) for each in job_warnings(job).items()]
    notes = "".join(f". {each.message}" for each in events)
    if not (unsuccessful := _unsuccessful(members)):
        status = _ended(status, JobPhase.COMPLETED, "Completed", f"No task failed{notes}", now)
        return Plan(status, events=events)
    message = f"{some_of(unsuccessful)} did not complete"
    status = _ended(status, JobPhase.FAILED, "TasksFailed", message + notes, now)
    return Plan(status, events=[Event("TasksFailed", message), *events])


def _ended(
    status: JobStatus, phase: JobPhase, reason: str, message: str, now: datetime
) -> JobStatus:
    return replace(status, phase=phase, finish_time=now, updated_at=now).with_condition(
        "Completed", phase is JobPhase.COMPLETED, reason, message, now
    )


def _stranded(job: Job, seen: ObservedJob) -> list[Task]:
    """Return the tasks of an invalid job that have not started, and might wait for ever."""
    verdict = job.status.condition("Completed")
    if verdict is None or verdict.reason != "InvalidSpec":
        return []
    own = [task for task in seen.tasks.values() if owns(job, task)]
    return [task for task in own if task.status.phase.waiting and not task.deleting]
