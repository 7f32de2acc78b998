"""What jobs, broadcasts and rounds all do with the objects that they own."""

from collections.abc import Iterable, Mapping, Sequence

from farshore.edge.api.group import Group
from farshore.edge.api.task import CANCEL, Task
from farshore.kube.errors import Forbidden, Invalid
from farshore.kube.objects import LONGEST_LABEL, Kind, Object
from farshore.runtime.plan import Create, InvalidSpec, Outcome, Patch

_FEW_CHILDREN = 20


def owns(parent: Object, child: Object) -> bool:
    return child.owner is not None and child.owner.uid == parent.uid


def rest_for(children: int) -> float:
    """A parent's pass and its status write grow with its children, so their number must not."""
    return min(children / 1000, 1) if children > _FEW_CHILDREN else 0


def label_value(text: str) -> str:
    """A name may be longer than a label."""
    return text[:LONGEST_LABEL].rstrip("-._")


def create_child(
    kind: Kind[Object],
    name: str,
    parent_kind: Kind[Object],
    parent: Object,
    *,
    labels: Mapping[str, str],
    annotations: Mapping[str, str] | None = None,
    **fields: object,
) -> Create:
    metadata = {
        "labels": {key: label_value(value) for key, value in labels.items()},
        "annotations": annotations or {},
    }
    return Create.child(kind, name, parent_kind, parent, metadata, **fields)


def refused_creation(outcomes: Sequence[Outcome]) -> str:
    """A child that can never be created is an invalid spec. A quota may yet be raised."""
    refused = [outcome for outcome in outcomes if isinstance(outcome.effect, Create)]
    for outcome in refused:
        if isinstance(outcome.error, Invalid):
            raise InvalidSpec(f"cannot {outcome.effect}: {outcome.error}")
    return next((str(each.error) for each in refused if isinstance(each.error, Forbidden)), "")


def cancel(group: Group, tasks: Iterable[Task], why: str) -> list[Patch]:
    """Have those of the tasks end that haven't, and stop daemons. This leaves a record."""
    return [
        Patch(group.task, task, {"metadata": {"annotations": {CANCEL: why}}})
        for task in tasks
        if (task.runs_on or not task.status.phase.ended) and CANCEL not in task.metadata.annotations
    ]
