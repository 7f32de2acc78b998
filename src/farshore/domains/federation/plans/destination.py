"""Chooses the file of a run's model, so that no run overwrites another's.

The first run to want a file on a claim reserves it with an annotation there, which outlives the
resource as the model does. Any later run gets a name of its own.
"""

from msgspec.structs import replace

from farshore.domains.federation.api.builtin import DEPLOYMENT
from farshore.domains.federation.api.learning import FederatedLearning, Phase, SavedModel
from farshore.domains.federation.plans.workload import Workload
from farshore.kube.kinds import CLAIM
from farshore.kube.objects import Manifest, Object
from farshore.runtime.plan import Patch
from farshore.runtime.specs import fingerprint


def reservation(workload: Workload) -> Manifest:
    """Return the metadata of a claim on which the usual file is this run's."""
    usual = workload.destination
    return {"annotations": {_annotation(usual): workload.learning.uid}} if usual else {}


def choose_destination(workload: Workload) -> SavedModel | Patch | None:
    """Return the file, or the patch that reserves it, or None until the claim exists."""
    learning, seen, usual = workload.learning, workload.seen, workload.destination
    if usual is None or seen.claim is None:
        return None
    # A server that upstream or an earlier release has started writes to the usual file.
    is_fixed = learning.status.inherited is Phase.RUNNING or seen.hub.removals(DEPLOYMENT)
    holder = seen.claim.metadata.annotations.get(_annotation(usual))
    if holder is None and (is_fixed or usual not in seen.other_models):
        return Patch(CLAIM, seen.claim, {"metadata": reservation(workload)})
    if is_fixed or holder == learning.uid:
        return usual
    return replace(usual, file=workload.own_file(usual.file))


def late_reservation(learning: FederatedLearning, claim: Object | None) -> list[Patch]:
    """Reserve the file of a run that an earlier release began, which did not reserve it."""
    model = learning.status.destination
    if not (model and claim and claim.name == model.claim) or learning.uid[:8] in model.file:
        return []
    if _annotation(model) in claim.metadata.annotations:
        return []
    return [Patch(CLAIM, claim, {"metadata": {"annotations": {_annotation(model): learning.uid}}})]


def _annotation(model: SavedModel) -> str:
    return f"farshore/model-{fingerprint(model.file)}"
