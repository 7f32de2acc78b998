"""Suspends a job by deleting its pods, and resumes it from the start."""

from datetime import datetime

from msgspec.structs import replace

from farshore.domains.training.api.job import JobStatus, ReplicaStatus
from farshore.domains.training.api.pod import running_by_type
from farshore.domains.training.plans import companions
from farshore.domains.training.plans.conditions import entered, halted
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.plans.pods import discarded
from farshore.kube.kinds import SERVICE
from farshore.kube.pods import POD
from farshore.runtime.plan import Delete, Plan


def plan_suspension(status: JobStatus, seen: ObservedJob, now: datetime) -> Plan:
    reason = f"{seen.framework.kind.name}Suspended"
    status = entered(halted(status, now, reason), "Suspended", reason, "The job is suspended", now)
    # Kueue gives the quota to another job when none is active.
    active = running_by_type(seen.pods.values())
    counts = {
        role: ReplicaStatus(active[role.lower()], selector=count.selector)
        for role, count in status.replica_statuses.items()
    }
    # Succeeded pods are deleted too, since a resumed job needs all its ranks again.
    records = {name: discarded(pod) for name, pod in seen.pods.items()}
    removals = [
        *(Delete(POD, pod) for pod in seen.pods.values() if not pod.deleting),
        *(Delete(SERVICE, each) for each in seen.services.values() if not each.deleting),
        *companions.release(seen),
    ]
    return Plan(replace(status, replica_statuses=counts, pods=records), after=removals)


def resumed(status: JobStatus, kind: str, now: datetime) -> JobStatus:
    status = entered(status, "Suspended", f"{kind}Resumed", "The job is resumed", now, holds=False)
    return replace(status, start_time=None)
