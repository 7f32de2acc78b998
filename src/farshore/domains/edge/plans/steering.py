"""The annotations that suspend and retry tasks and jobs without changing their specs."""

from collections.abc import Sequence

from farshore.kube.objects import Kind, Manifest, Object
from farshore.runtime.plan import Delete, Patch, Plan
from farshore.runtime.status import Status

SUSPEND = "farshore/suspend"
"""While this annotation is present, no attempt or round starts. Running ones continue."""
RETRY = "farshore/retry"
"""This annotation makes failed work run again. The operator then removes it."""


def annotating(annotations: dict[str, str | None]) -> Manifest:
    return {"metadata": {"annotations": annotations}}


def plan_retry(
    kind: Kind[Object], obj: Object, fresh: Status | None, leftovers: Sequence[Delete] = ()
) -> Plan:
    """Plan a retry in three passes: delete children, reset status, remove the annotation.

    Nothing else is planned meanwhile, so one request never covers two failures. `fresh` is None
    unless the object has failed.
    """
    if fresh is None:
        return Plan(effects=[Patch(kind, obj, annotating({RETRY: None}))])
    if deletions := [each for each in leftovers if not each.seen.deleting]:
        return Plan(effects=deletions)
    return Plan() if leftovers else Plan(fresh)
