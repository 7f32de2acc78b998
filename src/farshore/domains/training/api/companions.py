"""The objects other than pods that a job has or reads."""

from typing import Any

from farshore.kube import kinds
from farshore.kube.objects import Kind, Model, Object


class _Progress(Model, frozen=True):
    phase: str = ""


class Companion(Object, frozen=True):
    """An object whose content follows the job's spec."""

    spec: dict[str, Any] = {}
    status: _Progress = _Progress()


class PriorityClass(Object, frozen=True):
    value: int = 0


CONFIG_MAP = kinds.CONFIG_MAP.read_as(Companion)
ROLE = kinds.ROLE.read_as(Companion)
ROLE_BINDING = kinds.ROLE_BINDING.read_as(Companion)
AUTOSCALER = Kind(
    "autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", Companion
)
VOLCANO_GROUP = Kind("scheduling.volcano.sh/v1beta1", "PodGroup", "podgroups", Companion)
PLUGINS_GROUP = Kind("scheduling.x-k8s.io/v1alpha1", "PodGroup", "podgroups", Companion)
PRIORITY_CLASS = Kind(
    "scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", PriorityClass, namespaced=False
)
