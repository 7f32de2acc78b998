"""The Models that a run names: one that its server reads, and one to publish to."""

from dataclasses import replace as with_changes
from datetime import datetime

from farshore.domains.federation.api.builtin import JOB
from farshore.domains.federation.api.learning import LEARNING, FederatedLearning, Health
from farshore.domains.federation.plans.children import owned
from farshore.domains.federation.plans.health import WorkloadRef, examine
from farshore.domains.federation.plans.observed import ObservedRun
from farshore.domains.federation.plans.pods import PodDraft
from farshore.domains.federation.plans.reader import FOLDER
from farshore.kube.objects import Key
from farshore.models import claims, pods
from farshore.models.api import ClaimSpec
from farshore.models.claims import PUBLISH_FAILED, Claiming
from farshore.models.references import Reference, check_name
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import InvalidSpec, Plan


def check_models(learning: FederatedLearning) -> None:
    spec = learning.spec
    if spec.model_ref:
        Reference.require(spec.model_ref, "spec.modelRef")
    if spec.publish:
        check_name(spec.publish, "spec.publish")
        if spec.framework != "flower":
            raise InvalidSpec("spec.publish needs Flower: OpenFL's model has a format of its own")
        if spec.server.storage is None:
            raise InvalidSpec("spec.publish needs spec.server.storage, where the model is written")


def plan_claim(learning: FederatedLearning, seen: ObservedRun) -> Claiming:
    """The run does not start while this has a blocker."""
    wanted = ClaimSpec(learning.spec.model_ref, learning.spec.publish)
    if wanted == ClaimSpec():
        return Claiming()
    name = learning.model_claim
    return claims.plan_binding(LEARNING, learning, name, wanted, seen.model_claim, seen.outcomes)


def with_publication(
    learning: FederatedLearning, seen: ObservedRun, plan: Plan, now: datetime
) -> Plan:
    """Have a Job send the model from its volume, once nothing else of the completed run is left."""
    status, claim = learning.status, seen.model_claim
    verdict = status.condition("Published")
    is_settled = status.holds("Published") or (verdict and verdict.reason == PUBLISH_FAILED)
    if is_settled or not (status.released and status.model and claim and claim.spec.publish):
        return plan
    job = WorkloadRef(JOB, f"{learning.name}-publish")
    found = examine(job, seen.hub)
    if found.health is Health.FAILED:
        step = Claiming(blocker=Blocker(PUBLISH_FAILED, f"Cannot publish: {found.message}"))
    elif found.health is Health.SUCCEEDED or claim.spec.completed:
        last = status.run.rounds[-1] if status.run and status.run.rounds else None
        metrics = (last.server or last.evaluate or last.train) if last else {}
        step = claims.plan_publication(claim, learning.spec.server.image, metrics)
    else:
        pod = PodDraft(learning, learning.spec.server)
        pod.mount_claim("model-volume", FOLDER, status.model.claim)
        pod.add(pods.PUBLISHER)
        pods.publish_instead(pod.spec, learning, claim.name, f"{FOLDER}/{status.model.file}")
        manifest = owned(learning, pod.job(Key(learning.namespace, job.name), backoffLimit=3))
        message = f"Waiting for {job} to send the model. {found.message}".strip()
        step = Claiming(seen.hub.ensure([manifest]), Blocker("Publishing", message))
    if step.blocker:
        status = status.blocked_by(step.blocker, now, "Published")
    else:
        message = f"Published as model/{claim.status.published}"
        status = status.with_condition("Published", True, "Published", message, now)
    return with_changes(plan, status=status, effects=[*plan.effects, *step.effects])
