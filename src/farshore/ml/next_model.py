"""Computes a round's global model from the devices' updates.

Only trainable floating-point tensors go through the job's strategy. Buffers are averaged by
samples.
"""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from farshore.ml import serialization, tensors
from farshore.ml.aggregation import State, Strategy, Update, Vector
from farshore.ml.buffers import find_buffers
from farshore.ml.serialization import Weights
from farshore.ml.updates import BadUpdate, safetensors_header

_MASTER_PREFIX = "farshore.master/"
_BFLOAT16_EPSILON = 2**-7


@dataclass(frozen=True)
class DeviceUpdate:
    """One device's update, with the names and shapes of the model."""

    weights: Weights
    samples: int
    tied: Mapping[str, str] = field(default_factory=dict)
    """For each tensor that is another one under a second name, the first name."""
    order: Sequence[str] = ()
    """The order in which the trainer gave the tensors, if that is known."""


@dataclass(frozen=True)
class OptimizerState:
    """What the aggregator carries from one round to the next."""

    arrays: State = field(default_factory=dict)
    """The strategy's own state."""
    covers: Sequence[str] | None = None
    """The tensors that the strategy's vectors cover. In format 1, they covered all."""
    master: Weights = field(default_factory=dict)
    """Float32 copies of the 16-bit weights, in which steps too small for 16 bits add up."""

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        arrays = serialization.load(content)
        covers = safetensors_header(content).get("__metadata__", {}).get("covers")
        names = [name for name in arrays if name.startswith(_MASTER_PREFIX)]
        master = {name.removeprefix(_MASTER_PREFIX): arrays.pop(name) for name in names}
        return cls(arrays, covers and json.loads(covers), master)

    def to_bytes(self) -> bytes:
        """Return format 2, or nothing if there is no state."""
        arrays = {name: np.asarray(value) for name, value in sorted(self.arrays.items())}
        arrays |= {_MASTER_PREFIX + name: array for name, array in self.master.items()}
        metadata = {"farshore_format": "2", "covers": json.dumps(self.covers)}
        return serialization.save(arrays, metadata) if arrays else b""


@dataclass(frozen=True)
class NextModel:
    weights: Weights
    state: OptimizerState
    buffers: Sequence[str]


def next_model(
    strategy: Strategy,
    model: Weights | None,
    contributions: Iterable[DeviceUpdate],
    state: OptimizerState,
    buffer_patterns: Sequence[str] = (),
) -> NextModel:
    """Aggregate the updates, reading one at a time. `model` is None if the round had none."""
    remaining = iter(contributions)
    first = next(remaining)
    template = model or first.weights
    buffers = find_buffers(template, buffer_patterns)
    # Sorted by name, so that the result does not depend on the order of anyone's tensors.
    trainable = _Layout(template, sorted(template.keys() - set(buffers)))
    means = {name: _Mean() for name in buffers}
    # A model whose order is only the safetensors library's sorting takes the trainer's order.
    order = list(first.order if first.order and tensors.has_library_order(template) else template)
    start = trainable.flatten(model | state.master) if model else None
    # Devices train from the rounded model, so their steps are moved onto the precise one.
    rounding = None
    if model and start is not None and state.master:
        rounding = start - trainable.flatten(model)

    def read(pending: Iterable[DeviceUpdate]) -> Iterator[Update]:
        for each in pending:
            for name, mean in means.items():
                tensors.check_whole(name, each.weights[name], template[name].dtype)
                mean.add(each.weights[name], each.samples)
            vector = trainable.flatten(each.weights)
            if rounding is not None:
                # A weight that a device shrank or zeroed must not inherit a larger rounding error.
                bound = np.abs(vector) * _BFLOAT16_EPSILON
                vector += np.clip(rounding, -bound, bound)
            yield Update(vector, each.samples, _repeats(trainable, each, model))

    updates = read(itertools.chain([first], remaining))
    del first
    vector, arrays = np.zeros(0), state.arrays
    with np.errstate(all="ignore"):  # An overflow is caught below, as a value out of range.
        if trainable.size:
            vector, arrays = strategy.aggregate(
                start, updates, _refitted(state, template, trainable)
            )
        for _ in updates:  # A strategy need not read every update, but the buffers count them all.
            pass
    if np.shape(vector) != (trainable.size,):
        raise BadUpdate(
            f"the strategy returned the shape {np.shape(vector)}, not ({trainable.size},)"
        )

    precise = trainable.split(vector)
    master = {
        name: tensors.cast(name, values, np.dtype(np.float32))
        for name, values in precise.items()
        if template[name].itemsize < 4
    }
    precise |= master
    weights = {}
    for name in order:
        dtype = template[name].dtype
        try:
            if name in means:
                weights[name] = means[name].result(name, dtype)
            else:
                weights[name] = tensors.cast(name, precise[name], dtype)
        except BadUpdate:
            if model or name in means:
                raise
            weights[name] = precise[name]  # The first update's type was only a guess.
    new_state = OptimizerState(arrays, trainable.names, master)
    return NextModel(weights, new_state, [name for name in order if name in means])


