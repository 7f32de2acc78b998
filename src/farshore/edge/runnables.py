"""Tasks and jobs as `farshore run` submits and shows them."""

import base64
from pathlib import Path
from typing import Any

from farshore.edge.api.group import Group
from farshore.edge.api.job import Job, JobPhase
from farshore.edge.api.task import Phase, Task
from farshore.edge.plans.dependencies import result_text
from farshore.edge.plans.job_layout import child_name, member_names
from farshore.errors import FarshoreError
from farshore.kube.objects import Key, Manifest
from farshore.runtime.cluster import Cluster
from farshore.runtime.progress import Runnable, State, Step

LARGEST_INLINE_MODULE = 768 * 1024
"""In base64 and beside the largest result, this still fits etcd's 1.5 MiB for an object."""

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

    return [
        Runnable(group.task, lambda task, _: _describe_task(task, task.name), (), _inline_modules),
        Runnable(group.job, describe_job, [group.task], _inline_modules),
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
    why = status.error or (cause.message if cause and cause.status == "False" else "")
    result = result_text(task) if status.results is not None else None
    detail = f"{where}: {why}" if where and why else where or why
    return Step(caption, _TASK_STATES[status.phase], status.phase, detail, result)


def _inline_modules(manifest: Manifest, folder: Path) -> Manifest:
    """Read each `file` that names a module by path. No base64 ends in .wasm."""

    def inlined(spec: object) -> object:
        if not isinstance(spec, dict):
            return spec  # The API server will say what is wrong with it.
        if isinstance(tasks := spec.get("tasks"), list):
            return spec | {"tasks": [inlined(each) for each in tasks]}
        if isinstance(path := spec.get("file"), str) and path.endswith(".wasm"):
            return spec | {"file": base64.b64encode(_read_module(folder / path)).decode()}
        return spec

    return {key: inlined(value) if key == "spec" else value for key, value in manifest.items()}


def _read_module(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            module = file.read(LARGEST_INLINE_MODULE + 1)
    except OSError as error:
        raise FarshoreError(f"cannot read the module {path}: {error.strerror}") from None
    if len(module) > LARGEST_INLINE_MODULE:
        raise FarshoreError(f"the module {path} is over {LARGEST_INLINE_MODULE // 1024} KiB")
    return module
