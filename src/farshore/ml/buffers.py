"""Tells a model's buffers from its trainable weights.

A buffer is a tensor that gradient descent does not train, such as a running statistic, a counter
or a mask. Model files do not mark buffers, so they are recognized by type and name.
"""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from farshore.ml.serialization import Model, Shaped
from farshore.ml.tensors import is_float

# PyTorch and Keras. Keras 2 ends a variable's name with ":0".
_STATISTIC = re.compile(
    r"(?:^|[./])(?:running_(?:mean|var)|num_batches_tracked|moving_(?:mean|variance))(?::\d+)?$"
)
# PyTorch's pruning and spectral norm keep these beside the trainable NAME_orig or NAME.original.
_BESIDE_ORIGINAL = re.compile(r"(?P<weight>.+?)(?:_(?:mask|u|v)|\.\d+\._[uv])")
# Flax's Linen API keeps all statistics in one collection.
_FLAX_COLLECTION = re.compile(r"(?:^|[./])batch_stats[./]")
# Flax's NNX API keeps `mean` and `var` in the layer, beside its trainable `scale` and `bias`.
_FLAX_LAYER = re.compile(r"(?P<layer>.*[./])(?:mean|var)(?P<suffix>[./]value)?")
_VARIANCE = re.compile(r"(?:^|[./])(?:running_var|moving_variance|var)(?::\d+|[./]value)?$")


def find_buffers(model: Mapping[str, Shaped], patterns: Sequence[str] = ()) -> list[str]:
    """Return the names of the model's buffers. `patterns` adds shell-style name patterns."""
    return [
        name
        for name, array in model.items()
        if not is_float(array.dtype)
        or _is_statistic(name, model)
        or _is_beside_original(name, model)
        or any(fnmatchcase(name, pattern) for pattern in patterns)
    ]


def unmatched_patterns(model: Mapping[str, Shaped], patterns: Sequence[str]) -> list[str]:
    return [each for each in patterns if not any(fnmatchcase(name, each) for name in model)]


def negative_variances(model: Model) -> list[str]:
    """Return the names of the running variances that hold a negative value."""
    variances = [name for name in model if _VARIANCE.search(name) and _is_statistic(name, model)]
    return [name for name in variances if any((each < 0).any() for each in model[name].blocks())]


def _is_beside_original(name: str, model: Mapping[str, Shaped]) -> bool:
    match = _BESIDE_ORIGINAL.fullmatch(name)
    return any(match and match["weight"] + each in model for each in ("_orig", ".original"))


def _is_statistic(name: str, model: Mapping[str, Shaped]) -> bool:
    if _STATISTIC.search(name) or _FLAX_COLLECTION.search(name):
        return True
    if not (match := _FLAX_LAYER.fullmatch(name)):
        return False
    siblings = [f"{match['layer']}{leaf}{match['suffix'] or ''}" for leaf in ("mean", "var")]
    has_scale = f"{match['layer']}scale{match['suffix'] or ''}" in model
    is_norm_layer = has_scale or bool(re.search("bn|norm", match["layer"], re.IGNORECASE))
    return is_norm_layer and all(each in model for each in siblings)
