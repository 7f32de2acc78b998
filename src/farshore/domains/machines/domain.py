"""The machines domain's declaration."""

from farshore.core.errors import require_extra
from farshore.domains.machines.api.builtin import POD
from farshore.domains.machines.api.config import CLUSTER_OPERATOR, INPUT_KINDS
from farshore.domains.machines.api.health_check import HEALTH_CHECK
from farshore.domains.machines.api.machine import MACHINE
from farshore.domains.machines.api.machine_set import MACHINE_SET
from farshore.domains.machines.gauges import gauges
from farshore.domains.machines.plans.operand.objects import KINDS
from farshore.domains.machines.providers.provider import Provider
from farshore.domains.machines.settings import MachinesSettings
from farshore.domains.machines.views import VIEWS
from farshore.kube.config_maps import CONFIG_MAP
from farshore.kube.nodes import NODE
from farshore.kube.objects import Kind, Object
from farshore.runtime.crd import AGE, Column, Definition, Scale
from farshore.runtime.domain import READ, Domain, PolicyRule, Predecessor, lazily, reconciling

_start = lazily("farshore.domains.machines.controllers")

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


DOMAIN = Domain(
    name="machines",
    definitions=_DEFINITIONS,
    policy_rules=[
        *(rule for each in _DEFINITIONS for rule in reconciling(each.kind)),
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
    start=lambda cluster, settings: _start(cluster, settings, _providers(settings)),
    lease="machine-api-operator",
    views=VIEWS,
    ignored_flags=["tls-min-version", "tls-cipher-suites"],
    replaces=Predecessor(
        "the machine API operator", ["machine-api-operator"], operands=["machine-api-controllers"]
    ),
    gauges=gauges,
)
