"""Checks manifests without a cluster, against our CRDs' schemas and the operator's rules."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from difflib import get_close_matches
from typing import Any, cast

import msgspec
from jsonschema import Draft202012Validator, FormatChecker, ValidationError

from farshore.client.catalog import DEFINITIONS, definition_of, view_of
from farshore.client.manifests import Document, FieldPath, with_references
from farshore.core.errors import FarshoreError
from farshore.kube.objects import DNS_LABEL, Kind, Object, without_nulls
from farshore.runtime.crd import Schema
from farshore.runtime.progress import Runnable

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
_TYPE_WORDS = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
}
# The library's own messages repeat the value, which may be a secret.
_MESSAGES = {
    "maxLength": "may have at most {} characters",
    "maxItems": "may have at most {} entries",
    "maxProperties": "must not be a mapping with entries",
    "not": "must be a number or a quantity, such as 500m",
    "minLength": "must have at least {} characters",
    "minItems": "must have at least {} entries",
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "pattern": "must match {}",
    "format": "must be a time, such as 2030-01-31T12:00:00Z",
}
_FORMATS = FormatChecker([])
_FORMATS.checks("date-time", msgspec.ValidationError)(
    lambda value: not isinstance(value, str) or bool(msgspec.convert(value, datetime))
)
_NAMED_FIELD = re.compile(r"\b(?:spec|metadata)(?:\.\w+|\[\d+\])+")


def lint(document: Document, warn: Callable[[str], None] = lambda warning: None) -> list[str]:
    """Return each problem as `FILE:LINE: message`, and pass each warning to `warn`."""
    if (definition := definition_of(document)) is None:
        return [_worded(document, *fault) for fault in _misnamed(document)]
    if problems := schema_problems(document):
        return problems
    view = view_of(document)
    try:
        manifest = _with_whole_numbers(without_nulls(document.manifest))
        if isinstance(view, Runnable):
            manifest = with_references(view.prepare(manifest, document.folder), {})
        manifest.pop("status", None)
        if defaults := definition.spec_defaults.get(manifest["apiVersion"].rpartition("/")[2]):
            manifest["spec"] = defaults | manifest["spec"]
        obj = msgspec.convert(manifest, definition.kind.model)
        (view or definition).check(obj)
    except (FarshoreError, msgspec.ValidationError) as error:
        return [_placed(document, str(error))]
    for each in view.notes(obj) if view else ():
        warn(_placed(document, each))
    for each in view.warn(obj) if view else ():
        warn(_placed(document, f"warning: {each}"))
    return []


def _placed(document: Document, message: str) -> str:
    """Point at the first field that a message names."""
    named = _NAMED_FIELD.search(message)
    steps = re.findall(r"\w+", named[0]) if named else ["spec"]
    path = [int(step) if step.isdecimal() else step for step in steps]
    return f"{document.place(path)}: {message}"


def schema_problems(document: Document) -> list[str]:
    if (definition := definition_of(document)) is None:
        return []
    validate, manifest = _validator(definition.kind).iter_errors, without_nulls(document.manifest)
    errors = list(validate(manifest))
    if manifest != document.manifest:  # A misspelt field is an error even if it has no value.
        errors += (e for e in validate(document.manifest) if e.validator == "additionalProperties")
    return list(dict.fromkeys(_worded(document, *f) for each in errors for f in _faults(each)))


def _with_whole_numbers(value: Any) -> Any:
    """Turn floats such as 10.0 into integers, as the API server does."""
    if isinstance(value, dict):
        return {key: _with_whole_numbers(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_with_whole_numbers, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


@functools.cache
def _validator(kind: Kind[Object]) -> Draft202012Validator:
    schema = DEFINITIONS[kind].schema()
    # The API server ignores the status of a manifest.
    schema["properties"] |= {"metadata": _METADATA, "status": {}}
    return Draft202012Validator(_as_json_schema(schema), format_checker=_FORMATS)


def _as_json_schema(schema: Schema) -> Schema:
    """Spell out what Kubernetes implies: unknown fields are errors, and int-or-string is a type."""
    result = dict(schema)
    if schema.get("x-kubernetes-int-or-string"):
        result["type"] = ["string", "integer"]
    for key in {"items", "additionalProperties"} & schema.keys():
        result[key] = _as_json_schema(schema[key])
    if fields := schema.get("properties"):
        result["properties"] = {name: _as_json_schema(each) for name, each in fields.items()}
        result["additionalProperties"] = "x-kubernetes-preserve-unknown-fields" in schema
    return result


def _worded(document: Document, path: FieldPath, message: str) -> str:
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return f"{document.place(path)}: {field.removeprefix('.')} {message}"


def _misnamed(document: Document) -> Iterator[_Fault]:
    """Suggest one of our kinds if the manifest's kind or version is nearly the same."""
    version, name = document.manifest["apiVersion"], document.manifest["kind"]
    if namesakes := [each for kind, each in DEFINITIONS.items() if kind.name == name]:
        groups = {each.kind.group: " or ".join(each.api_versions) for each in namesakes}
        close = get_close_matches(version.rpartition("/")[0], groups, 1, 0.85)
        if close:
            yield ["apiVersion"], f"of a {name} must be {groups[close[0]]}"
    else:
        kinds = [kind.name for kind, each in DEFINITIONS.items() if version in each.api_versions]
        if hint := _suggestion(name, kinds, 0.7):
            yield ["kind"], f"{name} is not in {version}{hint}"


def _suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    spellings = {each.lower(): each for each in known}
    close = get_close_matches(unicodedata.normalize("NFKC", word).lower(), spellings, 1, cutoff)
    return f"; did you mean {spellings[close[0]]}?" if close else ""


def _faults(error: ValidationError) -> Iterator[_Fault]:
    """Put one of the library's errors into our own words."""
    path, value = tuple(error.absolute_path), cast(Any, error.instance)
    schema = error.schema if isinstance(error.schema, dict) else {}
    wanted = schema[error.validator]
    match error.validator:
        case "required":
            yield from (((*path, name), "is missing") for name in wanted if name not in value)
        case "additionalProperties":
            known = schema["properties"]
            for name in filter(lambda name: name not in known, value):
                yield (*path, name), f"is not a field{_suggestion(str(name), known)}"
        case "type":
            types = [wanted] if isinstance(wanted, str) else wanted
            quotable = "string" in types and isinstance(value, int | float)
            unquotable = isinstance(value, str) and re.fullmatch(r"[-\d.]+|true|false", value)
            hint = ": put it in quotes" if quotable else ", without quotes" if unquotable else ""
            yield path, f"must be {' or '.join(_TYPE_WORDS[each] for each in types)}{hint}"
        case "enum":
            yield path, f"must be one of {', '.join(wanted)}"
        case "minLength" | "minItems" if wanted == 1:
            yield path, "must not be empty"
        case "pattern" if path == ("metadata", "name"):
            yield path, "must be words of lower-case letters and digits, joined by dashes or dots"
        case keyword:
            yield path, _MESSAGES[str(keyword)].format(wanted)
