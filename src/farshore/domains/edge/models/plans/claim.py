"""Plans a ModelClaim: fixes its version, gives its pods a token, and publishes their output."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from farshore.domains.edge.models.plans.model import Unpublishable
from farshore.models.api import Claim, ClaimStatus, Origin
from farshore.models.claims import PUBLISH_FAILED
from farshore.models.publishing import PUBLISHING, Publish, kept_metrics
from farshore.models.references import Pin, Reference, check_name
from farshore.runtime.blocker import Blocker, classify, invalid_spec
from farshore.runtime.plan import BackgroundTask, Effect, Outcome, Plan, Start, outcome_of

_NO_ENDPOINT = Blocker(
    "NoPayloadEndpoint", "Pods need the operator's payload endpoint for a Model, and it has none"
)


@dataclass(frozen=True)
class Grant(Effect):
    """Create the Secret with which a claim's pods reach the payload endpoint."""

    claim: Claim
    requeues = True

    def __str__(self) -> str:
        return f"create the Secret of {self.claim.name}"


@dataclass(frozen=True)
class ObservedClaim:
    has_endpoint: bool
    model: Pin | Blocker | None = None
    task: BackgroundTask | None = None
    outcomes: Sequence[Outcome] = ()


def check_claim(claim: Claim) -> None:
    if claim.spec.model_ref:
        Reference.require(claim.spec.model_ref, "spec.modelRef")
    if claim.spec.publish:
        check_name(claim.spec.publish, "spec.publish")


def refuse_claim(claim: Claim, message: str, now: datetime) -> ClaimStatus:
    return claim.status.blocked_by(invalid_spec(message, started=True), now, "Ready")


def plan_claim(claim: Claim, seen: ObservedClaim, now: datetime) -> Plan:
    check_claim(claim)
    status = claim.status
    if not status.holds("Ready"):
        return _plan_binding(claim, seen, now)
    if not (claim.spec.completed and claim.spec.publish) or status.published:
        return Plan()
    if (verdict := status.condition("Published")) and verdict.reason == PUBLISH_FAILED:
        return Plan()
    return _plan_publication(claim, seen, now)


def _plan_binding(claim: Claim, seen: ObservedClaim, now: datetime) -> Plan:
    status = claim.status
    if isinstance(wait := seen.model if seen.has_endpoint else _NO_ENDPOINT, Blocker):
        return Plan(status.blocked_by(wait, now, "Ready"))
    if wait:  # The version is on record before the Secret names it.
        return Plan(replace(status, model=wait))
    if (granted := outcome_of(Grant, seen.outcomes)) is None:
        return Plan(effects=[Grant(claim)])
    if granted.error:
        refused = classify(granted, "CreateRefused", started=True)
        return Plan(status.blocked_by(refused, now, "Ready"), [Grant(claim)])
    return Plan(status.with_condition("Ready", True, "Bound", "Its pods may start", now))


def _plan_publication(claim: Claim, seen: ObservedClaim, now: datetime) -> Plan:
    status, output, name = claim.status, claim.status.output, claim.spec.publish

    def unpublished(reason: str, cause: object) -> ClaimStatus:
        message = f"Cannot publish to model/{name}: {cause}"
        return status.with_condition("Published", False, reason, message, now)

    # A pod reports before it ends, so the output was on record before the run could complete.
    if output is None or not output.ref:
        return Plan(unpublished(PUBLISH_FAILED, output.error if output else "no pod sent a model"))
    run = f"{claim.owner.kind.lower()}/{claim.owner.name}" if claim.owner else ""
    origin = Origin(run, parent=str(status.model or ""), code=claim.spec.code)
    metrics = kept_metrics(claim.spec.metrics | output.metrics)
    work = Publish(claim.namespace, name, claim.uid, output.ref, origin, metrics)
    start = Start(claim, PUBLISHING, claim.uid, work)
    if (outcome := seen.task.outcome if seen.task else None) is None:
        return Plan(effects=[start])
    if isinstance(outcome.error, Unpublishable):
        return Plan(unpublished(PUBLISH_FAILED, outcome.error))
    if outcome.error:
        return Plan(unpublished("Publishing", outcome.error), [start])
    status = replace(status, published=str(outcome.value))
    return Plan(status.with_condition("Published", True, "Published", f"As {outcome.value}", now))
