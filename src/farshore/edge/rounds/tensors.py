"""Models: arrays by name, stored as safetensors."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from farshore.edge.rounds.envelopes import FLAT, BadUpdate
from farshore.errors import shorten, some_of

Weights = dict[str, NDArray[Any]]

FORMAT = {"farshore_format": "1"}
LARGEST_MODEL = 64 * 2**20
_LARGEST_WEIGHT = float(np.finfo(np.float32).max)
"""Below this, no sum over participants and samples overflows a float64."""


def to_bytes(weights: Weights) -> bytes:
    return save({name: np.array(array, order="C") for name, array in weights.items()}, FORMAT)


def from_content(content: bytes | Mapping[str, Any]) -> Weights:
    """From safetensors or from nested lists, checked to hold finite numbers and nothing else."""
    try:
        found = load(content) if isinstance(content, bytes) else dict(content)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise BadUpdate(f"its safetensors can't be read as numpy arrays: {error}") from None
    weights = {}
    for name, value in sorted(found.items()):
        try:
            array = np.asarray(value)
        except ValueError:
            raise BadUpdate(f"{shorten(name, 80)} is not a rectangular array") from None
        if (
            array.dtype.kind not in ("fiub" if isinstance(value, np.ndarray) else "fiu")
            or name == "__metadata__"
        ):
            raise BadUpdate(f"{shorten(name, 80)} is not an array of numbers")
        if not np.isfinite(array).all():
            raise BadUpdate(f"{shorten(name, 80)} holds a NaN or an infinity")
        if array.size and max(float(array.max()), -float(array.min())) > _LARGEST_WEIGHT:
            raise BadUpdate(f"{shorten(name, 80)} has values that float32 cannot hold")
        # JSON doesn't tell 0 from 0.0.
        weights[name] = array if isinstance(value, np.ndarray) else array.astype(np.float64)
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
    """An update in the names, shapes and number types of the model that it updates."""
    if list(weights) == [FLAT] and len(model) == 1:
        weights = dict.fromkeys(model, weights[FLAT])
    if weights.keys() != model.keys():
        has, wanted = (shorten(some_of(list(each)), 200) for each in (weights, model))
        raise BadUpdate(f"it has the tensors {has}, where the model has {wanted}")
    for name, array in model.items():
        if weights[name].shape != array.shape:
            raise BadUpdate(f"{name} has the shape {weights[name].shape}, not {array.shape}")
    return {name: cast(name, weights[name], array.dtype) for name, array in model.items()}


def cast(name: str, array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    if dtype.kind == "b":  # A mask: the majority decides.
        return np.asarray(array > 0.5)
    limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    lowest, highest = float(limits.min), float(limits.max)
    if array.size and not lowest <= float(array.min()) <= float(array.max()) <= highest:
        raise BadUpdate(f"{name} has values that {dtype} cannot hold")
    return np.asarray(np.rint(array) if dtype.kind != "f" else array).astype(dtype, copy=False)


def layout(weights: Weights) -> str:
    shapes = sorted((name, array.shape) for name, array in weights.items())
    return hashlib.sha256(repr(shapes).encode()).hexdigest()[:12]
