"""Whether an object that the cluster has accepted is working.

Where Flux and Argo CD agree, so does this. docs/reference/rules/platform.md has the rest.
"""

from collections.abc import Callable, Collection
from typing import Any

from farshore.domains.platform.plans.findings import Reason
from farshore.domains.platform.plans.manifests import dig, listed
from farshore.domains.platform.plans.objects import LiveObject, Ref
from farshore.runtime.blocker import Blocker

_CLAIM = ("", "PersistentVolumeClaim")
_SELECTED_NODE = "volume.kubernetes.io/selected-node"
_PODS = "its pods to be available"


def unhealthy_reason(
    ref: Ref, live: LiveObject, late_classes: Collection[str] = ()
) -> Blocker | None:
    """Say why an object is unhealthy. The message has no counts, as each change costs a write.

    `late_classes` are the storage classes that bind a claim only once a pod uses it.
    """
    observed = dig(live.status, "observedGeneration")
    if isinstance(observed, int) and observed < live.metadata.generation:
        return _waiting("its controller to see the latest change")
    if class_awaited_by(ref, live) in late_classes:
        return None
    return _CHECKS.get(ref[:2], _any_other_kind)(live)


def class_awaited_by(ref: Ref, live: LiveObject) -> str:
    """Return the storage class of a pending claim for which no pod has been scheduled."""
    is_pending = ref[:2] == _CLAIM and dig(live.status, "phase") == "Pending"
    if not is_pending or live.brief.volume_name or _SELECTED_NODE in live.metadata.annotations:
        return ""
    older = live.metadata.annotations.get("volume.beta.kubernetes.io/storage-class")
    return str(older or live.brief.storage_class_name or "")


def _deployment(live: LiveObject) -> Blocker | None:
    stuck = _condition(live, "Progressing", "False")
    if stuck and stuck.get("reason") == "ProgressDeadlineExceeded":
        return _failed(stuck)
    is_done = _has_exactly(live, live.brief.replicas, "updatedReplicas", "availableReplicas")
    return None if is_done else _waiting(_PODS)


def _replica_set(live: LiveObject) -> Blocker | None:
    if failure := _condition(live, "ReplicaFailure", "True"):
        return _failed(failure)
    return None if _has_exactly(live, live.brief.replicas, "availableReplicas") else _waiting(_PODS)


def _stateful_set(live: LiveObject) -> Blocker | None:
    wanted, strategy = live.brief.replicas or 0, live.brief.update_strategy
    partition = dig(strategy, "rollingUpdate", "partition")
    if dig(strategy, "type") != "RollingUpdate":
        is_updated = True
    elif partition is None:
        same = dig(live.status, "currentRevision") == dig(live.status, "updateRevision")
        is_updated = same and _count(live, "updatedReplicas") >= wanted
    else:
        is_updated = _count(live, "updatedReplicas") >= wanted - partition
    return None if is_updated and _has_exactly(live, wanted, "readyReplicas") else _waiting(_PODS)


def _daemon_set(live: LiveObject) -> Blocker | None:
    counts = ["numberAvailable"]
    if dig(live.brief.update_strategy, "type") == "RollingUpdate":
        counts.append("updatedNumberScheduled")
    is_done = _has_exactly(live, _count(live, "desiredNumberScheduled"), *counts)
    return None if is_done else _waiting(_PODS)


def _job(live: LiveObject) -> Blocker | None:
    if failure := _condition(live, "Failed", "True"):
        return _failed(failure)
    return None if _condition(live, "Suspended", "True") else _until(live, "Complete")


def _pod(live: LiveObject) -> Blocker | None:
    phase = dig(live.status, "phase")
    if phase == "Failed":
        return Reason.UNHEALTHY.blocker("it has failed")
    for container in listed(live.status, "containerStatuses"):
        if dig(container, "state", "waiting", "reason") == "CrashLoopBackOff":
            return Reason.UNHEALTHY.blocker(f"its container {container['name']} keeps crashing")
    return None if phase == "Succeeded" else _until(live, "Ready")


def _claim(live: LiveObject) -> Blocker | None:
    phase = dig(live.status, "phase")
    if phase == "Lost":
        return Reason.UNHEALTHY.blocker("it has lost its volume")
    return None if phase == "Bound" else _waiting("a volume")


def _definition(live: LiveObject) -> Blocker | None:
    failure = _condition(live, "NamesAccepted", "False")
    return _failed(failure) if failure else _until(live, "Established")


def _any_other_kind(live: LiveObject) -> Blocker | None:
    if failure := _condition(live, "Stalled", "True"):
        return _failed(failure)
    if _condition(live, "Ready", "False", "Unknown") or _condition(live, "Reconciling", "True"):
        return _waiting("it to be Ready")
    return None


_CHECKS: dict[tuple[str, str], Callable[[LiveObject], Blocker | None]] = {
    ("apps", "Deployment"): _deployment,
    ("apps", "ReplicaSet"): _replica_set,
    ("apps", "StatefulSet"): _stateful_set,
    ("apps", "DaemonSet"): _daemon_set,
    ("batch", "Job"): _job,
    ("", "Pod"): _pod,
    _CLAIM: _claim,
    ("apiextensions.k8s.io", "CustomResourceDefinition"): _definition,
    ("apiregistration.k8s.io", "APIService"): lambda live: _until(live, "Available"),
}


def _has_exactly(live: LiveObject, wanted: int | None, *counts: str) -> bool:
    """Whether the counts have reached the wanted number, and no surplus pod is left."""
    if not _count(live, "observedGeneration") or _count(live, "replicas") > (wanted or 0):
        return False
    return all(_count(live, each) >= (wanted or 0) for each in counts)


def _count(live: LiveObject, name: str) -> int:
    return int(dig(live.status, name) or 0)


def _condition(live: LiveObject, type: str, *values: str) -> dict[str, Any] | None:
    matching = (each for each in listed(live.status, "conditions") if dig(each, "type") == type)
    return next((each for each in matching if each.get("status") in values), None)


def _until(live: LiveObject, type: str) -> Blocker | None:
    return None if _condition(live, type, "True") else _waiting(f"it to be {type}")


def _failed(condition: dict[str, Any]) -> Blocker:
    cause = condition.get("reason") or condition["type"]
    return Reason.UNHEALTHY.blocker(f"it has failed: {cause}")


def _waiting(what: str) -> Blocker:
    return Reason.PROGRESSING.blocker(f"waiting for {what}")
