"""The stages of a round with differential privacy: train until the deadline, and be charged."""

from datetime import datetime

from msgspec.structs import replace

from farshore.domains.edge.learning.api.round import Round, RoundPhase, RoundStatus
from farshore.domains.edge.learning.plans.privacy import charge_id
from farshore.domains.edge.learning.plans.stages.common import (
    OPEN,
    ObservedRound,
    aggregating,
    closed,
    collecting,
    creation_blocker,
    creations,
    deadline_of,
    inspections_due,
    lost_payload,
    next_alarm,
    paced,
    participants_of,
    plan_failure,
    store_trouble,
    uninspected,
    updated,
    waiting,
)
from farshore.runtime.plan import Plan


def train_all(round: Round, seen: ObservedRound, now: datetime) -> Plan | RoundStatus:
    """Take every update that meets the deadline, even if that is none.

    Whether a model is released must not depend on who has answered.
    """
    if round.status.phase is RoundPhase.AGGREGATING:
        return round.status
    participants = [updated(round, each, seen, now) for each in participants_of(round)]
    received = sum(each.update_received for each in participants)
    status = collecting(round, participants, received, len(participants), now)
    unfinished = [each for each in participants if each.status in OPEN]
    deadline, inspect = deadline_of(round, seen, now), uninspected(round, seen, unfinished)
    if lost := lost_payload(seen, seen.tasks.values()):
        return plan_failure(status, "PayloadMissing", lost, now)
    is_late = round.spec.timeout_seconds and now >= deadline
    if not unfinished or (is_late and seen.caught_up and not inspect.updates):
        final = tuple(closed(each, each.layout) for each in participants)
        return Plan(aggregating(replace(status, participants=final), now))
    creates = creations(round, seen, [each.proplet_id for each in unfinished], evaluate=False)
    blocker = creation_blocker(round, seen, creates) or store_trouble(inspect, seen, now)
    status, due = paced(round.status, waiting(status, blocker, now), now)
    alarm = next_alarm(round, seen, now, deadline, due)
    return Plan(status, creates, inspections_due(inspect, seen), wake_at=alarm)


def require_noise(round: Round, seen: ObservedRound, now: datetime) -> Plan | RoundStatus:
    """No edit of a round can make it release a model that its job's account does not cover."""
    if seen.charged_round is not None and not round.spec.differential:
        message = "Its job has differential privacy, so the round needs spec.privacy.differential"
        return plan_failure(round.status, "InvalidSpec", message, now)
    return round.status


def await_charge(round: Round, seen: ObservedRound, now: datetime) -> Plan | RoundStatus:
    """No noise is drawn until the job's account has this round on record."""
    if round.status.aggregated_model_ref or seen.charged_round == charge_id(round):
        return round.status
    if round.owner is None or round.metadata.generation > 1:
        message = "Only a job's own round, unedited, can have differential privacy"
        return plan_failure(round.status, "InvalidSpec", message, now)
    return Plan(round.status)
