"""Reads and writes the safetensors format, keeping the order of the tensors.

The safetensors library validates what we read. It cannot do the writing, because it sorts tensors
by type and name, and code that pairs them with a model's parameters by position would break.
"""

import json
from collections.abc import Mapping
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, deserialize

from farshore.core.errors import shorten
from farshore.ml.updates import BadUpdate, safetensors_header

Weights = dict[str, NDArray[Any]]

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)

# The types are listed in the order in which the safetensors library sorts tensors.
_TYPES: dict[str, np.dtype[Any]] = {
    "U64": np.dtype("<u8"),
    "I64": np.dtype("<i8"),
    "F64": np.dtype("<f8"),
    "F32": np.dtype("<f4"),
    "U32": np.dtype("<u4"),
    "I32": np.dtype("<i4"),
    "BF16": BFLOAT16,
    "F16": np.dtype("<f2"),
    "U16": np.dtype("<u2"),
    "I16": np.dtype("<i2"),
    "I8": np.dtype("i1"),
    "U8": np.dtype("u1"),
    "BOOL": np.dtype("?"),
}
_TYPE_NAMES = {dtype: name for name, dtype in _TYPES.items()}
_METADATA = "__metadata__"


def load(content: bytes) -> Weights:
    """Return the tensors of a safetensors file as writable arrays, in the file's order."""
    try:
        found = dict(deserialize(content))  # type: ignore[no-untyped-call]
    except SafetensorError as error:
        raise BadUpdate(f"its safetensors can't be read: {shorten(str(error), 200)}") from None
    weights = {}
    for name in filter(found.__contains__, safetensors_header(content)):
        tensor = found[name]
        if tensor["dtype"] not in _TYPES:
            raise _unsupported(name, tensor["dtype"])
        try:
            flat = np.frombuffer(tensor["data"], _TYPES[tensor["dtype"]])
            weights[name] = flat.reshape(tensor["shape"])
        except ValueError:
            raise BadUpdate(f"{shorten(name, 80)} has a shape that numpy cannot hold") from None
    return weights


def save(weights: Mapping[str, NDArray[Any]], metadata: Mapping[str, str]) -> bytes:
    """Return a safetensors file that holds the tensors in the order given."""
    header: dict[str, object] = {_METADATA: dict(metadata)}
    parts, offset = [], 0
    for name, array in weights.items():
        if name == _METADATA:
            raise BadUpdate(f"safetensors does not allow a tensor named {name}")
        type_name, end = _type_name(name, array), offset + array.nbytes
        header[name] = {"dtype": type_name, "shape": array.shape, "data_offsets": [offset, end]}
        parts.append(np.ascontiguousarray(array, _TYPES[type_name]).reshape(-1).view(np.uint8).data)
        offset = end
    text = json.dumps(header, separators=(",", ":"), ensure_ascii=False).encode()
    text += b" " * (-len(text) % 8)
    return b"".join([len(text).to_bytes(8, "little"), text, *parts])


def in_library_order(weights: Weights) -> Weights:
    """Return the tensors in the order in which the safetensors library would write them."""
    ranks = {name: list(_TYPES).index(_type_name(name, array)) for name, array in weights.items()}
    return {name: weights[name] for name in sorted(weights, key=lambda name: (ranks[name], name))}


def check_type(name: str, array: NDArray[Any]) -> None:
    _type_name(name, array)


def _type_name(name: str, array: NDArray[Any]) -> str:
    dtype = array.dtype.newbyteorder("<") if array.dtype.byteorder == ">" else array.dtype
    if dtype not in _TYPE_NAMES:
        is_number = array.dtype.kind not in "OUS"
        raise _unsupported(name, array.dtype.name if is_number else "text or objects")
    return _TYPE_NAMES[dtype]


def _unsupported(name: str, type_name: str) -> BadUpdate:
    return BadUpdate(
        f"{shorten(name, 80)} is not an array of numbers of a supported type: it holds {type_name}"
    )
