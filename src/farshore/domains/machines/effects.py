"""Evicts pods through the API server."""

import asyncio

from farshore.core.errors import FarshoreError
from farshore.domains.machines.api.builtin import POD
from farshore.domains.machines.plans.drain import Evict
from farshore.kube.client import Client
from farshore.kube.errors import Conflict, NotFound
from farshore.kube.objects import Kind, Manifest, Object

_EVICTION = Kind("policy/v1", "Eviction", "evictions", Object)


async def evict(client: Client, effect: Evict) -> dict[str, str]:
    """Evict pods, and return those that were refused, each with the cause."""
    causes = await asyncio.gather(
        *(_evict(client, pod, effect.grace_seconds) for pod in effect.pods)
    )
    return {str(pod.key): cause for pod, cause in zip(effect.pods, causes, strict=True) if cause}


async def _evict(client: Client, pod: Object, grace_seconds: int | None) -> str:
    options: Manifest = {"preconditions": {"uid": pod.uid}, "gracePeriodSeconds": grace_seconds}
    body = _EVICTION.manifest(pod.key, deleteOptions=options)
    try:
        # Try only once: a budget refuses with 429, which the client would retry as overload.
        await client.transport.request(
            "POST", POD.path(*pod.key, "eviction"), body=body, most_tries=1
        )
    except (NotFound, Conflict):
        pass  # It has gone, or the next listing will show it again.
    except FarshoreError as error:
        return str(error)
    return ""
