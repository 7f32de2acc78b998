"""Reads the free-form parts of a spec, and detects when one has changed."""

import hashlib
from typing import TypeVar

import msgspec

from farshore.kube.objects import Manifest, without_nulls
from farshore.runtime.plan import InvalidSpec

M = TypeVar("M")


def read_part(raw: Manifest, model: type[M], field: str) -> M:
    """Convert a part of a spec to a model, or raise `InvalidSpec` with the path below `field`."""
    try:
        return msgspec.convert(without_nulls(raw), model)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        raise InvalidSpec(f"{field}{place.rstrip('`')}: {cause}") from None


def fingerprint(value: object, *, sort: bool = False) -> str:
    """Hash a value. The result is stored in clusters, so changing the method restarts pods."""
    content = msgspec.json.encode(value, order="sorted" if sort else None)
    return hashlib.sha256(content).hexdigest()[:16]
