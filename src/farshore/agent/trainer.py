"""Calls a Python trainer for a federated round.

The trainer is the one that `--trainer` names, or that of an app which the device's owner trusts.
"""

import hashlib
import itertools
import json
import sys
import traceback
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from farshore.agent.calls import Call, GuestError, raised_by, saving
from farshore.agent.updates import save_update
from farshore.core.content import OnDisk
from farshore.core.errors import shorten
from farshore.ml import serialization
from farshore.ml.pytorch import tied_names, to_array
from farshore.ml.updates import BadUpdate
from farshore.mqtt.messages import MODEL_VARIABLES, ROUND_VARIABLES

CHECK, TRAIN = "check", "train"
_NO_DATA = 'config["data"] is None, since the agent has no --data'

# These are above the operator's limits, so that it can say when those are passed.
_MOST_METRICS = 256
_LONGEST_METRIC_NAME = 80


@dataclass(frozen=True)
class _Code:
    module: ModuleType
    files: list[str]
    """The trainer's file, and those in its folder that it imported."""
    digest: str


class Trainer:
    def __init__(self, name: str) -> None:
        self._name = name
        self._module_name, _, self._function_name = name.rpartition(":")

    def run(self, call: Call) -> bytes:
        code = None
        try:
            code = self._code
            train = getattr(code.module, self._function_name)
            if call.function == CHECK:
                return b""
            path = call.model_path
            weights = serialization.load(OnDisk(Path(path))) if path else {}
            if call.function == TRAIN:
                return _update(train(weights, _config(call)), code.digest, call)
            evaluate = getattr(code.module, "evaluate", None)
            return _evaluation(evaluate(weights, _config(call))) if evaluate else b""
        except GuestError:
            raise
        except BadUpdate as error:
            raise GuestError(f"the model cannot be used: {error}") from None
        except (Exception, SystemExit) as error:
            files = code.files if code else ()
            failure = raised_by(self._name, error, files.__contains__, private=call.private)
            if call.function != CHECK and not (call.data or call.private) and "None" in str(error):
                raise GuestError(f"{failure}. {_NO_DATA}") from None
            raise failure from None

    @cached_property
    def _code(self) -> _Code:
        if not self._module_name:
            raise GuestError(f"--trainer must be MODULE:FUNCTION, not {self._name}")
        file = Path(self._module_name)
        is_file = file.suffix == ".py"
        if is_file and not file.is_file():
            raise GuestError(f"there is no file {file}")
        folder = file.absolute().parent if is_file else Path.cwd()
        sys.path.insert(0, str(folder))
        earlier = set(sys.modules)
        module = import_module(file.stem if is_file else self._module_name)
        files = _own_files(module, folder, sorted(set(sys.modules) - earlier))
        digest = hashlib.sha256(b"".join(Path(each).read_bytes() for each in files))
        return _Code(module, files, f"sha256:{digest.hexdigest()}")


def _own_files(trainer: ModuleType, folder: Path, imported: list[str]) -> list[str]:
    """Return the trainer's file, and those of the imported modules that are not libraries."""
    package = trainer.__name__.partition(".")[0]
    files = [getattr(trainer, "__file__", None)]
    for name in imported:
        top, file = (
            name.partition(".")[0],
            getattr(sys.modules[name], "__dict__", {}).get("__file__"),
        )
        is_local = file and (Path(file).is_relative_to(folder / top) or Path(file).parent == folder)
        if is_local or top == package:
            files.append(file)
    return [each for each in dict.fromkeys(files) if each and Path(each).is_file()]


def _config(call: Call) -> dict[str, Any]:
    hyperparameters = json.loads(call.env.get("HYPERPARAMS") or "{}")
    ours = ROUND_VARIABLES | MODEL_VARIABLES
    env = {name: value for name, value in call.env.items() if name not in ours}
    return {
        # Not in os.environ, where PYTHONPATH or LD_PRELOAD would let a job choose what code runs.
        **({"env": env} if env else {}),
        **(hyperparameters if isinstance(hyperparameters, dict) else {}),
        "round": int(call.env.get("FL_ROUND", 1)),
        **({"repeat": int(call.env["FL_REPEAT"])} if "FL_REPEAT" in call.env else {}),
        "proplet_id": call.env.get("PROPLET_ID", ""),
        "model_uri": call.env.get("MODEL_URI", ""),
        "data": call.data or None,
    }


def _update(returned: Any, digest: str, call: Call) -> bytes:
    match returned:
        case weights, samples, Mapping() as metrics if isinstance(weights, Mapping) or not samples:
            facts = _facts(samples, metrics) | {"trainer_digest": digest}
            arrays = {}
            if facts["num_samples"]:  # Weights that were trained on nothing are not used.
                arrays = {name: _array(name, value) for name, value in weights.items()}
                facts["tied"] = tied_names(weights)
            if (size := sum(array.nbytes for array in arrays.values())) > call.output_limit:
                raise GuestError(f"the update has {size} bytes; the limit is {call.output_limit}")
            metadata = {key: json.dumps(facts[key]) for key in facts}
            if not call.update_path:
                return serialization.save(arrays, metadata)
            for name, array in arrays.items():
                serialization.check_type(name, array)
            with saving():
                save_update(call, serialization.lazy(arrays), metadata)
            return b""
    raise GuestError("the trainer must return (weights by name, number of samples, metrics)")


def _array(name: object, value: Any) -> Any:
    if not isinstance(name, str):
        raise GuestError(f"the names of the weights must be str, not {type(name).__name__}")
    try:
        return to_array(value)
    except (TypeError, ValueError, RuntimeError):
        traceback.print_exc()
        what = f"{type(value).__name__} of {getattr(value, 'dtype', 'unknown type')}"
        raise GuestError(
            f"{shorten(name, 80)} cannot be made a numpy array: it is a {what}"
        ) from None


def _evaluation(returned: Any) -> bytes:
    match returned:
        case samples, Mapping() as metrics:
            return json.dumps(_facts(samples, metrics)).encode()
    raise GuestError("evaluate must return (number of samples, metrics)")


def _facts(samples: Any, metrics: Mapping[Any, Any]) -> dict[str, Any]:
    """Keep the metrics that are numbers. A tensor of one element counts as one."""
    try:
        count = float(samples)
    except (TypeError, ValueError, RuntimeError):
        count = -1
    if not (count == 0 or 1 <= count < float("inf")):
        raise GuestError("the number of samples must be 0 or a positive whole number")
    numbers = {}
    for name, value in metrics.items():
        with suppress(TypeError, ValueError, RuntimeError, OverflowError):
            number = value.item() if hasattr(value, "item") else value
            if not isinstance(number, str | bytes):  # Text may be an identifier, even in digits.
                numbers[str(name)[:_LONGEST_METRIC_NAME]] = float(number)
    first = dict(itertools.islice(numbers.items(), _MOST_METRICS))
    usual = {name: numbers[name] for name in ("loss", "accuracy") if name in numbers}
    return {"num_samples": int(count), "metrics": first | usual}
