"""Fills an asynchronous round with the updates that its job's tasks have made.

A round lists each task that it takes, by UID. The job deletes those tasks before it opens the next
round, which is why no update is used twice.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from farshore.domains.edge.api.task import Phase, Task
from farshore.domains.edge.learning.api.round import Participant, ParticipantPhase, Round
from farshore.domains.edge.learning.plans.inspection import (
    Inspections,
    Submission,
    failed,
    inspected,
)
from farshore.domains.edge.learning.plans.tasks import round_number_of
from farshore.kube.objects import ObjectReference

EXHAUSTED = "farshore/exhausted"
"""The job puts this annotation on a round for which no device is left to make an update."""


def taken_uids(participants: Iterable[Participant]) -> set[str]:
    return {each.task_ref.uid for each in participants if each.task_ref}


def fill(
    round: Round, tasks: Iterable[Task], inspections: Inspections, goal: int
) -> tuple[list[Participant], list[Submission]]:
    """Take ended tasks, oldest first. Return the participants, and the updates to check next."""
    participants, unchecked = list(round.status.participants), []
    taken, room = taken_uids(participants), goal - sum(p.update_received for p in participants)
    ended = [t for t in tasks if t.status.phase.ended and not (t.deleting or t.uid in taken)]
    for task in sorted(ended, key=lambda each: (each.status.finished_at, each.name)):
        if room <= 0:
            break
        staleness = max(0, round.number - round_number_of(task))
        model_ref = task.spec.training.model_ref if task.spec.training else ""
        participant = Participant(
            task.spec.proplet_selector.proplet_id,
            ObjectReference(name=task.name, namespace=task.namespace, uid=task.uid),
            staleness=staleness,
        )
        if task.status.phase is not Phase.COMPLETED:
            participants.append(failed(participant, task))
        elif staleness > (limit := round.spec.max_staleness or 0):
            message = f"Its update is {staleness} rounds old, and maxStaleness is {limit}"
            status, timing = ParticipantPhase.STALE, task.status.timing
            participants.append(replace(participant, status=status, message=message, timing=timing))
        elif task.uid in inspections:
            participant = inspected(participant, task, inspections[task.uid])
            participants.append(replace(participant, model_ref=model_ref))
            room -= participant.update_received
        else:
            unchecked.append(Submission(task.uid, task.status.results_ref, model_ref, staleness))
            room -= 1
    return participants, unchecked