class _Layout:
    """Where each of some tensors lies in one flat vector."""

    def __init__(self, model: Weights, names: Sequence[str]) -> None:
        self.names = names
        self._shapes = {name: model[name].shape for name in names}
        bounds = [0, *itertools.accumulate(model[name].size for name in names)]
        self.slices = dict(zip(names, map(slice, bounds, bounds[1:]), strict=True))
        self.size = bounds[-1]

    def flatten(self, weights: Weights) -> Vector:
        vector = np.empty(self.size)
        for name, place in self.slices.items():
            vector[place] = weights[name].ravel()
        return vector

    def split(self, vector: Vector) -> Weights:
        return {name: vector[at].reshape(self._shapes[name]) for name, at in self.slices.items()}


class _Mean:
    """The mean of one buffer, weighted by samples."""

    def __init__(self) -> None:
        self._total: Vector | float = 0.0
        self._samples = 0
        self._first: NDArray[Any] | None = None
        self._unanimous: Any = True

    def add(self, array: NDArray[Any], samples: int) -> None:
        self._total = self._total + samples * array.astype(np.float64)
        self._samples += samples
        self._first = array if self._first is None else self._first
        self._unanimous &= array == self._first

    def result(self, name: str, dtype: np.dtype[Any]) -> NDArray[Any]:
        """Values on which all devices agree are copied, since float64 cannot hold every int64."""
        assert self._first is not None
        mean = tensors.cast(name, np.where(self._unanimous, 0, self._total / self._samples), dtype)
        return np.where(self._unanimous, tensors.cast(name, self._first, dtype), mean)


def _repeats(layout: _Layout, update: DeviceUpdate, model: Weights | None) -> list[slice]:
    """Find the second copies of tied weights. A claimed tie counts only if the values agree."""
    return [
        layout.slices[name]
        for name, first in update.tied.items()
        if model
        and {name, first} <= layout.slices.keys()
        and first not in update.tied
        and all(np.array_equal(each[name], each[first]) for each in (update.weights, model))
    ]


def _refitted(state: OptimizerState, model: Weights, trainable: _Layout) -> State:
    """Fit the strategy's vectors to the trainable tensors, if they covered other ones.

    That happens with format 1, and after an edit of `aggregator.buffers`.
    """
    covered = sorted(model) if state.covers is None else state.covers
    if covered == trainable.names or not model.keys() >= set(covered):
        return state.arrays
    old = _Layout(model, covered)
    refitted = dict(state.arrays)
    for key, array in state.arrays.items():
        if array.shape[-1:] == (old.size,):
            refitted[key] = np.zeros((*array.shape[:-1], trainable.size), array.dtype)
            for name, place in trainable.slices.items():
                with suppress(KeyError):
                    refitted[key][..., place] = array[..., old.slices[name]]
    return refitted
