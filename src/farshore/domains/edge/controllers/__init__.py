"""What each edge controller observes, and what wakes it."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from farshore.artifacts.endpoint import payload_routes, ticket_controller
from farshore.core.errors import FarshoreError
from farshore.domains.edge.api.group import CURRENT, LEGACY, Group
from farshore.domains.edge.controllers.inputs import RoundHooks
from farshore.domains.edge.controllers.jobs import job_controller
from farshore.domains.edge.controllers.proplets import proplet_controller
from farshore.domains.edge.controllers.services import Services
from farshore.domains.edge.controllers.tasks import task_controller
from farshore.domains.edge.fleet.scheduler import Scheduler
from farshore.domains.edge.models.controllers import model_controllers
from farshore.domains.edge.models.effects.claim_endpoint import ClaimEndpoint
from farshore.domains.edge.settings import EdgeSettings
from farshore.models.api import API_VERSION
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller
from farshore.runtime.endpoints import serving
from farshore.runtime.reconciler import Reconciler

log = logging.getLogger(__name__)


_LEGACY_CHECK_SECONDS = 5


def start(
    cluster: Cluster, settings: EdgeSettings, learning: Callable[[Services], RoundHooks]
) -> list[Controller[Any, Any]]:
    services = Services(cluster, settings, learning)
    claims, scheduler = ClaimEndpoint(services), Scheduler(settings.scheduler)
    current = _controllers(cluster, CURRENT, services, scheduler)
    current += model_controllers(services, scheduler, claims)
    if cluster.client.transport.read_only:
        # A dry run cannot ask the broker, since connecting would evict the real operator.
        services.link.assume_connected()
        services.users.known.set()
        return [*current, *_legacy_controllers(cluster, services)]
    cluster.trouble = services.link.trouble
    cluster.spawn(_run(cluster, services, claims))
    return [*current, ticket_controller(cluster, settings.endpoint_url, services.certificate)]


def _legacy_controllers(cluster: Cluster, services: Services) -> list[Controller[Any, Any]]:
    scheduler = Scheduler(services.settings.scheduler, batch_jobs=True)
    return _controllers(cluster, LEGACY, services, scheduler)


def _controllers(
    cluster: Cluster, group: Group, services: Services, scheduler: Scheduler
) -> list[Controller[Any, Any]]:
    cluster.cache(group.proplet).changes.subscribe(scheduler.follow_proplet)
    services.follow_run(cluster.cache(group.task))
    services.collector.follow(cluster.cache(group.job))
    return [
        proplet_controller(cluster, group, services.link),
        task_controller(cluster, group, services, scheduler),
        job_controller(cluster, group, services.settings),
        *services.rounds.controllers(group, scheduler),
    ]


async def _run(cluster: Cluster, services: Services, claims: ClaimEndpoint) -> None:
    """Start the link and the collector once the tasks of every API group are cached.

    Before that, a result would seem to belong to no task, and a payload would seem unused.
    """
    routes = [
        *payload_routes(cluster, services.store, services.uploads),
        *services.grants.routes(),
        *claims.routes(),
        *services.rounds.routes(),
    ]
    tls = services.certificate.context if services.certificate else None
    async with serving("payloads", services.settings.payload_bind_address, routes, tls):
        has_legacy = await _serve_legacy_if_installed(cluster, services)
        for cache in cluster.caches:
            # Roles that are older than the CRDs of Models must not stop the rest.
            await (
                cache.answered if cache.kind.api_version == API_VERSION else cache.settled
            ).wait()
        services.users.known.set()
        outage_log, backend = services.link.outage_log, services.store.backend
        await outage_log.load(backend)
        cluster.spawn(services.link.run())
        cluster.spawn(outage_log.keep_saved(backend, lambda: bool(services.link.ledger)))
        cluster.spawn(services.collector.run())
        while not has_legacy:
            await asyncio.sleep(_LEGACY_CHECK_SECONDS)
            has_legacy = await _serve_legacy_if_installed(cluster, services)
        await asyncio.Event().wait()


async def _serve_legacy_if_installed(cluster: Cluster, services: Services) -> bool:
    while True:
        try:
            is_installed = await cluster.client.serves(LEGACY.task)
            break
        except FarshoreError as error:
            log.debug("cannot look for the earlier API group", extra={"error": error})
            await asyncio.sleep(1)
    for controller in _legacy_controllers(cluster, services) if is_installed else ():
        cluster.spawn(Reconciler(cluster, controller).run())
    return is_installed
