"""Training jobs as `farshore run` shows them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from farshore.kube.pods import POD, Pod
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import InvalidSpec
from farshore.runtime.progress import PodLog, Runnable, State, Step
from farshore.training.api.job import Job
from farshore.training.plans.layout import Layout
from farshore.training.settings import TrainingSettings

_STATES = {"Running": State.RUNNING, "Succeeded": State.SUCCEEDED, "Failed": State.FAILED}


def runnable(framework: type[Layout[Any]]) -> Runnable[Job[Any]]:
    return Runnable(framework.kind, partial(_describe, framework), [POD])


def _describe(framework: type[Layout[Any]], job: Job[Any], cluster: Cluster) -> Step:
    pods = {pod.name: pod for pod in cluster.cache(POD).owned_by(job)}
    steps = [_describe_pod(job, pods[name]) for name in sorted(pods, key=lambda n: (len(n), n))]
    holding = [each for each in job.status.conditions if each.status == "True"]
    if not holding:
        return Step(job.name, State.WAITING, "Submitted")
    state, blocked = holding[-1], job.status.condition("Blocked")
    plain = state.type in ("Running", "Succeeded")
    detail = blocked.message if blocked else "" if plain else state.message
    log = _log(framework, job, pods)
    return Step(
        job.name, _STATES.get(state.type, State.WAITING), state.type, detail, None, steps, log
    )


def _describe_pod(job: Job[Any], pod: Pod) -> Step:
    name = pod.name.removeprefix(f"{job.name}-")
    if pod.interrupted:
        return Step(name, State.SKIPPED, "Terminating")
    detail = pod.ending.removeprefix("failed").strip(": ") if pod.phase == "Failed" else ""
    return Step(name, _STATES.get(pod.phase, State.WAITING), pod.phase, detail)


def _log(framework: type[Layout[Any]], job: Job[Any], pods: Mapping[str, Pod]) -> PodLog | None:
    try:
        layout = framework(job, TrainingSettings())
    except InvalidSpec:
        return None
    if (slot := layout.rank_zero) is None or (pod := pods.get(slot.name)) is None:
        return None
    main = pod.container(layout.roles[slot.role].main.name)
    # One that waits to be restarted still has the log of its last run.
    if main is None or not (main.state.running or main.state.terminated or main.restart_count):
        return None
    return PodLog(pod.key, main.name, f"{pod.uid}/{main.restart_count}")
