"""Decides whether a replica's failure is ignored, restarts pods, or fails the job."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from farshore.core.errors import some_of
from farshore.domains.training.api.job import Cause
from farshore.domains.training.plans.layout import Layout, Slot
from farshore.domains.training.plans.pods import PodClassification, discarded
from farshore.domains.training.plans.success_policy import dispensable
from farshore.kube.pods import Pod
from farshore.runtime.blocker import Blocker, Subject

_FIRST_SIGNAL_CODE = 128
_LONGEST_PAUSE = 60


@dataclass(frozen=True)
class RestartDecision:
    restart_count: int
    failure: Blocker | None = None
    restart: str = ""
    """Why pods are replaced, if any are."""
    replaced: tuple[Slot, ...] = ()
    pause: timedelta | None = None


def decide_restart(layout: Layout[Any], classified: PodClassification) -> RestartDecision:
    retried = {
        slot: pod for slot, pod in classified.failed.items() if _is_retried(layout, slot, pod)
    }
    crashed = classified.crashed if layout.restarts_group else []
    whole_group = layout.restarts_group and bool(retried or classified.lost or crashed)
    dead = [slot for slot in classified.failed if slot not in retried]
    if whole_group:  # A rank that loses a peer exits with a low code, through no fault of its own.
        dead = [slot for slot in dead if layout.roles[slot.role].restart_policy == "Never"]
    count = layout.job.status.restart_count + classified.restarts
    spared = {
        slot
        for slot in dispensable(layout, classified, dead)
        if not layout.is_fatal(slot, classified.failed[slot])
    }
    if fatal := [slot for slot in dead if slot not in spared]:
        causes = [f"{slot.name} {classified.failed[slot].ending}" for slot in fatal]
        return RestartDecision(
            count,
            Blocker.terminal(Cause.POD_FAILED, some_of(causes, 3), Subject("Pod", fatal[0].name)),
        )

    faults = sum(not pod.disrupted for pod in retried.values())
    if whole_group:
        disrupted = classified.lost or faults < len(retried)
        faults = 0 if disrupted else min(faults, 1)
    count += faults
    causes = [
        *(f"{slot.name} was deleted" for slot in classified.lost),
        *(f"{slot.name} {pod.ending}" for slot, pod in retried.items()),
    ]
    crashes = [f"{slot.name} crashed" for slot in classified.crashed]
    limit = layout.backoff_limit
    if limit is not None and count >= layout.failures_that_end(limit):
        last = f": {some_of(causes + crashes, 3)}" if causes or crashes else ""
        message = f"The job has reached its backoff limit of {limit}{last}"
        return RestartDecision(count, Blocker.terminal(Cause.BACKOFF_LIMIT, message))

    pause = pause_after(count) if faults else None
    if whole_group:
        message = f"All pods are replaced, because {some_of(causes + crashes, 3)}"
        return RestartDecision(count, None, message, tuple(layout.slots.values()), pause)
    return RestartDecision(count, None, some_of(causes, 3), tuple(retried), pause)


def pause_after(failures: int) -> timedelta:
    return timedelta(seconds=min(2 ** min(failures - 1, 6), _LONGEST_PAUSE))


def without_replaced(
    classified: PodClassification, decision: RestartDecision, pods: Mapping[str, Pod]
) -> PodClassification:
    gone = set(decision.replaced)
    names = {slot.name for slot in gone}
    kept = {name: record for name, record in classified.records.items() if name not in names}
    return replace(
        classified,
        records=kept | {name: discarded(pod) for name, pod in pods.items() if name in names},
        running=[slot for slot in classified.running if slot not in gone],
        ready=classified.ready - gone,
        succeeded=classified.succeeded - gone,
        failed={slot: pod for slot, pod in classified.failed.items() if slot not in gone},
    )


def _is_retried(layout: Layout[Any], slot: Slot, pod: Pod) -> bool:
    role = layout.roles[slot.role]
    if role.restart_policy == "ExitCode" and not pod.disrupted:
        code = pod.exit_code(role.main.name)
        return code is None or code >= _FIRST_SIGNAL_CODE
    return role.restart_policy != "Never" or layout.is_always_retried(slot.role)
