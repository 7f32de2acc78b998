"""The operator process: each enabled domain on its own lease, with probes and metrics.

It stops by being cancelled. No pass needs to finish first, because every controller must already
survive being killed between any two writes.
"""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

from prometheus_client.core import Metric

from farshore.kube.client import MERGE_PATCH, Client
from farshore.kube.config import find_config
from farshore.kube.errors import KubeError, NotFound
from farshore.kube.objects import Key
from farshore.kube.pods import POD
from farshore.runtime.cache import Cache
from farshore.runtime.cluster import Cluster
from farshore.runtime.domain import Domain
from farshore.runtime.election import Election
from farshore.runtime.endpoints import metrics_routes, probe_routes, serving
from farshore.runtime.liveness import report_liveness
from farshore.runtime.metrics import REQUESTS
from farshore.runtime.metrics_auth import MetricsAuth
from farshore.runtime.reconciler import Reconciler
from farshore.runtime.settings import OperatorSettings, leader_label
from farshore.runtime.state_metrics import scraping, state_metrics

log = logging.getLogger(__name__)


class Operator:
    def __init__(
        self, settings: OperatorSettings, domains: Sequence[tuple[Domain[Any], object]]
    ) -> None:
        """Each domain comes with an instance of its own settings."""
        self._settings = settings
        self._domains = domains
        self._config = find_config(settings.kubeconfig, settings.context)
        self._clusters: dict[str, Cluster] = {}
        self._elections: dict[str, Election] = {}

    async def run(self) -> None:
        settings = self._settings
        async with AsyncExitStack() as stack:
            enter = stack.enter_async_context
            client = await enter(Client(self._config, self._count))
            # Use a separate client, so that a renewal never queues behind the controllers' writes.
            lease_client = await enter(Client(self._config, self._count))
            guard, routes = self._guard(client), probe_routes(self._obstacles)
            await enter(serving("probes", settings.health_probe_bind_address, routes))
            tls = guard.tls if guard else None
            await enter(
                serving("metrics", settings.metrics_bind_address, metrics_routes(guard), tls)
            )
            stack.enter_context(scraping(self._gauges))
            # A container that is started again finds the labels of its last run.
            await self._label(client, {leader_label(each.name): None for each, _ in self._domains})
            group = await enter(asyncio.TaskGroup())
            for domain, domain_settings in self._domains:
                work = partial(self._run_domain, client, lease_client, domain, domain_settings)
                if settings.leader_elect:
                    lease = domain.lease_name(domain_settings)
                    election = Election(lease_client, Key(self._config.namespace, lease))
                    self._elections[domain.name] = election
                    group.create_task(election.lead(work))
                else:
                    group.create_task(work())

    async def _run_domain(
        self, client: Client, lease_client: Client, domain: Domain[Any], settings: object
    ) -> None:
        # Caches are filled only now, so that a new leader's hold all that the last one wrote.
        async with asyncio.TaskGroup() as group:
            cluster = Cluster(client, group.create_task, self._settings.namespace)
            for controller in domain.start(cluster, settings):
                group.create_task(Reconciler(cluster, controller).run())
            self._clusters[domain.name] = cluster
            if self._settings.status_leases or self._settings.leader_elect:
                report = report_liveness(
                    lease_client, domain.name, cluster.namespace, cluster.trouble
                )
                group.create_task(report)
            await self._label(client, {leader_label(domain.name): "true"})

    async def _label(self, client: Client, labels: dict[str, str | None]) -> None:
        """Label our pod, so that a Service can send the leader's requests only to the leader."""
        path = POD.path(self._config.namespace, self._settings.own_pod)
        patch = {"metadata": {"labels": labels}}
        while self._settings.own_pod:
            try:
                await client.transport.request("PATCH", path, None, patch, MERGE_PATCH)
                return
            except KubeError as error:
                log.warning("cannot label the operator's pod; will retry", extra={"error": error})
                await asyncio.sleep(2)

    def _guard(self, client: Client) -> MetricsAuth | None:
        settings = self._settings
        if not settings.metrics_secure or settings.metrics_bind_address in ("", "0"):
            return None
        if (folder := settings.metrics_cert_path) is None:
            return MetricsAuth(client, None)
        return MetricsAuth(
            client, (folder / settings.metrics_cert_name, folder / settings.metrics_cert_key)
        )

    def _gauges(self) -> Iterator[Metric]:
        yield from state_metrics(cache for cache in self._caches() if self._is_own(cache))
        for domain, _ in self._domains:
            if cluster := self._clusters.get(domain.name):
                yield from domain.gauges(cluster)

    def _caches(self) -> list[Cache[Any]]:
        return [cache for cluster in self._clusters.values() for cache in cluster.caches]

    def _is_own(self, cache: Cache[Any]) -> bool:
        return any(cache.kind in domain.kinds for domain, _ in self._domains)

    def _obstacles(self) -> list[str]:
        """List what blocks readiness. Missing CRDs count only if no running domain has any."""
        obstacles = [
            f"{name}: the lease has not been read yet"
            for name, election in self._elections.items()
            if name not in self._clusters and not election.standing_by
        ]
        idle = not any(cache.filled.is_set() for cache in self._caches() if self._is_own(cache))
        for cache in self._caches():
            absent = isinstance(cache.error, NotFound)
            if absent and idle:
                obstacles.append(f"{cache.kind.name}: not installed; apply `farshore crds`")
            elif not absent and (cache.error or not cache.filled.is_set()):
                obstacles.append(f"{cache.kind.name}: {cache.error or 'not listed yet'}")
        return obstacles if self._clusters or self._elections else ["starting"]

    def _count(self, method: str, code: str) -> None:
        REQUESTS.labels(code, method, self._config.server.server.rpartition("/")[2]).inc()
