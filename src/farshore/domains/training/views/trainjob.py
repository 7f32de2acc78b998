"""The view of a TrainJob. It reads only the job and its pods, as a runtime may be out of reach."""

from dataclasses import replace

from farshore.domains.training.api.trainjob import (
    OUR_MANAGER,
    REPLICATED_JOB_LABEL,
    TRAIN_JOB,
    TrainJob,
)
from farshore.domains.training.plans.layout import MOST_REPLICAS, check_host_name
from farshore.domains.training.plans.trainjob.merge import NODE
from farshore.domains.training.plans.trainjob.snapshot import runtime_kind
from farshore.domains.training.views.explanations import explain_pods, pod_log, pod_step, pods_of
from farshore.domains.training.views.kueue import refuse_if_queued
from farshore.kube.objects import Manifest
from farshore.kube.pods import POD, Pod
from farshore.models.pods import PUBLISH
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import InvalidSpec
from farshore.runtime.progress import PodLog, Runnable, State, Step, Why

_STATES = {"Running": State.RUNNING, "Complete": State.SUCCEEDED, "Failed": State.FAILED}


def _describe(job: TrainJob, cluster: Cluster) -> Step:
    status, pods = job.status, pods_of(job, cluster)
    phase = status.state or status.end or "Submitted"
    logs = {pod.name: _log(pod) for pod in pods}
    first = next((each for each in ("launcher", NODE) if _has_job(job, each)), "")
    plain = () if PUBLISH in job.metadata.annotations else ("Complete",)
    causes = [c.message for c in status.conditions if c.status == "True" and c.type not in plain]
    blocked = status.condition("Blocked")
    started = sum(pod.phase in ("Running", "Succeeded") for pod in pods)
    return Step(
        job.name,
        _STATES.get(phase, State.WAITING),
        phase,
        next(iter(causes), ""),
        blocker=blocked.blocker if blocked else None,
        steps=[replace(_pod_step(job, pod), log=logs[pod.name]) for pod in pods],
        log=logs.get(f"{job.name}-{first}-0-0") if first else next(iter(logs.values()), None),
        facts={"Progress": f"{started}/{len(pods)} pods" if pods else ""},
    )


def _pod_step(job: TrainJob, pod: Pod) -> Step:
    step = pod_step(job, pod)
    # The deadline with which we stop a crashing pod is not why it failed.
    was_stopped = pod.phase == "Failed" and pod.spec.active_deadline_seconds == 1
    return replace(step, detail="It crashed, and was stopped") if was_stopped else step


def _has_job(job: TrainJob, name: str) -> bool:
    return any(each.name == name for each in job.status.jobs_status)


def _log(pod: Pod) -> PodLog | None:
    names = [each.name for each in pod.status.container_statuses]
    usual = (pod.metadata.labels.get(REPLICATED_JOB_LABEL, ""), NODE, *names)
    return pod_log(pod, next((each for each in usual if each in names), ""))


async def _explain(job: TrainJob, cluster: Cluster) -> Why:
    step = _describe(job, cluster)
    if job.spec.managed_by != OUR_MANAGER:
        return Why([step], f"It is left to {job.spec.managed_by}", "Ask that controller.")
    return await explain_pods(job, job.status, step, pods_of(job, cluster), cluster.client)


def _suspend(job: TrainJob, suspended: bool) -> Manifest:
    refuse_if_queued(job, suspended)
    return {"spec": {"suspend": suspended}}


def _check(job: TrainJob) -> None:
    """Check what can be told without the runtime."""
    if runtime_kind(job) is None:
        raise InvalidSpec("spec.runtimeRef must name a TrainingRuntime or ClusterTrainingRuntime")
    if (nodes := job.spec.trainer.num_nodes or 1) > MOST_REPLICAS:
        raise InvalidSpec(f"spec.trainer.numNodes makes more than {MOST_REPLICAS:,} pods")
    check_host_name(f"{job.name}-{NODE}-0-{nodes - 1}", "spec.trainer", "pod")


TRAIN_JOB_VIEW = Runnable(
    TRAIN_JOB, _describe, [POD], explain=_explain, suspend=_suspend, check=_check
)
