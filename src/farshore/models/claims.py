"""Plans the ModelClaim of a run in pods. Its domain needs to know nothing else about Models."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import to_builtins
from msgspec.structs import replace

from farshore.kube.errors import NotFound
from farshore.kube.objects import Kind, Object
from farshore.models.api import MODEL_CLAIM, Claim, ClaimSpec
from farshore.runtime.blocker import Blocker, Severity, classify
from farshore.runtime.plan import Create, Effect, Outcome, Patch, outcome_of

PUBLISH_FAILED = "PublishFailed"
NOT_SERVED = Blocker(
    "ModelsNotServed", "The cluster has no CRDs for Models, or no edge domain", Severity.STALLED
)


@dataclass(frozen=True)
class Claiming:
    """The next effects for a claim, and what its run waits for meanwhile."""

    effects: Sequence[Effect] = ()
    blocker: Blocker | None = None


def claim_name(run: Object, attempt: int = 0) -> str:
    """Return a name that no earlier run of this name has used."""
    return f"{run.name[:40].rstrip('-.')}-{run.uid[:8]}{f'-{attempt}' if attempt else ''}"


def secret_name(claim: str) -> str:
    return f"{claim}-model"


def plan_binding(
    kind: Kind[Object],
    run: Object,
    name: str,
    wanted: ClaimSpec,
    claim: Claim | None,
    outcomes: Sequence[Outcome],
) -> Claiming:
    """Create the claim, or correct it while it is not ready. Without a blocker, pods may start."""
    if claim is None:
        create = Create.child(MODEL_CLAIM, name, kind, run, {}, spec=wanted)
        refused = outcome_of(create, [each for each in outcomes if each.fault])
        if refused and isinstance(refused.error, NotFound):
            return Claiming([create], NOT_SERVED)
        blocker = refused and classify(refused, "CreateRefused", started=True)
        return Claiming([create], blocker or _unbound(name))
    if claim.status.holds("Ready"):
        return Claiming()
    ready, names = claim.status.condition("Ready"), {"modelRef": "", "publish": ""}
    is_current = (claim.spec.model_ref, claim.spec.publish) == (wanted.model_ref, wanted.publish)
    edit = Patch(MODEL_CLAIM, claim, {"spec": names | to_builtins(wanted)})
    return Claiming([] if is_current else [edit], ready.blocker if ready else _unbound(name))


def plan_publication(claim: Claim, code: str, metrics: dict[str, float] | None = None) -> Claiming:
    """Have a claim's output published. Without a blocker, it is. A terminal one is the failure."""
    if claim.status.published:
        return Claiming()
    blocker = Blocker("Publishing", f"Publishing the model to model/{claim.spec.publish}")
    if not claim.spec.completed:
        spec = replace(claim.spec, completed=True, code=code, metrics=metrics or {})
        return Claiming([Patch(MODEL_CLAIM, claim, {"spec": to_builtins(spec)})], blocker)
    if (verdict := claim.status.condition("Published")) is None:
        return Claiming(blocker=blocker)
    if verdict.reason == PUBLISH_FAILED:
        return Claiming(blocker=Blocker.terminal(PUBLISH_FAILED, verdict.message))
    return Claiming(blocker=verdict.blocker)


def _unbound(name: str) -> Blocker:
    return Blocker("ClaimUnbound", f"Waiting for the edge domain to bind the ModelClaim {name}")
