"""Varies the job in some manifests, so that a sweep needs no copies of a file."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from farshore.client.catalog import view_of
from farshore.client.manifests import Document, FieldPath, read_value
from farshore.core.errors import FarshoreError, some_of
from farshore.runtime.progress import Runnable

_STEP = re.compile(r"((?:\\.|[^.\[\]\\])+)|\[([0-9]{1,9})\]")
_PATH = re.compile(r"(?:\\.|[^.\[\]\\])+(?:\.(?:\\.|[^.\[\]\\])+|\[[0-9]{1,9}\])*")
_FREE_FORM = ("hyperparams", "config")
"""The API server accepts any key under these fields, so a misspelled one would go unnoticed."""


class Typed(str):
    """A value as it was typed. It is read as YAML, unless it replaces text or is a variable."""


def the_job(documents: Sequence[Document], user: str) -> Document:
    """Return the one job or task. A Model or a rollout may come with it."""
    runs = [(each, view) for each in documents if isinstance(view := view_of(each), Runnable)]
    found = [each for each, view in runs if not view.is_lasting] or [each for each, _ in runs]
    if len(found) != 1:
        given = f"{len(found)}, at {some_of([each.source for each in found])}" if found else "none"
        raise FarshoreError(f"{user} takes one job or task at a time, and was given {given}")
    return found[0]


def varied(
    documents: Sequence[Document],
    name: str,
    changes: Mapping[str, object],
    warn: Callable[[str], None],
) -> list[Document]:
    """Rename the job, and set fields by their paths below `spec`. None removes a field."""
    if not (name or changes):
        return list(documents)
    job = the_job(documents, "a variation")
    manifest = job.manifest
    if name:
        manifest = manifest | {"metadata": manifest["metadata"] | {"name": name}}
    for text, value in changes.items():
        try:
            manifest = _with(manifest, _steps(text), 0, value, warn)
        except FarshoreError as error:
            raise FarshoreError(f"cannot set {text}: {error}") from None
    # A later error may be the change's, so it must not point at the file alone.
    source = f"{job.source} with {some_of(list(changes))} set" if changes else job.source
    changed = replace(
        job, manifest=manifest, source=source, locate=partial(_place, job, name, changes)
    )
    return [changed if each is job else each for each in documents]


def _place(job: Document, name: str, changes: Iterable[str], field: FieldPath) -> str:
    """Blame a fault on the change that reaches its field, and otherwise on the file."""
    if name and list(field) == ["metadata", "name"]:
        return f"cannot name it {name}"
    for text in changes:
        path = _steps(text)
        if field[1:] and all(str(a) == str(b) for a, b in zip(path, field, strict=False)):
            return f"cannot set {text}{_meant(job.manifest.get('spec'), path)}"
    return job.place(field)


def _meant(spec: object, path: FieldPath) -> str:
    """Suggest hyperparams.lr for lr, if the manifest has it."""
    for parent, fields in spec.items() if isinstance(spec, dict) and len(path) == 2 else ():
        if isinstance(fields, dict) and path[1] in fields:
            return f" (did you mean {parent}.{path[1]}?)"
    return ""


def _steps(text: str) -> FieldPath:
    if len(text) > 1000 or not _PATH.fullmatch(text):
        raise FarshoreError("a path is of the form hyperparams.lr or tasks[0].name")
    steps = [re.sub(r"\\(.)", r"\1", key) or int(index) for key, index in _STEP.findall(text)]
    return steps if steps[0] == "spec" and steps[1:] else ["spec", *steps]


def _with(node: Any, path: FieldPath, at: int, value: object, warn: Callable[[str], None]) -> Any:
    """Return a changed copy, since a YAML alias makes one value stand in several places."""
    if at == len(path):
        if not isinstance(value, Typed):
            return value
        is_text = isinstance(node, str) or "env" in path[:-1]
        if is_text and value != "null":
            return str(value)
        if not value.strip():  # It is most likely a variable of the shell that is not set.
            raise FarshoreError("the value is empty; null removes the field, and '' is empty text")
        return read_value(value)
    step, above = path[at], ".".join(map(str, path[:at]))
    if isinstance(node, list):
        if not (str(step).isdecimal() and (index := int(step)) < len(node)):
            raise FarshoreError(f"{above} is a list of {len(node)}, with no item {step}")
        return [*node[:index], _with(node[index], path, at + 1, value, warn), *node[index + 1 :]]
    if isinstance(step, int) or not isinstance(node := {} if node is None else node, dict):
        raise FarshoreError(f"{above} has no {'items' if isinstance(step, int) else 'fields'}")
    if node and step not in node and set(_FREE_FORM) & set(path[:at]):
        warn(f"{above}.{step} is new: the manifest has {some_of(list(node))}")
    changed = node | {step: _with(node.get(step), path, at + 1, value, warn)}
    return {key: each for key, each in changed.items() if key != step or each is not None}
