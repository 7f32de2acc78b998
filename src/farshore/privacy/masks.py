"""Turns a step into masked whole numbers, and a sum of those back into a mean."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from farshore.ml.serialization import Model, Tensor
from farshore.ml.updates import BadUpdate
from farshore.privacy import steps, streams
from farshore.privacy.protocol import Terms
from farshore.privacy.secrets import agreed, bound, new_secret

_TALLY = "farshore.tally"
"""This tensor holds a 1, the weight, and whether the weight and any value were cut to fit."""
_WORD = np.dtype(np.uint32)

Mask = tuple[bytes, bool]
"""The key of a stream, and whether that is added or else subtracted."""


@dataclass(frozen=True)
class Unmasked:
    step: Model
    """The weighted sum of the devices' steps."""
    weight: int
    weights_cut: int
    values_cut: int
    """How many devices had their weight, or some value, cut to the bound."""


def own_mask(seed: bytes, terms: Terms, device: str) -> Mask:
    return bound(seed, terms, "own mask", device), True


def pair_mask(private: bytes, public: bytes, terms: Terms, device: str, peer: str) -> Mask:
    """Return the mask that `device` applies. Its peer applies the opposite one."""
    return agreed(private, public, terms, "pair mask", *sorted([device, peer])), device > peer


def masked(step: Model, samples: int, terms: Terms, masks: Sequence[Mask]) -> Model:
    weight, rounding = min(samples, terms.max_weight), new_secret()
    if terms.clip_norm:  # Rounding may lengthen the step, and it must stay within the bound.
        size = sum(each.size for each in step.values())
        slack = math.sqrt(size) * terms.max_value / terms.levels
        step = steps.clipped(step, max(0.0, terms.clip_norm - slack))
    step = steps.scaled(step, weight / terms.max_weight * terms.levels / terms.max_value)
    peaks = (np.abs(block).max(initial=0) for each in step.values() for block in each.blocks())
    is_cut = max(peaks, default=0) > terms.levels

    def rounded(name: str, tensor: Tensor) -> Tensor:
        key = streams.derived(rounding, name)

        def read(start: int, count: int) -> NDArray[np.uint32]:
            values = tensor.read(start, count).clip(-terms.levels, terms.levels)
            whole = np.floor(values + streams.words(key, start, count) / 2**32)
            return np.asarray(np.minimum(whole, terms.levels), np.int32).view(_WORD)

        return Tensor(_WORD, tensor.shape, read)

    tally = np.array([1, weight, weight < samples and not terms.clip_norm, is_cut], _WORD)
    plain = {name: rounded(name, each) for name, each in step.items()} | {_TALLY: Tensor.of(tally)}
    return {name: _with_masks(name, [tensor], masks) for name, tensor in plain.items()}


def check_input(given: Model, model: Model, names: Iterable[str]) -> None:
    expected = {name: (_WORD, model[name].shape) for name in names} | {_TALLY: (_WORD, (4,))}
    if {name: (each.dtype, each.shape) for name, each in given.items()} != expected:
        raise BadUpdate("it is not a masked input for this model")


def unmasked(inputs: Sequence[Model], terms: Terms, masks: Sequence[Mask]) -> Unmasked:
    """Add the inputs, and take off `masks`: those that do not cancel each other."""
    opposite = [(key, not is_added) for key, is_added in masks]
    sums = {
        name: _with_masks(name, [each[name] for each in inputs], opposite) for name in inputs[0]
    }
    count, weight, *cut = map(int, sums.pop(_TALLY).array())
    if count != len(inputs) or not count <= weight <= count * terms.max_weight or max(cut) > count:
        raise BadUpdate("the masks do not cancel, so a device has not followed the protocol")
    unit = terms.max_value / terms.levels * terms.max_weight

    def decoded(tensor: Tensor) -> Tensor:
        def read(start: int, count: int) -> NDArray[np.float64]:
            return tensor.read(start, count).view(np.int32).astype(np.float64) * unit

        return steps.computed(tensor, read)

    return Unmasked({name: decoded(each) for name, each in sums.items()}, weight, *cut)


def _with_masks(name: str, tensors: Sequence[Tensor], masks: Sequence[Mask]) -> Tensor:
    """All sums are modulo 2^32."""
    keys = [(streams.derived(key, name), is_added) for key, is_added in masks]

    def read(start: int, count: int) -> NDArray[np.uint32]:
        total = np.zeros(count, _WORD)
        for tensor in tensors:
            total += tensor.read(start, count)
        for key, is_added in keys:
            (np.add if is_added else np.subtract)(total, streams.words(key, start, count), total)
        return total

    return Tensor(_WORD, tensors[0].shape, read)
