"""The stage in which the devices whose updates were used measure the new model."""

from datetime import datetime, timedelta

from farshore.domains.edge.learning.api.round import Round, RoundStatus
from farshore.domains.edge.learning.plans.aggregation import (
    with_evaluations,
)
from farshore.domains.edge.learning.plans.stages.common import (
    ObservedRound,
    creations,
    is_over_for,
    next_alarm,
    stop_stragglers,
)
from farshore.domains.edge.learning.plans.tasks import (
    evaluates,
    task_of,
)
from farshore.runtime.plan import (
    Plan,
)

_EVALUATION_SECONDS = 600
"""The limit in a round with no timeout, so that a lost device cannot block it."""


def evaluate(round: Round, seen: ObservedRound, now: datetime) -> Plan | RoundStatus:
    status = round.status
    accepted = [each.proplet_id for each in status.participants if each.update_received]
    names = list(dict.fromkeys(accepted)) if evaluates(round.spec) else []
    tasks = {name: task_of(round, seen.tasks, name, evaluate=True) for name in names}
    patience = timedelta(seconds=round.spec.timeout_seconds or _EVALUATION_SECONDS)
    deadline = seen.outages.deadline(status.aggregation_time or now, patience)
    if all(task and is_over_for(round, seen, task, now) for task in tasks.values()) or (
        now >= deadline and seen.caught_up
    ):
        return with_evaluations(round, tasks)
    status = status.with_condition("Ready", False, "Aggregating", "Evaluating the model", now)
    # The model is on record before anything refers to it.
    creates, alarm = (
        creations(round, seen, names, evaluate=True),
        next_alarm(round, seen, now, deadline),
    )
    return Plan(status, stop_stragglers(seen), after=creates, wake_at=alarm)
