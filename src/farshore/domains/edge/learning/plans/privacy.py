"""What privacy settings allow, and a private job's account."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from farshore.core.errors import counted
from farshore.domains.edge.learning.api.job import (
    Charge,
    FederatedJob,
    FederatedSpec,
    PrivacyStatus,
)
from farshore.domains.edge.learning.api.results import RoundRecord, RunWarning
from farshore.domains.edge.learning.api.round import Round
from farshore.domains.edge.learning.api.spec import MOST_PARTICIPANTS, Differential, TrainingSpec
from farshore.privacy.accounting import Spending, epsilon
from farshore.runtime.plan import Effect, InvalidSpec

_MOST_KINDS_OF_CHARGE = 20
_MOST_EMPTY_ROUNDS = 3
_DROWNING = 0.03
"""Noise over this share of clipNorm, in each weight of the mean, seldom leaves a useful model."""
_COVERS = (
    "epsilon covers all of any one device's data, against whoever sees only the job's models. "
    "{sampling}Neither the operator nor whoever reads the payload store or the broker is "
    "covered, nor who took part, nor the figures of any evaluation"
)
_SAMPLING = "epsilonWithoutSampling holds against whoever also sees its Tasks or status. "


@dataclass(frozen=True)
class StorePopulation(Effect):
    """Put the names of a private job's devices into the store. The outcome is the reference."""

    job: FederatedJob
    names: Sequence[str]

    def __str__(self) -> str:
        return "store the population"


def check_privacy(spec: TrainingSpec) -> None:
    """Refuse what would void the guarantee. This holds for a job and for its rounds."""
    if spec.privacy is None:
        return
    if not (spec.differential or spec.secure):
        raise InvalidSpec("spec.privacy needs differential or secureAggregation")
    rule, config = spec.aggregator.strategy_name, spec.aggregator.config
    _refuse(
        "spec.privacy",
        (
            not spec.has_model,
            "a spec.modelRef that is not a model",
            "updates are measured from one",
        ),
        (
            rule not in ("fedavg", "fedavgm", "fedadam"),
            f"spec.aggregator.algorithm {rule[:40]}",
            "only a sum of updates is protected",
        ),
        (
            isinstance(config, dict) and "clipNorm" in config,
            "spec.aggregator.config.clipNorm",
            "the aggregator gets no single update. spec.privacy.differential.clipNorm clips",
        ),
        (
            spec.aggregator.max_samples is not None,
            "spec.aggregator.maxSamples",
            "weights are equal, or else capped by secureAggregation.maxWeight",
        ),
        (spec.compression == "int8", "spec.compression int8", "each device has a scale of its own"),
    )


def check_private_job(spec: FederatedSpec) -> None:
    if spec.privacy is None:
        return
    _refuse(
        "spec.privacy",
        (spec.is_async, "spec.rounds.strategy async", "its rounds have no fixed cohort"),
        (spec.flower is not None, "a Flower app", "its ServerApp reads every reply"),
        (spec.k_of_n is not None, "spec.kOfN", "one device could displace another"),
        (spec.min_updates is not None, "spec.minUpdates", "all that meet the deadline count"),
    )
    check_privacy(spec)
    size = spec.participants_per_round or len(spec.participants)
    if spec.secure and 0 < size < spec.secure.min_participants:
        raise InvalidSpec(
            f"spec.privacy.secureAggregation.minParticipants is over a round's {size}"
        )
    if (dp := accounted(spec)) is None:
        return
    _refuse(
        "spec.privacy.differential",
        (
            spec.participants_per_round is not None,
            "spec.participantsPerRound",
            "the account does not hold for a sample of fixed size. Use samplingRate",
        ),
    )
    if dp.max_epsilon is not None and (first := planned_epsilon(dp, 1)) > dp.max_epsilon:
        raise InvalidSpec(f"spec.privacy.differential.maxEpsilon is below one round's {first:g}")


def check_population(dp: Differential, size: int) -> None:
    mean = size * dp.sampling_rate
    if mean + 6 * math.sqrt(mean * (1 - dp.sampling_rate)) > MOST_PARTICIPANTS:
        raise InvalidSpec(
            f"spec.privacy.differential.samplingRate may draw over {MOST_PARTICIPANTS} of the "
            f"{size} devices"
        )


def _refuse(field: str, *cases: tuple[bool, str, str]) -> None:
    for is_given, what, why in cases:
        if is_given:
            raise InvalidSpec(f"{field} cannot be combined with {what}: {why}")


