"""Keeps a job's PodGroup, autoscaler and MPI objects as its spec says."""

from collections.abc import Sequence

from farshore.domains.training.api.companions import (
    AUTOSCALER,
    PLUGINS_GROUP,
    VOLCANO_GROUP,
    Companion,
)
from farshore.domains.training.plans.observed import ObservedJob
from farshore.kube.kinds import SERVICE_ACCOUNT
from farshore.kube.objects import Key, Manifest, without_nulls
from farshore.runtime.plan import Create, Delete, Patch
from farshore.runtime.specs import fingerprint

# The API server fills in defaults and respells quantities, so what it holds can't be compared.
_DIGEST = "training.kubeflow.org/content-digest"


def keep(wanted: Sequence[Create], seen: ObservedJob) -> list[Create | Patch | Delete]:
    kinds = {each.kind for each in wanted}
    effects: list[Create | Patch | Delete] = [
        Delete(kind, held)
        for kind, held in seen.companions.items()
        if kind not in kinds and not held.deleting
    ]
    for each in wanted:
        metadata = each.manifest["metadata"]
        head = ("apiVersion", "kind", "metadata")
        content = {key: value for key, value in each.manifest.items() if key not in head}
        mark = {_DIGEST: fingerprint(content)}
        if each.kind is SERVICE_ACCOUNT:
            effects += [] if Key.of(each.manifest).name in seen.accounts else [each]
        elif (held := seen.companions.get(each.kind)) is None:
            marked = metadata | {"annotations": metadata.get("annotations", {}) | mark}
            effects.append(Create(each.kind, without_nulls(each.manifest | {"metadata": marked})))
        elif held.metadata.annotations.get(_DIGEST) != mark[_DIGEST] or _was_edited(held, content):
            patch = _replacing(held, content) | {"metadata": {"annotations": mark}}
            effects.append(Patch(each.kind, held, patch))
    return effects


def release(seen: ObservedJob) -> list[Delete]:
    """Remove what would go on claiming or scaling pods for a job that runs none."""
    return [
        Delete(kind, held)
        for kind, held in seen.companions.items()
        if kind in (AUTOSCALER, VOLCANO_GROUP, PLUGINS_GROUP) and not held.deleting
    ]


def _was_edited(held: Companion, content: Manifest) -> bool:
    counts = {k: v for k, v in content.get("spec", {}).items() if isinstance(v, int)}
    return any(held.spec.get(name, 0) != count for name, count in counts.items())


def _replacing(held: Companion, content: Manifest) -> Manifest:
    """Return a merge patch that replaces a mapping, by naming its old keys too."""
    if "spec" not in content:
        return content
    spec = {
        name: dict.fromkeys(held.spec.get(name, ())) | value if isinstance(value, dict) else value
        for name, value in content["spec"].items()
    }
    return content | {"spec": spec}
