"""Reads the objects that upstream's controller made. They lack our labels, so no cache has them."""

from contextlib import suppress

from farshore.domains.federation.api.builtin import DEPLOYMENT, SERVICE
from farshore.domains.federation.api.learning import FederatedLearning
from farshore.domains.federation.api.ocm import WORK, WORK_SET
from farshore.domains.federation.plans.children import is_legacy_child
from farshore.domains.federation.plans.effects import Remove
from farshore.kube.client import Client
from farshore.kube.errors import NotFound
from farshore.kube.objects import Key, Kind, Object


def may_have_legacy_children(learning: FederatedLearning) -> bool:
    """Whether to look for them. Only a cleanup must, since a running resource adopts them."""
    status = learning.status
    is_over = learning.deleting or learning.edited or status.phase.finished
    return status.from_upstream and is_over and not status.released


async def find_legacy_children(client: Client, learning: FederatedLearning) -> list[Remove]:
    found: list[tuple[Kind[Object], Object]] = []
    for kind, suffix in (DEPLOYMENT, "serverapp"), (WORK_SET, "clientapp"), (SERVICE, "server"):
        if child := await client.get(kind, Key(learning.namespace, f"{learning.name}-{suffix}")):
            found.append((kind, child))
    with suppress(NotFound):
        works = await client.find(WORK, fields=f"metadata.name={learning.name}")
        found += [(WORK, each) for each in works]
    return [Remove(learning, kind, obj) for kind, obj in found if is_legacy_child(learning, obj)]
