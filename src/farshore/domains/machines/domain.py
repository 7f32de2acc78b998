"""The machines domain's declaration."""

import logging
from typing import Any

from farshore.core.errors import require_extra
from farshore.domains.machines.api.builtin import POD
from farshore.domains.machines.api.config import CLUSTER_OPERATOR
from farshore.domains.machines.api.health_check import HEALTH_CHECK
from farshore.domains.machines.api.machine import MACHINE
from farshore.domains.machines.api.machine_set import MACHINE_SET
from farshore.domains.machines.controllers.caches import MachineCaches
from farshore.domains.machines.controllers.health_checks import check_controller
from farshore.domains.machines.controllers.links import link_controller
from farshore.domains.machines.controllers.machines import machine_controller
from farshore.domains.machines.controllers.operand import INPUT_KINDS, operand_controller
from farshore.domains.machines.controllers.sets import set_controller
from farshore.domains.machines.gauges import gauges
from farshore.domains.machines.plans.claims import reserved
from farshore.domains.machines.plans.operand.objects import KINDS
from farshore.domains.machines.providers.provider import Provider
from farshore.domains.machines.settings import MachinesSettings
from farshore.domains.machines.views import VIEWS
from farshore.kube.config_maps import CONFIG_MAP
from farshore.kube.nodes import NODE
from farshore.kube.objects import Kind, Object
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller
from farshore.runtime.crd import AGE, Column, Definition, Scale
from farshore.runtime.domain import READ, Domain, PolicyRule, Predecessor, reconciling

log = logging.getLogger(__name__)

_METAL3 = "infrastructure.cluster.x-k8s.io/v1beta1"
_REMEDIATION = Kind(_METAL3, "Metal3Remediation", "metal3remediations", Object)
_TEMPLATE = Kind(_METAL3, "Metal3RemediationTemplate", "metal3remediationtemplates", Object)


def _marked(name: str, where: str, key: str, *, wide: bool = False) -> Column:
    return Column(name, rf".metadata.{where}['machine\.openshift\.io/{key}']", wide=wide)


_DEFINITIONS = (
    Definition(
        MACHINE,
        (
            Column("Phase", ".status.phase"),
            _marked("Type", "labels", "instance-type"),
            _marked("Region", "labels", "region"),
            _marked("Zone", "labels", "zone"),
            AGE,
            Column("Node", ".status.nodeRef.name", wide=True),
            Column("ProviderID", ".spec.providerID", wide=True),
            _marked("State", "annotations", "instance-state", wide=True),
        ),
    ),
    Definition(
        MACHINE_SET,
        (
            Column("Desired", ".spec.replicas", "integer"),
            Column("Current", ".status.replicas", "integer"),
            Column("Ready", ".status.readyReplicas", "integer"),
            Column("Available", ".status.availableReplicas", "integer"),
            AGE,
        ),
        scale=Scale(".spec.replicas", ".status.replicas", ".status.labelSelector"),
    ),
    Definition(
        HEALTH_CHECK,
        (
            Column("MaxUnhealthy", ".spec.maxUnhealthy"),
            Column("ExpectedMachines", ".status.expectedMachines", "integer"),
            Column("CurrentHealthy", ".status.currentHealthy", "integer"),
        ),
        short_names=("mhc", "mhcs"),
    ),
)


def _providers(settings: MachinesSettings) -> list[Provider]:
    if settings.local_machines is None:
        return []
    require_extra("local", "cryptography")
    from farshore.domains.machines.providers.local import LocalProvider

    return [LocalProvider(settings.local_machines, settings.local_machine_limit)]


def _start(cluster: Cluster, settings: MachinesSettings) -> list[Controller[Any, Any]]:
    providers, caches = _providers(settings), MachineCaches(cluster, settings)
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


MACHINES = Domain(
    name="machines",
    definitions=_DEFINITIONS,
    rights=[
        *(right for each in _DEFINITIONS for right in reconciling(each.kind)),
        PolicyRule(MACHINE, ["create", "delete"]),
        PolicyRule(NODE, (*READ, "patch", "delete")),
        PolicyRule(POD, READ),
        PolicyRule(POD, ["list"], everywhere=True),
        PolicyRule(POD, ["create"], "eviction", everywhere=True),
        PolicyRule(_TEMPLATE, ["get"]),
        PolicyRule(_REMEDIATION, ["list", "create", "delete"]),
        *(PolicyRule(kind, READ) for kind in (*INPUT_KINDS, CONFIG_MAP)),
        *(PolicyRule(kind, (*READ, "create", "patch", "delete")) for kind in KINDS),
        PolicyRule(CLUSTER_OPERATOR, (*READ, "create")),
        PolicyRule(CLUSTER_OPERATOR, ["patch"], "status"),
    ],
    settings=MachinesSettings,
    start=_start,
    lease="machine-api-operator",
    views=VIEWS,
    ignored_flags=["tls-min-version", "tls-cipher-suites"],
    opt_in=True,
    replaces=Predecessor(
        "the machine API operator", ["machine-api-operator"], operands=["machine-api-controllers"]
    ),
    gauges=gauges,
)
