"""The FederatedJob and TrainingRound controllers. numpy is imported when one first needs it."""

from collections.abc import Sequence
from dataclasses import replace

from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Store, StoreError
from farshore.core.errors import FarshoreError, require_learning
from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.task import Phase
from farshore.domains.edge.controllers.services import Services
from farshore.domains.edge.fleet.scheduler import Scheduler
from farshore.domains.edge.learning.api import FederatedJob, Round, RoundPhase, TrainingSpec
from farshore.domains.edge.learning.history import encode_page
from farshore.domains.edge.learning.plans import job as federated_job
from farshore.domains.edge.learning.plans import round
from farshore.domains.edge.learning.plans.aggregation import Aggregate, Aggregated
from farshore.domains.edge.learning.plans.records import Archive
from farshore.domains.edge.learning.plans.tasks import check_training_spec, task_name
from farshore.domains.edge.plans.children import min_interval_for
from farshore.domains.edge.plans.steering import RETRY
from farshore.kube.objects import Key
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, Trigger, owning
from farshore.runtime.plan import InvalidSpec, Outcome

_STOCK_HINT = "A stock proplet drops its task unless the operator has a --payload-bind-address."


def federated_job_controller(
    cluster: Cluster, group: Group, scheduler: Scheduler, store: Store
) -> Controller[FederatedJob, federated_job.ObservedFederatedJob]:
    jobs, rounds = cluster.cache(group.federated_job), cluster.cache(group.round)
    selecting = jobs.index(
        lambda job: (
            [job.namespace] * bool(job.spec.participant_selector and not job.status.phase.ended)
        )
    )

    async def observe(
        job: FederatedJob, outcomes: Sequence[Outcome]
    ) -> federated_job.ObservedFederatedJob:
        if not (job.status.phase.ended or RETRY in job.metadata.annotations):
            _check_aggregator(job.spec)
        own = {each.number: each for each in rounds.owned_by(job)}
        devices = scheduler.devices(job.namespace) if job.spec.participant_selector else []
        next_name = federated_job.round_name(job, job.status.completed_rounds + 1)
        holder = rounds.get(Key(job.namespace, next_name))
        return federated_job.ObservedFederatedJob(group, own, devices, outcomes, holder)

    async def archive(effect: Archive) -> Ref:
        return await store.put(effect.job.namespace, effect.job.uid, encode_page(effect.records))

    return Controller(
        name=group.controller_name(group.federated_job),
        objects=jobs,
        reads=[cluster.cache(group.proplet)],
        triggers=[
            owning(rounds, group.federated_job),
            Trigger(scheduler.devices_changed, selecting.keys),
        ],
        observe=observe,
        plan=federated_job.plan_federated_job,
        refuse=federated_job.refuse_federated_job,
        handlers={
            Archive: archive,
            federated_job.Retain: lambda effect: store.retain(effect.namespace, effect.ref),
        },
    )


def round_controller(
    cluster: Cluster, group: Group, services: Services
) -> Controller[Round, round.ObservedRound]:
    rounds, tasks, link = cluster.cache(group.round), cluster.cache(group.task), services.link
    by_end = rounds.index(lambda each: [each.status.phase.ended])

    async def observe(current: Round, outcomes: Sequence[Outcome]) -> round.ObservedRound:
        own = {task.name: task for task in tasks.owned_by(current)}
        if current.status.phase.ended:
            return round.ObservedRound(group, own)
        check_training_spec(current.spec)
        _check_aggregator(current.spec)
        from farshore.domains.edge.learning.effects.aggregator import inspect

        # Read before the inspections, during which the link may catch up and tasks move on.
        devices = [task.device for task in own.values() if task.status.phase is Phase.RUNNING]
        caught_up = link.caught_up or not devices
        has_stock = any(device and not link.has_own_topics(device) for device in devices)
        hint = _STOCK_HINT if has_stock and not services.settings.endpoint_url else ""

        texts = round.uninspected(current, own)
        refs = {name: ref for name, text in texts.items() if (ref := Ref.parse(text))}
        missing = dict.fromkeys(texts, "it is not in the payload store")
        evaluate = current.status.phase is RoundPhase.AGGREGATING
        names = (task_name(current, each, evaluate=evaluate) for each in current.spec.participants)
        found = (tasks.get(Key(current.namespace, name)) for name in names if name not in own)
        holders = {task.name: task for task in found if task}
        seen = round.ObservedRound(group, own, {}, caught_up, hint, outcomes, name_holders=holders)
        try:
            return replace(seen, inspections=missing | await inspect(services.store, current, refs))
        except StoreError as error:  # The round must still be able to time out.
            return replace(seen, trouble=str(error))

    async def aggregate(effect: Aggregate) -> Aggregated:
        from farshore.domains.edge.learning.effects.aggregator import aggregate

        return await aggregate(services.store, effect)

    return Controller(
        name=group.controller_name(group.round),
        objects=rounds,
        triggers=[owning(tasks, group.round), Trigger(link.changed, lambda _: by_end.keys(False))],
        observe=observe,
        plan=round.plan_round,
        refuse=round.refuse_round,
        handlers={Aggregate: aggregate},
        min_interval=lambda current: min_interval_for(len(current.spec.participants)),
    )


def _check_aggregator(spec: TrainingSpec) -> None:
    try:
        require_learning()
    except FarshoreError as error:
        raise InvalidSpec(f"the operator cannot aggregate: {error}") from None
    from farshore.ml.aggregation import strategy_for

    strategy_for(spec.aggregator.algorithm, spec.aggregator.config)
