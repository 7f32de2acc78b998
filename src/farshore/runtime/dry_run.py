"""Plans every object once, and commits nothing."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from farshore.core.errors import FarshoreError
from farshore.kube.errors import NotFound
from farshore.kube.objects import Kind, Object
from farshore.runtime.cluster import Cluster
from farshore.runtime.commit import Committer
from farshore.runtime.controller import Controller
from farshore.runtime.plan import THEN, Delete, Effect, Plan
from farshore.runtime.reconciler import decide
from farshore.runtime.status import Status

_PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class PlannedChange:
    """What a controller would do about one object."""

    kind: Kind[Object]
    before: Object
    after: Object
    """The object with the status that would be written."""
    writes: Sequence[str]
    deleted: bool = False


async def dry_run(
    cluster: Cluster, controllers: Sequence[Controller[Any, Any]]
) -> AsyncIterator[PlannedChange]:
    for cache in cluster.caches:
        await cache.answered.wait()
        if cache.error and not isinstance(cache.error, NotFound):
            raise FarshoreError(f"cannot list {cache.kind.plural}: {cache.error}")
    for controller in controllers:
        for obj in controller.objects:
            await _until_ready(cluster, controller)
            if (
                intent := await _planned_change(controller, Committer(cluster, controller), obj)
            ).writes:
                yield intent


async def _until_ready(cluster: Cluster, controller: Controller[Any, Any]) -> None:
    try:
        await asyncio.wait_for(controller.until_ready(), _PATIENCE_SECONDS)
    except TimeoutError:
        absent = ", ".join(cache.kind.name for cache in cluster.caches if cache.error)
        raise FarshoreError(f"{controller.name} would wait for one of the CRDs {absent}") from None


async def _plan(controller: Controller[Any, Any], committer: Committer, obj: Any) -> Plan:
    """Wait for the observation to be ready. Whatever it waits for has a timeout of its own."""
    while (plan := await decide(controller, committer, obj, [], obj.deleting)) is None:
        await asyncio.sleep(0.02)
    return plan


async def _planned_change(
    controller: Controller[Any, Any], committer: Committer, obj: Any
) -> PlannedChange:
    kind, after = controller.objects.kind, obj
    writes: list[str] = []
    # A decision is stored in one pass and acted on in the next, so plan on until an effect.
    for _ in range(2):
        try:
            plan = await _plan(controller, committer, after)
        except FarshoreError as error:
            return PlannedChange(
                kind, obj, after, [*writes, f"nothing, until this is fixed: {error}"]
            )
        held = controller.finalizer in obj.metadata.finalizers
        if controller.finalizer and plan.keep_finalizer and not (held or obj.deleting or writes):
            writes.append(f"add the finalizer {controller.finalizer}")
        writes += _named(plan.effects)
        if changed := plan.status is not None and plan.status != after.status:
            assert plan.status
            writes.append(f"write status: {_changes(after.status, plan.status)}")
            after = replace(after, status=plan.status)
        writes += _named(plan.after)
        writes += [f"record the Event {event.reason}" for event in plan.events]
        if held and obj.deleting and not plan.keep_finalizer:
            writes.append(f"remove the finalizer {controller.finalizer}")
        if obj.deleting or not changed or _named([*plan.effects, *plan.after]):
            break
    deleted = any(isinstance(each, Delete) and each.seen.uid == obj.uid for each in plan.effects)
    return PlannedChange(kind, obj, after, writes, deleted)


def _named(effects: Sequence[Effect]) -> list[str]:
    return [str(each) for each in effects if each is not THEN and not each.is_bookkeeping]


def _changes(old: Status, new: Status) -> str:
    fields = zip(new.__struct_fields__, new.__struct_encode_fields__, strict=True)
    changed = [
        f"phase {getattr(new, name)}" if name == "phase" else spelt
        for name, spelt in fields
        if name != "conditions" and getattr(old, name) != getattr(new, name)
    ]
    conditions = [
        f"{each.type}={each.status} ({each.reason})"
        for each in new.conditions
        if each != old.condition(each.type)
    ]
    return ", ".join([*conditions, *changed]) or "conditions"
