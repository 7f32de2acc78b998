"""The controller of TrainJobs."""

from collections.abc import Sequence

from farshore.domains.training.api.companions import PLUGINS_GROUP, VOLCANO_GROUP
from farshore.domains.training.api.pod import OPERATOR_LABEL
from farshore.domains.training.api.runtime import CLUSTER_RUNTIME, RUNTIME
from farshore.domains.training.api.trainjob import CATEGORY, TRAIN_JOB, TrainJob
from farshore.domains.training.handlers import job_handlers
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.plans.trainjob.job import plan_train_job
from farshore.domains.training.plans.trainjob.layout import OPERATOR, TrainJobLayout
from farshore.domains.training.plans.trainjob.snapshot import (
    ObservedTrainJob,
    runtime_key,
    runtime_kind,
)
from farshore.domains.training.settings import TrainingSettings
from farshore.kube.config_maps import CONFIG_MAP
from farshore.kube.kinds import SERVICE
from farshore.kube.objects import Key
from farshore.kube.pods import POD
from farshore.models.api import MODEL_CLAIM
from farshore.models.catalog import optional_cache, optionally_owning
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, Trigger, owning, watching
from farshore.runtime.plan import Outcome


def train_job_controller(
    cluster: Cluster, settings: TrainingSettings
) -> Controller[TrainJob, ObservedTrainJob]:
    pods = cluster.cache(POD, {OPERATOR_LABEL: None})
    services = cluster.cache(SERVICE, {OPERATOR_LABEL: None})
    # Without our CRD, the operator needs none of these rights, and leaves Trainer's jobs alone.
    jobs = cluster.cache(TRAIN_JOB, None, TRAIN_JOB, CATEGORY)
    snapshots = cluster.cache(CONFIG_MAP, OPERATOR, TRAIN_JOB, CATEGORY)
    runtimes = {
        kind: cluster.cache(kind, None, TRAIN_JOB, CATEGORY) for kind in (RUNTIME, CLUSTER_RUNTIME)
    }
    groups = [cluster.cache(kind, once_served=kind) for kind in (VOLCANO_GROUP, PLUGINS_GROUP)]
    claims = optional_cache(cluster, MODEL_CLAIM)
    by_runtime = jobs.index(_runtime)

    async def observe(job: TrainJob, outcomes: Sequence[Outcome]) -> ObservedTrainJob:
        children = ObservedJob(
            TrainJobLayout,
            settings,
            pods={pod.name: pod for pod in pods.owned_by(job)},
            services={service.name: service for service in services.owned_by(job)},
            companions={cache.kind: each for cache in groups for each in cache.owned_by(job)},
            claim=next(iter(claims.owned_by(job)), None),
            outcomes=outcomes,
        )
        kind = runtime_kind(job)
        runtime = runtimes[kind].get(runtime_key(job)) if kind else None
        return ObservedTrainJob(children, next(iter(snapshots.owned_by(job)), None), runtime)

    return Controller(
        name="trainjob-controller",
        objects=jobs,
        triggers=[
            owning(pods, TRAIN_JOB),
            owning(services, TRAIN_JOB),
            owning(snapshots, TRAIN_JOB),
            optionally_owning(claims, TRAIN_JOB),
            *(watching(each, lambda it: by_runtime.keys(it.key)) for each in runtimes.values()),
            *(Trigger(c.changes, owning(c, TRAIN_JOB).keys, c.settled) for c in groups),
        ],
        observe=observe,
        plan=plan_train_job,
        handlers=job_handlers(cluster.client, TrainJobLayout.framework),
        workers=settings.controller_threads,
    )


def _runtime(job: TrainJob) -> list[Key]:
    return [runtime_key(job)]
