"""What the aggregator carries from one round to the next, as a safetensors file."""

import itertools
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from farshore.core.content import Content
from farshore.ml import serialization
from farshore.ml.serialization import Model, Shaped

MASTER_PREFIX = "farshore.master/"


@dataclass(frozen=True)
class OptimizerState:
    arrays: Model = field(default_factory=dict)
    """The strategy's own state."""
    covers: Sequence[str] | None = None
    """The tensors that the strategy's vectors cover. In format 1, they covered all."""
    master: Model = field(default_factory=dict)
    """Float32 copies of the 16-bit weights, in which steps too small for 16 bits add up."""
    used: Mapping[str, str] = field(default_factory=dict)
    """Under compression, the digest of each device's latest update that went into a model."""

    @classmethod
    def parse(cls, content: Content) -> Self:
        file = serialization.parse(content)
        arrays = dict(file.tensors)
        names = [name for name in arrays if name.startswith(MASTER_PREFIX)]
        master = {name.removeprefix(MASTER_PREFIX): arrays.pop(name) for name in names}
        covers, used = (json.loads(file.metadata.get(key, "null")) for key in ("covers", "used"))
        return cls(arrays, covers, master, used or {})


def state_metadata(covers: Sequence[str], used: Mapping[str, str]) -> dict[str, str]:
    metadata = {"farshore_format": "2", "covers": json.dumps(covers)}
    return metadata | ({"used": json.dumps(used, sort_keys=True)} if used else {})


class Layout:
    """Where each of some tensors lies in one flat vector."""

    def __init__(self, model: Mapping[str, Shaped], names: Sequence[str]) -> None:
        self.names = names
        bounds = [0, *itertools.accumulate(math.prod(model[name].shape) for name in names)]
        self.slices = dict(zip(names, map(slice, bounds, bounds[1:]), strict=True))
        self.size = bounds[-1]
