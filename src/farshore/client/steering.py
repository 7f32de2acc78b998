"""Suspends, resumes, retries and deletes objects."""

from collections.abc import Callable
from typing import Any

from farshore.client.catalog import VIEWS, Found
from farshore.client.following import following
from farshore.client.submit import recreate
from farshore.core.errors import FarshoreError
from farshore.kube.client import MERGE_PATCH, Client
from farshore.kube.objects import Manifest
from farshore.runtime.progress import Named, Runnable, State, Step, View


async def suspend(client: Client, found: Found, suspended: bool) -> None:
    if found.view.suspend is None:
        raise _unable(found, "suspended", lambda view: view.suspend)
    if suspended and isinstance(found.view, Runnable):
        step = await _described(client, found)
        # Between its runs, a recurring task stays in the phase in which the last one ended.
        if step.state.finished and not found.view.recurs(found.obj):
            raise FarshoreError(f"{found} has ended, as {step.phase}")
    await _patch(client, found, found.view.suspend(found.obj, suspended))


async def retry(client: Client, found: Found) -> None:
    view = found.view
    if isinstance(view, Runnable):
        if (owner := found.obj.owner) and any(each.kind.name == owner.kind for each in VIEWS):
            raise FarshoreError(f"{found} belongs to {Named(owner.kind, owner.name)}; retry that")
        step = await _described(client, found)
        if step.state not in (State.FAILED, State.SKIPPED):
            raise FarshoreError(
                f"{found} is {step.phase}, and only what has failed is retried. "
                "`farshore run --replace` starts anything again"
            )
    if view.retry:
        await _patch(client, found, view.retry(found.obj))
    elif isinstance(view, Runnable):
        await recreate(client, view, found.obj)
    else:
        raise _unable(found, "retried", lambda view: view.retry or isinstance(view, Runnable))


async def _described(client: Client, found: Found) -> Step:
    async with following(client, [found]) as follower:
        return follower.describe()[0]


async def _patch(client: Client, found: Found, patch: Manifest) -> None:
    """Patch with the UID as precondition, since a running object's version keeps changing."""
    metadata = patch.get("metadata", {}) | {"uid": found.obj.uid}
    await client.transport.request(
        "PATCH",
        found.view.kind.path(*found.key),
        {"fieldManager": "farshore-steering"},
        patch | {"metadata": metadata},
        MERGE_PATCH,
    )


def _unable(found: Found, verb: str, able: Callable[[View[Any]], object]) -> FarshoreError:
    kinds = ", ".join(dict.fromkeys(view.kind.name for view in VIEWS if able(view)))
    return FarshoreError(f"a {found.view.kind.name} cannot be {verb}; these can: {kinds}")
