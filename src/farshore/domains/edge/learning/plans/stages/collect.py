"""The stage in which an asynchronous round takes the updates of its job's tasks."""

from datetime import datetime

from farshore.domains.edge.learning.api.round import Round, RoundPhase, RoundStatus
from farshore.domains.edge.learning.api.spec import MOST_PARTICIPANTS
from farshore.domains.edge.learning.plans.buffer import EXHAUSTED, fill
from farshore.domains.edge.learning.plans.inspection import (
    Inspect,
)
from farshore.domains.edge.learning.plans.quorum import check_async
from farshore.domains.edge.learning.plans.stages.common import (
    ObservedRound,
    aggregating,
    causes_of,
    collecting,
    inspections_due,
    lost_payload,
    plan_failure,
    store_trouble,
    waiting,
)
from farshore.runtime.plan import (
    Plan,
)


def collect(round: Round, seen: ObservedRound, now: datetime) -> Plan | RoundStatus:
    if round.status.phase is RoundPhase.AGGREGATING:
        return round.status
    check_async(round.spec)
    goal = round.spec.k_of_n or 1
    participants, unchecked = fill(round, seen.job_tasks, seen.inspections, goal)
    received = sum(each.update_received for each in participants)
    status = collecting(round, participants, received, goal, now)
    if received >= goal:
        return Plan(aggregating(status, now))
    if lost := lost_payload(seen, seen.job_tasks):
        return plan_failure(status, "PayloadMissing", lost, now)
    if EXHAUSTED in round.metadata.annotations or len(participants) > goal + MOST_PARTICIPANTS:
        message = f"Too many devices have failed. {causes_of(participants)}"
        return plan_failure(status, "InsufficientUpdates", message, now)
    inspect = Inspect(round, tuple(unchecked), seen.inspections)
    status = waiting(status, store_trouble(inspect, seen, now), now)
    return Plan(status, after=inspections_due(inspect, seen))
