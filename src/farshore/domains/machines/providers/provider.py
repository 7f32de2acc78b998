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
        """None also for one that is half made, which `create` then finishes."""

    async def create(self, machine: Machine) -> Instance: ...

    async def delete(self, machine: Machine) -> None:
        """Remove whatever there is, if anything. It may take effect later."""
