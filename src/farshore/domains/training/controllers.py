"""The controller of one job kind."""

from collections.abc import Sequence
from typing import Any

from farshore.domains.training.api.companions import AUTOSCALER, PRIORITY_CLASS, ROLE
from farshore.domains.training.api.job import Job
from farshore.domains.training.api.pod import OPERATOR_LABEL
from farshore.domains.training.handlers import job_handlers
from farshore.domains.training.plans.frameworks import FRAMEWORKS
from farshore.domains.training.plans.gang import group_kind
from farshore.domains.training.plans.job import plan_job
from farshore.domains.training.plans.layout import Layout
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.settings import TrainingSettings
from farshore.domains.training.trainjob_controller import train_job_controller
from farshore.kube.kinds import SERVICE, SERVICE_ACCOUNT
from farshore.kube.pods import POD
from farshore.models.api import MODEL_CLAIM
from farshore.models.catalog import optional_cache, optionally_owning
from farshore.runtime.cache import Cache
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, Trigger, owning
from farshore.runtime.plan import Outcome


def job_controller(
    cluster: Cluster, framework: type[Layout[Any]], settings: TrainingSettings
) -> Controller[Job[Any], ObservedJob]:
    pods = cluster.cache(POD, {OPERATOR_LABEL: None})
    services = cluster.cache(SERVICE, {OPERATOR_LABEL: None})
    # Select by the replaced operator's labels, so that its jobs continue.
    companions = [
        cluster.cache(kind, None if kind is AUTOSCALER else {"app": None})
        for kind in framework.companion_kinds
    ]
    accounts = cluster.cache(SERVICE_ACCOUNT) if ROLE in framework.companion_kinds else None
    children: list[Cache[Any]] = [pods, services, *companions]
    triggers = [owning(cache, framework.kind) for cache in children]
    claims = optional_cache(cluster, MODEL_CLAIM)
    triggers.append(optionally_owning(claims, framework.kind))
    priorities = None
    if kind := group_kind(settings.gang_scheduler_name):
        groups, priorities = cluster.cache(kind), cluster.cache(PRIORITY_CLASS)
        companions.append(groups)
        # Without the scheduler's CRD, jobs must still be planned, to say that it is missing.
        triggers.append(
            Trigger(groups.changes, owning(groups, framework.kind).keys, groups.settled)
        )

    async def observe(job: Job[Any], outcomes: Sequence[Outcome]) -> ObservedJob:
        usable = accounts.in_namespace(job.namespace) if accounts else ()
        return ObservedJob(
            framework,
            settings,
            pods={pod.name: pod for pod in pods.owned_by(job)},
            services={service.name: service for service in services.owned_by(job)},
            companions={cache.kind: each for cache in companions for each in cache.owned_by(job)},
            accounts={account.name for account in usable},
            priorities={each.name: each.value for each in priorities or ()},
            claim=next(iter(claims.owned_by(job)), None),
            outcomes=outcomes,
        )

    return Controller(
        name=f"{framework.kind.name.lower()}-controller",
        objects=cluster.cache(framework.kind),
        triggers=triggers,
        reads=[cache for cache in (accounts, priorities) if cache],
        observe=observe,
        plan=plan_job,
        handlers=job_handlers(cluster.client, framework.framework),
        workers=settings.controller_threads,
    )


def start(cluster: Cluster, settings: TrainingSettings) -> list[Controller[Any, Any]]:
    controllers: list[Controller[Any, Any]] = [
        job_controller(cluster, framework, settings)
        for framework in FRAMEWORKS
        if settings.serves(framework.kind.name)
    ]
    if settings.serves("TrainJob"):
        controllers.append(train_job_controller(cluster, settings))
    return controllers
