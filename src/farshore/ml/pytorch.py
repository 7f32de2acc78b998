"""Converts between PyTorch tensors and numpy arrays.

Importing this module does not import torch.
"""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from farshore.ml.serialization import BFLOAT16


def load_state_dict(module: Any, weights: Mapping[str, NDArray[Any]], strict: bool = True) -> None:
    """Copy numpy arrays into the parameters and buffers of a `torch.nn.Module`.

    Empty `weights` leave the module as it is: a trainer gets them when a job has no first model.
    Tied weights need only one of their names.
    """
    if weights:
        tensors = {name: _to_tensor(array) for name, array in weights.items()}
        tied = tied_names(own := module.state_dict())
        by_first = {tied.get(name, name): tensor for name, tensor in tensors.items()}
        for name in own:
            if (first := tied.get(name, name)) in by_first:
                tensors.setdefault(name, by_first[first])
        module.load_state_dict(tensors, strict=strict)


def to_array(value: Any) -> NDArray[Any]:
    """Return a torch tensor on any device, or whatever numpy can convert, as an array."""
    if not _is_tensor(value):
        return np.asarray(value)
    torch = sys.modules["torch"]
    if value.dtype == torch.bfloat16:  # torch cannot convert a type that numpy lacks.
        return np.asarray(value.detach().view(torch.int16).numpy(force=True).view(BFLOAT16))
    return np.asarray(value.numpy(force=True))


def tied_names(values: Mapping[str, Any]) -> dict[str, str]:
    """Map the name of each tensor that is the same memory as an earlier one to that one's name."""
    first_names: dict[object, str] = {}
    tied = {}
    for name, value in values.items():
        if _is_tensor(value):
            memory = (value.device, value.data_ptr(), value.dtype, value.shape, value.stride())
        elif isinstance(value, np.ndarray):
            memory = (None, value.ctypes.data, value.dtype, value.shape, value.strides)
        else:
            continue
        if (first := first_names.setdefault(memory, name)) != name:
            tied[name] = first
    return tied


def _is_tensor(value: object) -> bool:
    """If nothing has imported torch, no value can be one of its tensors."""
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _to_tensor(array: NDArray[Any]) -> Any:
    import torch

    copy = np.array(array, order="C")
    if copy.dtype == BFLOAT16:
        return torch.from_numpy(copy.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(copy)
