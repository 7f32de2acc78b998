"""The MachineSet controller."""

from collections.abc import Sequence

from farshore.domains.machines.api.machine_set import MACHINE_SET, MachineSet
from farshore.domains.machines.controllers.caches import MachineCaches
from farshore.domains.machines.plans.claims import Responsibility
from farshore.domains.machines.plans.machine_set import ObservedSet, plan_set, refuse_set
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller
from farshore.runtime.plan import Outcome


def set_controller(
    cluster: Cluster, caches: MachineCaches
) -> Controller[MachineSet, ObservedSet | None]:
    sets = cluster.cache(MACHINE_SET)

    async def observe(group: MachineSet, outcomes: Sequence[Outcome]) -> ObservedSet | None:
        if group.status.migrated or not caches.is_ours(Responsibility.NEUTRAL, group):
            return None
        machines = caches.machines.in_namespace(group.namespace)
        return ObservedSet(machines, caches.nodes_of(machines), outcomes)

    return Controller(
        name="machineset",
        objects=sets,
        triggers=caches.group_triggers(sets),
        observe=observe,
        plan=plan_set,
        refuse=refuse_set,
    )
