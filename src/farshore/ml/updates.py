"""Finds the update in whatever a device has wrapped it in.

A guest prints JSON or safetensors. The Rust proplet puts that, in base64, into an envelope whose
`format` and `num_samples` are mere defaults, so the content is what counts. Upstream's operator
looks for its own envelope at three depths, and any layer may come as an object or as a string.
"""

import base64
import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeGuard

from farshore.core.errors import FarshoreError

FLAT = "weights"
"""The name given to a model that is one bare array."""
LARGEST_IN_MEMORY = 64 * 2**20
"""The limit for a model that cannot be read in blocks, because it is JSON, base64 or npz."""

PICKLE_SUFFIXES = (".pt", ".pth", ".ckpt", ".bin", ".pkl")
PICKLED = (
    "it is a pickle, which could run code when it is loaded. Convert it with "
    "safetensors.torch.save_file(torch.load(FILE, weights_only=True), 'model.safetensors')"
)

_FACTS = ("num_samples", "metrics", "round_id", "trainer_digest", "tied")
_WRAPPERS = ("update_envelope", "update_b64", "update", "results")
_MOST_LAYERS = 8
_MOST_SAMPLES = 10**12


class BadUpdate(FarshoreError):
    pass


@dataclass(frozen=True)
class ParsedUpdate:
    weights: bytes | dict[str, Any] | None
    """The weights, as safetensors or as nested lists by name. An evaluation has none."""
    samples: int
    metrics: dict[str, float]
    """NaN stands for every number that cannot be averaged."""
    round: str | int | None
    trainer_digest: str | None
    """The digest of the trainer's code, which our agent reports."""
    tied: dict[str, str]
    """For each tensor that is another one under a second name, the first name."""


def is_safetensors(content: bytes) -> bool:
    return content[4:9] == b"\0\0\0\0{"


def without_log(output: bytes) -> bytes:
    """Return a guest's report without the lines that it printed before it."""
    return output if is_safetensors(output) or not output else _parse(output)[0].encode()


def unwrap(content: object) -> ParsedUpdate:
    """Unwrap a device's result. An inner layer's values override an outer one's."""
    facts: dict[str, Any] = {}
    for _ in range(_MOST_LAYERS):
        match content:
            case bytes() if is_safetensors(content):
                return _contents(content, facts | _safetensors_facts(_metadata(content)))
            case bytes() | str():
                content = _parse(content)[1]
            case list():
                return _contents({FLAT: content}, facts)
            case dict():
                facts |= {key: content[key] for key in _FACTS if content.get(key) not in (None, {})}
                inner = next((key for key in _WRAPPERS if content.get(key) is not None), None)
                if inner is None:
                    return _contents(None, facts)
                if inner == "update" and isinstance(content[inner], dict):
                    return _contents(content[inner], facts)
                content = _base64(content[inner]) if inner == "update_b64" else content[inner]
            case _:
                break
    raise BadUpdate("it is not an update")


def described(metadata: Mapping[str, str]) -> ParsedUpdate:
    """Read what the metadata of a safetensors file says of the update in it."""
    return _contents(None, _safetensors_facts(metadata))


def _parse(text: bytes | str) -> tuple[str, object]:
    """Return the JSON and its value: the whole text, or the last line if a guest logged first."""
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    for candidate in (text, text.strip().rpartition("\n")[2]):
        try:
            # Unlike msgspec, json reads NaN, so that the error can name it.
            return candidate, json.loads(candidate)
        except (ValueError, RecursionError):
            continue
    raise BadUpdate("it is neither JSON nor safetensors" if text.strip() else "it is empty")


def _base64(text: Any) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except (ValueError, TypeError):
        raise BadUpdate("its update_b64 is not base64") from None


def _metadata(content: bytes) -> object:
    header = _parse(content[8 : 8 + int.from_bytes(content[:8], "little")])[1]
    return header.get("__metadata__") if isinstance(header, dict) else None


def _safetensors_facts(given: object) -> dict[str, object]:
    pairs = given.items() if isinstance(given, dict) else ()
    texts = {key: text for key, text in pairs if key != "round_id" and isinstance(text, str)}
    return {key: _parse(text)[1] for key, text in texts.items() if key in _FACTS}


def _contents(weights: bytes | dict[str, Any] | None, facts: dict[str, Any]) -> ParsedUpdate:
    samples, metrics, round, digest, tied = (facts.get(key) for key in _FACTS)
    if not (_is_number(samples) and (samples == 0 or 1 <= samples <= _MOST_SAMPLES)):
        raise BadUpdate("its num_samples is not a positive number or 0")
    numbers = metrics.items() if isinstance(metrics, dict) else ()
    ties = tied.items() if isinstance(tied, dict) else ()
    return ParsedUpdate(
        weights,
        int(samples),
        # No weighted sum of numbers within this bound can overflow.
        {n: float(v) if abs(v) < 1e100 else math.nan for n, v in numbers if _is_number(v)},
        round if isinstance(round, str | int) else None,
        digest if isinstance(digest, str) and re.fullmatch("sha256:[0-9a-f]{64}", digest) else None,
        {name: first for name, first in ties if isinstance(first, str)},
    )


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)
