"""What upstream's controller left for a resource. It lacks our labels, so no cache has it."""

from contextlib import suppress

from farshore.federation.api.builtin import DEPLOYMENT, SERVICE
from farshore.federation.api.learning import Learning
from farshore.federation.api.ocm import WORK, WORK_SET
from farshore.federation.plans.children import owner_uid
from farshore.federation.plans.effects import Remove
from farshore.kube.client import Client
from farshore.kube.errors import NotFound
from farshore.kube.objects import Key, Kind, Model, Object


class _Workload(Model, frozen=True):
    manifests: tuple[Object, ...] = ()


class _WorkSpec(Model, frozen=True):
    workload: _Workload = _Workload()


class _Work(Object, frozen=True):
    spec: _WorkSpec = _WorkSpec()


_WITH_MANIFESTS = Kind(WORK.api_version, WORK.name, WORK.plural, _Work)


def may_have_bequests(learning: Learning) -> bool:
    """Only of a resource that is being cleared up: one that runs adopts them."""
    status = learning.status
    is_upstreams = status.inherited is not None or (status.layout is None and status.message != "")
    is_over = learning.deleting or learning.edited or status.phase.finished
    return is_upstreams and is_over and not status.released


async def find_bequests(client: Client, learning: Learning) -> list[Remove]:
    found: list[tuple[Kind[Object], Object]] = []
    for kind, suffix in (DEPLOYMENT, "serverapp"), (WORK_SET, "clientapp"):
        child = await client.get(kind, Key(learning.namespace, f"{learning.name}-{suffix}"))
        if child and child.owner and child.owner.uid == learning.uid:
            found.append((kind, child))
    service = await client.get(SERVICE, Key(learning.namespace, f"{learning.name}-server"))
    if service and service.spec.selector == {"job-name": service.name}:
        found.append((SERVICE, service))
    # A namesake in another namespace has works of the same name. Their Job tells whose they are.
    job = Key(learning.namespace, f"{learning.name}-client")
    with suppress(NotFound):
        works = await client.find(_WITH_MANIFESTS, fields=f"metadata.name={learning.name}")
        found += [(WORK, w) for w in works if job in [m.key for m in w.spec.workload.manifests]]
    return [
        Remove(learning, kind, obj) for kind, obj in found if not (owner_uid(obj) or obj.deleting)
    ]
