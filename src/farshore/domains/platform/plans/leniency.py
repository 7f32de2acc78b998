"""Mends what client-side apply accepted and server-side apply refuses.

Only the server knows each kind's schema, so this goes by the faults that its refusal lists, such as
`.spec.containers[name="web"].env: duplicate entries for key [name="A"]`. A warning names fields and
the keys of list items, and never a value.
"""

import copy
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from farshore.domains.platform.plans.fields import selects
from farshore.kube.errors import ApiError, Invalid
from farshore.kube.objects import Manifest

_FAULT = re.compile(
    r"(?m)(?:^ +|: )(?P<path>\.\S.*?): (?:"
    r"(?P<unknown>field not declared in schema)"
    r"|duplicate entries for key (?P<key>\[.*\])$"
    r"|(?P<boolean>expected boolean)"
    r"|element (?P<element>\d+): associative list"
    r"|expected )"
)
_KEY = re.compile(r'(\w*)=("(?:[^"\\]|\\.)*"|[^,\]]+)')
_SELECTOR = re.compile(rf"\[(?:(\d+)|(?:{_KEY.pattern},?)+)\]")
# YAML 1.1 has these, and kustomize 3 read it. kustomize 5 passes them on as text.
_BOOLEANS = dict.fromkeys(["y", "yes", "on"], True) | dict.fromkeys(["n", "no", "off"], False)

Place = tuple[Any, Any]
"""A mapping and one of its keys, or a list and an index."""


def faulty_fields(refusal: ApiError, manifest: Manifest) -> list[str]:
    """Return the paths of the fields that a refusal is about."""
    paths = (fault["path"] for fault in _FAULT.finditer(str(refusal)))
    # The refusal may quote a value that looks like a fault, so a path has to lead somewhere.
    typed = (path.removeprefix(".") for path in paths if any(_places(manifest, path)))
    return sorted({*typed, *(cause.field for cause in refusal.causes if cause.field)})


def mended(manifest: Manifest, refusal: Invalid) -> tuple[Manifest, list[str]]:
    """Return a copy without the faults that kfctl got away with, and a warning for each."""
    manifest, warnings = copy.deepcopy(manifest), []
    for fault in _FAULT.finditer(str(refusal)):
        for parent, key in list(_places(manifest, fault["path"])):
            if said := _mend(parent, key, fault):
                warnings.append(f"{fault['path'].removeprefix('.')} {said}")
    for cause in refusal.causes:
        for parent, key in list(_places(manifest, f".{cause.field}")):
            if parent[key] is None and isinstance(parent, dict):
                del parent[key]
                warnings.append(f"{cause.field} is null, and is left out")
    return manifest, warnings


def _mend(parent: Any, key: Any, fault: re.Match[str]) -> str:
    value = parent[key]
    if fault["unknown"]:
        del parent[key]
        return "is not a field of this kind, and is left out"
    if fault["boolean"] and isinstance(value, str) and value.lower() in _BOOLEANS:
        parent[key] = _BOOLEANS[value.lower()]
        return "is read as a boolean, as YAML 1.1 has it"
    if fault["element"] and isinstance(value, list) and not all(value):
        parent[key] = [each for each in value if each]
        return "has an empty item, which is left out"
    if fault["key"] and isinstance(value, list):
        step = _step(fault["key"])
        places = [index for index, item in enumerate(value) if selects(step, item)]
        if len(places) > 1 and key == "env":
            _keep_last_variable(value, places)
            return f"has {fault['key']} more than once, and the last is used"
        if len(places) > 1:
            _keep_first(value, places)
            return f"has {fault['key']} more than once, and they are merged into the first"
    return ""


def _keep_last_variable(env: list[Any], places: list[int]) -> None:
    """Keep what the container sees: the last value, and the earlier one wherever it is expanded."""
    for earlier, later in pairwise(places):
        reference, text = f"$({env[earlier].get('name')})", env[earlier].get("value")
        for each in env[earlier + 1 : later + 1]:
            if isinstance(text, str) and isinstance(each, dict) and "value" in each:
                parts = str(each["value"]).split("$$")  # Two dollars stand for one.
                if any(reference in part for part in parts):
                    each["value"] = "$$".join(part.replace(reference, text) for part in parts)
    env[:] = [each for index, each in enumerate(env) if index not in places[:-1]]


def _keep_first(items: list[Any], places: list[int]) -> None:
    first = items[places[0]]
    for index in reversed(places[1:]):
        repeat = items.pop(index)
        for name, value in repeat.items() if isinstance(repeat, dict) else ():
            held = first.setdefault(name, value)
            if isinstance(held, list) and isinstance(value, list):
                held += [each for each in value if each not in held]


def _places(value: Any, path: str) -> Iterator[Place]:
    """Follow a path. A name may hold dots, and a selector matches each of repeated items."""
    steps: list[tuple[Any, str]] = []
    if isinstance(value, dict):
        steps = [(name, path[len(name) + 1 :]) for name in value if path.startswith(f".{name}")]
    elif isinstance(value, list) and (selector := _SELECTOR.match(path)):
        steps = [
            (index, path[selector.end() :])
            for index, item in enumerate(value)
            if (index == int(selector[1]) if selector[1] else selects(_step(selector[0]), item))
        ]
    for key, rest in steps:
        yield from _places(value[key], rest) if rest else [(value, key)]


def _step(selector: str) -> str:
    """Turn `[name="A"]` or `[="A"]` into a step of a path."""
    try:
        keys = {name: json.loads(text) for name, text in _KEY.findall(selector)}
    except ValueError:  # Go quotes some characters in a way that JSON does not.
        keys = {"": selector}
    return f"v:{json.dumps(keys[''])}" if "" in keys else f"k:{json.dumps(keys)}"
