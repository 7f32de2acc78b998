"""What plans know of instances, and what they can ask of a provider."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from farshore.core.errors import FarshoreError
from farshore.domains.machines.api.machine import Machine
from farshore.kube.nodes import Address
from farshore.runtime.plan import Effect


class InvalidConfiguration(FarshoreError):
    """The provider spec can never work. Any other error of a provider is retried."""


@dataclass(frozen=True)
class Instance:
    provider_id: str
    state: str
    addresses: tuple[Address, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    """The labels to put on the Machine: its region, zone and instance type."""


@dataclass(frozen=True)
class CreateInstance(Effect):
    machine: Machine

    def __str__(self) -> str:
        return "create instance"


@dataclass(frozen=True)
class DeleteInstance(Effect):
    requeues = True

    machine: Machine

    def __str__(self) -> str:
        return "delete instance"
