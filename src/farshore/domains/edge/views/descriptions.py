"""Describes devices, tasks and jobs as trees of steps."""

from collections.abc import Mapping
from dataclasses import replace

from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.job import Job, JobPhase
from farshore.domains.edge.api.proplet import Proplet, PropletPhase
from farshore.domains.edge.api.task import Phase, Task
from farshore.domains.edge.plans.dependencies import result_text
from farshore.domains.edge.plans.job import job_warnings
from farshore.domains.edge.plans.job_layout import child_name, member_names
from farshore.domains.edge.plans.steering import RETRY
from farshore.domains.edge.views.advice import ADVICE
from farshore.kube.objects import Key, Object
from farshore.runtime.blocker import INVALID_SPEC
from farshore.runtime.cluster import Cluster
from farshore.runtime.progress import Named, State, Step
from farshore.runtime.status import Condition

STATES: Mapping[str, State] = {
    Phase.PENDING: State.WAITING,
    Phase.SCHEDULED: State.WAITING,
    Phase.RUNNING: State.RUNNING,
    Phase.COMPLETED: State.SUCCEEDED,
    Phase.SKIPPED: State.SKIPPED,
    Phase.FAILED: State.FAILED,
    Phase.INTERRUPTED: State.FAILED,
    # Federated jobs, rounds and participants use these words too.
    JobPhase.PENDING: State.WAITING,
    JobPhase.RUNNING: State.RUNNING,
    JobPhase.COMPLETED: State.SUCCEEDED,
    JobPhase.FAILED: State.FAILED,
}
_PROPLET_STATES = {
    PropletPhase.INITIALIZING: State.WAITING,
    PropletPhase.RUNNING: State.SUCCEEDED,
    PropletPhase.OFFLINE: State.FAILED,
}


def describe_task(group: Group, task: Task, cluster: Cluster) -> Step:
    tasks = cluster.cache(group.task)
    steps = [
        task_step(child, target.proplet)
        for target in task.status.devices or ()
        if (child := tasks.get(Key(task.namespace, target.task)))
    ]
    step = task_step(task, task.name)
    return replace(step, steps=steps, result=None) if steps else step


def describe_job(group: Group, job: Job, cluster: Cluster) -> Step:
    tasks, status = cluster.cache(group.task), job.status
    specs = {child_name(job, spec): spec for spec in job.spec.tasks}
    captions = {name: spec.name for name, spec in specs.items()}
    steps: list[Step] = []
    verdict = status.condition("Completed")
    was_run = verdict and verdict.reason != INVALID_SPEC
    for name in member_names(job):
        task, caption = tasks.get(Key(job.namespace, name)), captions.get(name, name)
        after = [captions.get(n, n) for n in specs[name].depends_on] if name in specs else []
        if job.spec.execution_mode == "sequential" and steps and name in specs:
            after.append(steps[-1].name)
        if task and (name not in specs or task.spec.job_id == job.uid):
            steps.append(replace(task_step(task, caption), after=after))
        elif not status.phase.ended:
            about = Named("Task", name)
            steps.append(Step(caption, State.WAITING, "pending", after=after, about=about))
        elif was_run:
            steps.append(Step(caption, State.SKIPPED, "deleted", after=after))
    return replace(
        headline(job, STATES[status.phase], status.phase, verdict),
        steps=steps,
        facts={"Progress": f"{status.completed_count}/{len(member_names(job))} tasks"},
        warnings=job_warnings(job),
    )


def describe_proplet(group: Group, proplet: Proplet, cluster: Cluster) -> Step:
    status, about, usage = proplet.status, proplet.status.metadata, proplet.status.latest_metrics
    tasks = cluster.cache(group.task).index(_occupying)[proplet.key]
    cpu, memory = (usage.cpu_milli_percent, usage.memory_bytes) if usage else (None, None)
    facts = {
        "Platform": "/".join(filter(None, [about.os, about.cpu_arch])) if about else "",
        "Running": str(len(tasks)),
        "CPU": f"{cpu / 1000:.0f}%" if cpu is not None and status.alive else "",
        "Memory": f"{memory / 2**20:.0f}Mi" if memory is not None and status.alive else "",
        "Models": ",".join(f"{name}@{e.version}" for name, e in status.models.items() if e.digest),
        "Labels": ",".join(f"{name}={value}" for name, value in proplet.metadata.labels.items()),
    }
    steps = [task_step(task, task.name) for task in sorted(tasks, key=lambda task: task.name)]
    return replace(proplet_step(proplet), steps=steps, facts=facts)


def proplet_step(proplet: Proplet) -> Step:
    phase, ready = proplet.status.phase, proplet.status.condition("Ready")
    step = Step(proplet.name, _PROPLET_STATES[phase], phase, about=Named("Proplet", proplet.name))
    if ready is None or ready.status == "True":
        return step
    return step.blocked_by(ready.blocker, ADVICE)


def task_step(task: Task, caption: str) -> Step:
    status, about = task.status, Named("Task", task.name)
    if RETRY in task.metadata.annotations:
        return Step(caption, State.WAITING, "retrying", about=about)
    cause = task_cause(task)
    details = []
    if not status.phase.waiting and status.assigned_proplet:
        details.append(f"on {status.proplet_name or status.assigned_proplet}")
    if status.started_at and status.finished_at:
        details.append(f"in {(status.finished_at - status.started_at).total_seconds():.2f}s")
    where = " ".join(details)
    why = cause.message if cause else ""
    if cause and cause.reason == "WaitingForSchedule" and status.next_run:
        why = f"Waiting until {status.next_run:%Y-%m-%d %H:%M} UTC"
    why = (status.error if status.phase.ended else "") or why
    step = Step(
        caption,
        STATES[status.phase],
        status.phase,
        result=result_text(status.results) if status.results is not None else None,
        stored_result=(task.namespace, status.results_ref) if status.results_ref else None,
        about=about,
    )
    step = step.blocked_by(cause.blocker, ADVICE) if cause else step
    return replace(step, detail=f"{where}: {why}" if where and why else where or why)


def task_cause(task: Task) -> Condition | None:
    """Say what a task waits for, or why it did not complete."""
    if blocked := task.status.condition("Blocked"):
        return blocked
    cause = task.status.condition("Scheduled" if task.status.phase.waiting else "Completed")
    return cause if cause and cause.status == "False" else None


def headline(obj: Object, state: State, phase: str, verdict: Condition | None) -> Step:
    """Describe a job or round by its phase, and by the condition that says how it is doing."""
    step = Step(obj.name, state, phase)
    if RETRY in obj.metadata.annotations:
        return Step(obj.name, State.WAITING, "Retrying")
    if verdict is None or verdict.reason in ("Running", "Completed"):
        return step
    if verdict.reason == "Suspended":
        return Step(obj.name, State.WAITING, "Suspended").blocked_by(verdict.blocker, ADVICE)
    return step.blocked_by(verdict.blocker, ADVICE)


def _occupying(task: Task) -> list[Key]:
    name = task.status.proplet_name if task.occupied_device else None
    return [Key(task.namespace, name)] if name else []
