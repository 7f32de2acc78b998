"""Decides which fields of a live object are ours, so that an apply removes those it leaves out.

A server-side apply removes only the fields that its own manager alone has set before. What kfctl
set, and a default or a hand edit that contradicts the source, would stay for ever. So those are
first moved to our manager in `metadata.managedFields`, and the apply then removes them in the same
write that sets the source's values.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import msgspec

from farshore.domains.platform.plans.fields import (
    FieldTree,
    Path,
    children_of,
    is_item,
    is_under,
    only_names_an_item,
    selects,
    tree_of,
    value_at,
)
from farshore.domains.platform.plans.manifests import dig, is_secret
from farshore.domains.platform.plans.objects import KFDEF_MANAGER, ManagedFields
from farshore.kube.objects import Manifest

REPLICAS = ("f:spec", "f:replicas")
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"

_ANNOTATION = ("f:metadata", "f:annotations", f"f:{LAST_APPLIED}")
_APPLIERS = ("kubectl-client-side-apply", "kfctl", "kubeflow-operator", "opendatahub-operator")


def has_earlier_applier(entries: Sequence[ManagedFields], manager: str) -> bool:
    return any(
        _only_applies(each, entries, manager, {}) or each.owns(_ANNOTATION)
        for each in entries
        if each.manager != manager
    )


def _only_applies(
    entry: ManagedFields, entries: Sequence[ManagedFields], manager: str, source: Manifest
) -> bool:
    """Whether all the fields of a manager come from an earlier version of the manifest."""
    if entry.subresource:
        return False
    if (entry.manager, entry.operation) != ("kubectl", "Apply"):
        return entry.manager in _APPLIERS or bool(KFDEF_MANAGER.fullmatch(entry.manager))
    # `kubectl apply --server-side` is also a way to add one label, and that is an addition.
    given = {path for each in entries if each.manager == manager for path in each.paths}
    if not given:  # Before the takeover, others hold the source's fields.
        held = (path for each in entries for path in each.paths)
        given = {path for path in held if _is_set(source, path)}
    return not given or not all(map(only_names_an_item, given & entry.paths))


def _is_set(source: Manifest, path: Path) -> bool:
    return not isinstance(value_at(source, path), dict | None)


@dataclass(frozen=True)
class Ownership:
    """Who owns which fields of a live object that `source` is about to be applied to."""

    live: Manifest
    source: Manifest
    manager: str
    ours: frozenset[Path]
    others: tuple[tuple[ManagedFields, frozenset[Path]], ...]

    @classmethod
    def of(cls, live: Manifest, source: Manifest, manager: str) -> Self:
        entries = [(each, each.paths) for each in _entries(live)]
        own = [paths for each, paths in entries if each.is_apply_by(manager)]
        others = tuple(pair for pair in entries if not pair[0].is_apply_by(manager))
        return cls(live, source, manager, frozenset().union(*own), others)

    def taken_over(self) -> Self:
        """Take the fields of earlier appliers."""
        entries, applied = _entries(self.live), _last_applied(self.live)
        ours, others = set(self.ours), []
        is_placeholder = is_secret(self.source) and not self.source.get("data")
        for entry, paths in self.others:
            taken: Iterable[Path] = ()
            if _only_applies(entry, entries, self.manager, self.source):
                taken = paths
            elif _ANNOTATION in paths:
                # A name such as `manager` may be a controller's too, so go by the annotation.
                taken = [p for p in paths if p == _ANNOTATION or value_at(applied, p) is not None]
            # The values that a user has put into a placeholder become nobody's, and so they stay.
            ours.update(p for p in taken if not (is_placeholder and p[0] == "f:data"))
            others.append((entry, paths.difference(taken)))
        return replace(self, ours=frozenset(ours), others=tuple(others))

    def with_leftovers(self) -> Self:
        """Take what has left the source but would stay: shared fields, and derived defaults."""
        edited = {p for entry, paths in self.others if entry.operation == "Update" for p in paths}
        shared = [
            path
            for path in self.ours & edited
            if value_at(self.source, path) is None
            and (is_item(path[-1]) or not isinstance(value_at(self.live, path), dict))
        ]
        return self.claiming([*shared, *self._outdated_defaults()])

    def claiming(self, roots: Sequence[Path]) -> Self:
        """Take these fields, and all that is under them, from whoever has them."""
        others = tuple(
            (entry, frozenset(p for p in paths if not any(is_under(p, root) for root in roots)))
            for entry, paths in self.others
        )
        return replace(self, ours=self.ours.union(roots), others=others)

    def giving_up(self, path: Path) -> Self:
        """Give up a field, so that it keeps its value when an apply leaves it out."""
        return replace(self, ours=self.ours - {path})

    def managed_fields(self) -> list[Manifest]:
        stored = (each for each in _entries(self.live) if each.is_apply_by(self.manager))
        own = next(stored, ManagedFields(self.manager, "Apply", self.source["apiVersion"]))
        return [
            msgspec.to_builtins(entry) | {"fieldsType": "FieldsV1", "fieldsV1": tree_of(paths)}
            for entry, paths in ((own, self.ours), *self.others)
            if paths or entry is own
        ]

    def additions(self) -> list[Path]:
        """Return the largest parts outside `metadata` that the source does not mention."""
        live = {k: v for k, v in self.live.items() if k not in ("metadata", "status")}
        return list(_additions(live, self.source, self._shape, ()))

    def after_apply(self, *, merging_all: bool = False) -> Manifest:
        """Work out the object that an apply would give, before the server's defaults.

        A mapping that is owned as a whole is either atomic, and so replaced, or was applied empty
        and then filled with defaults. `merging_all` assumes the second, which keeps more fields.
        """
        theirs = tree_of(path for _, paths in self.others for path in paths)
        pruned = _pruned(self.live, self.source, tree_of(self.ours), theirs)
        return dict(_merged(pruned, self.source, self._shape, merging_all))

    @cached_property
    def _shape(self) -> FieldTree:
        return tree_of(path for entry in _entries(self.live) for path in entry.paths)

    def _outdated_defaults(self) -> Iterator[Path]:
        """Yield the defaults that the server derived from a value which the source now changes."""
        theirs = {path for _, paths in self.others for path in paths}
        for path in self.ours | theirs:
            if path[-1] not in ("f:image", "f:serviceAccountName"):
                continue
            old, new = value_at(self.live, path), value_at(self.source, path)
            if path[-1] == "f:image":
                derived = (*path[:-1], "f:imagePullPolicy")
                is_outdated = new and _is_latest(old) != _is_latest(new) and derived not in theirs
            else:  # The server copies the name to this older field, and back if it is removed.
                derived = (*path[:-1], "f:serviceAccount")
                is_outdated = not new and path not in theirs
            if is_outdated and value_at(self.live, derived) and not value_at(self.source, derived):
                yield derived


def _entries(live: Manifest) -> list[ManagedFields]:
    return msgspec.convert(live["metadata"].get("managedFields", []), list[ManagedFields])


def _last_applied(live: Manifest) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(dig(live, "metadata", "annotations", LAST_APPLIED) or "{}")
    return {}


def _is_latest(image: object) -> bool:
    name, _, digest = str(image).rpartition("/")[2].partition("@")
    return name.endswith(":latest") or not (digest or ":" in name)


def _additions(live: Any, source: Any, shape: FieldTree, path: Path) -> Iterator[Path]:
    for step, value in children_of(live, shape):
        if not step:
            continue
        given = value_at(source, (step,))
        if given is None:
            yield (*path, step)
        elif _are_merged(value, given, shape.get(step), merging_all=True):
            yield from _additions(value, given, shape.get(step, {}), (*path, step))


def _are_merged(live: Any, source: Any, shape: FieldTree | None, merging_all: bool) -> bool:
    """Whether an apply merges two values. If it replaces one, no manager's path leads into it."""
    if isinstance(live, list) and isinstance(source, list):
        return any(map(is_item, shape or ()))
    return isinstance(live, dict) and isinstance(source, dict) and (merging_all or shape != {})


