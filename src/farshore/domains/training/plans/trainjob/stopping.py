"""Stops the pods of a TrainJob that is suspended or has ended."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from farshore.domains.training.api.job import PodOutcome
from farshore.domains.training.api.trainjob import (
    JOB_INDEX_LABEL,
    REPLICATED_JOB_LABEL,
    JobsStatus,
    TrainJob,
    TrainJobStatus,
)
from farshore.domains.training.plans import companions
from farshore.domains.training.plans.cleanup import has_crashed, stop_pods
from farshore.domains.training.plans.deadlines import later
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.plans.pods import classify_pods, discarded
from farshore.domains.training.plans.trainjob.layout import TrainJobLayout
from farshore.domains.training.plans.trainjob.snapshot import ObservedTrainJob, runtime_of
from farshore.domains.training.plans.trainjob.verdicts import succeeded_roles
from farshore.kube.kinds import SERVICE
from farshore.kube.pods import POD, Pod
from farshore.runtime.plan import Delete, Effect, InvalidSpec, Plan


def plan_suspension(
    status: TrainJobStatus, layout: TrainJobLayout | None, seen: ObservedJob
) -> Plan:
    """A Job that has succeeded stays so. Any other needs all its ranks again when it resumes."""
    if layout is None:
        kept = {k: each for k, each in status.pods.items() if each.fate is PodOutcome.SUCCEEDED}
    else:
        classified = classify_pods(layout, seen.pods)
        done = succeeded_roles(layout, classified)
        kept = {s.name: classified.records[s.name] for s in classified.succeeded if s.role in done}
    leaving = {name: pod for name, pod in seen.pods.items() if name not in kept}
    records = kept | {name: discarded(pod) for name, pod in leaving.items()}
    removals = [Delete(POD, pod) for pod in leaving.values() if not pod.deleting]
    counts = _with_active(status.jobs_status, seen.pods.values())
    status = replace(status, pods=records, jobs_status=counts)
    return Plan(status, after=[*removals, *companions.release(seen)])


def plan_end(job: TrainJob, seen: ObservedTrainJob, now: datetime) -> Plan:
    status, children, expiry = job.status, seen.children, None
    with suppress(InvalidSpec):
        if runtime := runtime_of(seen):
            life = runtime.template.spec.ttl_seconds_after_finished
            expiry = later(status.completion_time, life)
    expired = expiry is not None and now >= expiry
    effects: list[Effect] = [*companions.release(children)]
    for pod in (each for each in children.pods.values() if not each.deleting):
        if expired or not (pod.ended or (status.holds("Failed") and has_crashed(pod))):
            effects.append(Delete(POD, pod))
        elif not pod.ended:
            effects += stop_pods([pod])
    if expired:
        effects += [Delete(SERVICE, s) for s in children.services.values() if not s.deleting]
    live = _with_active(status.jobs_status, children.pods.values())
    counts = tuple(
        replace(old, active=min(old.active, new.active))
        for old, new in zip(status.jobs_status, live, strict=True)
    )
    return Plan(replace(status, jobs_status=counts), effects, wake_at=None if expired else expiry)


def _with_active(counts: Iterable[JobsStatus], pods: Iterable[Pod]) -> tuple[JobsStatus, ...]:
    """Count the Jobs that have a live pod. Kueue frees their quota only once there is none."""
    labels = (pod.metadata.labels for pod in pods if not pod.ended)
    live = {(each.get(REPLICATED_JOB_LABEL), each.get(JOB_INDEX_LABEL)) for each in labels}
    return tuple(
        replace(each, active=sum(name == each.name for name, _ in live)) for each in counts
    )
