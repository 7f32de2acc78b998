"""When a job has succeeded, and which failed replicas it can do without."""

import math
from typing import Any

from farshore.domains.training.plans.layout import Goal, Layout, Slot
from farshore.domains.training.plans.pods import PodClassification


def has_succeeded(layout: Layout[Any], classified: PodClassification) -> bool:
    return bool(layout.slots) and all(
        sum(slot in classified.succeeded for slot in goal.slots) >= goal.needed
        for goal in _goals(layout)
    )


def dispensable(layout: Layout[Any], classified: PodClassification, dead: list[Slot]) -> list[Slot]:
    """Return the permanently failed replicas whose loss does not fail the job."""
    if share := _share(layout):
        workers = [slot for slot in dead if slot.role == "Worker"]
        return workers if len(share.slots) - len(workers) >= share.needed else []
    over = {*classified.succeeded, *dead}
    if over.issuperset(layout.of(layout.lead)):
        return []  # None is left that could still succeed.
    return [slot for slot in dead if layout.may_fail(slot.role)]


def _goals(layout: Layout[Any]) -> list[Goal]:
    if (share := _share(layout)) is None:
        return [layout.goal()]
    return [share] if layout.lead == "Worker" else [share, layout.goal()]


def _share(layout: Layout[Any]) -> Goal | None:
    policy = layout.spec.run_policy.success_policy or layout.default_success_policy
    workers = layout.of("Worker")
    if policy == "Default" or not workers:
        return None
    if policy.endswith("%"):
        return Goal(workers, math.ceil(len(workers) * int(policy[:-1]) / 100))
    return Goal(workers, 1) if policy == "AnyWorker" else Goal.all_of(workers)
