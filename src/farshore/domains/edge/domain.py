"""The edge domain's declaration."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

from farshore.artifacts.endpoint import payload_routes, ticket_controller
from farshore.artifacts.tickets import TICKET
from farshore.core.errors import FarshoreError
from farshore.domains.edge.api.group import CURRENT, LEGACY, Group
from farshore.domains.edge.controllers.jobs import job_controller
from farshore.domains.edge.controllers.proplets import proplet_controller
from farshore.domains.edge.controllers.services import Services
from farshore.domains.edge.controllers.tasks import task_controller
from farshore.domains.edge.fleet.link import try_broker
from farshore.domains.edge.fleet.registration import AutoRegistration
from farshore.domains.edge.fleet.scheduler import Scheduler
from farshore.domains.edge.learning.controllers import federated_job_controller, round_controller
from farshore.domains.edge.plans.batch import BATCH_JOB
from farshore.domains.edge.plans.deployment import DEPLOYMENT
from farshore.domains.edge.settings import EdgeSettings
from farshore.domains.edge.views.kinds import runnables, views
from farshore.kube.config_maps import CONFIG_MAP
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Kind
from farshore.kube.pods import POD
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller
from farshore.runtime.domain import READ, Domain, PolicyRule, Predecessor, reconciling
from farshore.runtime.endpoints import serving
from farshore.runtime.reconciler import Reconciler

log = logging.getLogger(__name__)

_LEGACY_CHECK_SECONDS = 5


def _start(cluster: Cluster, settings: EdgeSettings) -> list[Controller[Any, Any]]:
    services = Services(cluster, settings)
    if cluster.is_dry_run:
        services.link.assume_connected()
        return [*_controllers(cluster, CURRENT, services), *_controllers(cluster, LEGACY, services)]
    AutoRegistration(cluster, CURRENT, services.link, settings)
    cluster.spawn(_run(cluster, services))
    return [
        *_controllers(cluster, CURRENT, services),
        ticket_controller(cluster, settings.endpoint_url),
    ]


def _controllers(cluster: Cluster, group: Group, services: Services) -> list[Controller[Any, Any]]:
    scheduler = Scheduler(services.settings.scheduler, batch_jobs=group.legacy)
    cluster.cache(group.proplet).changes.subscribe(scheduler.follow_proplet)
    holders: list[Kind[Any]] = [group.task, group.job, group.federated_job, group.round]
    for cache in map(cluster.cache, holders):
        services.collector.holders.append(cache)
        cache.changes.subscribe(lambda change: services.collector.follow(*change))
    return [
        proplet_controller(cluster, group, services.link),
        task_controller(cluster, group, services, scheduler),
        job_controller(cluster, group, services.settings),
        federated_job_controller(cluster, group, scheduler, services.store),
        round_controller(cluster, group, services),
    ]


async def _run(cluster: Cluster, services: Services) -> None:
    """The link and the collector wait until every task is known, those of the earlier group too.

    Before that, a result would look like an orphan, and a payload like garbage.
    """
    routes = [*payload_routes(cluster, services.store), *services.distributor.routes()]
    async with serving("payloads", services.settings.payload_bind_address, routes):
        has_legacy = await _serve_legacy_if_installed(cluster, services)
        for cache in cluster.caches:
            await cache.settled.wait()
        cluster.spawn(services.link.run())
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
    for controller in _controllers(cluster, LEGACY, services) if is_installed else ():
        cluster.spawn(Reconciler(cluster, controller).run())
    return is_installed


def _rights(groups: Sequence[Group]) -> list[PolicyRule]:
    kinds = [definition.kind for group in groups for definition in group.definitions]
    return [
        *(right for kind in kinds for right in reconciling(kind)),
        *(PolicyRule(kind, ["create", "delete"]) for g in groups for kind in (g.task, g.round)),
        *(PolicyRule(group.job, ["delete"]) for group in groups),
        PolicyRule(CURRENT.proplet, ["create"]),
        PolicyRule(CURRENT.federated_job, ["create"]),
        PolicyRule(DEPLOYMENT, [*READ, "create", "patch"]),
        PolicyRule(SECRET, ["get"]),
        PolicyRule(TICKET, [*READ, "patch", "delete"]),
        # For the earlier group's batch Jobs:
        PolicyRule(BATCH_JOB, [*READ, "create", "delete"]),
        PolicyRule(CONFIG_MAP, ["get", "create"]),
        PolicyRule(POD, ["list"]),
    ]


EDGE = Domain(
    name="edge",
    definitions=CURRENT.definitions,
    legacy_definitions=LEGACY.definitions,
    rights=_rights([CURRENT, LEGACY]),
    settings=EdgeSettings,
    start=_start,
    lease="fa27fa49.propeller.absmach.eu",
    runnables=[*runnables(CURRENT), *runnables(LEGACY)],
    views=[*views(CURRENT), *views(LEGACY)],
    ignored_flags=[
        "mqtt-qos",
        "enable-http2",
        *(f"webhook-cert-{part}" for part in ("path", "name", "key")),
    ],
    replaces=Predecessor(
        "Propeller's operator",
        ["propeller-k8s-operator"],
        earlier_leases=["fa27fa49.propeller.abstractmachines.fr"],
    ),
    probe=try_broker,
)
