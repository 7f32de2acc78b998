"""An update that leaves out what the operator knows already, and may hold the rest at 8 bits.

It is a safetensors file whose metadata has a `farshore_delta`, which lists every tensor in the
trainer's order, and says how each was sent.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

import msgspec
import numpy as np

from farshore.core.content import Content, cuts
from farshore.core.errors import shorten
from farshore.ml import serialization
from farshore.ml.serialization import BLOCK, Array, File, Model, Tensor
from farshore.ml.tensors import is_float, is_same
from farshore.ml.updates import BadUpdate

KEY = "farshore_delta"
_SCALES_PREFIX = "farshore.scales/"
_VALUES_PER_SCALE = 4096

How = Literal["whole", "same", "tied", "int8"]


class Delta(msgspec.Struct, frozen=True):
    format: Literal[1]
    base: str
    """The digest of the model that the device started from, if there was one."""
    tensors: dict[str, How]
    compression: str = ""


@dataclass(frozen=True)
class Quantizer:
    """Rounds differences to 8 bits, and adds what one update loses to the next."""

    exact: Collection[str]
    """The buffers, which are never rounded. A rounded variance could become negative."""
    earlier: Model
    """What the last update that was used has lost."""
    residuals: Model = field(default_factory=dict)
    """What this update loses."""

    def quantize(self, name: str, new: Tensor, old: Tensor) -> tuple[Array, Array] | None:
        """Return the codes and their scales, or None if the tensor must be sent as it is."""
        if name in self.exact or new.shape != old.shape or not is_float(new.dtype):
            return None
        earlier = self.earlier.get(name)
        codes, residual = np.empty(new.size, np.int8), np.empty(new.size, np.float32)
        scales = np.empty(math.ceil(new.size / _VALUES_PER_SCALE), np.float32)
        for start, count in cuts(0, new.size, BLOCK):
            values = new.read(start, count).astype(np.float64)
            values -= old.read(start, count).astype(np.float64)
            if earlier and earlier.shape == new.shape:
                values += earlier.read(start, count)
            peaks = np.maximum.reduceat(np.abs(values), range(0, count, _VALUES_PER_SCALE))
            if not (peaks < np.finfo(np.float32).max).all():
                return None  # The operator then names the NaN or the infinity.
            first = start // _VALUES_PER_SCALE
            scales[first : first + len(peaks)] = peaks / 127
            scale = _spread(scales[first : first + len(peaks)], 0, count)
            rounded = np.rint(values / np.where(scale > 0, scale, np.inf)).clip(-127, 127)
            codes[start : start + count] = rounded
            residual[start : start + count] = values - scale * rounded
        self.residuals[name] = Tensor.of(residual.reshape(new.shape))
        return codes.reshape(new.shape), scales


def encode(
    update: Model,
    metadata: Mapping[str, str],
    base: Model,
    base_digest: str,
    tied: Mapping[str, str],
    quantizer: Quantizer | None = None,
) -> Content:
    """Return the file to send. With nothing to leave out, it is plain safetensors."""
    sent: Model = {}
    ways: dict[str, How] = {}
    for name, tensor in update.items():
        first, old = tied.get(name, ""), base.get(name)
        if old and is_same(tensor, old):
            ways[name] = "same"
            if quantizer and name in quantizer.earlier:
                quantizer.residuals[name] = quantizer.earlier[name]
        elif first in ways and first not in tied and is_same(tensor, update[first]):
            ways[name] = "tied"
        elif old and quantizer and (rounded := quantizer.quantize(name, tensor, old)):
            ways[name] = "int8"
            sent[name], sent[_SCALES_PREFIX + name] = map(Tensor.of, rounded)
        else:
            ways[name], sent[name] = "whole", tensor
    if quantizer or len(sent) < len(update):
        delta = Delta(1, base_digest, ways, "int8" if quantizer else "")
        metadata = {**metadata, KEY: msgspec.json.encode(delta).decode()}
    return serialization.encode(sent, metadata)


def without(
    update: Model, left_out: Collection[str], metadata: Mapping[str, str], base_digest: str
) -> Content:
    """Return a file that leaves out just these tensors, whether or not any have changed."""
    ways: dict[str, How] = {name: "same" if name in left_out else "whole" for name in update}
    delta = {KEY: msgspec.json.encode(Delta(1, base_digest, ways)).decode()} if left_out else {}
    sent = {name: tensor for name, tensor in update.items() if name not in left_out}
    return serialization.encode(sent, {**metadata, **delta})


def delta_of(file: File) -> Delta | None:
    try:
        return msgspec.json.decode(file.metadata[KEY], type=Delta) if KEY in file.metadata else None
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadUpdate(f"its {KEY} is not valid: {shorten(str(error), 200)}") from None


def decode(file: File, base: Model, base_digest: str, tied: Mapping[str, str]) -> Model:
    """Return all of an update's tensors. An unchanged one is the very tensor of `base`."""
    if (delta := delta_of(file)) is None:
        return file.tensors
    if delta.base != base_digest:
        raise BadUpdate("it was made from another model than the round's")
    update: Model = {}
    for name, how in delta.tensors.items():
        try:
            if how == "int8":
                scales = file.tensors[_SCALES_PREFIX + name]
                update[name] = _restored(name, base[name], file.tensors[name], scales)
            elif how == "tied":
                update[name] = update[tied[name]]
            else:
                update[name] = (base if how == "same" else file.tensors)[name]
        except KeyError:
            raise BadUpdate(f"it lacks what it needs for {shorten(ascii(name), 80)}") from None
    return update


def _restored(name: str, old: Tensor, codes: Tensor, scales: Tensor) -> Tensor:
    expected = "int8", old.shape, "float32", (math.ceil(old.size / _VALUES_PER_SCALE),)
    if (codes.dtype.name, codes.shape, scales.dtype.name, scales.shape) != expected:
        raise BadUpdate(f"the 8-bit form of {shorten(name, 80)} does not fit the model")

    def read(start: int, count: int) -> Array:
        first, skipped = divmod(start, _VALUES_PER_SCALE)
        some = scales.read(first, math.ceil((skipped + count) / _VALUES_PER_SCALE))
        with np.errstate(all="ignore"):  # Values that are not finite are refused later.
            change = _spread(some, skipped, count) * codes.read(start, count)
            return np.asarray(old.read(start, count).astype(np.float64) + change)

    return Tensor(np.dtype(np.float64), old.shape, read)


def _spread(scales: Array, skipped: int, count: int) -> Array:
    return np.repeat(scales.astype(np.float64), _VALUES_PER_SCALE)[skipped : skipped + count]
