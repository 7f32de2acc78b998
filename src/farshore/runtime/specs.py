"""Reading the free-form parts of a spec, and telling when one has changed."""

import hashlib
from typing import TypeVar

import msgspec

from farshore.kube.objects import Manifest, without_nulls
from farshore.runtime.plan import InvalidSpec

M = TypeVar("M")


def read_part(raw: Manifest, model: type[M], field: str) -> M:
    """Raises `InvalidSpec`, which names the place below `field`."""
    try:
        return msgspec.convert(without_nulls(raw), model)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        raise InvalidSpec(f"{field}{place.rstrip('`')}: {cause}") from None


def fingerprint(value: object, *, sort: bool = False) -> str:
    """These are stored in clusters: another result for the same value would restart pods."""
    content = msgspec.json.encode(value, order="sorted" if sort else None)
    return hashlib.sha256(content).hexdigest()[:16]
