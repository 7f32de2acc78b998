"""The Models that a job's annotations name: one that its pods read, and one to publish to."""

from dataclasses import replace
from typing import Any

from farshore.domains.training.plans.layout import Layout, Slot
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.plans.pods import PodClassification
from farshore.kube.objects import Manifest
from farshore.models import pods
from farshore.models.api import Claim
from farshore.models.claims import Claiming, claim_name, plan_binding, plan_publication
from farshore.runtime.plan import Plan


def plan_claim(layout: Layout[Any], seen: ObservedJob) -> Claiming:
    """No pod is created while this has a blocker."""
    job = layout.job
    if (wanted := pods.annotated_claim(job)) is None:
        return Claiming()
    return plan_binding(layout.kind, job, claim_name(job), wanted, seen.claim, seen.outcomes)


def add_models(
    layout: Layout[Any], slot: Slot, claim: Claim | None, metadata: Manifest, spec: Manifest
) -> None:
    if claim is None or not (claim.status.holds("Ready") and layout.trains(slot.role)):
        return
    name = layout.roles[slot.role].main.name
    main = next(each for each in spec["containers"] if each["name"] == name)
    if claim.spec.model_ref:
        pods.add_input(spec, main, layout.job, claim.name)
    if claim.spec.publish and slot == layout.rank_zero:
        pods.add_publisher(spec, metadata, main, layout.job, claim.name)
    elif claim.spec.publish:  # Every replica runs the same code, so each needs the folder.
        pods.add_output(spec, main, layout.job)


def awaits_output(layout: Layout[Any], classified: PodClassification, seen: ObservedJob) -> bool:
    """Whether the replica that sends the model has yet to end, whatever the success policy says."""
    slot, ended = layout.rank_zero, {*classified.succeeded, *classified.failed}
    return bool(_publishes(seen.claim) and slot and slot not in ended)


def plan_output(layout: Layout[Any], seen: ObservedJob) -> Claiming:
    """A job whose pods have succeeded does so itself only once this has no blocker."""
    if not (seen.claim and _publishes(seen.claim) and (slot := layout.rank_zero)):
        return Claiming()
    main, pod = layout.roles[slot.role].main, seen.pods.get(slot.name)
    ran = pod.container(main.name) if pod else None
    return plan_publication(seen.claim, (ran and ran.image_id) or main.image)


def success_message(seen: ObservedJob) -> str:
    published = seen.claim.status.published if seen.claim else None
    return "The job has succeeded" + (f", and published model/{published}" if published else "")


def with_signals(plan: Plan, seen: ObservedJob) -> Plan:
    signals = pods.signal_publishers(seen.pods.values()) if seen.claim else []
    return replace(plan, effects=[*signals, *plan.effects]) if signals else plan


def _publishes(claim: Claim | None) -> bool:
    return bool(claim and claim.spec.publish and claim.status.holds("Ready"))
