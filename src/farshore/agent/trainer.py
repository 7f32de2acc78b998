"""Calling the Python function that the device's owner has named, for a federated round.

Which code runs is the owner's choice alone. The operator sends only weights and settings.
"""

import json
import sys
import traceback
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from farshore.agent.calls import Call, GuestError

CHECK, TRAIN = "check", "train"


class Trainer:
    def __init__(self, name: str) -> None:
        self._name = name
        self._module_name, _, self._function_name = name.rpartition(":")

    def run(self, call: Call) -> bytes:
        try:
            train = getattr(self._module, self._function_name)
            if call.function == CHECK:
                return b""
            weights = load_file(call.model_path) if call.model_path else {}
            if call.function == TRAIN:
                return _update(train(weights, _config(call)), call.output_limit)
            evaluate = getattr(self._module, "evaluate", None)
            return _measurement(evaluate(weights, _config(call))) if evaluate else b""
        except GuestError:
            raise
        except (Exception, SystemExit) as error:
            traceback.print_exc()  # For the owner. The operator gets one line.
            raise GuestError(f"{self._name} raised {type(error).__name__}: {error}") from None

    @cached_property
    def _module(self) -> ModuleType:
        if not self._module_name:
            raise GuestError(f"--trainer must be MODULE:FUNCTION, not {self._name}")
        file = Path(self._module_name)
        is_file = file.suffix == ".py"
        if is_file and not file.is_file():
            raise GuestError(f"there is no file {file}")
        sys.path.insert(0, str(file.absolute().parent if is_file else Path.cwd()))
        return import_module(file.stem if is_file else self._module_name)


def _config(call: Call) -> dict[str, Any]:
    hyperparameters = json.loads(call.env.get("HYPERPARAMS") or "{}")
    return {
        **(hyperparameters if isinstance(hyperparameters, dict) else {}),
        "round": int(call.env.get("FL_ROUND", 1)),
        "proplet_id": call.env.get("PROPLET_ID", ""),
        "model_uri": call.env.get("MODEL_URI", ""),
        "data": call.data or None,
    }


def _update(returned: Any, limit: int) -> bytes:
    match returned:
        case Mapping() as weights, samples, Mapping() as metrics:
            # A copy, since safetensors writes a strided array's memory as it lies.
            arrays = {name: np.array(value, order="C") for name, value in weights.items()}
            if (size := sum(array.nbytes for array in arrays.values())) > limit:
                raise GuestError(f"the update has {size} bytes; the limit is {limit}")
            return save(arrays, {"num_samples": str(int(samples)), "metrics": _json(metrics)})
    raise GuestError("the trainer must return (weights by name, number of samples, metrics)")


def _measurement(returned: Any) -> bytes:
    match returned:
        case samples, Mapping() as metrics:
            return f'{{"num_samples": {int(samples)}, "metrics": {_json(metrics)}}}'.encode()
    raise GuestError("evaluate must return (number of samples, metrics)")


def _json(metrics: Mapping[str, Any]) -> str:
    """Only the numbers among them: a tensor of one element counts, and a device's name doesn't."""
    numbers = {}
    for name, value in metrics.items():
        with suppress(TypeError, ValueError, RuntimeError):
            numbers[name] = float(value)
    return json.dumps({name: value for name, value in numbers.items() if np.isfinite(value)})
