"""PodGroups, with which a scheduler starts all of a job's pods or none."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import Any

from farshore.domains.training.api.companions import PLUGINS_GROUP, VOLCANO_GROUP, Companion
from farshore.domains.training.plans.layout import Layout, Slot
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.plans.template import amounts
from farshore.kube.objects import Kind, Manifest
from farshore.runtime.plan import Create


def group_kind(scheduler: str) -> Kind[Companion] | None:
    if not scheduler:
        return None
    return VOLCANO_GROUP if scheduler.lower() == "volcano" else PLUGINS_GROUP


def scheduler_name(layout: Layout[Any]) -> str:
    name = layout.gang_scheduler if layout.names_scheduler else ""
    return "volcano" if group_kind(name) is VOLCANO_GROUP else name


def pod_groups(layout: Layout[Any], seen: ObservedJob, due: Collection[str]) -> list[Create]:
    """Return the job's PodGroup, if it has a gang scheduler.

    Only the replica types that are `due` count, since the others wait for them to start.
    """
    if (kind := group_kind(layout.gang_scheduler)) is None:
        return []
    policy = layout.spec.run_policy.scheduling_policy
    members = sum(map(layout.count, due))
    if policy.min_available is not None:
        is_staged = len(due) < len(layout.roles)
        members = min(members, policy.min_available) if is_staged else policy.min_available
    resources = policy.min_resources
    spec: Manifest = {
        "minMember": members,
        "minResources": _needs(layout, due, members, seen.priorities)
        if resources is None
        else resources,
    }
    if kind is VOLCANO_GROUP:
        existing = seen.companions.get(kind)
        spec["queue"] = (existing and existing.spec.get("queue")) or policy.queue or "default"
        spec["priorityClassName"] = policy.priority_class or None
    else:
        spec["scheduleTimeoutSeconds"] = policy.schedule_timeout_seconds
    metadata = {"annotations": layout.job.metadata.annotations}
    return [layout.child(kind, layout.job.name, metadata, spec=spec | layout.group_fields)]


def is_queued(layout: Layout[Any], seen: ObservedJob) -> bool:
    """Whether Volcano has yet to admit the group. No pod may be created before that."""
    if group_kind(layout.gang_scheduler) is not VOLCANO_GROUP:
        return False
    group = seen.companions.get(VOLCANO_GROUP)
    return group is None or group.status.phase in ("", "Pending")


def join_group(layout: Layout[Any], slot: Slot, metadata: Manifest, pod_spec: Manifest) -> None:
    kind, name = group_kind(layout.gang_scheduler), layout.job.name
    if kind is VOLCANO_GROUP:
        marks = {"scheduling.k8s.io/group-name": name, "volcano.sh/task-spec": slot.role.lower()}
        metadata["annotations"] = metadata.get("annotations", {}) | marks
    elif kind is PLUGINS_GROUP:
        metadata["labels"]["scheduling.x-k8s.io/pod-group"] = name
    if (scheduler := scheduler_name(layout)) and not pod_spec.get("schedulerName"):
        pod_spec["schedulerName"] = scheduler


def _needs(
    layout: Layout[Any], due: Collection[str], members: int, priorities: Mapping[str, int]
) -> dict[str, str]:
    """Sum the requests of the first pods, ordered by priority and then by replica type."""
    sums: dict[str, Fraction] = defaultdict(Fraction)
    roles = [role for role in layout.roles.values() if role.name in due]
    for role in sorted(
        roles, key=lambda r: -priorities.get(r.template.spec.priority_class_name, 0)
    ):
        pods = min(members, role.replicas)
        members -= pods
        for container in role.template.spec.containers if pods else ():
            asked = container.resources.limits | container.resources.requests
            for name, amount in amounts(asked).items():
                sums[name] += amount * pods
    return {name: _quantity(amount) for name, amount in sorted(sums.items())}


def _quantity(amount: Fraction) -> str:
    for suffix, scale in ("Gi", 2**30), ("Mi", 2**20), ("", 1):
        if amount and amount % scale == 0:
            return f"{amount // scale}{suffix}"
    return f"{math.ceil(amount * 1000)}m"
