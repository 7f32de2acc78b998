"""The controller that links Machines and Nodes."""

from collections.abc import Sequence

from farshore.domains.machines.api.machine import Machine
from farshore.domains.machines.controllers.caches import MachineCaches
from farshore.domains.machines.plans.claims import Responsibility
from farshore.domains.machines.plans.link import ObservedLink, plan_link
from farshore.runtime.controller import Controller
from farshore.runtime.plan import Outcome


def link_controller(caches: MachineCaches) -> Controller[Machine, ObservedLink | None]:
    async def observe(machine: Machine, outcomes: Sequence[Outcome]) -> ObservedLink | None:
        if machine.status.migrated or not caches.is_ours(Responsibility.NEUTRAL, machine):
            return None
        return ObservedLink(caches.match(machine), outcomes)

    return Controller(
        name="nodelink",
        objects=caches.machines,
        triggers=caches.machine_triggers(),
        observe=observe,
        plan=plan_link,
    )
