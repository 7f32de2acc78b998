"""A job creates its tasks, counts how they end, and gives one verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import msgspec
from msgspec.structs import replace

from farshore.edge.api.group import Group
from farshore.edge.api.job import Job, JobPhase, JobStatus
from farshore.edge.api.task import Phase, Task, TaskSpec
from farshore.edge.plans.job_layout import lay_out, member_names
from farshore.errors import some_of
from farshore.kube.errors import Forbidden, Invalid
from farshore.kube.objects import Key
from farshore.runtime.plan import Create, Delete, Event, InvalidSpec, Outcome, Plan

REFERENCE_PATIENCE = timedelta(minutes=1)
"""How long a job waits for a Task in `taskRefs` to exist. Manifests are applied in any order."""

_LONGEST_LABEL = 63


@dataclass(frozen=True)
class Seen:
    group: Group
    tasks: Mapping[str, Task]
    """The existing Tasks that bear the names of the job's members, whoever owns them."""
    outcomes: Sequence[Outcome] = ()


def plan_job(job: Job, seen: Seen, now: datetime) -> Plan:
    if job.status.phase is JobPhase.FAILED:
        return Plan(effects=[Delete(seen.group.task, task) for task in _stranded(job, seen)])
    if job.status.phase is JobPhase.COMPLETED:
        return Plan()

    children = lay_out(job)
    members = _members(job, children, seen)
    status = _counted(job, members, now)
    if all(task and task.status.phase.ended for task in members.values()):
        return _plan_verdict(status, members, now)

    creates = [
        _create(job, seen.group, name, index, children[name])
        for index, name in _due(job, list(children), members)
        if name not in seen.tasks
    ]
    reason, message, wake_at = "Running", "Waiting for its tasks to end", None
    if absent := [name for name in members if name not in children and not members[name]]:
        wake_at = (job.status.start_time or now) + REFERENCE_PATIENCE
        if now >= wake_at:
            raise InvalidSpec(f"spec.taskRefs names tasks that do not exist: {some_of(absent)}")
        reason, message = "TaskRefMissing", f"Waiting for {some_of(absent)} to be created"
    elif leaving := [name for name in children if name in seen.tasks and not members[name]]:
        reason, message = "NameInUse", f"Waiting for the old {some_of(leaving)} to be deleted"
    elif creates and (refusal := _refusal(seen.outcomes)):
        reason, message = "CreateRefused", refusal
    status = status.with_condition("Completed", False, reason, message, now)
    if status != job.status:
        status = replace(status, updated_at=now)
    return Plan(status, effects=creates, wake_at=wake_at)


def refuse_job(job: Job, message: str, now: datetime) -> JobStatus:
    status = replace(job.status, created_at=job.metadata.creation_timestamp)
    return _ended(status, JobPhase.FAILED, "InvalidSpec", message, now)


def _owns(job: Job, task: Task) -> bool:
    return task.owner is not None and task.owner.uid == job.uid


def _members(job: Job, children: Mapping[str, TaskSpec], seen: Seen) -> dict[str, Task | None]:
    members = {name: seen.tasks.get(name) for name in member_names(job)}
    for name, spec in children.items():
        if (task := members[name]) and not _owns(job, task):
            # The tasks of a deleted namesake linger until the garbage collector gets to them.
            owner = task.owner and (task.owner.kind, task.owner.name)
            if not task.deleting and owner != (seen.group.job.name, job.name):
                raise InvalidSpec(f"the task {spec.name} needs the name {name}, which is taken")
            members[name] = None
    return members


def _due(job: Job, names: list[str], members: Mapping[str, Task | None]) -> list[tuple[int, str]]:
    """The tasks that should exist by now, with their places in the spec."""
    due = []
    for index, name in enumerate(names):
        due.append((index, name))
        task = members[name]
        if job.spec.execution_mode == "sequential" and not (task and task.status.phase.ended):
            break
    return due


def _create(job: Job, group: Group, name: str, index: int, spec: TaskSpec) -> Create:
    metadata = {
        "labels": {group.qualify("job"): job.name[:_LONGEST_LABEL].rstrip("-.")},
        "annotations": {
            group.qualify("spec-index"): str(index),
            group.qualify("spec-name"): spec.name,
        },
        "ownerReferences": [group.job.owner_reference(job)],
    }
    manifest = group.task.manifest(Key(job.namespace, name), metadata=metadata, spec=spec)
    return Create(group.task, msgspec.to_builtins(manifest))


def _refusal(outcomes: Sequence[Outcome]) -> str:
    """A task that can never be created fails the job. A quota may yet be raised."""
    refused = [outcome for outcome in outcomes if isinstance(outcome.effect, Create)]
    for outcome in refused:
        if isinstance(outcome.error, Invalid):
            raise InvalidSpec(f"cannot {outcome.effect}: {outcome.error}")
    return next((str(each.error) for each in refused if isinstance(each.error, Forbidden)), "")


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


def _plan_verdict(status: JobStatus, members: Mapping[str, Task | None], now: datetime) -> Plan:
    unsuccessful = [
        name
        for name, task in members.items()
        if task and task.status.phase in (Phase.FAILED, Phase.INTERRUPTED)
    ]
    if not unsuccessful:
        return Plan(_ended(status, JobPhase.COMPLETED, "Completed", "No task failed", now))
    message = f"{some_of(unsuccessful)} did not complete"
    status = _ended(status, JobPhase.FAILED, "TasksFailed", message, now)
    return Plan(status, events=[Event("TasksFailed", message)])


def _ended(
    status: JobStatus, phase: JobPhase, reason: str, message: str, now: datetime
) -> JobStatus:
    return replace(status, phase=phase, finish_time=now, updated_at=now).with_condition(
        "Completed", phase is JobPhase.COMPLETED, reason, message, now
    )


def _stranded(job: Job, seen: Seen) -> list[Task]:
    """Tasks of a refused job that have not started, and might wait for ever."""
    verdict = job.status.condition("Completed")
    if verdict is None or verdict.reason != "InvalidSpec":
        return []
    own = [task for task in seen.tasks.values() if _owns(job, task)]
    return [task for task in own if task.status.phase.waiting and not task.deleting]
