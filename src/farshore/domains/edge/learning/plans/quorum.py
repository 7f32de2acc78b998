"""Who takes part in a round, and how many of their updates it needs."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from farshore.core.errors import shorten, some_of
from farshore.domains.edge.api.task import TaskSpec
from farshore.domains.edge.learning.api import MOST_PARTICIPANTS, FederatedSpec, TrainingSpec
from farshore.domains.edge.plans.placement import Device, feasible
from farshore.kube.objects import OBJECT_NAME
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import InvalidSpec

_SHARE = re.compile(r"[0-9]{1,3}(\.[0-9]{1,6})?%")


@dataclass(frozen=True)
class Cohort:
    participants: Sequence[str]
    goal: int
    minimum: int | None = None


def check_quorum(spec: TrainingSpec, participants: Sequence[str]) -> int:
    """Return how many updates close a round of these participants at once."""
    if not participants or not all(participants):
        raise InvalidSpec("spec.participants is empty, or holds an empty name")
    if repeated := [name for name, count in Counter(participants).items() if count > 1]:
        raise InvalidSpec(f"spec.participants names {some_of(repeated)} twice")
    if invalid := [name for name in participants if not OBJECT_NAME.fullmatch(name)]:
        raise InvalidSpec(f"spec.participants: no Proplet can be named {shorten(invalid[0], 80)!r}")
    goal = len(participants) if spec.k_of_n is None else spec.k_of_n
    if not 1 <= goal <= len(participants):
        raise InvalidSpec(
            f"spec.kOfN must be from 1 to {len(participants)}, a round's participants"
        )
    if not 1 <= minimum_updates(spec, goal) <= goal:
        raise InvalidSpec(
            f"spec.minUpdates must be from 1 to {goal}, the updates that close a round at once, "
            "or a share of them up to 100%"
        )
    return goal


def minimum_updates(spec: TrainingSpec, goal: int) -> int:
    """Return how many updates are enough when no more can come in time."""
    if not isinstance(given := spec.min_updates, str):
        return goal if given is None else given
    if not _SHARE.fullmatch(given):
        raise InvalidSpec(
            f"spec.minUpdates must be a number, or a share such as 60%, not {shorten(given, 40)!r}"
        )
    return math.ceil(goal * Fraction(given[:-1]) / 100)


def sample(names: Sequence[str], count: int | None, seed: int, round: int | str) -> list[str]:
    """Sample participants. A seed gives the same ones in any order and any Python version."""
    if count is None or count >= len(names):
        return list(names)
    drawn = sorted(
        names, key=lambda name: hashlib.sha256(f"{seed}/{round}/{name}".encode()).digest()
    )
    return sorted(drawn[:count])


def choose_cohort(
    spec: FederatedSpec, devices: Sequence[Device], round: int, retries: int
) -> Cohort | str:
    """Choose a round's participants, or say what it has to wait for."""
    names, minimum = [each.proplet_id for each in spec.participants], None
    if spec.tolerates_absence:
        if spec.participant_selector:
            everyone = [each.as_if_ready() for each in devices]
            if isinstance(found := _selected(spec, everyone), Blocker):
                return found.message
            names = [each.name for each in found]
        goal = spec.k_of_n or spec.participants_per_round or min(len(names), MOST_PARTICIPANTS)
        minimum, ready = minimum_updates(spec, goal), {e.name for e in devices if e.is_ready}
        away, names = ([n for n in names if (n in ready) is wanted] for wanted in (False, True))
        if len(names) < minimum:
            absent = f". Not ready: {some_of(away)}" if away else ""
            return f"The round needs {minimum} devices, and has {len(names)}{absent}"
    elif spec.participant_selector:
        if isinstance(found := _selected(spec, devices), Blocker):
            return found.message
        if len(found) < (needed := spec.k_of_n or spec.participants_per_round or 1):
            return f"Fewer than {needed} Proplets match and run"
        names = [each.name for each in found]
    count = spec.participants_per_round or MOST_PARTICIPANTS
    chosen = sample(names, count, spec.seed, f"{round}.{retries}" if retries else round)
    return Cohort(chosen, min(spec.k_of_n or len(chosen), len(chosen)), minimum)


def _selected(spec: FederatedSpec, devices: Sequence[Device]) -> list[Device] | Blocker:
    assert spec.participant_selector
    return feasible(TaskSpec("round", proplet_selector=spec.participant_selector), devices)
