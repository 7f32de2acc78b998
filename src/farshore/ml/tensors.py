"""Checks and converts models, which are numpy arrays by name."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from farshore.core.errors import shorten, some_of
from farshore.ml.serialization import BFLOAT16, Weights, check_type, in_library_order, load, save
from farshore.ml.updates import FLAT, BadUpdate

FORMAT = {"farshore_format": "1"}
LARGEST_MODEL = 64 * 2**20
_LARGEST_WEIGHT = float(np.finfo(np.float32).max)
"""Below this, no sum over participants and samples overflows a float64."""


def to_bytes(weights: Weights) -> bytes:
    return save(weights, FORMAT)


def is_float(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "f" or dtype == BFLOAT16


def has_library_order(weights: Weights) -> bool:
    return list(weights) == list(in_library_order(weights))


def from_content(content: bytes | Mapping[str, Any]) -> Weights:
    """Read safetensors or nested lists, and check that they hold only finite numbers."""
    weights = {}
    for name, value in (load(content) if isinstance(content, bytes) else content).items():
        if name == "__metadata__" or not name.isprintable():
            raise BadUpdate(f"{shorten(ascii(name), 80)} cannot be the name of a tensor")
        try:
            array = np.asarray(value)
        except ValueError:
            raise BadUpdate(f"{shorten(name, 80)} is not a rectangular array") from None
        if not isinstance(value, np.ndarray):
            if array.dtype.kind not in "fiu":
                raise BadUpdate(f"{shorten(name, 80)} is not an array of numbers")
            array = array.astype(np.float64)  # JSON doesn't tell 0 from 0.0.
        check_type(name, array)
        with np.errstate(invalid="ignore"):
            if not np.isfinite(array).all():
                raise BadUpdate(f"{shorten(name, 80)} holds a NaN or an infinity")
        if array.size and max(float(array.max()), -float(array.min())) > _LARGEST_WEIGHT:
            raise BadUpdate(f"{shorten(name, 80)} has values that float32 cannot hold")
        weights[name] = array
    if not any(array.size for array in weights.values()):
        raise BadUpdate("it has no weights")
    if sum(array.nbytes for array in weights.values()) > LARGEST_MODEL:
        raise BadUpdate(f"it is larger than the limit of {LARGEST_MODEL // 2**20} MiB")
    return weights


def from_file(content: bytes, suffix: str) -> Weights:
    try:
        if suffix == ".json":
            parsed = json.loads(content)
            return from_content(parsed if isinstance(parsed, dict) else {FLAT: parsed})
        if suffix == ".npz":
            entries = zipfile.ZipFile(io.BytesIO(content)).infolist()
            if sum(entry.file_size for entry in entries) > 2 * LARGEST_MODEL:
                raise BadUpdate(f"it is larger than the limit of {LARGEST_MODEL // 2**20} MiB")
            return from_content(np.load(io.BytesIO(content), allow_pickle=False))
    except BadUpdate:
        raise
    except Exception as error:  # zipfile, its codecs and numpy each have errors of their own.
        raise BadUpdate(f"it is not valid {suffix[1:]}: {error}") from None
    return from_content(content)


def to_json(weights: Weights) -> str:
    lists = {name: array.tolist() for name, array in weights.items()}
    return json.dumps(lists[FLAT] if list(lists) == [FLAT] else lists, separators=(",", ":"))


def fitted(weights: Weights, model: Weights) -> Weights:
    """Return an update with the names, order, shapes and types of the model that it updates.

    Where the model has 16-bit floats, the update gets float32, so that no small step is lost.
    """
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
    for name, array in model.items():
        if weights[name].shape != array.shape:
            raise BadUpdate(f"{name} has the shape {weights[name].shape}, not {array.shape}")
        check_whole(name, weights[name], array.dtype)
        result[name] = cast(name, weights[name], array.dtype)
        if is_float(array.dtype) and array.itemsize < 4:
            result[name] = weights[name].astype(np.float32)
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


def layout(weights: Weights) -> str:
    shapes = sorted((name, array.shape) for name, array in weights.items())
    return hashlib.sha256(repr(shapes).encode()).hexdigest()[:12]
