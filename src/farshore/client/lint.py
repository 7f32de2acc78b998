"""Checking manifests without a cluster: against our CRDs' schemas, then by the operator's rules."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from difflib import get_close_matches
from typing import Any

import msgspec

from farshore.client.catalog import DEFINITIONS, VIEWS, api_versions
from farshore.client.manifests import Document, FieldPath, with_references
from farshore.core.errors import FarshoreError
from farshore.kube.objects import DNS_LABEL, Kind, Object, without_nulls
from farshore.runtime.crd import Schema
from farshore.runtime.progress import Runnable, View

_Fault = tuple[FieldPath, str]

_TEXTS = {"type": "object", "additionalProperties": {"type": "string"}}
_METADATA = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "pattern": rf"^{DNS_LABEL}(\.{DNS_LABEL})*$", "maxLength": 253},
        "labels": _TEXTS,
        "annotations": _TEXTS,
        **{
            name: {}
            for name in (
                *("namespace", "generateName", "uid", "resourceVersion", "generation", "selfLink"),
                *("creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
                *("ownerReferences", "finalizers", "managedFields"),
            )
        },
    },
}
_TYPES: dict[str, tuple[str, tuple[type, ...]]] = {
    "object": ("a mapping", (dict,)),
    "array": ("a list", (list,)),
    "string": ("text", (str,)),
    "integer": ("a whole number", (int,)),
    "number": ("a number", (int, float)),
    "boolean": ("true or false", (bool,)),
    "int-or-string": ("text or a whole number", (str, int)),
}
_NAMED_FIELD = re.compile(r"\b(?:spec|metadata)(?:\.\w+|\[\d+\])+")


def view_of(document: Document) -> View[Any] | None:
    version, name = document.manifest["apiVersion"], document.manifest["kind"]
    return next((v for v in VIEWS if v.kind.name == name and version in api_versions(v)), None)


def lint(document: Document, warn: Callable[[str], None] = lambda warning: None) -> list[str]:
    """Return each problem as `FILE:LINE: message`, and pass each warning to `warn`."""
    if (view := view_of(document)) is None:
        return [_worded(document, *fault) for fault in _misnamed(document)]
    if problems := schema_problems(document):
        return problems
    try:
        manifest = _with_whole_numbers(without_nulls(document.manifest))
        if isinstance(view, Runnable):
            manifest = with_references(view.prepare(manifest, document.folder), {})
        manifest.pop("status", None)
        view.check(obj := msgspec.convert(manifest, view.kind.model))
    except (FarshoreError, msgspec.ValidationError) as error:
        return [_placed(document, str(error))]
    for each in view.warn(obj):
        warn(_placed(document, f"warning: {each}"))
    return []


def _placed(document: Document, message: str) -> str:
    """Point at the first field that a message names."""
    named = _NAMED_FIELD.search(message)
    steps = re.findall(r"\w+", named[0]) if named else ["spec"]
    path = [int(step) if step.isdecimal() else step for step in steps]
    return f"{document.place(path)}: {message}"


def schema_problems(document: Document) -> list[str]:
    view = view_of(document)
    faults = _faults(_with_whole_numbers(document.manifest), _schema(view.kind), ()) if view else ()
    return [_worded(document, *fault) for fault in faults]


def _with_whole_numbers(value: Any) -> Any:
    """As the API server reads 10.0."""
    if isinstance(value, dict):
        return {key: _with_whole_numbers(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_with_whole_numbers, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


@functools.cache
def _schema(kind: Kind[Object]) -> Schema:
    schema = DEFINITIONS[kind].schema()
    # The API server ignores the status of a manifest.
    return schema | {"properties": schema["properties"] | {"metadata": _METADATA, "status": {}}}


def _worded(document: Document, path: FieldPath, message: str) -> str:
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return f"{document.place(path)}: {field.removeprefix('.')} {message}"


def _misnamed(document: Document) -> Iterator[_Fault]:
    """What is nearly one of our kinds is taken for a slip."""
    version, name = document.manifest["apiVersion"], document.manifest["kind"]
    if namesakes := [view for view in VIEWS if view.kind.name == name]:
        groups = {view.kind.group: view.kind.api_version for view in namesakes}
        close = get_close_matches(version.rpartition("/")[0], groups, 1, 0.85)
        if close and not any(DEFINITIONS[view.kind].optional for view in namesakes):
            yield ["apiVersion"], f"of a {name} must be {groups[close[0]]}"
    else:
        kinds = [view.kind.name for view in VIEWS if version in api_versions(view)]
        if hint := _suggestion(name, kinds, 0.7):
            yield ["kind"], f"{name} is not in {version}{hint}"


def _suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    spellings = {each.lower(): each for each in known}
    close = get_close_matches(unicodedata.normalize("NFKC", word).lower(), spellings, 1, cutoff)
    return f"; did you mean {spellings[close[0]]}?" if close else ""


def _faults(value: Any, schema: Schema, path: FieldPath) -> Iterator[_Fault]:
    """No message repeats a value, which may be a secret."""
    wanted = "int-or-string" if schema.get("x-kubernetes-int-or-string") else schema.get("type")
    if wanted is None:
        return
    words, types = _TYPES[wanted]
    if type(value) not in types:
        quotable = str in types and isinstance(value, int | float)
        unquotable = isinstance(value, str) and re.fullmatch(r"[-\d.]+|true|false", value)
        hint = ": put it in quotes" if quotable else ", without quotes" if unquotable else ""
        yield path, f"must be {words}{hint}"
    elif isinstance(value, dict):
        yield from _field_faults(value, schema, path)
    elif message := _out_of_bounds(value, schema):
        yield path, message
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _faults(item, schema["items"], (*path, index))


def _field_faults(value: dict[str, Any], schema: Schema, path: FieldPath) -> Iterator[_Fault]:
    for name in schema.get("required", ()):
        if value.get(name) is None:
            yield (*path, name), "is missing"
    known = schema.get("properties")
    for name, item in value.items():
        if known is not None and name not in known:
            yield (*path, name), f"is not a field{_suggestion(str(name), known)}"
        elif item is not None:
            inner = known[name] if known else schema.get("additionalProperties", {})
            yield from _faults(item, inner, (*path, name))


def _out_of_bounds(value: Any, schema: Schema) -> str:
    if "enum" in schema and value not in schema["enum"]:
        return f"must be one of {', '.join(schema['enum'])}"
    if isinstance(value, str | list):
        unit, noun = ("Length", "characters") if isinstance(value, str) else ("Items", "entries")
        if len(value) > schema.get(f"max{unit}", len(value)):
            return f"may have at most {schema[f'max{unit}']} {noun}"
        if len(value) < (least := schema.get(f"min{unit}", 0)):
            return f"must have at least {least} {noun}" if least > 1 else "must not be empty"
    elif value < schema.get("minimum", value):
        return f"must be at least {schema['minimum']}"
    elif value > schema.get("maximum", value):
        return f"must be at most {schema['maximum']}"
    if "pattern" in schema and not re.search(schema["pattern"], value):
        return f"must match {schema['pattern']}"
    if schema.get("format") == "date-time":
        with suppress(msgspec.ValidationError):
            msgspec.convert(value, datetime)
            return ""
        return "must be a time, such as 2030-01-31T12:00:00Z"
    return ""
