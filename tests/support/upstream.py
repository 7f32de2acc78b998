"""The replaced operators' CRDs and samples. They are read in place, outside this tree."""

from pathlib import Path

import pytest
import yaml

UPSTREAM = Path(__file__).parents[3] / "shared" / "upstream"

needs_upstream = pytest.mark.skipif(
    not UPSTREAM.is_dir(), reason="upstream's manifests are not at ../shared/upstream"
)


def upstream_manifests(pattern):
    paths = sorted(UPSTREAM.glob(pattern))
    assert paths, f"nothing matches {pattern}"
    return [each for path in paths for each in yaml.safe_load_all(path.read_text()) if each]


def narrower_than(theirs, ours, path=""):
    """Each way in which our schema refuses or drops something that theirs keeps."""
    if ours.get("x-kubernetes-preserve-unknown-fields") and "properties" not in ours:
        return
    either = ours.get("x-kubernetes-int-or-string")
    if not either and ours.get("type") != theirs.get("type"):
        yield f"{path} is {ours.get('type')}, not {theirs.get('type')}"
    if extra := set(ours.get("required", ())) - set(theirs.get("required", ())):
        yield f"{path} requires {sorted(extra)}"
    if "enum" in ours:
        enums = [set(each["enum"]) for each in (theirs, *theirs.get("allOf", ())) if "enum" in each]
        if not enums or set.intersection(*enums) - set(ours["enum"]):
            yield f"{path} admits only {ours['enum']}"
    for name, field in theirs.get("properties", {}).items():
        if name in ours.get("properties", {}):
            yield from narrower_than(field, ours["properties"][name], f"{path}.{name}")
        elif not ours.get("x-kubernetes-preserve-unknown-fields"):
            yield f"{path}.{name} is missing"
    for part in ("items", "additionalProperties"):
        if isinstance(theirs.get(part), dict):
            yield from narrower_than(theirs[part], ours.get(part, {}), f"{path}[]")
