"""API versions that Kubernetes has removed."""

from farshore.domains.platform.plans.manifests import dig, listed
from farshore.kube.objects import Manifest

_WORKLOADS = ("Deployment", "DaemonSet", "ReplicaSet", "StatefulSet")
_RBAC = ("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding")
_WEBHOOKS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")

# The kinds whose fields are the same in the version that took their place.
_RENAMED = [
    ("rbac.authorization.k8s.io/v1beta1", "rbac.authorization.k8s.io/v1", _RBAC),
    ("admissionregistration.k8s.io/v1beta1", "admissionregistration.k8s.io/v1", _WEBHOOKS),
    ("apiregistration.k8s.io/v1beta1", "apiregistration.k8s.io/v1", ["APIService"]),
    ("policy/v1beta1", "policy/v1", ["PodDisruptionBudget"]),
    ("batch/v1beta1", "batch/v1", ["CronJob"]),
    ("autoscaling/v2beta2", "autoscaling/v2", ["HorizontalPodAutoscaler"]),
    ("scheduling.k8s.io/v1beta1", "scheduling.k8s.io/v1", ["PriorityClass"]),
    ("storage.k8s.io/v1beta1", "storage.k8s.io/v1", ["StorageClass", "CSIDriver"]),
    ("networking.k8s.io/v1beta1", "networking.k8s.io/v1", ["IngressClass"]),
    ("node.k8s.io/v1beta1", "node.k8s.io/v1", ["RuntimeClass"]),
    ("extensions/v1beta1", "networking.k8s.io/v1", ["NetworkPolicy"]),
    *(
        (old, "apps/v1", _WORKLOADS)
        for old in ("extensions/v1beta1", "apps/v1beta1", "apps/v1beta2")
    ),
]
_SUCCESSORS = {(old, kind): new for old, new, kinds in _RENAMED for kind in kinds}
_REMOVED = {
    *(old for old, _, _ in _RENAMED),
    "apiextensions.k8s.io/v1beta1",
    "autoscaling/v2beta1",
    "rbac.authorization.k8s.io/v1alpha1",
}

# These were a webhook's old defaults. Under v1's, one that is down blocks all writes.
_WEBHOOK_DEFAULTS = {"failurePolicy": "Ignore", "matchPolicy": "Exact", "timeoutSeconds": 30}


def is_removed(api_version: str) -> bool:
    return api_version in _REMOVED


def converted(manifest: Manifest) -> Manifest | None:
    """Return the object in the current API version, if no field has to be rewritten for that."""
    kind = manifest["kind"]
    successor = _SUCCESSORS.get((manifest["apiVersion"], kind))
    if successor is None:
        return None
    manifest = manifest | {"apiVersion": successor}
    if kind in _WORKLOADS or kind == "PodDisruptionBudget":
        # A workload now needs a selector, and an empty one in a budget now means every pod.
        return manifest if dig(manifest, "spec", "selector") else None
    if kind in _WEBHOOKS:
        hooks = listed(manifest, "webhooks")
        if not all(map(_declares_what_v1_requires, hooks)):
            return None
        return manifest | {"webhooks": [_WEBHOOK_DEFAULTS | hook for hook in hooks]}
    return manifest


def _declares_what_v1_requires(hook: object) -> bool:
    harmless = dig(hook, "sideEffects") in ("None", "NoneOnDryRun")
    return harmless and bool(dig(hook, "admissionReviewVersions"))
