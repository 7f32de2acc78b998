"""PodGroups, with which a scheduler starts all of a job's pods or none."""

import math
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from farshore.domains.training.api.companions import PLUGINS_GROUP, VOLCANO_GROUP, Companion
from farshore.domains.training.plans.layout import Layout, Slot
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.plans.template import amounts
from farshore.domains.training.settings import TrainingSettings
from farshore.kube.objects import Kind, Manifest
from farshore.runtime.plan import Create


def group_kind(settings: TrainingSettings) -> Kind[Companion] | None:
    if not settings.gang_scheduler_name:
        return None
    return VOLCANO_GROUP if settings.gang_scheduler_name.lower() == "volcano" else PLUGINS_GROUP


def scheduler_name(settings: TrainingSettings) -> str:
    return "volcano" if group_kind(settings) is VOLCANO_GROUP else settings.gang_scheduler_name


def pod_groups(layout: Layout[Any], seen: ObservedJob) -> list[Create]:
    """Return the job's PodGroup, if the operator has a gang scheduler."""
    if (kind := group_kind(layout.settings)) is None:
        return []
    policy = layout.spec.run_policy.scheduling_policy
    members = layout.total if policy.min_available is None else policy.min_available
    resources = policy.min_resources
    spec: Manifest = {
        "minMember": members,
        "minResources": _needs(layout, members, seen.priorities)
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
    return [layout.child(kind, layout.job.name, metadata, spec=spec)]


def is_queued(seen: ObservedJob) -> bool:
    """Whether Volcano has yet to admit the group. No pod may be created before that."""
    if group_kind(seen.settings) is not VOLCANO_GROUP:
        return False
    group = seen.companions.get(VOLCANO_GROUP)
    return group is None or group.status.phase in ("", "Pending")


def join_group(layout: Layout[Any], slot: Slot, metadata: Manifest, pod_spec: Manifest) -> None:
    kind, name = group_kind(layout.settings), layout.job.name
    if kind is VOLCANO_GROUP:
        marks = {"scheduling.k8s.io/group-name": name, "volcano.sh/task-spec": slot.role.lower()}
        metadata["annotations"] = metadata.get("annotations", {}) | marks
    elif kind is PLUGINS_GROUP:
        metadata["labels"]["scheduling.x-k8s.io/pod-group"] = name
    if kind and not pod_spec.get("schedulerName"):
        pod_spec["schedulerName"] = scheduler_name(layout.settings)


def _needs(layout: Layout[Any], members: int, priorities: Mapping[str, int]) -> dict[str, str]:
    """Sum the requests of the first pods, ordered by priority and then by replica type."""
    sums: dict[str, Fraction] = defaultdict(Fraction)
    roles = layout.roles.values()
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
