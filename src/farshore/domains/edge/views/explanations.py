"""From a job or round down through its tasks, and theirs, to a device."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from farshore.core.errors import some_of
from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.job import Job, JobPhase
from farshore.domains.edge.api.task import CANCEL, Phase, Task, TaskSpec
from farshore.domains.edge.learning.api import FederatedJob, ParticipantPhase, Round, RoundPhase
from farshore.domains.edge.learning.plans.tasks import task_of
from farshore.domains.edge.plans.causes import Wait
from farshore.domains.edge.plans.job_layout import member_names
from farshore.domains.edge.plans.placement import Device, feasible
from farshore.domains.edge.views import descriptions
from farshore.domains.edge.views.advice import ADVICE
from farshore.domains.edge.views.descriptions import proplet_step, task_cause, task_step
from farshore.kube.objects import Key
from farshore.runtime.cluster import Cluster
from farshore.runtime.lookups import look_for
from farshore.runtime.progress import Named, State, Step, Why

_MOST_PROPLETS = 5000


async def explain_task(group: Group, task: Task, cluster: Cluster) -> Why:
    return await _first_blocker(group, [task], cluster) or Why([task_step(task, task.name)])


async def explain_job(group: Group, job: Job, cluster: Cluster) -> Why:
    step = descriptions.describe_job(group, job, cluster)
    verdict = job.status.condition("Completed")
    if job.status.phase is not JobPhase.COMPLETED and verdict and not step.advice:
        tasks = _tasks(group, job.namespace, member_names(job), cluster)
        if why := await _first_blocker(group, tasks, cluster):
            return why.under(step)
    return Why([step], step.detail, step.advice)


async def explain_federated_job(group: Group, job: FederatedJob, cluster: Cluster) -> Why:
    step, status = descriptions.describe_federated_job(job, cluster), job.status
    reason = ready.reason if (ready := status.condition("Ready")) else ""
    if job.extended:
        return Why([step])
    if reason == "QuorumNotMet" and (selector := job.spec.participant_selector):
        spec = TaskSpec("round", proplet_selector=selector)
        away = await _offline(group, job.namespace, spec, cluster)
        names = f". Not running: {some_of([each.name for each in away])}" if away else ""
        return Why([step, *away[:1]], f"Quorum not met: {step.detail}{names}", step.advice)
    rounds = cluster.cache(group.round).owned_by(job)
    round = next((each for each in rounds if each.number == status.current_round), None)
    if round and reason in ("Running", "RoundFailed"):
        return (await explain_round(group, round, cluster)).under(step)
    return Why([step], step.detail, step.advice)


async def explain_round(group: Group, round: Round, cluster: Cluster) -> Why:
    step = descriptions.describe_training_round(round, cluster)
    step, status = replace(step, about=Named(group.round.name, round.name)), round.status
    own = {task.name: task for task in cluster.cache(group.task).owned_by(round)}

    async def through(*standings: ParticipantPhase) -> Why | None:
        names = [each.proplet_id for each in status.participants if each.status in standings]
        tasks = [task for name in names if (task := task_of(round, own, name))]
        return await _first_blocker(group, tasks, cluster)

    if status.phase is RoundPhase.FAILED:
        below = await through(ParticipantPhase.FAILED)
        return Why([step, *(below.path if below else ())], step.detail, step.advice)
    ready = status.condition("Ready")
    if ready and ready.reason == "InvalidSpec":
        return Why([step], step.detail, step.advice)
    if ready and ready.message.startswith("Trying again"):
        return Why([step], ready.message, ADVICE["StoreUnavailable"])
    if status.phase is RoundPhase.AGGREGATING:
        unended = [task for task in own.values() if task.status.phase.waiting]
        why = await _first_blocker(group, unended, cluster)
        return why.under(step) if why else Why([step])
    if status.phase is RoundPhase.RUNNING and ready:
        if ready.message != "Waiting for updates":
            return Why([step], ready.message, "It is tried again by itself.")
        running = sum(each.status == ParticipantPhase.RUNNING for each in status.participants)
        able, needed = status.updates_received + running, status.updates_required
        if able < needed and (why := await through(ParticipantPhase.PENDING)):
            cause = f"Quorum not met: {needed} updates are needed, and only {able} can come. "
            return Why([step, *why.path], cause + why.cause, why.advice)
    return Why([step])


async def _first_blocker(group: Group, tasks: Iterable[Task], cluster: Cluster) -> Why | None:
    """Depth first and without recursion: a chain of tasks can be a thousand long."""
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
    """The likeliest cause first. One that was cancelled or skipped is mostly a consequence."""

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
    if cause is None or step.state is State.RUNNING or cause.reason == "DependenciesPending":
        return None
    if cause.reason == "Skipped" and task.spec.run_if == "failure":
        return None  # There was no failure to handle.
    if cause.reason == "PropletOffline":
        for device in await _offline(group, task.namespace, task.spec, cluster):
            message = f"The device {device.name} is {device.phase.lower()}: {device.detail}"
            return Why([step, device], message, device.advice or step.advice)
    if step.state is State.FAILED:
        where = f" on {name}" if (name := task.status.proplet_name) else ""
        error = task.status.error or cause.message
        return Why([step], f"The task {task.name} {step.phase}{where}: {error}", step.advice)
    return Why([step], step.detail, step.advice)


async def _offline(group: Group, namespace: str, spec: TaskSpec, cluster: Cluster) -> list[Step]:
    """The devices that would do, if only they ran."""
    proplets = await look_for(cluster.client, group.proplet, namespace, limit=_MOST_PROPLETS) or []
    away = {each.name: each for each in proplets if not Device.of(each).running}
    found = feasible(spec, (replace(Device.of(each), running=True) for each in away.values()))
    return [] if isinstance(found, Wait) else [proplet_step(away[each.name]) for each in found]
