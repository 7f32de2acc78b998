"""Events and counters. Each follows from a change of status or from an effect's outcome.

So each comes once per transition, however often a job is looked at and by whichever process.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from farshore.core.errors import some_of
from farshore.domains.training.api.job import Cause, JobStatus, PodOutcome
from farshore.domains.training.plans.layout import Layout
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.plans.pods import PodClassification
from farshore.kube.errors import ApiError
from farshore.kube.objects import Key, Object
from farshore.runtime.plan import Create, Delete, Effect, Event, Outcome

Tally = Literal["created", "deleted", "successful", "failed", "restarted"]

_COUNTED: dict[str, Tally] = {
    "Created": "created",
    "Succeeded": "successful",
    "Complete": "successful",
    "Failed": "failed",
}
_ANNOUNCED = ("Suspended", "Succeeded", "Complete", "Failed", "Blocked")


@dataclass(frozen=True)
class Count(Effect):
    is_bookkeeping = True

    counter: Tally
    job: Object = field(repr=False)

    def __str__(self) -> str:
        return f"count {self.counter}"


def transition_counts(job: Object, old: JobStatus, new: JobStatus) -> list[Count]:
    entered = (type for type in _COUNTED if new.holds(type) and not old.holds(type))
    return [Count(_COUNTED[type], job) for type in entered]


def transition_events(old: JobStatus, new: JobStatus) -> list[Event]:
    events = []
    for each in new.conditions:
        before = old.condition(each.type)
        if each.type in _ANNOUNCED and (before is None or before.reason != each.reason):
            invalid = new.failure_cause is Cause.INVALID_SPEC and each.type == "Failed"
            reason = f"{each.reason}Validation" if invalid else each.reason
            troubled = each.type in ("Failed", "Blocked") and each.reason != "Queued"
            events.append(Event(reason, each.message, warning=troubled))
    return events


def outcome_events(outcomes: Sequence[Outcome], *, ended: bool) -> list[Event]:
    """Return one Event for each sort of effect. A refused creation is a condition instead."""
    done: dict[tuple[str, str], list[str]] = defaultdict(list)
    refused: dict[str, str] = {}
    for outcome in outcomes:
        match outcome.effect, outcome.error:
            case Create(kind, manifest), None if kind.name in ("Pod", "Service"):
                done["Create", kind.name].append(Key.of(manifest).name)
            case Delete(kind, seen), None if kind.name in ("Pod", "Service", "PodGroup"):
                done["Delete", kind.name].append(seen.name)
            case Delete(kind, _), ApiError() as error if outcome.fault:
                what = "Job" if kind.name.endswith("Job") else kind.name
                refused.setdefault(f"FailedDelete{what}", str(error))
    events = [
        Event(f"Successful{verb}{kind}", f"{verb}d {kind}: {some_of(names)}", warning=False)
        for (verb, kind), names in done.items()
    ]
    if ended and ("Delete", "PodGroup") in done:
        events.append(Event("JobTerminated", "The job has ended", warning=False))
    return events + [Event(reason, message) for reason, message in refused.items()]


def exit_events(
    layout: Layout[Any], classified: PodClassification, seen: ObservedJob
) -> list[Event]:
    """Return Events for the pods that have ended since the last pass."""
    known = layout.job.status.pods
    codes, evicted = [], []
    for slot in sorted((*classified.succeeded, *classified.failed), key=lambda slot: slot.name):
        if slot.name not in known or known[slot.name].fate is PodOutcome.STARTED:
            pod = seen.pods[slot.name]
            if (code := pod.exit_code(layout.roles[slot.role].main.name)) is not None:
                codes.append(f"{slot.name} exited with code {code}")
            if pod.status.reason == "Evicted":
                evicted.append(f"{slot.name} was evicted")
    events = [Event("ExitedWithCode", some_of(codes), warning=False)] if codes else []
    return events + ([Event(f"{layout.kind.name}Evicted", some_of(evicted))] if evicted else [])
