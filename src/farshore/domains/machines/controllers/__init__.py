"""What each controller observes, and what wakes it."""

import logging
from collections.abc import Sequence
from typing import Any

from farshore.domains.machines.controllers.caches import MachineCaches
from farshore.domains.machines.controllers.health_checks import check_controller
from farshore.domains.machines.controllers.links import link_controller
from farshore.domains.machines.controllers.machines import machine_controller
from farshore.domains.machines.controllers.operand import operand_controller
from farshore.domains.machines.controllers.sets import set_controller
from farshore.domains.machines.plans.claims import reserved
from farshore.domains.machines.providers.provider import Provider
from farshore.domains.machines.settings import MachinesSettings
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller

log = logging.getLogger(__name__)


def start(
    cluster: Cluster, settings: MachinesSettings, providers: Sequence[Provider]
) -> list[Controller[Any, Any]]:
    caches = MachineCaches(cluster, settings)
    for duty, namespace in reserved(settings):
        fields = {"namespace": namespace, "duty": duty.value}
        log.info("left to the Deployment; see --machine-controllers", extra=fields)
    controllers: list[Controller[Any, Any]] = [
        set_controller(cluster, caches),
        link_controller(caches),
        check_controller(cluster, caches),
        machine_controller(cluster, caches, providers, settings.instance_grace),
    ]
    if settings.images_json:
        controllers.append(operand_controller(cluster, settings, settings.images_json))
    return controllers
