"""The operator process: each enabled domain on its own lease, with probes and metrics.

It stops by being cancelled. No pass needs to finish first, because every controller must already
survive being killed between any two writes.
"""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from farshore import logs
from farshore.flags import flag
from farshore.kube.client import Client
from farshore.kube.config import find_access
from farshore.kube.errors import NotFound
from farshore.kube.kinds import EVENT
from farshore.kube.objects import Key
from farshore.runtime.cluster import Cluster
from farshore.runtime.domain import Domain, Right
from farshore.runtime.election import LEASE, Election
from farshore.runtime.endpoints import metrics_routes, probe_routes, serving
from farshore.runtime.metrics import REQUESTS
from farshore.runtime.reconciler import Reconciler

log = logging.getLogger(__name__)

RUNTIME_RIGHTS = (Right(EVENT, ["create"]), Right(LEASE, ["get", "create", "patch"]))


@dataclass(frozen=True)
class OperatorSettings:
    kubeconfig: Path | None = flag("In place of KUBECONFIG or the pod's account.", None)
    context: str = flag("The kubeconfig context to use.", "")
    namespace: str = flag(
        "Serve this namespace only.", "", env=["WATCH_NAMESPACE", "KUBEFLOW_NAMESPACE"]
    )
    leader_elect: bool = flag("Run each domain only while holding its Lease.", False)
    health_probe_bind_address: str = flag("Where /healthz and /readyz listen; 0 is off.", ":8081")
    metrics_bind_address: str = flag("Where /metrics listens; 0 is off.", ":8080")
    metrics_secure: bool = flag("Withhold /metrics, which is served as plain HTTP only.", False)
    log_level: logs.Level = flag("The least severe messages to log.", "info")
    log_format: logs.Format = flag("How log lines are written.", "json")


class Operator:
    def __init__(
        self, settings: OperatorSettings, domains: Sequence[tuple[Domain[Any], object]]
    ) -> None:
        """Each domain comes with an instance of its own settings."""
        self._settings = settings
        self._domains = domains
        self._access = find_access(settings.kubeconfig, settings.context)
        self._clusters: dict[str, Cluster] = {}
        self._elections: dict[str, Election] = {}

    async def run(self) -> None:
        settings = self._settings
        metrics_address = settings.metrics_bind_address
        if settings.metrics_secure and metrics_address != "0":
            log.warning("metrics are off: --metrics-secure forbids serving them as plain HTTP")
            metrics_address = "0"
        async with (
            serving("probes", settings.health_probe_bind_address, probe_routes(self._obstacles)),
            serving("metrics", metrics_address, metrics_routes()),
            Client(self._access, self._count) as client,
            # A client of its own, so that a renewal never queues behind the controllers' writes.
            Client(self._access, self._count) as lease_client,
            asyncio.TaskGroup() as group,
        ):
            for domain, domain_settings in self._domains:
                work = partial(self._run_domain, client, domain, domain_settings)
                if settings.leader_elect:
                    lease = domain.lease_name(domain_settings)
                    election = Election(lease_client, Key(self._access.namespace, lease))
                    self._elections[domain.name] = election
                    group.create_task(election.lead(work))
                else:
                    group.create_task(work())

    async def _run_domain(self, client: Client, domain: Domain[Any], settings: object) -> None:
        # Caches are filled only now, so that a new leader's hold all that the last one wrote.
        async with asyncio.TaskGroup() as group:
            cluster = Cluster(client, group.create_task, self._settings.namespace)
            for controller in domain.start(cluster, settings):
                group.create_task(Reconciler(cluster, controller).run())
            self._clusters[domain.name] = cluster

    def _obstacles(self) -> list[str]:
        """A kind that isn't installed holds up only its own controllers, unless none is."""
        obstacles = [
            f"{name}: the lease has not been read yet"
            for name, election in self._elections.items()
            if name not in self._clusters and not election.standing_by
        ]
        own = {
            each.kind
            for domain, _ in self._domains
            for each in (*domain.definitions, *domain.legacy_definitions)
        }
        caches = [cache for cluster in self._clusters.values() for cache in cluster.caches]
        idle = not any(cache.filled.is_set() for cache in caches if cache.kind in own)
        for cache in caches:
            absent = isinstance(cache.error, NotFound)
            if absent and idle:
                obstacles.append(f"{cache.kind.name}: not installed; apply `farshore crds`")
            elif not absent and not cache.filled.is_set():
                obstacles.append(f"{cache.kind.name}: {cache.error or 'not listed yet'}")
        return obstacles if self._clusters or self._elections else ["starting"]

    def _count(self, method: str, code: str) -> None:
        REQUESTS.labels(code, method, self._access.server.server.rpartition("/")[2]).inc()
