"""Finds the objects whose `replicas` belong to an autoscaler, and no longer to the source."""

from collections.abc import Mapping, Sequence
from typing import Any

from farshore.domains.platform.plans.manifests import dig
from farshore.domains.platform.plans.objects import ClusterState, LiveObject, Ref
from farshore.domains.platform.plans.ownership import REPLICAS
from farshore.kube.objects import Kind, Manifest, Object


class Autoscaler(Object, frozen=True):
    spec: dict[str, Any] = {}


AUTOSCALER = Kind(
    "autoscaling/v1", "HorizontalPodAutoscaler", "horizontalpodautoscalers", Autoscaler
)


def namespaces_to_search(state: ClusterState, manager: str) -> set[str]:
    """Return where an apply would change `replicas` that an autoscaler may be in charge of."""
    namespaces = set()
    for ref, wanted, live in _scalable(state):
        owners = [each for each in live.metadata.managed_fields if each.owns(REPLICAS)]
        if wanted is None:
            would_change = any(not each.subresource for each in owners)
        else:
            would_change = wanted != live.brief.replicas or not any(
                each.manager == manager for each in owners
            )
        if would_change and ref.namespace:
            namespaces.add(ref.namespace)
    return namespaces


def autoscaled(state: ClusterState, found: Mapping[str, Sequence[Autoscaler]]) -> frozenset[Ref]:
    """`found` has the autoscalers of each namespace that was searched and could be read."""
    specs = [(each.namespace, each.spec) for some in found.values() for each in some] + [
        (ref.namespace, each.manifest.get("spec"))
        for ref, each in state.wanted.items()
        if ref[:2] == (AUTOSCALER.group, AUTOSCALER.name)
    ]
    targets = [
        (dig(spec, "scaleTargetRef", "kind"), namespace, dig(spec, "scaleTargetRef", "name"))
        for namespace, spec in specs
    ]
    refs = set()
    for ref, wanted, live in _scalable(state):
        scalers = {
            each.manager
            for each in live.metadata.managed_fields
            if each.subresource == "scale" and each.owns(REPLICAS)
        }
        has_one = ref[1:] in targets or (
            ref.namespace not in found and "kube-controller-manager" in scalers
        )
        # Zero replicas switch an autoscaler off, unless it is KEDA that has scaled to zero.
        is_on = live.brief.replicas != 0 or any("keda" in each for each in scalers)
        if has_one and is_on and wanted != 0:
            refs.add(ref)
    return frozenset(refs)


def without_replicas(manifest: Manifest) -> Manifest:
    if not isinstance(spec := manifest.get("spec"), dict):
        return manifest
    return manifest | {"spec": {name: value for name, value in spec.items() if name != "replicas"}}


def _scalable(state: ClusterState) -> list[tuple[Ref, Any, LiveObject]]:
    """Return each live object that has replicas, with the number that the source gives."""
    return [
        (ref, dig(wanted.manifest, "spec", "replicas"), live)
        for ref, wanted in state.wanted.items()
        if (live := state.live.get(ref)) and live.brief.replicas is not None
    ]
