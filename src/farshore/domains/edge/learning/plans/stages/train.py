"""The stage in which a round's participants train, until enough good updates are in."""

from collections import Counter
from datetime import datetime

from msgspec.structs import replace

from farshore.core.errors import counted, some_of
from farshore.domains.edge.learning.api.round import (
    ParticipantPhase,
    Round,
    RoundPhase,
    RoundStatus,
)
from farshore.domains.edge.learning.plans.quorum import check_quorum, minimum_updates
from farshore.domains.edge.learning.plans.stages.common import (
    OPEN,
    ObservedRound,
    aggregating,
    causes_of,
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
from farshore.runtime.plan import (
    Plan,
)


def train(round: Round, seen: ObservedRound, now: datetime) -> Plan | RoundStatus:
    if round.status.phase is RoundPhase.AGGREGATING:
        return round.status
    required = check_quorum(round.spec, round.spec.participants)
    minimum = minimum_updates(round.spec, required)
    participants = [updated(round, each, seen, now) for each in participants_of(round)]
    # Without a model of ours to compare with, the shape that most updates share is the right one.
    layouts = Counter(each.layout for each in participants if each.update_received)
    layout, received = max(layouts.items(), key=lambda pair: pair[1], default=(None, 0))
    status = collecting(round, participants, received, required, now)
    unfinished = [each for each in participants if each.status in OPEN]
    deadline = deadline_of(round, seen, now)
    inspect = uninspected(round, seen, unfinished)
    # An update that has come counts, however long it takes to store and read.
    has_all = seen.caught_up and not inspect.updates
    is_over = bool(round.spec.timeout_seconds) and now >= deadline and has_all
    # A device with no samples counts towards k only once no real update can take its place.
    answered = received + sum(each.status == ParticipantPhase.SKIPPED for each in participants)
    if received >= required or (received and answered >= minimum and (is_over or not unfinished)):
        final = tuple(closed(each, layout) for each in participants)
        return Plan(aggregating(replace(status, participants=final), now))

    if lost := lost_payload(seen, seen.tasks.values()):
        return plan_failure(status, "PayloadMissing", lost, now)
    if all(each.status == ParticipantPhase.SKIPPED for each in participants):
        return plan_failure(status, "InsufficientUpdates", "No participant has any samples", now)
    if answered + len(unfinished) < minimum or not unfinished:
        causes = causes_of(each for each in participants if each.status not in OPEN)
        message = f"It cannot get the {counted(minimum, 'update')} that it needs. "
        message += causes or "Their shapes differ"
        return plan_failure(status, "InsufficientUpdates", message, now)
    if is_over:
        late = some_of([each.proplet_id for each in unfinished])
        message = (
            f"{received} of {minimum} updates came within {round.spec.timeout_seconds} s, "
            f"and none from {late}. {causes_of(participants)}"
        )
        return plan_failure(status, "Timeout", f"{message.strip()} {seen.hint}".strip(), now)

    creates = creations(round, seen, [each.proplet_id for each in unfinished], evaluate=False)
    blocker = creation_blocker(round, seen, creates)
    if blocker and blocker.is_terminal:
        return plan_failure(status, blocker.reason, blocker.message, now)
    status = waiting(status, blocker or store_trouble(inspect, seen, now), now)
    status, due = paced(round.status, status, now)
    alarm = next_alarm(round, seen, now, deadline, due)
    return Plan(status, creates, inspections_due(inspect, seen), wake_at=alarm)
