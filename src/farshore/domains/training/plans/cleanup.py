"""Plans the cleanup of a job that has ended."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from farshore.domains.training.api.job import Cause, Job
from farshore.domains.training.api.pod import running_by_type
from farshore.domains.training.plans import companions
from farshore.domains.training.plans.deadlines import later
from farshore.domains.training.plans.events import Count
from farshore.domains.training.plans.observed import ObservedJob
from farshore.kube.kinds import SERVICE
from farshore.kube.pods import POD, Pod
from farshore.runtime.plan import THEN, Delete, Effect, Event, Patch, Plan


def plan_cleanup(job: Job[Any], seen: ObservedJob, now: datetime) -> Plan:
    assert job.status.verdict
    # The replaced operator left some jobs without one, and so never deleted them.
    ended = job.status.completion_time or job.status.verdict.last_transition_time
    expiry = later(ended, job.spec.run_policy.ttl_seconds_after_finished)
    if expiry and now >= expiry:
        refused = any(each.error for each in seen.outcomes)
        event = Event("SuccessfulDeleteJob", "The job's time to live is over", warning=False)
        deletion = [Delete(seen.framework.kind, job), THEN, Count("deleted", job)]
        return Plan(effects=deletion, events=[] if refused else [event])
    effects = [*_clean_up(job, seen), *companions.release(seen)]
    # Kueue takes a job with no active pod to have stopped.
    running = running_by_type(seen.pods.values())
    counts = {
        role: replace(count, active=min(count.active, running[role.lower()]))
        for role, count in job.status.replica_statuses.items()
    }
    return Plan(
        replace(job.status, completion_time=ended, replica_statuses=counts), effects, wake_at=expiry
    )


def has_crashed(pod: Pod) -> bool:
    return any(each.restart_count for each in pod.containers)


def stop_pods(pods: Iterable[Pod]) -> list[Effect]:
    """The kubelet stops a pod that is past its deadline, and keeps its logs."""
    stop = {"spec": {"activeDeadlineSeconds": 1}}
    return [Patch(POD, pod, stop) for pod in pods if pod.spec.active_deadline_seconds != 1]


def _clean_up(job: Job[Any], seen: ObservedJob) -> list[Effect]:
    policy = job.spec.clean_policy or seen.settings.default_clean_pod_policy
    alive = [pod for pod in seen.pods.values() if not (pod.ended or pod.deleting)]
    if policy not in ("Running", "All"):
        if job.status.failure_cause == Cause.BACKOFF_LIMIT:  # The kubelet would restart them.
            return stop_pods(pod for pod in alive if has_crashed(pod))
        if job.status.failure_cause not in (Cause.DEADLINE, Cause.INVALID_SPEC):
            return []
        if job.spec.clean_policy == "None":
            return stop_pods(alive)
    kept = {name for name, pod in seen.pods.items() if pod.ended and policy != "All"}
    return [
        Delete(kind, each)
        for kind, children in ((POD, seen.pods), (SERVICE, seen.services))
        for name, each in children.items()
        if name not in kept and not each.deleting
    ]
