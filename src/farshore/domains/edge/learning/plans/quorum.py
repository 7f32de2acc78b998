"""Who takes part in a round, and how many of their updates it needs."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from farshore.core.errors import counted, shorten, some_of
from farshore.domains.edge.api.task import TaskSpec
from farshore.domains.edge.learning.api.job import FederatedSpec
from farshore.domains.edge.learning.api.spec import MOST_PARTICIPANTS, TrainingSpec
from farshore.domains.edge.plans.placement import Device, feasible
from farshore.kube.objects import OBJECT_NAME
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import InvalidSpec

_SHARE = re.compile(r"[0-9]{1,3}(\.[0-9]{1,6})?%")
_USUAL_BUFFER = 10
_ROBUST_RULES = ("median", "trimmed-mean")


@dataclass(frozen=True)
class Cohort:
    participants: Sequence[str]
    goal: int
    minimum: int | None = None


def check_names(participants: Sequence[str]) -> None:
    if not participants or not all(participants):
        raise InvalidSpec("spec.participants is empty, or holds an empty name")
    if repeated := [name for name, count in Counter(participants).items() if count > 1]:
        raise InvalidSpec(f"spec.participants names {some_of(repeated)} twice")
    if invalid := [name for name in participants if not OBJECT_NAME.fullmatch(name)]:
        raise InvalidSpec(f"spec.participants: no Proplet can be named {shorten(invalid[0], 80)!r}")


def check_async(spec: TrainingSpec) -> None:
    """Refuse what asynchronous rounds cannot do."""
    rule = spec.aggregator.strategy_name
    for is_given, what, why in (
        (spec.min_updates is not None, "spec.minUpdates", "its rounds have no deadline"),
        (
            spec.compression == "int8",
            "spec.compression int8",
            "a device trains again before it knows whether its last update is used",
        ),
        (
            rule in _ROBUST_RULES,
            f"spec.aggregator.algorithm {rule}",
            "one fast device could supply most of a round's updates",
        ),
        (
            not spec.has_model,
            "a spec.modelRef that is not a model in the payload store",
            "each update is measured from the model that it started from",
        ),
    ):
        if is_given:
            raise InvalidSpec(f"spec.rounds.strategy async cannot be combined with {what}: {why}")
    if spec.k_of_n is not None and not 1 <= spec.k_of_n <= MOST_PARTICIPANTS:
        raise InvalidSpec(f"spec.kOfN must be from 1 to {MOST_PARTICIPANTS}")


def check_quorum(spec: TrainingSpec, participants: Sequence[str]) -> int:
    """Return how many updates close a round of these participants at once."""
    check_names(participants)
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


def population(spec: FederatedSpec, devices: Sequence[Device]) -> tuple[list[str], list[str]]:
    """Return the names of the job's devices that are ready, and of the others."""
    names = [each.proplet_id for each in spec.participants]
    if spec.participant_selector:
        found = _selected(spec, [each.as_if_ready() for each in devices])
        names = [] if isinstance(found, Blocker) else [each.name for each in found]
    ready = {each.name for each in devices if each.is_ready}
    return [name for name in names if name in ready], [name for name in names if name not in ready]


def too_few(minimum: int, ready: Sequence[str], away: Sequence[str]) -> str:
    absent = f". Not ready: {some_of(away)}" if away else ""
    return f"The round needs {counted(minimum, 'device')}, and has {len(ready)}{absent}"


def choose_cohort(
    spec: FederatedSpec, devices: Sequence[Device], round: int, retries: int
) -> Cohort | str:
    """Choose a round's participants, or say what it has to wait for."""
    names, minimum = [each.proplet_id for each in spec.participants], None
    if spec.tolerates_absence:
        names, away = population(spec, devices)
        if not (names or away) and isinstance(found := _selected(spec, devices), Blocker):
            return found.message
        most = spec.participants_per_round or min(len(names) + len(away), MOST_PARTICIPANTS)
        if spec.is_async:
            goal = spec.k_of_n or min(_USUAL_BUFFER, most)
            return Cohort((), goal) if names else too_few(1, names, away)
        least = spec.secure.min_participants if spec.secure else 0
        if len(names) < (minimum := least or minimum_updates(spec, spec.k_of_n or most)):
            return too_few(minimum, names, away)
    elif spec.participant_selector:
        if isinstance(found := _selected(spec, devices), Blocker):
            return found.message
        if len(found) < (needed := spec.k_of_n or spec.participants_per_round or 1):
            return f"Fewer than {needed} Proplets match and run"
        names = [each.name for each in found]
    count = spec.participants_per_round or MOST_PARTICIPANTS
    chosen = sample(names, count, spec.seed, f"{round}.{retries}" if retries else round)
    return Cohort(chosen, min(spec.k_of_n or len(chosen), len(chosen)), minimum)


def private_cohort(
    spec: FederatedSpec, devices: Sequence[Device], sample: Mapping[str, bool]
) -> Cohort | str:
    """Take the sampled devices that are ready. The wait looks at the population, not the sample.

    A device that the job no longer names or selects is absent, like one that is not ready.
    """
    present = set(population(spec, devices)[0])
    ready = [name for name in sample if name in present]
    away = [name for name in sample if name not in present]
    if len(ready) < (least := spec.secure.min_participants if spec.secure else 1):
        return too_few(least, ready, away)
    chosen = [name for name in ready if sample[name]]
    return Cohort(chosen, len(chosen))


def _selected(spec: FederatedSpec, devices: Sequence[Device]) -> list[Device] | Blocker:
    assert spec.participant_selector
    return feasible(TaskSpec("round", proplet_selector=spec.participant_selector), devices)
