"""A step is what an update adds to its model. These functions clip, add and noise steps lazily."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

import numpy as np
from numpy.typing import NDArray

from farshore.core.content import cuts
from farshore.ml.buffers import find_buffers
from farshore.ml.serialization import BLOCK, Model, Tensor
from farshore.ml.tensors import is_float
from farshore.privacy import streams

_FLOAT64 = np.dtype(np.float64)


def moving_names(
    model: Model, frozen: Sequence[str], buffers: Sequence[str], *, is_noised: bool
) -> list[str]:
    """Return the tensors that a private round changes. The choice depends on no device's data.

    Noise could make a running variance negative, so under noise every buffer keeps its value.
    """
    fixed = set(find_buffers(model, buffers) if is_noised else ())
    return sorted(
        name
        for name, tensor in model.items()
        if is_float(tensor.dtype) and name not in fixed and not is_frozen(name, frozen)
    )


def is_frozen(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def step_of(update: Model, model: Model, names: Iterable[str]) -> Model:
    return {name: _sum([(1, update[name]), (-1, model[name])]) for name in names}


def clipped(step: Model, limit: float) -> Model:
    """Scale a step down, as one vector, to a norm of at most `limit`."""
    squares = (float(np.square(block).sum()) for each in step.values() for block in each.blocks())
    norm = math.sqrt(math.fsum(squares))
    return scaled(step, limit / norm) if norm > limit else step


def scaled(step: Model, factor: float) -> Model:
    return {name: _sum([(factor, tensor)]) for name, tensor in step.items()}


def total(steps: Sequence[Model]) -> Model:
    return {name: _sum([(1, each[name]) for each in steps]) for name in steps[0]}


def noise(model: Model, names: Iterable[str], deviation: float, key: bytes) -> Model:
    def tensor(name: str) -> Tensor:
        own = streams.derived(key, name)
        return computed(model[name], lambda *cut: deviation * streams.normals(own, *cut))

    return {name: tensor(name) for name in names}


def applied(model: Model, step: Mapping[str, Tensor]) -> Model:
    """Return the model after a step. Any other tensor is the model's very own."""
    return {k: _sum([(1, v), (1, step[k])]) if k in step else v for k, v in model.items()}


def computed(like: Tensor, read: Callable[[int, int], NDArray[np.float64]]) -> Tensor:
    """Return a tensor that is computed in blocks, and remembers its last one for a second read."""
    last: dict[tuple[int, int], NDArray[np.float64]] = {}

    def in_blocks(start: int, count: int) -> NDArray[np.float64]:
        if (start, count) not in last:
            parts = [read(*cut) for cut in cuts(start, start + count, BLOCK)]
            last.clear()
            last[start, count] = np.concatenate(parts) if parts else np.zeros(0)
        return last[start, count] if start + count < like.size else last.pop((start, count))

    return Tensor(_FLOAT64, like.shape, in_blocks)


def _sum(terms: Sequence[tuple[float, Tensor]]) -> Tensor:
    def read(start: int, count: int) -> NDArray[np.float64]:
        result = np.zeros(count)
        for factor, tensor in terms:
            result += factor * tensor.read(start, count).astype(np.float64, copy=False)
        return result

    return Tensor(_FLOAT64, terms[0][1].shape, read)
