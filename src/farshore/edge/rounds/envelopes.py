"""Finding the update in whatever a device has wrapped it in.

A guest prints JSON or safetensors. The Rust proplet puts that, in base64, into an envelope whose
`format` and `num_samples` are mere defaults, so the content is what counts. Upstream's operator
looks for its own envelope at three depths, and any layer may come as an object or as a string.
"""

import base64
import json
from dataclasses import dataclass
from typing import Any, TypeGuard

from farshore.errors import FarshoreError

FLAT = "weights"
"""The name given to a model that is one bare array."""

_FACTS = ("num_samples", "metrics", "round_id")
_WRAPPERS = ("update_envelope", "update_b64", "update", "results")
_MOST_LAYERS = 8
_MOST_SAMPLES = 10**12


class BadUpdate(FarshoreError):
    pass


@dataclass(frozen=True)
class Contents:
    weights: bytes | dict[str, Any] | None
    """As safetensors, or as nested lists by name. An evaluation has none."""
    samples: int
    metrics: dict[str, float]
    round: str | int | None


def unwrap(content: object) -> Contents:
    """What an inner layer says overrides what an outer one does."""
    facts: dict[str, Any] = {}
    for _ in range(_MOST_LAYERS):
        match content:
            case bytes() if content[4:9] == b"\0\0\0\0{":
                return _contents(content, facts | _safetensors_facts(content))
            case bytes() | str():
                content = _json(content)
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


def _json(text: bytes | str) -> object:
    """Of the whole text, or else of its last line: a guest may log before it reports."""
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    for candidate in (text, text.strip().rpartition("\n")[2]):
        try:
            return json.loads(candidate)  # Unlike msgspec, it reads NaN, which is then named.
        except (ValueError, RecursionError):
            continue
    raise BadUpdate("it is neither JSON nor safetensors" if text.strip() else "it is empty")


def _base64(text: Any) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except (ValueError, TypeError):
        raise BadUpdate("its update_b64 is not base64") from None


def _safetensors_facts(content: bytes) -> dict[str, object]:
    header = _json(content[8 : 8 + int.from_bytes(content[:8], "little")])
    given = header.get("__metadata__") if isinstance(header, dict) else None
    pairs = given.items() if isinstance(given, dict) else ()
    return {key: _json(text) for key, text in pairs if key in _FACTS[:2] and isinstance(text, str)}


def _contents(weights: bytes | dict[str, Any] | None, facts: dict[str, Any]) -> Contents:
    samples, metrics, round = (facts.get(key) for key in _FACTS)
    if not (_is_number(samples) and 1 <= samples <= _MOST_SAMPLES):
        raise BadUpdate("its num_samples is not a positive number")
    pairs = metrics.items() if isinstance(metrics, dict) else ()
    return Contents(
        weights,
        int(samples),
        {name: float(value) for name, value in pairs if _is_number(value)},
        round if isinstance(round, str | int) else None,
    )


def _is_number(value: object) -> TypeGuard[float]:
    """Within bounds that no weighted sum of such numbers can overflow. NaN is within none."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100
