"""The federation domain's declaration."""

from farshore.domains.federation.api import ocm
from farshore.domains.federation.api.learning import LEARNING
from farshore.domains.federation.gauges import gauges
from farshore.domains.federation.plans.children import HUB_KINDS
from farshore.domains.federation.settings import FederationSettings
from farshore.domains.federation.views.kinds import LEARNING_VIEW
from farshore.kube.kinds import VOLUME
from farshore.kube.nodes import NODE
from farshore.kube.pods import POD
from farshore.models.api import MODEL_CLAIM
from farshore.runtime.crd import AGE, Column, Definition
from farshore.runtime.domain import READ, Domain, PolicyRule, Predecessor, lazily, reconciling

_MANAGE = (*READ, "create", "patch", "delete")
_COLUMNS = (
    Column("Phase", ".status.phase"),
    AGE,
    Column("Round", ".status.run.round", "integer", wide=True),
    Column("Message", ".status.message", wide=True),
)

DOMAIN = Domain(
    name="federation",
    definitions=[Definition(LEARNING, _COLUMNS, ["fl"])],
    policy_rules=[
        *reconciling(LEARNING),
        *(PolicyRule(kind, _MANAGE) for kind in (*HUB_KINDS, ocm.PLACEMENT, ocm.WORK_SET)),
        PolicyRule(POD, READ),
        PolicyRule(POD, ["get"], "log"),
        PolicyRule(NODE, READ),
        PolicyRule(MODEL_CLAIM, (*READ, "create", "patch")),
        PolicyRule(VOLUME, ["create"]),
        PolicyRule(ocm.DECISION, READ),
        PolicyRule(ocm.BINDING, (*READ, "create")),
        PolicyRule(ocm.CLUSTER_SET, ["create"], "bind"),
        PolicyRule(ocm.MANAGED_CLUSTER, READ),
        # A ManifestWork is in its cluster's namespace, and sets of one name may be in any.
        # A hub's webhook may ask for `execute-as`, since OCM's agent applies a work as itself.
        PolicyRule(ocm.WORK, (*_MANAGE, "execute-as"), everywhere=True),
        PolicyRule(ocm.WORK_SET, READ, everywhere=True),
    ],
    settings=FederationSettings,
    start=lazily("farshore.domains.federation.controllers.learning"),
    lease="b4652c81.open-cluster-management.io",
    runnables=[LEARNING_VIEW],
    replaces=Predecessor("OCM's federated learning controller", ["federated-learning-controller"]),
    gauges=gauges,
    ignored_flags=["mode"],
)
