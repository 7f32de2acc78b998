"""What users ask of tasks and jobs by annotation, which leaves the spec and its generation be."""

from collections.abc import Sequence

from farshore.kube.objects import Kind, Manifest, Object
from farshore.runtime.plan import Delete, Patch, Plan
from farshore.runtime.status import Status

SUSPEND = "farshore/suspend"
"""While it is there, no attempt or round starts. What runs goes on."""
RETRY = "farshore/retry"
"""Has what has failed run again. The operator takes it off."""


def annotating(annotations: dict[str, str | None]) -> Manifest:
    return {"metadata": {"annotations": annotations}}


def plan_retry(
    kind: Kind[Object], obj: Object, fresh: Status | None, leftovers: Sequence[Delete] = ()
) -> Plan:
    """Clear away, start afresh, and only then take the request off, each in a pass of its own.

    Nothing else is planned meanwhile, so one request never covers two failures. `fresh` is None
    unless the object has failed.
    """
    if fresh is None:
        return Plan(effects=[Patch(kind, obj, annotating({RETRY: None}))])
    if deletions := [each for each in leftovers if not each.seen.deleting]:
        return Plan(effects=deletions)
    return Plan() if leftovers else Plan(fresh)
