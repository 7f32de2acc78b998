"""The objects other than pods that a job has or reads."""

from typing import Any

from farshore.kube.objects import Kind, Model, Object


class _Progress(Model, frozen=True):
    phase: str = ""


class Companion(Object, frozen=True):
    """An object whose content follows the job's spec."""

    spec: dict[str, Any] = {}
    status: _Progress = _Progress()


class PriorityClass(Object, frozen=True):
    value: int = 0


_RBAC = "rbac.authorization.k8s.io/v1"

SERVICE = Kind("v1", "Service", "services", Object)
CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps", Companion)
ROLE = Kind(_RBAC, "Role", "roles", Companion)
ROLE_BINDING = Kind(_RBAC, "RoleBinding", "rolebindings", Companion)
AUTOSCALER = Kind(
    "autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", Companion
)
VOLCANO_GROUP = Kind("scheduling.volcano.sh/v1beta1", "PodGroup", "podgroups", Companion)
PLUGINS_GROUP = Kind("scheduling.x-k8s.io/v1alpha1", "PodGroup", "podgroups", Companion)
PRIORITY_CLASS = Kind(
    "scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", PriorityClass, namespaced=False
)
