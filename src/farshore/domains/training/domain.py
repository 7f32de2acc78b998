"""The training domain's declaration."""

from typing import Any

from farshore.domains.training.api import companions
from farshore.domains.training.api.kinds import MPI_JOB
from farshore.domains.training.api.runtime import CLUSTER_RUNTIME, RUNTIME
from farshore.domains.training.api.trainjob import CATEGORY, TRAIN_JOB
from farshore.domains.training.plans.frameworks import FRAMEWORKS
from farshore.domains.training.plans.layout import Layout
from farshore.domains.training.plans.trainjob.checks import check_runtime
from farshore.domains.training.settings import TrainingSettings
from farshore.domains.training.views.kinds import runnable
from farshore.domains.training.views.trainjob import TRAIN_JOB_VIEW
from farshore.kube.kinds import CLAIM, SECRET, SERVICE, SERVICE_ACCOUNT
from farshore.kube.objects import Kind
from farshore.kube.pods import POD
from farshore.models.api import MODEL_CLAIM
from farshore.runtime.crd import AGE, Column, Definition, Scale
from farshore.runtime.domain import (
    READ,
    Domain,
    Option,
    PolicyRule,
    Predecessor,
    lazily,
    reconciling,
)

_STATE = Column("State", ".status.conditions[-1:].type")
_WORKERS = ".status.replicaStatuses.Worker"
_RELEASED = (POD, companions.AUTOSCALER, companions.VOLCANO_GROUP, companions.PLUGINS_GROUP)
_KEPT = (companions.CONFIG_MAP, companions.ROLE, companions.ROLE_BINDING)


def _definition(framework: type[Layout[Any]]) -> Definition:
    if framework.kind is MPI_JOB:  # The MPI Operator has a CRD of the same name.
        return Definition(
            MPI_JOB,
            (AGE, _STATE),
            earlier_versions=["v2beta1"],
            optional=True,
            # Without a webhook, only a default can tell which version a job was written in.
            spec_defaults={"v2beta1": {"launchMode": "SSH"}},
        )
    replicas = f".{framework.field('Worker', 'replicas')}"
    scale = Scale(replicas, f"{_WORKERS}.active", f"{_WORKERS}.selector")
    return Definition(framework.kind, (_STATE, AGE), scale=scale if framework.scalable else None)


def _serving(kind: Kind[Any]) -> list[PolicyRule]:
    return [*reconciling(kind), PolicyRule(kind, ["delete"])]


_USUAL = [framework for framework in FRAMEWORKS if framework.kind is not MPI_JOB]
_MPI = Option(
    name="mpiJobs",
    help="Serve MPIJob, whose CRD has the same name as the MPI Operator's.",
    kinds=[MPI_JOB],
    policy_rules=[
        *_serving(MPI_JOB),
        *(PolicyRule(kind, (*READ, "create", "patch")) for kind in _KEPT),
        PolicyRule(SERVICE_ACCOUNT, (*READ, "create")),
        PolicyRule(SECRET, ["get", "create"]),
        PolicyRule(POD, ["create"], "exec"),  # We can grant a launcher only what we have.
    ],
    otherwise=["--disable-scheme=mpijob"],
    is_on=lambda settings: settings.serves(MPI_JOB.name),
    rival=Predecessor("the MPI Operator", ["mpi-operator"]),
)
_TRAINER_DEFINITIONS = [
    Definition(
        TRAIN_JOB, (Column("State", ".status.state"), AGE), optional=True, category=CATEGORY
    ),
    *(
        Definition(kind, optional=True, category=CATEGORY, check=lambda it: check_runtime(it.spec))
        for kind in (RUNTIME, CLUSTER_RUNTIME)
    ),
]
_TRAINER = Option(
    name="trainJobs",
    help="Serve TrainJob and its runtimes, whose CRDs have the same names as Kubeflow Trainer's.",
    kinds=[each.kind for each in _TRAINER_DEFINITIONS],
    policy_rules=[
        *reconciling(TRAIN_JOB),
        *(PolicyRule(kind, READ) for kind in (RUNTIME, CLUSTER_RUNTIME)),
        PolicyRule(companions.CONFIG_MAP, (*READ, "create")),
        *(PolicyRule(kind, ["get", "create"]) for kind in (SECRET, CLAIM)),
    ],
    otherwise=["--disable-scheme=trainjob"],
    is_on=lambda settings: settings.serves(TRAIN_JOB.name),
    rival=Predecessor("Kubeflow Trainer", ["kubeflow-trainer", "trainer-controller-manager"]),
)

DOMAIN = Domain(
    name="training",
    definitions=[*map(_definition, FRAMEWORKS), *_TRAINER_DEFINITIONS],
    policy_rules=[
        *(rule for framework in _USUAL for rule in _serving(framework.kind)),
        *(PolicyRule(kind, (*READ, "create", "patch", "delete")) for kind in _RELEASED),
        PolicyRule(SERVICE, (*READ, "create", "delete")),
        PolicyRule(companions.PRIORITY_CLASS, READ),
        PolicyRule(MODEL_CLAIM, (*READ, "create", "patch")),
    ],
    options=[_MPI, _TRAINER],
    replaces=Predecessor("the Kubeflow Training Operator", ["training-operator"]),
    settings=TrainingSettings,
    start=lazily("farshore.domains.training.controllers"),
    lease=lambda settings: settings.leader_election_id,
    runnables=[*map(runnable, FRAMEWORKS), TRAIN_JOB_VIEW],
    ignored_flags=[
        *("kube-api-qps", "kube-api-burst"),
        *(f"webhook-{name}" for name in ("server-port", "service-name", "secret-name")),
    ],
)
