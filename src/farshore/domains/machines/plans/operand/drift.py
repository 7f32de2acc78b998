"""Restores the operand's objects when they drift, and writes nothing otherwise."""

from collections.abc import Mapping
from dataclasses import dataclass

from farshore.domains.machines.api.builtin import Part
from farshore.domains.machines.plans.operand.objects import OWNED, PartKey
from farshore.kube.objects import Kind, Manifest
from farshore.runtime.plan import Create, Delete, Effect

# Others may add these fields. One that is missing here only costs a write that
# changes nothing; any other added field is drift.
_ADDED = {
    *("strategy", "revisionHistoryLimit", "progressDeadlineSeconds", "maxSurge"),
    *("restartPolicy", "terminationGracePeriodSeconds", "dnsPolicy", "schedulerName"),
    *("serviceAccount", "imagePullPolicy", "terminationMessagePath", "protocol", "apiVersion"),
    *("scheme", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"),
    *("defaultMode", "expirationSeconds", "matchPolicy", "reinvocationPolicy", "scope"),
    *("caBundle", "kubectl.kubernetes.io/restartedAt"),
}
_EMPTY: tuple[object, ...] = (None, "", [], {})


@dataclass(frozen=True)
class Restore(Effect):
    """Replace an object's whole content. An apply would keep containers that others added."""

    kind: Kind[Part]
    seen: Part
    manifest: Manifest

    def __str__(self) -> str:
        return f"restore {self.kind.name} {self.seen.name}"


def repairs(wanted: Mapping[PartKey, Manifest], live: Mapping[PartKey, Part]) -> list[Effect]:
    effects: list[Effect] = [
        Delete(piece.kind, part)
        for piece, part in live.items()
        if piece not in wanted and OWNED in part.metadata.annotations and not part.deleting
    ]
    for piece, manifest in wanted.items():
        if (part := live.get(piece)) is None:
            effects.append(Create(piece.kind, manifest))
        elif not part.deleting and not _is_intact(part, manifest):
            effects.append(Restore(piece.kind, part, _keeping_bundles(manifest, part)))
    return effects


def _is_intact(part: Part, manifest: Manifest) -> bool:
    metadata = manifest["metadata"]
    return (
        metadata.get("labels", {}).items() <= part.metadata.labels.items()
        and metadata["annotations"].items() <= part.metadata.annotations.items()
        and _agrees(manifest.get("spec", {}), part.spec)
        and _agrees(manifest.get("webhooks", []), part.webhooks)
    )


def _agrees(wanted: object, live: object) -> bool:
    if isinstance(wanted, dict) and isinstance(live, dict):
        added = (name for name in live.keys() - wanted.keys() if live[name] not in _EMPTY)
        return _ADDED.issuperset(added) and all(_agrees(wanted[n], live.get(n)) for n in wanted)
    if isinstance(wanted, list) and isinstance(live, list):
        return len(wanted) == len(live) and all(map(_agrees, wanted, live))
    return wanted == live or (wanted in _EMPTY and live is None)


def _keeping_bundles(manifest: Manifest, part: Part) -> Manifest:
    """Keep the CA that OpenShift injects into each webhook, or calls to it would fail."""
    if "webhooks" not in manifest:
        return manifest
    bundles = {each["name"]: each["clientConfig"].get("caBundle") for each in part.webhooks}
    webhooks = [
        each | {"clientConfig": each["clientConfig"] | {"caBundle": bundles.get(each["name"])}}
        for each in manifest["webhooks"]
    ]
    return manifest | {"webhooks": webhooks}
