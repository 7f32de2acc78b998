"""The part of a plan that keeps a running job's pods in place, for every kind of job."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from farshore.domains.training.plans.creation import plan_creation, plan_removals
from farshore.domains.training.plans.events import Count
from farshore.domains.training.plans.layout import Layout
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.plans.pods import PodClassification
from farshore.domains.training.plans.restart_policy import RestartDecision
from farshore.kube.objects import Object
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Create, Event, Plan


@dataclass(frozen=True)
class PodsPlan:
    plan: Plan
    """It has no status, which each kind writes in its own way."""
    blocker: Blocker | None
    retry_time: datetime | None


def plan_pods(
    job: Object,
    layout: Layout[Any],
    classified: PodClassification,
    decision: RestartDecision,
    seen: ObservedJob,
    now: datetime,
    *,
    retry_time: datetime | None,
    deadline: datetime | None,
    restart_reason: str,
    before: Sequence[Create] = (),
) -> PodsPlan:
    """Delete the pods that are replaced, and create the missing ones once any pause is over."""
    retry_time = now + decision.pause if decision.pause else retry_time
    retry_time = retry_time if retry_time and retry_time > now else None
    # A restart is stored in status before the first pod is created for it.
    paused = bool(decision.restart or retry_time)
    creation = plan_creation(layout, classified, seen, now, paused=paused, before=before)
    restarts = [decision.restart] if decision.restart else []
    plan = Plan(
        effects=creation.effects,
        after=[
            *plan_removals(layout, classified, seen),
            *(Count("restarted", job) for _ in restarts),
        ],
        events=[Event(restart_reason, why) for why in restarts],
        wake_at=min(filter(None, (deadline, retry_time, creation.wake_at)), default=None),
    )
    return PodsPlan(plan, creation.blocker, retry_time)
