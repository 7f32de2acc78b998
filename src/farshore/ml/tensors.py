"""Checks and converts models, which are tensors by name."""

import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from farshore.core.content import Span, cuts
from farshore.core.errors import shorten, some_of
from farshore.ml.serialization import (
    BFLOAT16,
    BLOCK,
    Array,
    File,
    Model,
    Shaped,
    Tensor,
    Weights,
    check_type,
    in_library_order,
    lazy,
    load,
    save,
)
from farshore.ml.updates import FLAT, LARGEST_IN_MEMORY, BadUpdate

FORMAT = {"farshore_format": "1"}
_LARGEST_WEIGHT = float(np.finfo(np.float32).max)
"""Below this, no sum over participants and samples overflows a float64."""


def to_bytes(weights: Weights) -> bytes:
    return save(weights, FORMAT)


def is_float(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "f" or dtype == BFLOAT16


def has_library_order(weights: Mapping[str, Shaped]) -> bool:
    return list(weights) == list(in_library_order(weights))


def from_content(content: bytes | Mapping[str, Any]) -> Weights:
    """Read safetensors or nested lists into memory, and check that they hold finite numbers."""
    weights = {}
    for name, value in (load(content) if isinstance(content, bytes) else content).items():
        _check_name(name)
        try:
            array = np.asarray(value)
        except ValueError:
            raise BadUpdate(f"{shorten(name, 80)} is not a rectangular array") from None
        if not isinstance(value, np.ndarray):
            if array.dtype.kind not in "fiu":
                raise BadUpdate(f"{shorten(name, 80)} is not an array of numbers")
            array = array.astype(np.float64)  # JSON doesn't tell 0 from 0.0.
        check_type(name, array)
        weights[name] = array
    scan(checked(lazy(weights)))
    if sum(array.nbytes for array in weights.values()) > LARGEST_IN_MEMORY:
        raise too_large_for_memory()
    return weights


def too_large_for_memory() -> BadUpdate:
    return BadUpdate(
        f"it is larger than the limit of {LARGEST_IN_MEMORY // 2**20} MiB. "
        "Only plain safetensors may be larger"
    )


def checked(model: Model) -> Model:
    """Return a model whose tensors raise `BadUpdate` when a bad value is read."""
    for name in model:
        _check_name(name)
    if not any(tensor.size for tensor in model.values()):
        raise BadUpdate("it has no weights")
    return {name: _mapped(each, each.dtype, partial(_finite, name)) for name, each in model.items()}


def scan(model: Model) -> None:
    """Read every value, so that the checks of `checked` or `fitted` run."""
    for tensor in model.values():
        for _ in tensor.blocks():
            pass


def is_same(one: Tensor, other: Tensor) -> bool:
    """Whether two tensors have the same values. Trained ones differ within the first block."""
    is_comparable = one.dtype == other.dtype or (is_float(one.dtype) and is_float(other.dtype))
    if one is other or one.shape != other.shape or not is_comparable:
        return one is other
    wide = one.dtype if one.dtype == other.dtype else np.float64
    return all(
        np.array_equal(ours.astype(wide, copy=False), theirs.astype(wide, copy=False))
        for ours, theirs in zip(one.blocks(), other.blocks(), strict=True)
    )


def same_bytes(new: File, old: File) -> Iterator[tuple[Span, Span]]:
    """Yield the places of each tensor that two files have with the same bytes."""
    for name, span in new.spans.items():
        other = old.spans.get(name)
        if (
            other
            and other.length == span.length
            and all(
                span.content.read(span.offset + at, count)
                == other.content.read(other.offset + at, count)
                for at, count in cuts(0, span.length, 4 * BLOCK)
            )
        ):
            yield span, other


def from_file(content: bytes, suffix: str) -> Weights:
    try:
        if suffix == ".json":
            parsed = json.loads(content)
            return from_content(parsed if isinstance(parsed, dict) else {FLAT: parsed})
        if suffix == ".npz":
            entries = zipfile.ZipFile(io.BytesIO(content)).infolist()
            if sum(entry.file_size for entry in entries) > 2 * LARGEST_IN_MEMORY:
                raise too_large_for_memory()
            return from_content(np.load(io.BytesIO(content), allow_pickle=False))
    except BadUpdate:
        raise
    except Exception as error:  # zipfile, its codecs and numpy each have errors of their own.
        raise BadUpdate(f"it is not valid {suffix[1:]}: {error}") from None
    return from_content(content)


def to_json(weights: Weights) -> str:
    lists = {name: array.tolist() for name, array in weights.items()}
    return json.dumps(lists[FLAT] if list(lists) == [FLAT] else lists, separators=(",", ":"))


def fitted(weights: Model, model: Model) -> Model:
    """Return an update with the names, order, shapes and types of the model that it updates.

    Where the model has 16-bit floats, the update gets float32, so that no small step is lost.
    Values are checked as they are read.
    """
    checked(weights)
    if list(weights) == [FLAT] and len(model) == 1:
        weights = dict.fromkeys(model, weights[FLAT])
    if weights.keys() != model.keys():
        has, wanted = (
            shorten(some_of([name for name in one if name not in other]), 120)
            for one, other in ((weights, model), (model, weights))
        )
        if not has:
            raise BadUpdate(f"it lacks the model's tensors {wanted}")
        raise BadUpdate(f"it has the tensors {has}, where the model has {wanted or 'none'}")
    result = {}
    for name, tensor in model.items():
        given, dtype = weights[name], tensor.dtype
        if given.shape != tensor.shape:
            raise BadUpdate(f"{name} has the shape {given.shape}, not {tensor.shape}")
        kept = np.dtype(np.float32) if is_float(dtype) and dtype.itemsize < 4 else dtype
        convert = partial(_converted, name, dtype, kept)
        result[name] = tensor if given is tensor else _mapped(given, kept, convert)
    return result


def check_whole(name: str, array: NDArray[Any], dtype: np.dtype[Any]) -> None:
    """Refuse fractions for an integer tensor. It is probably a weight, and would never train."""
    if is_float(array.dtype) and not is_float(dtype) and (array != np.rint(array)).any():
        raise BadUpdate(f"{name} has fractions in {array.dtype}, but the model has it as {dtype}")


def cast(name: str, array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Round an array to a type, or raise `BadUpdate` if a value is out of that type's range."""
    if dtype.kind == "b":  # For a mask, the majority decides.
        return np.asarray(array > 0.5)
    if is_float(dtype):
        highest: float = float(ml_dtypes.finfo(dtype).max)  # type: ignore[no-untyped-call]
        lowest = -highest
    else:
        lowest, highest = np.iinfo(dtype).min, np.iinfo(dtype).max
        array = np.asarray(np.rint(array)) if is_float(array.dtype) else array
    if array.size and not lowest <= array.min().item() <= array.max().item() <= highest:
        raise BadUpdate(f"{name} has values that {dtype} cannot hold")
    return array.astype(dtype, copy=False)


def layout(weights: Mapping[str, Shaped]) -> str:
    shapes = sorted((name, array.shape) for name, array in weights.items())
    return hashlib.sha256(repr(shapes).encode()).hexdigest()[:12]


def _mapped(tensor: Tensor, dtype: np.dtype[Any], function: Callable[[Array], Array]) -> Tensor:
    return Tensor(dtype, tensor.shape, lambda start, count: function(tensor.read(start, count)))


def _check_name(name: str) -> None:
    if name == "__metadata__" or not name.isprintable():
        raise BadUpdate(f"{shorten(ascii(name), 80)} cannot be the name of a tensor")


def _finite(name: str, values: Array) -> Array:
    if is_float(values.dtype):
        with np.errstate(invalid="ignore"):
            if not np.isfinite(values).all():
                raise BadUpdate(f"{shorten(name, 80)} holds a NaN or an infinity")
        if values.itemsize > 4 and np.abs(values).max(initial=0) > _LARGEST_WEIGHT:
            raise BadUpdate(f"{shorten(name, 80)} has values that float32 cannot hold")
    return values


def _converted(name: str, dtype: np.dtype[Any], kept: np.dtype[Any], values: Array) -> Array:
    if _finite(name, values).dtype != dtype:
        check_whole(name, values, dtype)
        rounded = cast(name, values, dtype)
        values = rounded if kept == dtype else values
    return values.astype(kept, copy=False)
