"""Judges a TrainJob's Jobs by their pods, and applies the success and failure policies."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from farshore.domains.training.api.job import BATCH_BACKOFF_LIMIT
from farshore.domains.training.api.trainjob import JobsStatus
from farshore.domains.training.plans.pods import PodClassification
from farshore.domains.training.plans.trainjob.checks import FAIL, RESTART, RESTART_UNCOUNTED
from farshore.domains.training.plans.trainjob.layout import TrainJobLayout
from farshore.kube.pods import Pod
from farshore.runtime.blocker import Blocker, Subject

_REASON = "BackoffLimitExceeded"


@dataclass(frozen=True)
class FailedJob:
    role: str
    pod: str
    message: str


def succeeded_roles(layout: TrainJobLayout, classified: PodClassification) -> set[str]:
    """Return the Jobs whose pods have all succeeded. A Job without pods is one of them."""
    counts = Counter(slot.role for slot in classified.succeeded)
    return {role for role in layout.roles if counts[role] == layout.count(role)}


def is_complete(layout: TrainJobLayout, classified: PodClassification) -> bool:
    policy, done = layout.jobset.success_policy, succeeded_roles(layout, classified)
    targets = (policy and policy.target_replicated_jobs) or layout.jobs
    results = [
        role in done
        for role, job in layout.job_of.items()
        if job.name in targets and layout.count(role)
    ]
    return any(results) and (all(results) or bool(policy and policy.operator == "Any"))


def count_failures(layout: TrainJobLayout, classified: PodClassification) -> dict[str, int]:
    """Add the pods that have just failed. One that the cluster ended costs no retry."""
    new = Counter(slot.role for slot, pod in classified.failed.items() if not pod.disrupted)
    return dict(Counter(layout.train_job.status.failed_pods) + new)


def failed_jobs(
    layout: TrainJobLayout, classified: PodClassification, failures: Mapping[str, int]
) -> list[FailedJob]:
    found = []
    for role, job in layout.job_of.items():
        given = job.source.template.spec.backoff_limit
        limit = BATCH_BACKOFF_LIMIT if given is None else given
        head = f"The job {job.name} has reached its backoff limit of {limit}"
        dead = [(s.name, pod) for s, pod in classified.failed.items() if s.role == role]
        records = ((s.name, classified.records.get(s.name)) for s in layout.of(role))
        restarts = Counter({name: each.restarts for name, each in records if each})
        if dead and failures.get(role, 0) > limit:
            name, pod = min(dead, key=lambda each: each[1].disrupted)
            found.append(FailedJob(role, name, f"{head}: {name} {pod.ending}"))
        elif layout.roles[role].restart_policy != "Never" and restarts.total() >= max(limit, 1):
            name = restarts.most_common(1)[0][0]
            found.append(FailedJob(role, name, f"{head}: {name} crashed"))
    return found


def judge(layout: TrainJobLayout, failed: list[FailedJob]) -> Blocker | bool:
    """Return why the TrainJob fails, or else whether its restart counts against maxRestarts."""
    policy, action, cause = layout.jobset.failure_policy, RESTART, failed[0]
    for rule in policy.failure_rules if policy else ():
        targets = rule.target_replicated_jobs or layout.jobs
        matching = [each for each in failed if layout.job_of[each.role].name in targets]
        if matching and _REASON in (rule.on_job_failure_reasons or [_REASON]):
            action, cause = rule.action, matching[0]
            break
    if policy is None:
        reason = "FailedJobs"
    elif action == FAIL:
        reason = "FailJobSetFailurePolicyAction"
    elif action == RESTART and layout.train_job.status.restart_count >= policy.max_restarts:
        reason = "ReachedMaxRestarts"
    else:
        return action != RESTART_UNCOUNTED
    return Blocker.terminal(reason, cause.message, Subject("Pod", cause.pod))


def jobs_status(
    layout: TrainJobLayout,
    classified: PodClassification,
    live: Collection[str],
    failed: Collection[str] = (),
) -> tuple[JobsStatus, ...]:
    """Count Jobs, not pods, as Kueue and the SDK expect."""
    done, suspended = succeeded_roles(layout, classified), layout.train_job.spec.suspend
    ready = {*classified.ready, *classified.succeeded}
    counts = []
    for job in layout.jobs.values():
        roles = layout.roles_of(job)
        open_ = [layout.of(role) for role in roles if role not in done and role not in failed]
        counts.append(
            JobsStatus(
                job.name,
                active=sum(any(s.name in live for s in slots) for slots in open_),
                ready=0 if suspended else sum(map(ready.issuperset, open_)),
                succeeded=sum(role in done for role in roles),
                failed=sum(role in failed for role in roles),
                suspended=len(open_) if suspended else 0,
            )
        )
    return tuple(counts)


def live(pods: Mapping[str, Pod]) -> set[str]:
    """Return the names of the pods that use quota, which a terminating pod still does."""
    return {name for name, pod in pods.items() if not pod.ended}
