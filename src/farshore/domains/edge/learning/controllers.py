"""The FederatedJob and TrainingRound controllers. numpy is imported when one first needs it."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from aiohttp import web

from farshore.artifacts.errors import StoreError
from farshore.core.errors import FarshoreError, require_extra, require_learning
from farshore.domains.edge.api.group import Group as EdgeGroup
from farshore.domains.edge.api.task import Phase, Task
from farshore.domains.edge.controllers.services import Services
from farshore.domains.edge.fleet.registration import object_name
from farshore.domains.edge.fleet.scheduler import Scheduler
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.round import Round, RoundPhase
from farshore.domains.edge.learning.api.spec import TrainingSpec
from farshore.domains.edge.learning.effects import populations, records
from farshore.domains.edge.learning.effects.distributor import ModelDistributor
from farshore.domains.edge.learning.effects.log_endpoint import LogEndpoint
from farshore.domains.edge.learning.effects.server_apps import ServerApps
from farshore.domains.edge.learning.effects.server_endpoint import ServerEndpoint
from farshore.domains.edge.learning.group import CURRENT, Group
from farshore.domains.edge.learning.plans import job as federated_job
from farshore.domains.edge.learning.plans import round
from farshore.domains.edge.learning.plans.aggregation import AGGREGATIONS, Aggregate
from farshore.domains.edge.learning.plans.completion import Retain
from farshore.domains.edge.learning.plans.flower import WriteJournal, step_name
from farshore.domains.edge.learning.plans.inspection import INSPECTIONS, Inspect, spec_key
from farshore.domains.edge.learning.plans.next_round import round_name
from farshore.domains.edge.learning.plans.observed import ObservedFederatedJob
from farshore.domains.edge.learning.plans.privacy import StorePopulation
from farshore.domains.edge.learning.plans.records import Archive, CountParticipants
from farshore.domains.edge.learning.plans.stages.common import ObservedRound
from farshore.domains.edge.learning.plans.tasks import check_training_spec, task_name
from farshore.domains.edge.plans.causes import store_unavailable
from farshore.domains.edge.plans.children import min_interval_for
from farshore.domains.edge.plans.steering import RETRY
from farshore.kube.objects import Key
from farshore.models.catalog import optionally_watching
from farshore.models.publishing import PUBLISHING, Publish
from farshore.mqtt.messages import RoundStart
from farshore.runtime.blocker import Blocker
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, Trigger, owning, watching
from farshore.runtime.domain import lazily
from farshore.runtime.plan import BackgroundTask, InvalidSpec, Outcome, Pool

_STOCK_HINT = "A stock proplet drops its task unless the operator has a --payload-bind-address."
_unmasking_key = lazily("farshore.domains.edge.learning.effects.private_sums", "unmasking_key")
_POOLS = (INSPECTIONS, AGGREGATIONS)


class Learning(ModelDistributor):
    """The hooks through which the edge domain runs federated learning."""

    def __init__(self, services: Services) -> None:
        super().__init__(services.store, services.link, services.settings.endpoint_url)
        self._services = services
        self._server_endpoint = ServerEndpoint(services)
        self._log_endpoint = LogEndpoint(services)
        services.link.inbox.round_wanted.subscribe(self._on_round)

    def controllers(self, group: EdgeGroup, scheduler: Scheduler) -> list[Controller[Any, Any]]:
        services, cluster, group = self._services, self._services.cluster, Group(group)
        services.follow_run(cluster.cache(group.federated_job))
        services.collector.follow(cluster.cache(group.round))
        self._server_endpoint.follow(group, cluster.cache(group.federated_job))
        self._log_endpoint.follow(cluster.cache(group.federated_job), cluster.cache(group.proplet))
        servers = ServerApps(services, group, self._server_endpoint)
        return [
            federated_job_controller(cluster, group, scheduler, services, servers),
            round_controller(cluster, group, services),
        ]

    def routes(self) -> list[web.RouteDef]:
        return [*super().routes(), *self._server_endpoint.routes(), *self._log_endpoint.routes()]

    def _on_round(self, asked: RoundStart) -> None:
        """Create the one-round job that Propeller's manager asks for."""
        registration = self._services.registration
        proplets = self._services.cluster.cache(CURRENT.proplet)
        names = {each.device: each.name for each in proplets.in_namespace(registration.namespace)}
        experiment = asked.experiment_id or asked.round_id
        spec = {
            "experimentId": experiment,
            "modelRef": asked.model_uri or "",
            "taskWasmImage": asked.task_wasm_image or "",
            # The manager knows devices by their entity ids.
            "participants": [{"propletId": names.get(each, each)} for each in asked.participants],
            "kOfN": asked.k_of_n or len(asked.participants),
            "timeoutSeconds": asked.timeout_seconds or 0,
            "rounds": {"total": 1},
            "aggregator": {"algorithm": "fedavg"},
            "hyperparams": asked.hyperparams,
        }
        registration.create(CURRENT.federated_job, object_name("fl", experiment), spec)


