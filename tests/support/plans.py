"""For tables of plans."""

from datetime import UTC, datetime

import msgspec

NOW = datetime(2030, 1, 1, 12, tzinfo=UTC)


def build(model, name, *, metadata=None, **fields):
    """An object from fields spelt as in a manifest. Its UID is its name in capitals."""
    given = {"name": name, "namespace": "ns", "uid": name.upper(), "resourceVersion": "1"}
    document = {"metadata": given | (metadata or {}), **fields}
    return msgspec.convert(msgspec.to_builtins(document), model)


def described(effects):
    return [str(effect) for effect in effects]
