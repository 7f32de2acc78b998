"""Moves an update that was trained from an older model onto the current one, as FedBuff does.

See Nguyen et al., "Federated Learning with Buffered Asynchronous Aggregation", 2022.
"""

import math
from collections.abc import Collection

import numpy as np

from farshore.ml.serialization import Array, Model, Tensor
from farshore.ml.tensors import is_float, is_same


def rebased(
    update: Model, start: Model, current: Model, staleness: int, buffers: Collection[str]
) -> Model:
    """Return the current model plus the update's step from `start`, divided by √(1 + staleness).

    A running statistic instead moves that share of the way to the device's value, because a step
    could make a variance negative. Integers stay as the device has them.
    """
    weight = 1 / math.sqrt(1 + staleness)

    def moved(name: str, trained: Tensor) -> Tensor:
        now = current[name]
        if is_same(trained, start[name]):
            return now
        if not is_float(now.dtype):
            return trained
        origin = now if name in buffers else start[name]

        def read(offset: int, count: int) -> Array:
            new, old, base = (
                each.read(offset, count).astype(np.float64) for each in (trained, origin, now)
            )
            return base + weight * (new - old)

        return Tensor(np.dtype(np.float64), now.shape, read)

    return {name: moved(name, tensor) for name, tensor in update.items()}
