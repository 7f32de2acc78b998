"""The stage in which each participant gets a message, and its reply is stored unread."""

from datetime import datetime

from msgspec.structs import replace

from farshore.domains.edge.api.task import Phase
from farshore.domains.edge.learning.api.round import (
    Participant,
    ParticipantPhase,
    Round,
    RoundStatus,
)
from farshore.domains.edge.learning.plans.stages.common import (
    OPEN,
    ObservedRound,
    causes_of,
    collecting,
    creation_blocker,
    creations,
    deadline_of,
    lost_payload,
    next_alarm,
    paced,
    participants_of,
    plan_failure,
    updated,
    waiting,
)
from farshore.domains.edge.learning.plans.tasks import (
    task_of,
)
from farshore.runtime.plan import (
    Plan,
)


def exchange(round: Round, seen: ObservedRound, now: datetime) -> Plan | RoundStatus:
    participants = [_replied(round, each, seen, now) for each in participants_of(round)]
    received = sum(each.update_received for each in participants)
    status = collecting(round, participants, received, len(participants), now)
    unfinished = [each.proplet_id for each in participants if each.status in OPEN]
    deadline = deadline_of(round, seen, now)
    is_over = bool(round.spec.timeout_seconds) and now >= deadline and seen.caught_up
    if lost := lost_payload(seen, seen.tasks.values()):
        return plan_failure(status, "PayloadMissing", lost, now)
    if received and (is_over or not unfinished):
        return status
    # Flower would go on without any reply, and end with a model that nobody has trained.
    if not unfinished:
        message = f"No device replied. {causes_of(participants)}"
        return plan_failure(status, "InsufficientUpdates", message, now)
    if is_over:
        message = (
            f"No device replied within {round.spec.timeout_seconds} s. {causes_of(participants)}"
        )
        return plan_failure(status, "Timeout", message.strip(), now)

    creates = creations(round, seen, unfinished, evaluate=False)
    status = waiting(status, creation_blocker(round, seen, creates), now)
    status, due = paced(round.status, status, now)
    return Plan(status, creates, wake_at=next_alarm(round, seen, now, deadline, due))


def _replied(
    round: Round, participant: Participant, seen: ObservedRound, now: datetime
) -> Participant:
    task = task_of(round, seen.tasks, participant.proplet_id)
    participant = updated(round, participant, seen, now)
    if participant.status not in OPEN or task is None or task.status.phase is not Phase.COMPLETED:
        return participant
    return replace(
        participant,
        status=ParticipantPhase.COMPLETED,
        update_received=True,
        message=None,
        update_ref=task.status.results_ref,
        timing=task.status.timing,
    )