def _pruned(live: Any, source: Any, ours: FieldTree, theirs: FieldTree) -> Any:
    """Remove what is ours alone and has left the source."""
    if not isinstance(live, dict | list):
        return live
    kept = []
    for step, value in children_of(live, ours):
        if step not in ours:
            kept.append((step, value))
            continue
        given, below = value_at(source, (step,)), theirs.get(step)
        is_theirs = below is not None and (not is_item(step) or not below or "." in below)
        if given is not None or is_theirs:
            kept.append((step, _pruned(value, given, ours[step], below or {})))
    return {s[2:]: v for s, v in kept} if isinstance(live, dict) else [v for _, v in kept]


def _merged(live: Any, source: Any, shape: FieldTree | None, merging_all: bool) -> Any:
    if not _are_merged(live, source, shape, merging_all):
        return source
    shape = shape or {}
    if isinstance(live, dict):
        return live | {
            name: _merged(live.get(name), value, shape.get(f"f:{name}"), merging_all)
            for name, value in source.items()
            if value is not None
        }
    items = children_of(live, shape)
    merged = [
        _merged(value_at(live, (step,)), item, shape[step], merging_all) if step else item
        for step, item in children_of(source, shape)
    ]
    for place, (step, item) in enumerate(items):
        if not any(selects(step, each) if step else each == item for each in source):
            merged.insert(place, item)
    return merged
