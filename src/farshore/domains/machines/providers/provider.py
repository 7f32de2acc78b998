"""What a provider of instances must do."""

from typing import Protocol

from farshore.domains.machines.api.machine import Machine
from farshore.domains.machines.plans.instances import Instance


class Provider(Protocol):
    """An instance is found by its Machine's UID, so every call is safe to repeat after a crash.

    Failures are `FarshoreError`s. All are retried, but for `InvalidConfiguration` from `create`.
    """

    def serves(self, machine: Machine) -> bool: ...

    async def find(self, machine: Machine) -> Instance | None:
        """Find a Machine's instance. Return None for a half-made one, which `create` finishes."""

    async def create(self, machine: Machine) -> Instance: ...

    async def delete(self, machine: Machine) -> None:
        """Delete the instance, if there is one. This may take effect later."""
