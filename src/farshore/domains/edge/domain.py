"""The edge domain's declaration."""

from collections.abc import Sequence
from typing import Any

from farshore.artifacts.tickets import TICKET
from farshore.domains.edge.learning.group import CURRENT, LEGACY, Group
from farshore.domains.edge.learning.views.kinds import job_view, round_view
from farshore.domains.edge.models.api import DEFINITIONS
from farshore.domains.edge.models.views import VIEWS
from farshore.domains.edge.plans.batch import BATCH_JOB
from farshore.domains.edge.plans.deployment import DEPLOYMENT
from farshore.domains.edge.settings import EdgeSettings
from farshore.domains.edge.views.kinds import runnables, views
from farshore.kube.config_maps import CONFIG_MAP
from farshore.kube.kinds import SECRET
from farshore.kube.pods import POD
from farshore.models.api import MODEL
from farshore.runtime.domain import READ, Domain, PolicyRule, Predecessor, lazily, reconciling
from farshore.runtime.progress import Runnable

_start = lazily("farshore.domains.edge.controllers")
_learning = lazily("farshore.domains.edge.learning.controllers", "Learning")


def _policy_rules(groups: Sequence[Group]) -> list[PolicyRule]:
    kinds = [definition.kind for group in groups for definition in group.definitions]
    return [
        *(rule for kind in kinds for rule in reconciling(kind)),
        *(PolicyRule(kind, ["create", "delete"]) for g in groups for kind in (g.task, g.round)),
        *(PolicyRule(group.task, ["deletecollection"]) for group in groups),
        *(PolicyRule(group.job, ["delete"]) for group in groups),
        *(rule for each in DEFINITIONS for rule in reconciling(each.kind)),
        PolicyRule(MODEL, ["create"]),
        PolicyRule(CURRENT.proplet, ["create"]),
        PolicyRule(CURRENT.federated_job, ["create"]),
        PolicyRule(DEPLOYMENT, [*READ, "create", "patch"]),
        PolicyRule(SECRET, ["get", "create"]),
        PolicyRule(TICKET, [*READ, "patch", "delete"]),
        PolicyRule(BATCH_JOB, [*READ, "create", "delete"]),
        # These rules are for the earlier group's batch Jobs.
        PolicyRule(CONFIG_MAP, ["get", "create"]),
        PolicyRule(POD, ["list"]),
    ]


def _runnables(group: Group) -> list[Runnable[Any]]:
    """`farshore get` lists the kinds in this order."""
    job, task = runnables(group)
    return [job, job_view(group), task]


DOMAIN = Domain(
    name="edge",
    definitions=[*CURRENT.definitions, *DEFINITIONS],
    legacy_definitions=LEGACY.definitions,
    policy_rules=_policy_rules([CURRENT, LEGACY]),
    settings=EdgeSettings,
    start=lambda cluster, settings: _start(cluster, settings, _learning),
    lease="fa27fa49.propeller.absmach.eu",
    runnables=[*_runnables(CURRENT), *_runnables(LEGACY), *VIEWS],
    views=[each for group in (CURRENT, LEGACY) for each in (round_view(group), *views(group))],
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
    probe=lazily("farshore.domains.edge.fleet.link", "try_broker"),
)
