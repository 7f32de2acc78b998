"""Whether an object that the cluster has accepted is working."""

from typing import Any

from farshore.domains.platform.plans.findings import Reason
from farshore.domains.platform.plans.manifests import dig, listed
from farshore.domains.platform.plans.objects import LiveObject, Ref, Spec
from farshore.runtime.blocker import Blocker

# The counts in status that must all reach the wanted number.
_COUNTS = {
    "Deployment": ("updatedReplicas", "availableReplicas"),
    "StatefulSet": ("readyReplicas",),
    "ReplicaSet": ("availableReplicas",),
    "DaemonSet": ("numberAvailable",),
}
_CONDITIONS = {
    ("apiextensions.k8s.io", "CustomResourceDefinition"): "Established",
    ("apiregistration.k8s.io", "APIService"): "Available",
    ("batch", "Job"): "Complete",
}


def unhealthy_reason(ref: Ref, live: LiveObject) -> Blocker | None:
    """Say why an object is unhealthy. The message has no counts, as each change costs a write."""
    status = live.status
    observed = dig(status, "observedGeneration")
    if isinstance(observed, int) and observed < live.metadata.generation:
        return _waiting("its controller to see the latest change")
    if failure := _failure(ref, status):
        return Reason.UNHEALTHY.blocker(failure)

    if ref.group == "apps" and ref.kind in _COUNTS:
        return None if observed and _rolled_out(ref, live) else _waiting("its pods to be available")
    if (ref.group, ref.kind) == ("", "PersistentVolumeClaim"):
        return None if dig(status, "phase") == "Bound" else _waiting("a volume")
    if (ref.group, ref.kind) == ("", "Pod") and dig(status, "phase") == "Succeeded":
        return None
    required = "Ready" if ref[:2] == ("", "Pod") else _CONDITIONS.get(ref[:2])
    if required and not _condition(status, required, "True"):
        return _waiting(f"it to be {required}")
    if _condition(status, "Ready", "False", "Unknown") or _condition(status, "Reconciling", "True"):
        return _waiting("it to be Ready")
    return None


def _failure(ref: Ref, status: Any) -> str:
    signs = {
        ("apps", "Deployment"): ("Progressing", "False"),
        ("batch", "Job"): ("Failed", "True"),
        ("apiextensions.k8s.io", "CustomResourceDefinition"): ("NamesAccepted", "False"),
    }
    if ref[:2] == ("", "Pod") and dig(status, "phase") == "Failed":
        return "it has failed"
    found = _condition(status, *signs.get(ref[:2], ("Stalled", "True")))
    return f"it has failed: {found.get('reason') or found['type']}" if found else ""


def _rolled_out(ref: Ref, live: LiveObject) -> bool:
    spec, status = live.spec if isinstance(live.spec, Spec) else Spec(), live.status
    wanted = status.get("desiredNumberScheduled", 0) if ref.kind == "DaemonSet" else spec.replicas
    if any(status.get(count, 0) < (wanted or 0) for count in _COUNTS[ref.kind]):
        return False
    if ref.kind == "Deployment":
        return bool(status.get("replicas", 0) <= status.get("updatedReplicas", 0))
    if dig(spec.update_strategy, "type") != "RollingUpdate":
        return True
    spared = dig(spec.update_strategy, "rollingUpdate", "partition") or 0
    updated = status.get("updatedNumberScheduled", status.get("updatedReplicas", 0))
    return bool(updated >= (wanted or 0) - spared)


def _condition(status: Any, type: str, *values: str) -> dict[str, Any] | None:
    matching = (each for each in listed(status, "conditions") if dig(each, "type") == type)
    return next((each for each in matching if each.get("status") in values), None)


def _waiting(what: str) -> Blocker:
    return Reason.PROGRESSING.blocker(f"waiting for {what}")