def accounted(spec: TrainingSpec) -> Differential | None:
    """Return the settings that a round is charged for.

    A secure round with too few devices is drawn again. So a device is in the sums that are
    released more often than samplingRate says, and sampling earns no credit.
    """
    dp = spec.differential
    return replace(dp, sampling_rate=1) if dp and spec.secure else dp


def planned_epsilon(dp: Differential, rounds: int, earlier: Sequence[Charge] = ()) -> float:
    return _epsilon([*earlier, Charge(dp.noise_multiplier, dp.sampling_rate, rounds)], dp.delta)


def is_affordable(dp: Differential, account: PrivacyStatus) -> bool:
    return dp.max_epsilon is None or planned_epsilon(dp, 1, account.charges) <= dp.max_epsilon


def charged(account: PrivacyStatus, round: Round) -> PrivacyStatus:
    """Add a round's charge. The round's own settings count, whatever the job's are by now."""
    dp = accounted(round.spec)
    assert dp
    kind = dp.noise_multiplier, dp.sampling_rate
    counts = {(each.noise_multiplier, each.sampling_rate): each.rounds for each in account.charges}
    counts[kind] = counts.get(kind, 0) + 1
    if len(counts) > _MOST_KINDS_OF_CHARGE:
        raise InvalidSpec(f"spec.privacy.differential has had {_MOST_KINDS_OF_CHARGE} settings")
    charges = tuple(Charge(*each, count) for each, count in counts.items())
    return replace(account, charges=charges, charged_round=charge_id(round))


def charge_id(round: Round) -> str:
    """A round that is edited or made again would give another sum, which is another release."""
    return f"{round.uid}/{round.metadata.generation}"


def with_totals(account: PrivacyStatus, delta: float) -> PrivacyStatus:
    is_sampled = any(each.sampling_rate < 1 for each in account.charges)
    unsampled = [replace(each, sampling_rate=1) for each in account.charges]
    return replace(
        account,
        epsilon=_epsilon(account.charges, delta),
        delta=delta,
        epsilon_without_sampling=_epsilon(unsampled, delta) if is_sampled else None,
        covers=_COVERS.format(sampling=_SAMPLING * is_sampled),
    )


def _epsilon(charges: Sequence[Charge], delta: float) -> float:
    """Round up, so that the figure stays a bound."""
    spendings = (Spending(e.noise_multiplier, e.sampling_rate, e.rounds) for e in charges)
    return math.ceil(epsilon(spendings, delta) * 10**4) / 10**4


def is_only_noise(rounds: Sequence[RoundRecord], *, is_ending: bool) -> bool:
    """Whether the latest rounds that drew a device got no update, or at a job's end all of them."""
    drawn = [each for each in rounds if each.participants or each.not_aggregated or each.left_out]
    latest = drawn if is_ending else drawn[-_MOST_EMPTY_ROUNDS:]
    is_enough = len(latest) >= (1 if is_ending else _MOST_EMPTY_ROUNDS)
    return is_enough and not any(each.participants for each in latest)


def _devices_needed(dp: Differential) -> int:
    return math.ceil(dp.noise_multiplier / (dp.sampling_rate * _DROWNING))


def noise_warnings(dp: Differential, population: int) -> list[RunWarning]:
    needed = _devices_needed(dp)
    message = (
        f"spec.privacy.differential: with {population} devices, the noise will probably drown the "
        f"signal. These settings need about {needed}"
    )
    return [RunWarning("NoiseDrownsSignal", message)] if 0 < population < needed else []


def forecast(spec: FederatedSpec) -> list[str]:
    """Say what a manifest will spend."""
    if (dp := accounted(spec)) is None or spec.differential is None:
        return []
    rounds, limit = spec.rounds.total, dp.max_epsilon or math.inf
    while planned_epsilon(dp, rounds) > limit:
        rounds -= 1
    text = f"spec.privacy.differential: epsilon will be {planned_epsilon(dp, rounds):g}"
    text += f" at delta {dp.delta:g} after {counted(rounds, 'round')}"
    if rounds < spec.rounds.total:
        text += ", where maxEpsilon stops the job"
    if dp.sampling_rate < 1:
        text += f", or {planned_epsilon(replace(dp, sampling_rate=1), rounds):g} without sampling"
    needed = _devices_needed(spec.differential)
    few = f"; with fewer than about {needed} devices, the noise will drown the signal"
    return [text + few * bool(spec.participant_selector)]
