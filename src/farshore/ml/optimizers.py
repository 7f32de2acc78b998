"""Runs a strategy on a round's trainable tensors: in blocks if it can, or else on whole vectors."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from farshore.core.content import cuts
from farshore.ml.aggregation import State, Strategy, Update, Vector
from farshore.ml.serialization import BLOCK, Model, arrays
from farshore.ml.state import Layout, OptimizerState
from farshore.ml.tensors import is_same
from farshore.ml.updates import BadUpdate

_BFLOAT16_EPSILON = 2**-7


@dataclass(frozen=True)
class DeviceUpdate:
    """One device's update, with the names and shapes of the model."""

    weights: Model
    samples: int
    tied: Mapping[str, str] = field(default_factory=dict)
    """For each tensor that is another one under a second name, the first name."""
    order: Sequence[str] = ()
    """The order in which the trainer gave the tensors, if that is known."""


@dataclass(frozen=True)
class Inputs:
    """What a round aggregates. Blocks of it are read as float64."""

    model: Model | None
    updates: Sequence[DeviceUpdate]
    state: OptimizerState

    @property
    def template(self) -> Model:
        return self.model or self.updates[0].weights

    def origin(self, name: str, start: int, count: int) -> Vector:
        """Read the weights that the round started from, as precisely as they are known."""
        tensor = self.state.master.get(name) or self.template[name]
        return tensor.read(start, count).astype(np.float64)

    def trained(self, update: DeviceUpdate, name: str, start: int, count: int) -> Vector:
        vector = update.weights[name].read(start, count).astype(np.float64)
        if self.model and name in self.state.master:
            # Devices train from the rounded model, so their steps are moved onto the precise one.
            rounded = self.model[name].read(start, count).astype(np.float64)
            # A weight that a device shrank or zeroed must not inherit a larger rounding error.
            bound = np.abs(vector) * _BFLOAT16_EPSILON
            vector += np.clip(self.origin(name, start, count) - rounded, -bound, bound)
        return vector

    def repeats(self, update: DeviceUpdate, layout: Layout) -> list[str]:
        """Find the second copies of tied weights. A claimed tie counts only if the values agree."""
        return [
            name
            for name, first in update.tied.items()
            if self.model
            and {name, first} <= layout.slices.keys()
            and first not in update.tied
            and all(is_same(each[name], each[first]) for each in (update.weights, self.model))
        ]

    def earlier_layout(self) -> Layout | None:
        """Return what the state's vectors cover, or None if that is not part of this model."""
        covers = sorted(self.template) if self.state.covers is None else self.state.covers
        return Layout(self.template, covers) if self.template.keys() >= set(covers) else None


class Optimizer(Protocol):
    layout: Layout
    """The tensors that it computes. The other trainable ones stay as they are."""
    state: State
    """The part of the new state that is known whole."""
    state_vectors: Sequence[str]
    """The keys of the rest, which comes in blocks."""

    def block(self, name: str, start: int, count: int) -> tuple[Vector, State]:
        """Return a block of a tensor's new weights, and the same block of each state vector."""


def optimizer_for(strategy: Strategy, inputs: Inputs, trainable: Sequence[str]) -> Optimizer:
    return (_InBlocks if strategy.works_in_blocks else _Whole)(strategy, inputs, trainable)


