"""Kubernetes' own kinds, as far as we read them."""

from typing import Any

from farshore.kube import kinds, pods
from farshore.kube.conditions import ConditionSet
from farshore.kube.objects import Kind, Manifest, Object


class Rollout(ConditionSet, frozen=True):
    """The status of a Deployment or a DaemonSet."""

    observed_generation: int = 0
    replicas: int = 0
    updated_replicas: int = 0
    available_replicas: int = 0
    unavailable_replicas: int = 0
    desired_number_scheduled: int = 0
    updated_number_scheduled: int = 0
    number_unavailable: int = 0


class Part(Object, frozen=True):
    """An object of the operand, with its content kept raw, so that any drift shows."""

    spec: Manifest = {}
    webhooks: list[Manifest] = []
    status: Rollout = Rollout()


class RawPod(Object, frozen=True):
    spec: dict[str, Any] = {}


POD = pods.POD.read_as(RawPod)
DEPLOYMENT = kinds.DEPLOYMENT.read_as(Part)
DAEMON_SET = Kind("apps/v1", "DaemonSet", "daemonsets", Part)
VALIDATING = kinds.VALIDATING.read_as(Part)
MUTATING = kinds.MUTATING.read_as(Part)
