"""Tasks, jobs and federated jobs as `farshore run` submits and shows them."""

from dataclasses import replace
from typing import Any

from farshore.edge.api.federated import FederatedJob
from farshore.edge.api.group import Group
from farshore.edge.api.job import Job, JobPhase
from farshore.edge.api.task import Phase, Task
from farshore.edge.local_files import attach_model_and_guest, attach_modules
from farshore.edge.plans.dependencies import result_text
from farshore.edge.plans.job_layout import child_name, member_names
from farshore.edge.rounds.report import describe_round, plot
from farshore.errors import some_of
from farshore.kube.objects import Key
from farshore.runtime.cluster import Cluster
from farshore.runtime.progress import Runnable, State, Step

_TASK_STATES = {
    Phase.PENDING: State.WAITING,
    Phase.SCHEDULED: State.WAITING,
    Phase.RUNNING: State.RUNNING,
    Phase.COMPLETED: State.SUCCEEDED,
    Phase.SKIPPED: State.SKIPPED,
    Phase.FAILED: State.FAILED,
    Phase.INTERRUPTED: State.FAILED,
}
_JOB_STATES = {
    JobPhase.PENDING: State.WAITING,
    JobPhase.RUNNING: State.RUNNING,
    JobPhase.COMPLETED: State.SUCCEEDED,
    JobPhase.FAILED: State.FAILED,
}


def runnables(group: Group) -> list[Runnable[Any]]:
    def describe_job(job: Job, cluster: Cluster) -> Step:
        tasks = cluster.cache(group.task)
        captions = {child_name(job, spec): spec.name for spec in job.spec.tasks}
        steps = []
        for name in member_names(job):
            task, caption = tasks.get(Key(job.namespace, name)), captions.get(name, name)
            if task and (name not in captions or task.spec.job_id == job.uid):
                steps.append(_describe_task(task, caption))
            elif not job.status.phase.ended:
                steps.append(Step(caption, State.WAITING, "pending"))
        verdict = job.status.condition("Completed")
        notable = verdict and verdict.reason not in ("Running", "Completed")
        detail = verdict.message if verdict and notable else ""
        return Step(job.name, _JOB_STATES[job.status.phase], job.status.phase, detail, steps=steps)

    def describe_task(task: Task, cluster: Cluster) -> Step:
        tasks = cluster.cache(group.task)
        steps = [
            _describe_task(child, target.proplet)
            for target in task.status.devices or ()
            if (child := tasks.get(Key(task.namespace, target.task)))
        ]
        step = _describe_task(task, task.name)
        return replace(step, steps=steps, result=None) if steps else step

    def describe_federated_job(job: FederatedJob, cluster: Cluster) -> Step:
        status = job.status
        steps = [
            Step(f"round-{each.round}", State.SUCCEEDED, "Completed", describe_round(each))
            for each in status.rounds
        ]
        if status.phase is JobPhase.RUNNING:
            notes = [f"{e.proplet_id}: {e.message}" for e in status.participants if e.message]
            steps.append(
                Step(f"round-{status.current_round}", State.RUNNING, "Running", some_of(notes, 3))
            )
        ready = status.condition("Ready")
        done = status.phase is JobPhase.COMPLETED
        return Step(
            job.name,
            _JOB_STATES[status.phase],
            status.phase,
            ready.message if ready and ready.reason not in ("Running", "Completed") else "",
            result=status.aggregated_model_ref if done else None,
            steps=steps,
            summary=plot(status.rounds),
        )

    return [
        Runnable(group.task, describe_task, (), attach_modules),
        Runnable(group.job, describe_job, [group.task], attach_modules),
        Runnable(group.federated_job, describe_federated_job, (), attach_model_and_guest),
    ]


def _describe_task(task: Task, caption: str) -> Step:
    status = task.status
    cause = status.condition("Scheduled" if status.phase.waiting else "Completed")
    details = []
    if not status.phase.waiting and status.assigned_proplet:
        details.append(f"on {status.proplet_name or status.assigned_proplet}")
    if status.started_at and status.finished_at:
        details.append(f"in {(status.finished_at - status.started_at).total_seconds():.2f}s")
    where = " ".join(details)
    why = cause.message if cause and cause.status == "False" else ""
    if cause and cause.reason == "WaitingForSchedule" and status.next_run:
        why = f"Waiting until {status.next_run:%Y-%m-%d %H:%M} UTC"
    why = (status.error if status.phase.ended else "") or why
    return Step(
        caption,
        _TASK_STATES[status.phase],
        status.phase,
        f"{where}: {why}" if where and why else where or why,
        result=result_text(status.results) if status.results is not None else None,
        stored_result=(task.namespace, status.results_ref) if status.results_ref else None,
    )
