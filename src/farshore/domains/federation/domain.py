"""The federation domain's declaration."""

from farshore.domains.federation.api import ocm
from farshore.domains.federation.api.learning import LEARNING
from farshore.domains.federation.controllers.learning import learning_controller
from farshore.domains.federation.gauges import gauges
from farshore.domains.federation.plans.children import HUB_KINDS
from farshore.domains.federation.settings import FederationSettings
from farshore.domains.federation.views.kinds import LEARNING_VIEW
from farshore.kube.kinds import VOLUME
from farshore.kube.nodes import NODE
from farshore.kube.pods import POD
from farshore.runtime.crd import AGE, Column, Definition
from farshore.runtime.domain import READ, Domain, Predecessor, Right, reconciling

_MANAGE = (*READ, "create", "patch", "delete")
_COLUMNS = (
    Column("Phase", ".status.phase"),
    AGE,
    Column("Round", ".status.run.round", "integer", wide=True),
    Column("Message", ".status.message", wide=True),
)

FEDERATION = Domain(
    name="federation",
    definitions=[Definition(LEARNING, _COLUMNS, ["fl"])],
    rights=[
        *reconciling(LEARNING),
        *(Right(kind, _MANAGE) for kind in (*HUB_KINDS, ocm.PLACEMENT, ocm.WORK_SET)),
        Right(POD, READ),
        Right(POD, ["get"], "log"),
        Right(NODE, READ),
        Right(VOLUME, ["create"]),
        Right(ocm.DECISION, READ),
        Right(ocm.BINDING, (*READ, "create")),
        Right(ocm.CLUSTER_SET, ["create"], "bind"),
        Right(ocm.MANAGED_CLUSTER, READ),
        # A work lies in its cluster's namespace, and a set may have a namesake in any.
        Right(ocm.WORK, _MANAGE, everywhere=True),
        Right(ocm.WORK_SET, READ, everywhere=True),
    ],
    settings=FederationSettings,
    start=lambda cluster, settings: [learning_controller(cluster, settings)],
    lease="b4652c81.open-cluster-management.io",
    runnables=[LEARNING_VIEW],
    replaces=Predecessor("OCM's federated learning controller", ["federated-learning-controller"]),
    gauges=gauges,
    ignored_flags=["mode"],
)