class _InBlocks:
    def __init__(self, strategy: Strategy, inputs: Inputs, trainable: Sequence[str]) -> None:
        self._strategy, self._inputs = strategy, inputs
        old, keys = inputs.state.arrays, strategy.state_vectors
        self._vectors = {key: old[key] for key in keys if key in old}
        # The state of another strategy, which the job had before an edit, is not used.
        scalars = {key: each for key, each in old.items() if key not in keys and each.size == 1}
        self._scalars = arrays(scalars) if len(self._vectors) == len(keys) else {}
        earlier = inputs.earlier_layout()
        if any(not earlier or each.shape != (earlier.size,) for each in self._vectors.values()):
            raise BadUpdate("the optimizer's state belongs to another model")
        self._covered = earlier.slices if earlier and self._vectors else {}

        self.layout = Layout(inputs.template, [each for each in trainable if self._moves(each)])
        self.state: State = {}
        self.state_vectors: Sequence[str] = ()
        self._factors = [1.0] * len(inputs.updates)
        if inputs.model:
            nothing = np.zeros(0)
            state = strategy.step(nothing, nothing, dict(self._scalars))[1]
            self.state = {key: each for key, each in state.items() if key not in keys}
            self.state_vectors = keys
            self._factors = [self._clip_factor(each) for each in inputs.updates]

    def block(self, name: str, start: int, count: int) -> tuple[Vector, State]:
        inputs = self._inputs
        origin = inputs.origin(name, start, count) if inputs.model else None

        def clipped() -> Iterator[tuple[Vector, int]]:
            for update, factor in zip(inputs.updates, self._factors, strict=True):
                vector = inputs.trained(update, name, start, count)
                if factor < 1 and origin is not None:
                    vector = origin + (vector - origin) * factor
                yield vector, update.samples

        combined = self._strategy.combine(clipped())
        if origin is None:
            return combined, {}
        state = dict(self._scalars)
        if place := self._covered.get(name):
            at = place.start + start
            state |= {key: each.read(at, count).copy() for key, each in self._vectors.items()}
        return self._strategy.step(origin, combined, state)

    def _moves(self, name: str) -> bool:
        """A tensor that has never changed is left out, so it costs no arithmetic and no state."""
        model, updates = self._inputs.model, self._inputs.updates
        if not model or name in self._covered or name in self._inputs.state.master:
            return True
        return not all(is_same(each.weights[name], model[name]) for each in updates)

    def _clip_factor(self, update: DeviceUpdate) -> float:
        if not (limit := self._strategy.clip_norm):
            return 1.0
        inputs, repeats = self._inputs, self._inputs.repeats(update, self.layout)
        # These blocks never vary with the round's size, so the sum always rounds the same way.
        squares = (
            np.square(inputs.trained(update, name, *cut) - inputs.origin(name, *cut)).sum()
            for name in self.layout.names
            if name not in repeats
            for cut in cuts(0, inputs.template[name].size, BLOCK)
        )
        norm = math.sqrt(math.fsum(squares))
        return limit / norm if norm > limit else 1.0


class _Whole:
    def __init__(self, strategy: Strategy, inputs: Inputs, trainable: Sequence[str]) -> None:
        self.layout = layout = Layout(inputs.template, trainable)
        self.state_vectors: Sequence[str] = ()
        self._vector, self.state = np.zeros(0), arrays(inputs.state.arrays)

        def flat(update: DeviceUpdate | None) -> Vector:
            vector = np.empty(layout.size)
            for name, place in layout.slices.items():
                for start, count in cuts(0, place.stop - place.start, BLOCK):
                    cut = name, start, count
                    block = inputs.trained(update, *cut) if update else inputs.origin(*cut)
                    vector[place][start : start + count] = block
            return vector

        updates = (
            Update(
                flat(each), each.samples, [layout.slices[n] for n in inputs.repeats(each, layout)]
            )
            for each in inputs.updates
        )
        if layout.size:
            state = _refitted(self.state, inputs.earlier_layout(), layout)
            origin = flat(None) if inputs.model else None
            self._vector, self.state = strategy.aggregate(origin, updates, state)
        if np.shape(self._vector) != (layout.size,):
            raise BadUpdate(
                f"the strategy returned the shape {np.shape(self._vector)}, not ({layout.size},)"
            )

    def block(self, name: str, start: int, count: int) -> tuple[Vector, State]:
        return self._vector[self.layout.slices[name]][start : start + count], {}


def _refitted(state: State, old: Layout | None, new: Layout) -> State:
    """Fit the strategy's vectors to the trainable tensors, if they covered other ones.

    That happens with format 1, and after an edit of `aggregator.buffers`.
    """
    if old is None or old.names == new.names:
        return state
    refitted = dict(state)
    for key, array in state.items():
        if array.shape[-1:] == (old.size,):
            refitted[key] = np.zeros((*array.shape[:-1], new.size), array.dtype)
            for name, place in new.slices.items():
                with suppress(KeyError):
                    refitted[key][..., place] = array[..., old.slices[name]]
    return refitted
