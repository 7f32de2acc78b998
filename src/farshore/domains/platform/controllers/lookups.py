"""Reads the objects outside a KfDef that bear on its own: autoscalers and storage classes.

They lack the KfDef's label, so no cache has them. They are read only while they matter.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from farshore.domains.platform.api import STORAGE_CLASS, KfDef
from farshore.domains.platform.plans.autoscaling import (
    AUTOSCALER,
    autoscaled,
    namespaces_to_search,
)
from farshore.domains.platform.plans.health import class_awaited_by
from farshore.domains.platform.plans.objects import ClusterState, Owner
from farshore.kube.client import Client
from farshore.kube.errors import ApiError
from farshore.kube.objects import Key


async def with_lookups(
    state: ClusterState, kfdef: KfDef, target: Client, home: Client
) -> ClusterState:
    autoscalers = {}
    for namespace in namespaces_to_search(state, Owner(kfdef.key).manager):
        with suppress(ApiError):
            autoscalers[namespace] = await target.find(AUTOSCALER, namespace)

    # A tenant's rights seldom reach storage classes, so the operator reads those of its cluster.
    readers = [target] if kfdef.spec.kube_config else [home, target]
    awaited = {class_awaited_by(ref, live) for ref, live in state.live.items()} - {""}
    late = [name for name in awaited if kfdef.spec.wait and await _binds_late(name, readers)]
    return replace(state, autoscaled=autoscaled(state, autoscalers), late_classes=frozenset(late))


async def _binds_late(name: str, readers: Sequence[Client]) -> bool:
    for client in readers:
        with suppress(ApiError):
            found = await client.get(STORAGE_CLASS, Key("", name))
            return found is not None and found.volume_binding_mode == "WaitForFirstConsumer"
    return False
