"""The MachineSet controller."""

from collections.abc import Sequence

from farshore.domains.machines.api.machine_set import MACHINE_SET, MachineSet
from farshore.domains.machines.controllers.caches import Estate
from farshore.domains.machines.plans.claims import Duty
from farshore.domains.machines.plans.machine_set import Seen, plan_set, refuse_set
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller
from farshore.runtime.plan import Outcome


def set_controller(cluster: Cluster, estate: Estate) -> Controller[MachineSet, Seen | None]:
    sets = cluster.cache(MACHINE_SET)

    async def observe(group: MachineSet, outcomes: Sequence[Outcome]) -> Seen | None:
        if group.status.migrated or not estate.is_ours(Duty.NEUTRAL, group):
            return None
        machines = estate.machines.in_namespace(group.namespace)
        return Seen(machines, estate.nodes_of(machines), outcomes)

    return Controller(
        name="machineset",
        objects=sets,
        triggers=estate.group_triggers(sets),
        observe=observe,
        plan=plan_set,
        refuse=refuse_set,
    )
