"""Follows a job or round down through its tasks, and their dependencies, to a device."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.job import Job, JobPhase
from farshore.domains.edge.api.task import CANCEL, Phase, Task, TaskSpec
from farshore.domains.edge.plans.job_layout import member_names
from farshore.domains.edge.plans.placement import Device, feasible
from farshore.domains.edge.views import descriptions
from farshore.domains.edge.views.descriptions import proplet_step, task_cause, task_step
from farshore.kube.objects import Key
from farshore.runtime.blocker import Blocker
from farshore.runtime.cluster import Cluster
from farshore.runtime.lookups import look_for
from farshore.runtime.progress import State, Step, Why

_MOST_PROPLETS = 5000


async def explain_task(group: Group, task: Task, cluster: Cluster) -> Why:
    return await first_blocker(group, [task], cluster) or Why([task_step(task, task.name)])


async def explain_job(group: Group, job: Job, cluster: Cluster) -> Why:
    step = descriptions.describe_job(group, job, cluster)
    verdict = job.status.condition("Completed")
    if job.status.phase is not JobPhase.COMPLETED and verdict and not step.advice:
        tasks = _tasks(group, job.namespace, member_names(job), cluster)
        if why := await first_blocker(group, tasks, cluster):
            return why.under(step)
    return Why.of(step)


async def first_blocker(group: Group, tasks: Iterable[Task], cluster: Cluster) -> Why | None:
    """Search depth first, without recursion, since a chain can be a thousand tasks long."""
    parents: dict[str, Task | None] = {}
    pending: list[tuple[Task, Task | None]] = [(t, None) for t in _suspects(tasks)[::-1]]
    while pending:
        task, parent = pending.pop()
        if task.name in parents:
            continue
        parents[task.name] = parent
        if below := _suspects(_tasks(group, task.namespace, _waits_for(task), cluster)):
            pending += [(each, task) for each in below[::-1]]
        elif why := await _own_blocker(group, task, cluster):
            above: list[Step] = []
            while parent:
                above.append(task_step(parent, parent.name))
                parent = parents[parent.name]
            return replace(why, path=[*above[::-1], *why.path])
    return None


def _waits_for(task: Task) -> Sequence[str]:
    cause = task_cause(task)
    if cause and cause.reason in ("DependenciesPending", "Skipped"):
        return task.spec.depends_on
    return [target.task for target in task.status.devices or ()]


def _suspects(tasks: Iterable[Task]) -> list[Task]:
    """Order tasks with the likeliest cause first. Cancelled and skipped ones come last."""

    def rank(task: Task) -> int:
        if task.status.phase is Phase.SKIPPED or CANCEL in task.metadata.annotations:
            return 3
        return 0 if task.status.phase.ended else 1 if task.status.phase.waiting else 2

    return sorted((task for task in tasks if task.status.phase is not Phase.COMPLETED), key=rank)


def _tasks(group: Group, namespace: str, names: Iterable[str], cluster: Cluster) -> list[Task]:
    cache = cluster.cache(group.task)
    return [task for name in names if (task := cache.get(Key(namespace, name)))]


async def _own_blocker(group: Group, task: Task, cluster: Cluster) -> Why | None:
    step, cause = task_step(task, task.name), task_cause(task)
    if cause is None or cause.reason == "DependenciesPending":
        return None
    if cause.reason == "Skipped" and task.spec.run_if == "failure":
        return None  # It was skipped because it handles failures, and there was none.
    if cause.reason in ("PropletOffline", "PropletUnhealthy"):
        for device in await offline_devices(group, task.namespace, task.spec, cluster):
            message = f"The device {device.name} is {device.phase.lower()}: {device.detail}"
            return Why([step, device], message, device.advice or step.advice)
    if step.state is State.FAILED:
        where = f" on {name}" if (name := task.status.proplet_name) else ""
        error = task.status.error or cause.message
        return Why([step], f"The task {task.name} {step.phase}{where}: {error}", step.advice)
    return Why.of(step)


async def offline_devices(
    group: Group, namespace: str, spec: TaskSpec, cluster: Cluster
) -> list[Step]:
    """Return the offline devices that could otherwise run the task."""
    proplets = await look_for(cluster.client, group.proplet, namespace, limit=_MOST_PROPLETS) or []
    away = {each.name: each for each in proplets if not Device.of(each).is_ready}
    found = feasible(spec, (Device.of(each).as_if_ready() for each in away.values()))
    return [] if isinstance(found, Blocker) else [proplet_step(away[each.name]) for each in found]
