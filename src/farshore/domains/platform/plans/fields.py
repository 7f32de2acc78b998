"""Paths of fields as `metadata.managedFields` writes them, and what they point to in an object.

A step of a path is `f:NAME` for a field, `k:{"name":"web"}` for the item of a list that has those
keys, or `v:"text"` for the item that has that value.
"""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

Path = tuple[str, ...]
FieldTree = dict[str, Any]
"""Paths, nested by their steps. The step `.` says that its parent is a path too."""


def paths_in(tree: FieldTree, prefix: Path = ()) -> Iterator[Path]:
    for step, children in tree.items():
        if step == ".":
            yield prefix
        elif children:
            yield from paths_in(children, (*prefix, step))
        else:
            yield (*prefix, step)


def tree_of(paths: Iterable[Path]) -> FieldTree:
    tree: FieldTree = {}
    members = set(paths)
    for path in sorted(members):
        node = tree
        for depth, step in enumerate(path):
            if path[:depth] in members:
                node["."] = {}
            node = node.setdefault(step, {})
    return tree


def is_item(step: str) -> bool:
    return step.startswith(("k:", "v:"))


def only_names_an_item(path: Path) -> bool:
    """Whether a path is an item of a list or one of its keys, which all who add to it share."""
    keys = _decoded(path[-2]) if len(path) > 1 and path[-2].startswith("k:") else ()
    return path[-1].startswith("k:") or path[-1][2:] in keys


def is_under(path: Path, root: Path) -> bool:
    return path[: len(root)] == root


def value_at(value: Any, path: Path) -> Any:
    """Return what a path points to, or None if there is nothing."""
    for step in path:
        if not is_item(step):
            value = value.get(step[2:]) if isinstance(value, dict) else None
        elif isinstance(value, list):
            value = next((each for each in value if selects(step, each)), None)
        else:
            return None
    return value


def selects(step: str, item: Any) -> bool:
    """Whether a step names this item of a list. A manifest may leave a key to its default."""
    wanted = _decoded(step)
    if step.startswith("v:"):
        return bool(item == wanted)
    if not isinstance(item, dict):
        return False
    given = {"protocol": "TCP"} | {key: value for key, value in item.items() if value is not None}
    return all(given.get(key, value) == value for key, value in wanted.items())


def children_of(value: Any, shape: FieldTree) -> list[tuple[str, Any]]:
    """Return the step to each part of a value. An item that no manager has listed has none."""
    if isinstance(value, dict):
        return [(f"f:{name}", each) for name, each in value.items()]
    steps = [step for step in shape if is_item(step)]
    return [(next((s for s in steps if selects(s, item)), ""), item) for item in value]


@lru_cache(maxsize=4096)
def _decoded(step: str) -> Any:
    return json.loads(step[2:])
