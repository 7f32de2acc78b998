"""The PropellerJob controller."""

from collections.abc import Sequence

from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.job import Job, JobPhase
from farshore.domains.edge.plans.children import min_interval_for
from farshore.domains.edge.plans.job import ObservedJob, plan_job, refuse_job
from farshore.domains.edge.plans.job_layout import member_names
from farshore.domains.edge.settings import EdgeSettings
from farshore.kube.objects import Key
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, watching
from farshore.runtime.plan import Outcome


def job_controller(
    cluster: Cluster, group: Group, settings: EdgeSettings
) -> Controller[Job, ObservedJob]:
    jobs, tasks = cluster.cache(group.job), cluster.cache(group.task)
    # Index by name, not owner: a job also watches its taskRefs and tasks that take its names.
    by_member = jobs.index(member_keys)

    async def observe(job: Job, outcomes: Sequence[Outcome]) -> ObservedJob:
        found = {key.name: task for key in member_keys(job) if (task := tasks.get(key))}
        return ObservedJob(group, found, outcomes, settings.finished_ttl)

    return Controller(
        name=group.controller_name(group.job),
        objects=jobs,
        triggers=[watching(tasks, lambda task: by_member.keys(task.key))],
        observe=observe,
        plan=plan_job,
        refuse=refuse_job,
        min_interval=_min_interval,
    )


def _min_interval(job: Job) -> float:
    """Return the pause between passes. A sequential job has none, as its next task waits."""
    return 0 if job.spec.execution_mode == "sequential" else min_interval_for(job.status.task_count)


def member_keys(job: Job) -> list[Key]:
    if job.status.phase is JobPhase.COMPLETED:
        return []
    return [Key(job.namespace, name) for name in member_names(job)]
