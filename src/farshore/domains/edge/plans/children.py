"""Helpers for the objects that jobs, broadcasts and rounds own."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.task import CANCEL, Task
from farshore.kube.objects import LONGEST_LABEL, Kind, Object
from farshore.runtime.blocker import Blocker, refusal
from farshore.runtime.plan import Create, Delete, InvalidSpec, Outcome, Patch

FEW_CHILDREN = 20


def owns(parent: Object, child: Object) -> bool:
    return child.owner is not None and child.owner.uid == parent.uid


def min_interval_for(children: int) -> float:
    """Return a parent's pause between passes. It grows with the children, as a pass's cost does."""
    return min(children / 1000, 1) if children > FEW_CHILDREN else 0


def label_value(text: str) -> str:
    """Shorten a name to fit a label's value."""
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


def spare_name(name: str, parent: Object) -> str:
    """Return the name that a child gets if another object has its usual one."""
    return f"{name[:246].rstrip('.')}-{hashlib.sha256(parent.uid.encode()).hexdigest()[:6]}"


def avoiding(holder: Object | None, create: Create, parent: Object) -> Create | Delete:
    """Return the next effect towards creating a child whose name `holder` has.

    If the holder belongs to a deleted parent of the same name, it is deleted. Any other holder is
    left alone, and the child takes its spare name.
    """
    if holder is None:
        return create
    metadata, owner = create.manifest["metadata"], holder.owner
    parent_kind = metadata["ownerReferences"][0]["kind"]
    if owner and (owner.kind, owner.name) == (parent_kind, parent.name) and not holder.deleting:
        return Delete(create.kind, holder)
    renamed = metadata | {"name": spare_name(holder.name, parent)}
    return Create(create.kind, create.manifest | {"metadata": renamed})


def refused_creation(parent: Object, outcomes: Sequence[Outcome]) -> Blocker | None:
    """Say why a child was not created. Raises `InvalidSpec` if the parent should fail for it.

    A parent that was edited is only blocked, because its other children may have done work.
    """
    creations = (each for each in outcomes if isinstance(each.effect, Create))
    blocker = refusal(creations, "CreateRefused", started=parent.metadata.generation > 1)
    if blocker and blocker.is_terminal:
        raise InvalidSpec(blocker.message)
    return blocker


def cancel(group: Group, tasks: Iterable[Task], why: str) -> list[Patch]:
    """Cancel the unfinished tasks and stop the daemons, without deleting them."""
    return [
        Patch(group.task, task, {"metadata": {"annotations": {CANCEL: why}}})
        for task in tasks
        if (task.runs_on or not task.status.phase.ended) and CANCEL not in task.metadata.annotations
    ]
