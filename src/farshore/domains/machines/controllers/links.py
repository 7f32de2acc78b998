"""The controller that links Machines and Nodes."""

from collections.abc import Sequence

from farshore.domains.machines.api.machine import Machine
from farshore.domains.machines.controllers.caches import Estate
from farshore.domains.machines.plans.claims import Duty
from farshore.domains.machines.plans.link import Seen, plan_link
from farshore.runtime.controller import Controller
from farshore.runtime.plan import Outcome


def link_controller(estate: Estate) -> Controller[Machine, Seen | None]:
    async def observe(machine: Machine, outcomes: Sequence[Outcome]) -> Seen | None:
        if machine.status.migrated or not estate.is_ours(Duty.NEUTRAL, machine):
            return None
        return Seen(estate.match(machine), outcomes)

    return Controller(
        name="nodelink",
        objects=estate.machines,
        triggers=estate.machine_triggers(),
        observe=observe,
        plan=plan_link,
    )
