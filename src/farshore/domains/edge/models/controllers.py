"""The controllers of Models, claims and rollouts. Each waits until its CRD is installed."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from farshore.domains.edge.api.group import CURRENT
from farshore.domains.edge.api.task import TaskSpec
from farshore.domains.edge.controllers.services import Services
from farshore.domains.edge.fleet.scheduler import Scheduler
from farshore.domains.edge.models.api import ROLLOUT, Rollout
from farshore.domains.edge.models.effects.claim_endpoint import ClaimEndpoint
from farshore.domains.edge.models.effects.deliveries import Deliveries
from farshore.domains.edge.models.plans import claim, model, rollout
from farshore.domains.edge.models.plans.observed import Deliver, Member, ObservedRollout
from farshore.domains.edge.plans.children import min_interval_for
from farshore.domains.edge.plans.placement import Device, feasible
from farshore.kube.objects import Key
from farshore.models.api import MODEL_CLAIM, Claim, NamedModel, resolve
from farshore.models.catalog import optional_cache, optionally_watching
from farshore.models.publishing import PUBLISHING, Publish
from farshore.models.references import Reference
from farshore.mqtt.messages import MODELS
from farshore.runtime.blocker import Blocker
from farshore.runtime.controller import Controller, Trigger, watching
from farshore.runtime.plan import Outcome


def model_controllers(
    services: Services, scheduler: Scheduler, endpoint: ClaimEndpoint
) -> list[Controller[Any, Any]]:
    services.collector.follow_models(services.catalog.models)
    for kind in (MODEL_CLAIM, ROLLOUT):
        services.follow_run(optional_cache(services.cluster, kind))
    return [
        _model_controller(services),
        _claim_controller(services, endpoint),
        _rollout_controller(services, scheduler),
    ]


def _model_controller(services: Services) -> Controller[NamedModel, model.ObservedModel]:
    async def observe(current: NamedModel, outcomes: Sequence[Outcome]) -> model.ObservedModel:
        task = services.cluster.background.get(current, PUBLISHING)
        return model.ObservedModel(services.users.versions_in_use(current.key), task)

    return Controller(
        name="model",
        objects=services.catalog.models,
        triggers=[Trigger(services.users.released, lambda key: [key], services.users.known)],
        observe=observe,
        plan=model.plan_model,
        refuse=model.refuse_model,
        handlers={Publish: services.publisher.publish},
        workers=4,
    )


def _claim_controller(
    services: Services, endpoint: ClaimEndpoint
) -> Controller[Claim, claim.ObservedClaim]:
    claims, models = optional_cache(services.cluster, MODEL_CLAIM), services.catalog.models
    waiting = claims.index(_awaited_model)

    async def observe(current: Claim, outcomes: Sequence[Outcome]) -> claim.ObservedClaim:
        reference = None if current.status.model else Reference.parse(current.spec.model_ref)
        return claim.ObservedClaim(
            bool(services.settings.endpoint_url),
            await services.catalog.resolve(current.namespace, reference) if reference else None,
            services.cluster.background.get(current, PUBLISHING),
            outcomes,
        )

    return Controller(
        name="modelclaim",
        objects=claims,
        triggers=[optionally_watching(models, lambda changed: waiting.keys(changed.key))],
        observe=observe,
        plan=claim.plan_claim,
        refuse=claim.refuse_claim,
        handlers={Publish: services.publisher.publish, claim.Grant: endpoint.grant},
        workers=4,
    )


def _awaited_model(current: Claim) -> list[Key]:
    reference = None if current.status.model else Reference.parse(current.spec.model_ref)
    return [Key(current.namespace, reference.name)] if reference else []


def _rollout_controller(
    services: Services, scheduler: Scheduler
) -> Controller[Rollout, ObservedRollout]:
    link, models, deliveries = services.link, services.catalog.models, Deliveries(services)
    rollouts = optional_cache(services.cluster, ROLLOUT)
    proplets = services.cluster.cache(CURRENT.proplet)
    by_model = rollouts.index(_model_name)

    def selected(current: Rollout) -> list[Device]:
        devices = {each.name: each for each in scheduler.devices(current.namespace)}
        spec = TaskSpec("rollout", proplet_selector=current.spec.selector)
        found = feasible(spec, (each.as_if_ready() for each in devices.values()))
        return [] if isinstance(found, Blocker) else [devices[each.name] for each in found]

    def member(current: Rollout, device: Device, name: str) -> Member:
        live, proplet = (
            link.presence.of(device.id),
            proplets.get(Key(current.namespace, device.name)),
        )
        held = proplet.status.models.get(name) if proplet else None
        if live.heartbeats:
            held = live.models.get(name)
        is_able = live.topics is None or link.presence.has_feature(device.id, MODELS)
        is_ready = device.is_ready and live.online is not False
        return Member(device.name, device.id, is_ready, bool(live.heartbeats), is_able, held)

    async def observe(current: Rollout, outcomes: Sequence[Outcome]) -> ObservedRollout:
        if (reference := current.reference) is None:
            return ObservedRollout()
        # A device has one file of each name, whichever namespaces it serves.
        newer = (each for each in by_model[reference.name] if _age(each) > _age(current))
        taken = {device.id for each in newer for device in selected(each)}
        devices = list({each.id: each for each in selected(current)}.values())
        members = [member(current, e, reference.name) for e in devices if e.id not in taken]
        found = models.get(Key(current.namespace, reference.name))
        return ObservedRollout(
            wanted=resolve(reference, found),
            versions=[found.pin(each) for each in found.status.versions] if found else (),
            members=members,
            superseded=len(devices) - len(members),
            answers=deliveries.answers(current),
            broker=link.blocker,
            outages=link.outages(),
        )

    def named(name: Callable[[Any], Iterable[str]]) -> Callable[[Any], list[Key]]:
        return lambda changed: [key for each in name(changed) for key in by_model.keys(each)]

    def everyone(_: object) -> list[Key]:
        return [each.key for each in rollouts]

    return Controller(
        name="modelrollout",
        objects=rollouts,
        reads=[proplets],
        triggers=[
            watching(models, named(lambda changed: [changed.name])),
            watching(rollouts, named(_model_name)),
            Trigger(scheduler.devices_changed, everyone),
            Trigger(link.presence.changed, everyone),
            Trigger(link.changed, everyone, link.tried),
        ],
        observe=observe,
        plan=rollout.plan_rollout,
        refuse=rollout.refuse_rollout,
        cleanup=rollout.plan_removal,
        handlers={Deliver: deliveries.deliver},
        min_interval=lambda current: min_interval_for(scheduler.count(current.namespace)),
        workers=4,
    )


def _model_name(current: Rollout) -> list[str]:
    return [current.reference.name] if current.reference else []


def _age(current: Rollout) -> tuple[str, Key]:
    return str(current.metadata.creation_timestamp), current.key
