"""Reads and writes the safetensors format in blocks, keeping the order of the tensors.

The safetensors library cannot do that. It needs a whole file in memory or mapped, and it sorts
tensors by type and name, which breaks code that pairs them with a model's parameters by position.
"""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, BinaryIO, NamedTuple, Protocol, Self, TypeVar

import ml_dtypes
import msgspec
import numpy as np
from numpy.typing import NDArray

from farshore.core.content import Content, InMemory, Joined, Span, cuts
from farshore.core.errors import shorten
from farshore.ml.updates import BadUpdate

Array = NDArray[Any]
Weights = dict[str, Array]

BLOCK = 2**16
"""How many values of a tensor are read at once."""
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
_LARGEST_HEADER = 16 * 2**20
_OTHER_FILES = {
    b"version https://git-lfs": "it is a Git LFS pointer. Fetch the model with `git lfs pull`",
    b"PK\x03\x04": "it is a zip file, as torch.save writes. Use safetensors.torch.save_file",
}
_Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class Shaped(Protocol):
    """An array or a `Tensor`, where the values do not matter."""

    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def shape(self) -> tuple[int, ...]: ...


S = TypeVar("S", bound=Shaped)


class Spec(NamedTuple):
    dtype: np.dtype[Any]
    shape: tuple[int, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Tensor:
    """A tensor whose values are read or computed only when they are asked for."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    read: Callable[[int, int], Array]
    """Return a count of values from a start, as if the tensor were flat. Do not write to them."""

    @classmethod
    def of(cls, array: Array) -> Self:
        flat = array.reshape(-1)
        return cls(array.dtype, array.shape, lambda start, count: flat[start : start + count])

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def blocks(self) -> Iterator[Array]:
        return (self.read(*cut) for cut in cuts(0, self.size, BLOCK))

    def array(self) -> Array:
        """Return all the values, in a new array."""
        flat = np.empty(self.size, self.dtype)
        for start, count in cuts(0, flat.size, 8 * BLOCK):
            flat[start : start + count] = self.read(start, count)
        return flat.reshape(self.shape)


Model = dict[str, Tensor]


def lazy(weights: Mapping[str, Array]) -> Model:
    return {name: Tensor.of(array) for name, array in weights.items()}


def arrays(model: Model) -> Weights:
    return {name: tensor.array() for name, tensor in model.items()}


@dataclass(frozen=True)
class File:
    tensors: Model
    metadata: dict[str, str]
    spans: dict[str, Span]
    """Where each tensor's bytes lie."""


class _Entry(msgspec.Struct):
    dtype: str
    shape: Annotated[tuple[_Count, ...], msgspec.Meta(max_length=32)]
    data_offsets: tuple[_Count, _Count]


def parse(content: Content) -> File:
    """Read and check a file's header. The tensors come in the header's order."""
    length = int.from_bytes(content.read(0, min(8, content.size)), "little")
    if 8 + length > content.size:
        start = content.read(0, min(64, content.size))
        causes = (cause for prefix, cause in _OTHER_FILES.items() if start.startswith(prefix))
        raise _unreadable(next(causes, "it ends within its header, or is another kind of file"))
    if length > _LARGEST_HEADER:
        raise _unreadable(f"its header is over {_LARGEST_HEADER // 2**20} MiB")
    try:
        header = msgspec.json.decode(content.read(8, length), type=dict[str, Any])
        metadata = msgspec.convert(header.pop(_METADATA, None) or {}, dict[str, str])
        entries = msgspec.convert(header, dict[str, _Entry])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _unreadable(f"its header is not valid: {shorten(str(error), 200)}") from None

    spans, end = {}, 0
    for name, entry in sorted(entries.items(), key=lambda pair: pair[1].data_offsets):
        if entry.dtype not in _TYPES:
            raise _unsupported(name, shorten(entry.dtype, 40))
        if math.prod(filter(None, entry.shape)) >= 2**60:
            raise BadUpdate(f"{shorten(name, 80)} has a shape that numpy cannot hold")
        size = math.prod(entry.shape) * _TYPES[entry.dtype].itemsize
        if entry.data_offsets != (end, end + size):
            raise _unreadable(f"the offsets of {shorten(name, 80)} do not fit its shape or place")
        spans[name], end = Span(content, 8 + length + end, size), end + size
    if 8 + length + end != content.size:
        raise _unreadable(f"it has {content.size} bytes, and its header says {8 + length + end}")
    tensors = {name: _stored(entry, spans[name]) for name, entry in entries.items()}
    return File(tensors, metadata, spans)


def load(content: bytes | Content) -> Weights:
    """Return the tensors of a safetensors file as writable arrays, in the file's order."""
    return arrays(parse(InMemory(content) if isinstance(content, bytes) else content).tensors)


def encode(model: Model, metadata: Mapping[str, str]) -> Content:
    """Return a safetensors file that holds the tensors in the order given."""
    parts: list[Content] = [InMemory(_header(model, metadata)[0]), *map(_Bytes, model.values())]
    return Joined(map(Span.whole, parts))


def save(weights: Mapping[str, Array], metadata: Mapping[str, str]) -> bytes:
    content = encode(lazy(weights), metadata)
    return content.read(0, content.size)


class Writer:
    """Writes a safetensors file whose blocks come in any order."""

    def __init__(self, specs: Mapping[str, Shaped], metadata: Mapping[str, str]) -> None:
        self._header, self._offsets, self.size = _header(specs, metadata)
        self._specs = specs

    def begin(self, file: BinaryIO) -> None:
        self._file = file
        file.write(self._header)

    def write(self, name: str, start: int, values: Array) -> None:
        dtype = self._specs[name].dtype
        self._file.seek(self._offsets[name] + start * dtype.itemsize)
        self._file.write(_raw(values, dtype))


def in_library_order(weights: Mapping[str, S]) -> dict[str, S]:
    """Return the tensors in the order in which the safetensors library would write them."""
    ranks = {name: list(_TYPES).index(_type_name(name, each)) for name, each in weights.items()}
    return {name: weights[name] for name in sorted(weights, key=lambda name: (ranks[name], name))}


def check_type(name: str, array: Shaped) -> None:
    _type_name(name, array)


class _Bytes:
    """A tensor's values as a file holds them."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor
        self.size = tensor.size * tensor.dtype.itemsize

    def read(self, offset: int, length: int) -> bytes:
        dtype = self._tensor.dtype
        start, skipped = divmod(offset, dtype.itemsize)
        values = self._tensor.read(start, math.ceil((skipped + length) / dtype.itemsize))
        return bytes(_raw(values, dtype)[skipped : skipped + length])


def _raw(values: Array, dtype: np.dtype[Any]) -> memoryview:
    return np.ascontiguousarray(values, _little_endian(dtype)).reshape(-1).view(np.uint8).data


def _stored(entry: _Entry, span: Span) -> Tensor:
    dtype = _TYPES[entry.dtype]

    def read(start: int, count: int) -> Array:
        data = span.content.read(span.offset + start * dtype.itemsize, count * dtype.itemsize)
        return np.frombuffer(data, dtype)

    return Tensor(dtype, entry.shape, read)


def _header(
    specs: Mapping[str, Shaped], metadata: Mapping[str, str]
) -> tuple[bytes, dict[str, int], int]:
    """Return a file's header, the offset of each tensor in the file, and the file's size."""
    header: dict[str, object] = {_METADATA: dict(metadata)}
    offsets, end = {}, 0
    for name, spec in specs.items():
        if name == _METADATA:
            raise BadUpdate(f"safetensors does not allow a tensor named {name}")
        offsets[name], end = end, end + math.prod(spec.shape) * spec.dtype.itemsize
        place = [offsets[name], end]
        header[name] = {"dtype": _type_name(name, spec), "shape": spec.shape, "data_offsets": place}
    text = json.dumps(header, separators=(",", ":"), ensure_ascii=False).encode()
    text += b" " * (-len(text) % 8)
    text = len(text).to_bytes(8, "little") + text
    return text, {name: len(text) + at for name, at in offsets.items()}, len(text) + end


def _little_endian(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype.newbyteorder("<") if dtype.byteorder == ">" else dtype


def _unreadable(cause: str) -> BadUpdate:
    return BadUpdate(f"its safetensors can't be read: {cause}")


def _type_name(name: str, array: Shaped) -> str:
    dtype = _little_endian(array.dtype)
    if dtype not in _TYPE_NAMES:
        is_number = array.dtype.kind not in "OUS"
        raise _unsupported(name, array.dtype.name if is_number else "text or objects")
    return _TYPE_NAMES[dtype]


def _unsupported(name: str, type_name: str) -> BadUpdate:
    return BadUpdate(
        f"{shorten(name, 80)} is not an array of numbers of a supported type: it holds {type_name}"
    )
