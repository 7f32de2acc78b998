"""Declares the views of the training job kinds."""

from dataclasses import replace
from functools import partial
from typing import Any

from farshore.domains.training.api.job import Job
from farshore.domains.training.plans.layout import Layout
from farshore.domains.training.settings import TrainingSettings
from farshore.domains.training.views.explanations import (
    STATES,
    explain_job,
    pod_log,
    pod_step,
    pods_of,
)
from farshore.domains.training.views.kueue import refuse_if_queued
from farshore.kube.objects import Manifest
from farshore.kube.pods import POD, Pod
from farshore.models.pods import PUBLISH
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import InvalidSpec
from farshore.runtime.progress import PodLog, Runnable, State, Step, Why


def runnable(framework: type[Layout[Any]]) -> Runnable[Job[Any]]:
    async def explain(job: Job[Any], cluster: Cluster) -> Why:
        step = _describe(framework, job, cluster)
        return await explain_job(job, step, pods_of(job, cluster), cluster.client)

    return Runnable(
        framework.kind,
        partial(_describe, framework),
        [POD],
        explain=explain,
        suspend=_suspend,
        check=lambda job: framework.read(job, TrainingSettings()),
    )


def _suspend(job: Job[Any], suspended: bool) -> Manifest:
    refuse_if_queued(job, suspended)
    return {"spec": {"runPolicy": {"suspend": suspended}}}


def _describe(framework: type[Layout[Any]], job: Job[Any], cluster: Cluster) -> Step:
    holding = [each for each in job.status.conditions if each.status == "True"]
    if not holding:
        return Step(job.name, State.WAITING, "Submitted", facts={"Progress": ""})
    try:
        layout = framework.read(job, TrainingSettings())
    except InvalidSpec:
        layout = None
    pods = pods_of(job, cluster)
    logs = {pod.name: _log(layout, pod) for pod in pods} if layout else {}
    state, blocked = holding[-1], job.status.condition("Blocked")
    publishes = PUBLISH in job.metadata.annotations
    plain = state.type == "Running" or (state.type == "Succeeded" and not publishes)
    started = sum(each.active + each.succeeded for each in job.status.replica_statuses.values())
    return Step(
        job.name,
        STATES.get(state.type, State.WAITING),
        state.type,
        blocked.message if blocked else "" if plain else state.message,
        blocker=blocked.blocker if blocked else None,
        steps=[replace(pod_step(job, pod), log=logs.get(pod.name)) for pod in pods],
        log=logs.get(layout.rank_zero.name) if layout and layout.rank_zero else None,
        facts={"Progress": f"{started}/{layout.total} replicas" if layout else ""},
    )


def _log(layout: Layout[Any], pod: Pod) -> PodLog | None:
    if (slot := layout.slots.get(pod.name)) is None:
        return None
    return pod_log(pod, layout.roles[slot.role].main.name)
