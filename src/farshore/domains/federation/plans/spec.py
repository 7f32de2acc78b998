"""Which way of training a spec asks for, and whether it can work."""

from farshore.domains.federation.api.learning import FederatedLearning, Layout
from farshore.domains.federation.api.spec import Spec, Via
from farshore.domains.federation.plans.children import Children
from farshore.domains.federation.plans.flower.dedicated import DedicatedFlower
from farshore.domains.federation.plans.flower.shared import SharedFlower
from farshore.domains.federation.plans.listener import check_listener
from farshore.domains.federation.plans.models import check_models
from farshore.domains.federation.plans.observed import ObservedRun
from farshore.domains.federation.plans.openfl import OpenFL
from farshore.domains.federation.plans.placement import placement_of
from farshore.domains.federation.plans.storage import check_storage
from farshore.domains.federation.plans.workload import Workload
from farshore.kube.objects import LONGEST_LABEL
from farshore.runtime.plan import InvalidSpec

WORKLOADS: dict[Layout, type[Workload]] = {
    Layout.SHARED_FLOWER: SharedFlower,
    Layout.DEDICATED_FLOWER: DedicatedFlower,
    Layout.OPENFL: OpenFL,
}

_LONGEST_NAME = LONGEST_LABEL - len("-serverapp")


def layout_of(spec: Spec) -> Layout:
    if spec.framework != "flower":
        return Layout.OPENFL
    return Layout.DEDICATED_FLOWER if spec.flower.mode == "Dedicated" else Layout.SHARED_FLOWER


def check(learning: FederatedLearning) -> None:
    """Raise `InvalidSpec` if the spec cannot work."""
    spec = learning.spec
    if spec.framework != "flower" and spec.framework.strip().lower() in ("flower", "flwr"):
        raise InvalidSpec(f"spec.framework must be spelt flower: {spec.framework!r} means OpenFL")
    if len(learning.name) > _LONGEST_NAME:
        raise InvalidSpec(f"metadata.name must be at most {_LONGEST_NAME} characters long")
    for role, image in ("server", spec.server.image), ("client", spec.client.image):
        if not image:
            raise InvalidSpec(f"spec.{role}.image must be set")
    if spec.server.rounds < 0:
        raise InvalidSpec("spec.server.rounds must not be negative")
    if spec.server.storage:
        check_storage(spec.server.storage)
    _check_placement(spec)
    check_models(learning)
    workload = WORKLOADS[layout_of(spec)](learning, ObservedRun(hub=Children(learning)))
    if workload.service_name:
        check_listener(learning)
    workload.check()


def _check_placement(spec: Spec) -> None:
    placement = placement_of(spec)
    if (placement.number_of_clusters or spec.quorum) < spec.quorum:
        raise InvalidSpec(
            "spec.client.placement.numberOfClusters is less than spec.server.minAvailableClients"
        )
    if spec.client.via is Via.DIRECT and any(each.cel_selector for each in placement.selectors):
        raise InvalidSpec("spec.client.placement: only OCM evaluates a celSelector")