def federated_job_controller(
    cluster: Cluster, group: Group, scheduler: Scheduler, services: Services, servers: ServerApps
) -> Controller[FederatedJob, ObservedFederatedJob]:
    jobs, rounds = cluster.cache(group.federated_job), cluster.cache(group.round)
    tasks, store = cluster.cache(group.task), services.store
    selecting = jobs.index(lambda job: [job.namespace] * _chooses_devices(job))
    awaiting, catalog = jobs.index(_awaited_model), services.catalog

    async def observe(job: FederatedJob, outcomes: Sequence[Outcome]) -> ObservedFederatedJob:
        if not (job.status.phase.ended or RETRY in job.metadata.annotations):
            _check_aggregator(job.spec)
        reference = job.awaited_model
        model = await catalog.resolve(job.namespace, reference) if reference else None
        sample: dict[str, bool] | Blocker | None = None
        is_open = any(each.number > job.status.completed_rounds for each in rounds.owned_by(job))
        if job.spec.differential and job.status.privacy and not (is_open or job.status.phase.ended):
            try:
                sample = await populations.draw_sample(store, job)
            except StoreError as error:
                sample = store_unavailable(
                    f"Cannot read the population: {error}", datetime.now(UTC)
                )
        own = {each.number: each for each in rounds.owned_by(job)}
        devices = scheduler.devices(job.namespace) if _chooses_devices(job) else []
        next_name = round_name(job, federated_job.open_round_number(job, own))
        next_name = step_name(job) if job.spec.flower else next_name
        return ObservedFederatedJob(
            group,
            own,
            devices,
            outcomes,
            name_holder=rounds.get(Key(job.namespace, next_name)),
            outages=services.link.outages(),
            tasks=[task for task in tasks.owned_by(job) if not task.deleting],
            is_task_name_taken=lambda name: tasks.get(Key(job.namespace, name)) is not None,
            tasks_of=lambda each: {task.name: task for task in tasks.owned_by(each)},
            model=model,
            publishing=cluster.background.get(job, PUBLISHING),
            sample=sample,
            server=servers.observe(job, outcomes),
        )

    def min_interval(job: FederatedJob) -> float:
        """A pass costs time for each task, and a tenth of that for each device to choose from."""
        devices = scheduler.count(job.namespace) if _chooses_devices(job) else 0
        return min_interval_for(max(len(tasks.owned_by(job)), devices // 10) // 4)

    return Controller(
        name=group.controller_name(group.federated_job),
        objects=jobs,
        reads=[cluster.cache(group.proplet)],
        triggers=[
            owning(rounds, group.federated_job),
            owning(tasks, group.federated_job),
            owning(servers.batch_jobs, group.federated_job),
            optionally_watching(catalog.models, lambda model: awaiting.keys(model.key)),
            Trigger(scheduler.devices_changed, selecting.keys),
        ],
        observe=observe,
        plan=federated_job.plan_federated_job,
        refuse=federated_job.refuse_federated_job,
        handlers={
            **servers.handlers,
            Publish: services.publisher.publish,
            WriteJournal: partial(records.write_journal, store),
            StorePopulation: partial(populations.store_population, store),
            Archive: partial(records.archive, store),
            CountParticipants: partial(records.count_participants, store),
            Retain: lambda effect: store.retain(effect.namespace, effect.ref),
        },
        min_interval=min_interval,
    )


def round_controller(
    cluster: Cluster, group: Group, services: Services
) -> Controller[Round, ObservedRound]:
    rounds, tasks, link = cluster.cache(group.round), cluster.cache(group.task), services.link
    by_end = rounds.index(lambda each: [each.status.phase.ended])
    filling = rounds.index(lambda each: [job] if (job := _job_that_fills(each)) else [])

    jobs = cluster.cache(group.federated_job)

    def private_rounds(job: FederatedJob) -> list[Key]:
        return [each.key for each in rounds.owned_by(job)] if job.status.privacy else []

    def charged_round(current: Round) -> str | None:
        job = jobs.get(Key(current.namespace, current.owner.name)) if current.owner else None
        return job.status.privacy.charged_round if job and job.status.privacy else None

    def waiting_for(task: Task) -> list[Key]:
        return filling.keys(task.owner.uid) if task.owner and task.status.phase.ended else []

    def task_in(pool: Pool, current: Round) -> BackgroundTask | None:
        task = cluster.background.get(current, pool)
        is_current = task and isinstance(task.key, tuple) and task.key[0] == spec_key(current)
        return task if is_current else None

    def has_answer(task: Task) -> bool:
        attempt = link.ledger.get(task.attempt_id())
        return bool(attempt and attempt.awaited and attempt.result)

    async def observe(current: Round, outcomes: Sequence[Outcome]) -> ObservedRound:
        own = {task.name: task for task in tasks.owned_by(current)}
        if current.status.phase.ended:
            return ObservedRound(group, own)
        check_training_spec(current.spec)
        _check_aggregator(current.spec)
        devices = [task.device for task in own.values() if task.status.phase is Phase.RUNNING]
        has_stock = any(device and not link.has_own_topics(device) for device in devices)
        evaluate = current.status.phase is RoundPhase.AGGREGATING
        everyone = current.spec.participants or [e.proplet_id for e in current.status.participants]
        names = (task_name(current, each, evaluate=evaluate) for each in everyone)
        holders = (tasks.get(Key(current.namespace, name)) for name in names if name not in own)
        inspection, aggregation = (task_in(pool, current) for pool in _POOLS)
        finished = [each.outcome for each in (inspection, aggregation) if each and each.outcome]
        found = inspection.outcome.value if inspection and inspection.outcome else None
        earlier = (
            inspection.work.earlier if inspection and isinstance(inspection.work, Inspect) else {}
        )
        job = _job_that_fills(current)
        return ObservedRound(
            group,
            own,
            inspections=found if isinstance(found, dict) else earlier,
            charged_round=charged_round(current),
            unmasking_key=_unmasking_key() if current.spec.secure else b"",
            job_tasks=tasks.owned_by_uid(job) if job else (),
            caught_up=(link.caught_up or not devices) and not any(map(has_answer, own.values())),
            outages=link.outages(of_store=True),
            hint=_STOCK_HINT if has_stock and not services.settings.endpoint_url else "",
            outcomes=[*outcomes, *finished],
            is_inspecting=inspection is not None and inspection.ended is None,
            name_holders={task.name: task for task in holders if task},
        )

    def handler(name: str) -> Callable[[Any], Any]:
        return partial(
            lazily("farshore.domains.edge.learning.effects.aggregator", name), services.store
        )

    return Controller(
        name=group.controller_name(group.round),
        objects=rounds,
        triggers=[
            owning(tasks, group.round),
            watching(tasks, waiting_for),
            watching(jobs, private_rounds),
            Trigger(link.changed, lambda _: by_end.keys(False)),
        ],
        observe=observe,
        plan=round.plan_round,
        refuse=round.refuse_round,
        handlers={Inspect: handler("inspect"), Aggregate: handler("aggregate")},
        min_interval=lambda current: min_interval_for(len(current.spec.participants)),
    )


def _job_that_fills(current: Round) -> str | None:
    """Return the UID of the job from whose tasks an asynchronous round still takes updates."""
    is_open = current.status.phase in (RoundPhase.PENDING, RoundPhase.RUNNING)
    return current.owner.uid if current.owner and current.is_async and is_open else None


def _awaited_model(job: FederatedJob) -> list[Key]:
    return [Key(job.namespace, reference.name)] if (reference := job.awaited_model) else []


def _chooses_devices(job: FederatedJob) -> bool:
    spec, is_settled = job.spec, job.status.phase.ended or job.status.flower
    return bool(spec.participant_selector or spec.tolerates_absence) and not is_settled


def _check_aggregator(spec: TrainingSpec) -> None:
    try:
        require_learning()
        if spec.privacy:
            require_extra("privacy", "cryptography")
    except FarshoreError as error:
        raise InvalidSpec(f"the operator cannot aggregate: {error}") from None
    from farshore.ml.aggregation import strategy_for

    strategy_for(spec.aggregator.algorithm, spec.aggregator.config)
