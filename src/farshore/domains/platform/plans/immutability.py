"""Recognizes a change to an immutable field, and decides whether to recreate the object for it."""

import re
from typing import Any

from farshore.domains.platform.api import KfDef
from farshore.domains.platform.plans.manifests import dig
from farshore.domains.platform.plans.objects import PRUNE, RECREATE, Ref
from farshore.domains.platform.plans.order import is_built_in
from farshore.kube.errors import Invalid
from farshore.kube.objects import Manifest

_IMMUTABLE = re.compile(
    r"is immutable|may not change|cannot change|may not be changed|updates to .* are forbidden"
)


def immutable_fields(refusal: Invalid, source: Manifest, live: Manifest) -> list[str]:
    """Name the immutable fields that the source changes, if those are the only faults."""
    if not all(_IMMUTABLE.search(cause.message) for cause in refusal.causes):
        return []
    fields = []
    for cause in refusal.causes:
        # For some kinds the server blames the whole spec, and lists the fields that may change.
        spec = source.get("spec") if cause.field == "spec" else None
        changed = [
            f"spec.{name}"
            for name, value in (spec.items() if isinstance(spec, dict) else ())
            if not _is_within(value, dig(live, "spec", name)) and f"'{name}'" not in cause.message
        ]
        fields += changed or [cause.field]
    return list(dict.fromkeys(fields))


def why_not_recreate(kfdef: KfDef, ref: Ref, source: Manifest, live: Manifest) -> str:
    """Return why the object is not deleted and created again, or nothing if it may be."""

    def annotated(name: str, value: str) -> bool:
        return value in (dig(each, "metadata", "annotations", name) for each in (source, live))

    if ref.bears_data:
        return f"A {ref.kind} is never recreated, since its data would be lost"
    if dig(live, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete":
        return "It is not recreated, since its claims would be deleted with it"
    if not is_built_in(ref):
        return "A custom object is never recreated, since it may own claims or namespaces"
    if annotated(PRUNE, "disabled") or kfdef.spec.deletion_policy == "Orphan":
        return "It is not recreated, since its prune annotation or deletionPolicy keeps it"
    if kfdef.spec.recreate or annotated(RECREATE, "enabled"):
        return ""
    return f"To delete and recreate it, annotate it {RECREATE}=enabled or set spec.recreate"


def _is_within(given: Any, live: Any) -> bool:
    """Whether the live value is the given one, but for defaults."""
    if isinstance(given, dict) and isinstance(live, dict):
        return all(_is_within(value, live.get(name)) for name, value in given.items())
    if isinstance(given, list) and isinstance(live, list):
        return len(given) == len(live) and all(map(_is_within, given, live))
    return bool(given == live or not (given or live))
