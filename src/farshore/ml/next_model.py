"""Computes a round's global model from the devices' updates, and writes it block by block.

Only trainable floating-point tensors go through the job's strategy. Buffers are averaged by
samples.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from farshore.core.content import cuts
from farshore.core.partial import check_room
from farshore.ml import tensors
from farshore.ml.aggregation import Strategy
from farshore.ml.buffers import find_buffers
from farshore.ml.optimizers import DeviceUpdate, Inputs, Optimizer, optimizer_for
from farshore.ml.serialization import BLOCK, Array, Spec, Writer
from farshore.ml.state import MASTER_PREFIX, state_metadata
from farshore.ml.updates import BadUpdate

_VALUES_AT_ONCE = 2**21
"""The median needs a block of every update at once, so blocks shrink as participants grow."""
_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


@dataclass(frozen=True)
class NextModel:
    buffers: Sequence[str]
    has_state: bool


def next_model(
    strategy: Strategy,
    inputs: Inputs,
    model_path: Path,
    state_path: Path,
    buffer_patterns: Sequence[str] = (),
    used: Mapping[str, str] | None = None,
) -> NextModel:
    """Write the new model and state. `used` is what the state is to hold under that name."""
    template, first = inputs.template, inputs.updates[0]
    buffers = set(find_buffers(template, buffer_patterns))
    # A model whose order is only the safetensors library's sorting takes the trainer's order.
    order = first.order if first.order and tensors.has_library_order(template) else list(template)
    specs = {name: _spec(name, inputs, name in buffers) for name in order}
    block = max(1, min(BLOCK, _VALUES_AT_ONCE // len(inputs.updates)))

    # An overflow is caught by `cast`, as a value out of range.
    with np.errstate(all="ignore"), model_path.open("wb") as file, state_path.open("wb") as other:
        # Sorted by name, so that the result does not depend on the order of anyone's tensors.
        optimizer = optimizer_for(strategy, inputs, sorted(template.keys() - buffers))
        slices, state_specs = optimizer.layout.slices, _state_specs(optimizer, specs)
        model = Writer(specs, tensors.FORMAT)
        state = Writer(state_specs, state_metadata(optimizer.layout.names, used or {}))
        check_room(model_path.parent, model.size + state.size, "the new model")
        model.begin(file)
        state.begin(other)
        for key, array in optimizer.state.items():
            state.write(key, 0, np.asarray(array))
        for name, spec in specs.items():
            # An update that leaves a tensor out has the model's very own.
            is_frozen = all(each.weights[name] is template[name] for each in inputs.updates)
            for start, count in cuts(0, template[name].size, block):
                if name in buffers and not is_frozen:
                    values = _mean(name, inputs.updates, start, count, spec.dtype)
                elif name in slices:
                    values, vectors = optimizer.block(name, start, count)
                    if np.shape(values) != (count,):
                        raise BadUpdate(f"the strategy returned {np.shape(values)} for ({count},)")
                    for key in optimizer.state_vectors:
                        state.write(key, slices[name].start + start, vectors[key])
                    if MASTER_PREFIX + name in state_specs:
                        values = tensors.cast(name, values, _FLOAT32)
                        state.write(MASTER_PREFIX + name, start, values)
                    values = tensors.cast(name, values, spec.dtype)
                else:
                    values = template[name].read(start, count)
                model.write(name, start, values)
    return NextModel([name for name in order if name in buffers], bool(state_specs or used))


def _spec(name: str, inputs: Inputs, is_buffer: bool) -> Spec:
    """With no model, the first update's type is only a guess, which the others may outgrow."""
    tensor = inputs.template[name]
    if not (inputs.model or is_buffer) and tensor.dtype.itemsize < 4:
        others = (each.weights[name] for each in inputs.updates)
        try:
            for values in (
                b for each in others if each.dtype != tensor.dtype for b in each.blocks()
            ):
                tensors.cast(name, values, tensor.dtype)
        except BadUpdate:
            return Spec(_FLOAT32, tensor.shape)
    return Spec(tensor.dtype, tensor.shape)


def _state_specs(optimizer: Optimizer, model: Mapping[str, Spec]) -> dict[str, Spec]:
    known = {key: np.asarray(value) for key, value in optimizer.state.items()}
    specs = {key: Spec(array.dtype, array.shape) for key, array in known.items()}
    specs |= dict.fromkeys(optimizer.state_vectors, Spec(_FLOAT64, (optimizer.layout.size,)))
    short = [name for name in optimizer.layout.names if model[name].dtype.itemsize < 4]
    masters = {MASTER_PREFIX + name: Spec(_FLOAT32, model[name].shape) for name in short}
    return {key: specs[key] for key in sorted(specs)} | masters


def _mean(
    name: str, updates: Sequence[DeviceUpdate], start: int, count: int, dtype: np.dtype[Any]
) -> Array:
    """Average a block of a buffer by samples.

    Values on which all devices agree are copied, since float64 cannot hold every int64.
    """
    first = updates[0].weights[name].read(start, count)
    total, unanimous = np.zeros(count), np.full(count, True)
    for update in updates:
        values = update.weights[name].read(start, count)
        tensors.check_whole(name, values, dtype)
        total += update.samples * values.astype(np.float64)
        unanimous &= values == first
    mean = np.where(unanimous, 0, total / sum(update.samples for update in updates))
    return np.where(unanimous, tensors.cast(name, first, dtype), tensors.cast(name, mean, dtype))
