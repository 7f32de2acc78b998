"""Which objects belong to the controllers in a machine-api-controllers Deployment."""

from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from farshore.domains.machines.settings import MachinesSettings
from farshore.kube.objects import Manifest


class Responsibility(Enum):
    NEUTRAL = "machine sets, node links and health checks"
    LIFECYCLE = "instances"


class Claim(NamedTuple):
    duty: Responsibility
    namespace: str
    """The claimed namespace, or empty for all of them."""


def reserved(settings: MachinesSettings) -> Iterator[Claim]:
    """Return what belongs to the Deployment even while it is absent, as it may come back."""
    ceded = settings.machine_controllers == "deployment"
    if ceded:
        yield Claim(Responsibility.NEUTRAL, settings.component_namespace)
    if ceded or settings.images_json:
        yield Claim(Responsibility.LIFECYCLE, settings.component_namespace)


def claimed_by(pod_spec: Manifest, namespace: str, settings: MachinesSettings) -> Iterator[Claim]:
    """Return a workload's claim. A tenant's pod can claim only its own namespace."""
    trusted = namespace == settings.component_namespace
    for container in pod_spec.get("containers", ()):
        if not container["name"].startswith("kube-rbac-proxy"):
            duty = (
                Responsibility.LIFECYCLE
                if container["name"] == "machine-controller"
                else Responsibility.NEUTRAL
            )
            flags = (each.partition("=") for each in container.get("args", ()))
            served = next((value for name, _, value in flags if name == "--namespace"), "")
            yield Claim(duty, served if trusted else namespace)


def is_ours(duty: Responsibility, namespace: str, claims: Iterable[Claim]) -> bool:
    return not any(each.duty is duty and each.namespace in ("", namespace) for each in claims)
