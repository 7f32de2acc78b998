"""Keeps the devices of an asynchronous job busy. Its training tasks belong to the job itself."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from farshore.domains.edge.api.task import Task
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.round import LEFT_OUT, Round
from farshore.domains.edge.learning.api.spec import MOST_PARTICIPANTS
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.learning.plans.buffer import EXHAUSTED, taken_uids
from farshore.domains.edge.learning.plans.quorum import sample
from farshore.domains.edge.learning.plans.tasks import create_task, task_name
from farshore.domains.edge.plans.steering import annotating
from farshore.runtime.plan import Delete, Effect, Patch


def spent_tasks(rounds: Iterable[Round], tasks: Sequence[Task]) -> list[Task]:
    """Return the tasks whose updates are in a model, or were left out of it for good."""
    made = (each for each in rounds if each.is_async and each.status.aggregated_model_ref)
    uids = taken_uids(p for each in made for p in each.status.participants) if tasks else set()
    return [task for task in tasks if task.uid in uids]


def failed_tasks(round: Round, tasks: Sequence[Task]) -> list[Task]:
    """Return the tasks that the next try of a round must not find. It takes the good updates."""
    uids = taken_uids(each for each in round.status.participants if not each.update_received)
    return [task for task in tasks if task.uid in uids]


def dispatch(
    job: FederatedJob,
    group: Group,
    round: Round,
    tasks: Sequence[Task],
    ready: Sequence[str],
    is_name_taken: Callable[[str], bool],
) -> list[Effect]:
    """Start tasks from the open round's model, on a sample of the devices that are idle.

    A device stays busy until the round has taken its update, so updates cannot pile up. One that
    has failed in this round waits for the next.
    """
    participants, is_ready = round.status.participants, set(ready).__contains__
    taken = taken_uids(participants)
    held = {task.spec.proplet_selector.proplet_id: task for task in tasks if task.uid not in taken}
    lost = [name for name, task in held.items() if task.status.phase.waiting and not is_ready(name)]
    effects: list[Effect] = [Delete(group.task, held.pop(name)) for name in lost]
    useless = {each.proplet_id for each in participants if each.status in LEFT_OUT}
    idle = [name for name in ready if name not in held and name not in useless]
    if ready and not (idle or held) and EXHAUSTED not in round.metadata.annotations:
        return [*effects, Patch(group.round, round, annotating({EXHAUSTED: "true"}))]

    free = (job.spec.participants_per_round or MOST_PARTICIPANTS) - len(held)
    names: set[str] = set()
    repeats = Counter(each.proplet_id for each in participants if each.staleness == 0)
    draw = f"{round.number}/{len(participants)}"
    for device in sample(idle, free, job.spec.seed, draw) if free > 0 else ():
        usual = task_name(round, device)
        choices = itertools.chain([usual], (f"{usual}-{count}" for count in itertools.count(2)))
        name = next(each for each in choices if each not in names and not is_name_taken(each))
        names.add(name)
        effects.append(
            create_task(round, group, device, name=name, job=job, repeat=repeats[device])
        )
    return effects
