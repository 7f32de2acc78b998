"""The replaced operator's gauges, under its names, so that OpenShift's alerts keep working."""

from collections.abc import Iterator

from prometheus_client.core import Metric

from farshore.domains.machines.api.common import API_VERSION
from farshore.domains.machines.api.health_check import HEALTH_CHECK
from farshore.domains.machines.api.machine import MACHINE
from farshore.domains.machines.api.machine_set import MACHINE_SET
from farshore.domains.machines.plans.health_check import ALLOWED
from farshore.kube.objects import Object
from farshore.runtime.cluster import Cluster
from farshore.runtime.state_metrics import gauge

_NAMED = ["namespace", "name"]


def gauges(cluster: Cluster) -> Iterator[Metric]:
    caches = {"mapi_machine_items": MACHINE, "mapi_machineset_items": MACHINE_SET}
    for name, kind in caches.items():
        yield gauge(name, f"{kind.name}s", [], {(): len(list(cluster.cache(kind)))})
    up: dict[tuple[str, ...], float] = {
        (name,): float(not cluster.cache(kind).error) for name, kind in caches.items()
    }
    yield gauge("mapi_mao_collector_up", "Whether the kind can be read", ["kind"], up)
    yield from _of_machines(cluster)
    yield from _of_sets(cluster)
    yield from _of_checks(cluster)


def _of_machines(cluster: Cluster) -> Iterator[Metric]:
    created: dict[tuple[str, ...], float] = {}
    for each in cluster.cache(MACHINE):
        if phase := each.status.phase:
            node = each.status.node_ref.name if each.status.node_ref else ""
            created[*each.key, each.provider_id, node, API_VERSION, phase] = _created(each)
    labels = [*_NAMED, "spec_provider_id", "node", "api_version", "phase"]
    yield gauge("mapi_machine_created_timestamp_seconds", "A Machine's creation", labels, created)


def _of_sets(cluster: Cluster) -> Iterator[Metric]:
    sets = list(cluster.cache(MACHINE_SET))
    yield gauge(
        "mapi_machineset_created_timestamp_seconds",
        "A MachineSet's creation",
        [*_NAMED, "api_version"],
        {(*each.key, API_VERSION): _created(each) for each in sets},
    )
    for suffix, field in {"": "", "_ready": "ready_", "_available": "available_"}.items():
        yield gauge(
            f"mapi_machine_set_status_replicas{suffix}",
            "From a MachineSet's status",
            _NAMED,
            {each.key: getattr(each.status, f"{field}replicas") for each in sets},
        )


def _of_checks(cluster: Cluster) -> Iterator[Metric]:
    checks = {each.key: each.status for each in cluster.cache(HEALTH_CHECK)}
    yield gauge(
        "mapi_machinehealthcheck_nodes_covered",
        "Machines that a check selects",
        _NAMED,
        {key: status.expected_machines for key, status in checks.items()},
    )
    yield gauge(
        "mapi_machinehealthcheck_short_circuit",
        "Whether a check has stopped remediating",
        _NAMED,
        {
            key: allowed.status == "False"
            for key, status in checks.items()
            if (allowed := status.condition(ALLOWED))
        },
    )


def _created(obj: Object) -> float:
    return moment.timestamp() if (moment := obj.metadata.creation_timestamp) else 0
