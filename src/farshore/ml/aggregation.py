"""The aggregation strategies. Each works on a model's trainable tensors, as a float64 vector.

To add one, subclass `Strategy` and list it in `STRATEGIES`. Its fields are its `config`.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import Annotated, ClassVar, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from farshore.core.errors import InvalidSpec
from farshore.formats.names import strategy_name

Vector = NDArray[np.float64]
Updates = Iterable[tuple[Vector, int]]
"""The updates, each with its number of samples. They are read singly, in a fixed order."""
State = dict[str, Vector]

_Positive = Annotated[float, Meta(gt=0)]
_Decay = Annotated[float, Meta(ge=0, lt=1)]


class Update(NamedTuple):
    vector: Vector
    samples: int
    repeats: Sequence[slice] = ()
    """The second copies of tied weights, which clipping must not count again."""


class Strategy(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    elementwise: ClassVar[bool] = False
    """Whether each weight's result depends on that weight alone. Then `combine` and `step` get
    blocks, and no tensor that has never changed. A subclass does not inherit this."""
    state_vectors: ClassVar[tuple[str, ...]] = ()
    """For an elementwise strategy, the keys of its state that have a value for each weight."""

    clip_norm: _Positive | None = None
    """No update may move the model further than this, in Euclidean distance."""
    compression: Literal["none"] = "none"

    @property
    def works_in_blocks(self) -> bool:
        return bool(vars(type(self)).get("elementwise"))

    def aggregate(
        self, model: Vector | None, updates: Iterable[Update | tuple[Vector, int]], state: State
    ) -> tuple[Vector, State]:
        """Return the new model and state. `model` is None if the round started without one."""
        combined = self.combine(self._clipped(model, (Update(*each) for each in updates)))
        return (combined, state) if model is None else self.step(model, combined, state)

    def combine(self, updates: Updates) -> Vector:
        """Return the mean, weighted by samples. Only one update is in memory at a time."""
        total, samples = np.zeros(0), 0
        for update, count in updates:
            total = np.add(total, count * update, out=total) if samples else count * update
            samples += count
        return total / samples

    def step(self, model: Vector, combined: Vector, state: State) -> tuple[Vector, State]:
        return combined, state

    def _clipped(
        self, model: Vector | None, updates: Iterable[Update]
    ) -> Iterator[tuple[Vector, int]]:
        for vector, samples, repeats in updates:
            if self.clip_norm and model is not None:
                counted = vector - model
                for place in repeats:
                    counted[place] = 0
                if (norm := float(np.linalg.norm(counted))) > self.clip_norm:
                    vector = model + (vector - model) * (self.clip_norm / norm)
            yield vector, samples


class FedAvg(Strategy, frozen=True):
    elementwise = True


class FedAvgM(Strategy, frozen=True):
    """FedAvg with server momentum (Hsu, Qi and Brown, 2019)."""

    elementwise = True
    state_vectors = ("velocity",)

    learning_rate: _Positive = 1.0
    momentum: _Decay = 0.9

    def step(self, model: Vector, combined: Vector, state: State) -> tuple[Vector, State]:
        velocity = self.momentum * state.get("velocity", 0.0) + (model - combined)
        return model - self.learning_rate * velocity, {"velocity": velocity}


class FedAdam(Strategy, frozen=True):
    """Adam on the server (Reddi et al., 2020), with the rate correction that Flower applies."""

    elementwise = True
    state_vectors = ("mean", "square")

    learning_rate: _Positive = 0.1
    beta1: _Decay = 0.9
    beta2: _Decay = 0.99
    tau: _Positive = 1e-3

    def step(self, model: Vector, combined: Vector, state: State) -> tuple[Vector, State]:
        change, steps = combined - model, state.get("steps", np.zeros(1)) + 1
        mean = self.beta1 * state.get("mean", 0.0) + (1 - self.beta1) * change
        square = self.beta2 * state.get("square", 0.0) + (1 - self.beta2) * change**2
        correction = np.sqrt(1 - self.beta2 ** (steps + 1)) / (1 - self.beta1 ** (steps + 1))
        moved = model + self.learning_rate * correction * mean / (np.sqrt(square) + self.tau)
        return moved, {"mean": mean, "square": square, "steps": steps}


class Median(Strategy, frozen=True):
    """The median of each weight (Yin et al., 2018). It ignores sample counts, which can lie."""

    elementwise = True

    def combine(self, updates: Updates) -> Vector:
        median: Vector = np.median(_stacked(updates), axis=0, overwrite_input=True)
        return median


class TrimmedMean(Strategy, frozen=True):
    """The mean of each weight without the fraction `beta` at each extreme (Yin et al., 2018)."""

    elementwise = True

    beta: Annotated[float, Meta(ge=0, lt=0.5)] = 0.2

    def combine(self, updates: Updates) -> Vector:
        stacked = _stacked(updates)
        stacked.sort(axis=0)
        cut = int(self.beta * len(stacked))
        kept = stacked[cut : len(stacked) - cut]
        # Add row by row, since numpy's own order of summing depends on the array's width.
        mean: Vector = reduce(np.add, kept) / len(kept)
        return mean


STRATEGIES: dict[str, type[Strategy]] = {
    "fedavg": FedAvg,
    "fedavgm": FedAvgM,
    "fedadam": FedAdam,
    "median": Median,
    "trimmed-mean": TrimmedMean,
}


def strategy_for(algorithm: str, config: object = None) -> Strategy:
    """Build the strategy that a job's `aggregator` names."""
    strategy = STRATEGIES.get(strategy_name(algorithm))
    if strategy is None:
        known = ", ".join(STRATEGIES)
        raise InvalidSpec(f"spec.aggregator.algorithm {algorithm!r} is not one of {known}")
    try:
        # The conversion is not strict, because YAML reads 1e-3 as text.
        return msgspec.convert(config or {}, strategy, strict=False)
    except msgspec.ValidationError as error:
        known = ", ".join(strategy.__struct_encode_fields__)
        raise InvalidSpec(f"spec.aggregator.config: {error}. It takes {known}") from None


def _stacked(updates: Updates) -> Vector:
    return np.stack([update for update, _ in updates])


# Earlier releases documented these names.
Rule, RULES = Strategy, STRATEGIES
