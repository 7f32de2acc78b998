"""The Machine controller, for the Machines of our own providers."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from farshore.core.errors import FarshoreError
from farshore.domains.machines.api.builtin import POD
from farshore.domains.machines.api.machine import FINALIZER, Machine
from farshore.domains.machines.controllers.caches import MachineCaches
from farshore.domains.machines.effects import evict
from farshore.domains.machines.plans.claims import Responsibility
from farshore.domains.machines.plans.drain import Evict
from farshore.domains.machines.plans.instances import CreateInstance, DeleteInstance, Instance
from farshore.domains.machines.plans.machine import ObservedMachine, plan_machine
from farshore.domains.machines.plans.removal import plan_removal
from farshore.domains.machines.providers.provider import Provider
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller
from farshore.runtime.plan import Outcome


def machine_controller(
    cluster: Cluster, caches: MachineCaches, providers: Sequence[Provider], grace: timedelta
) -> Controller[Machine, ObservedMachine]:
    def provider_of(machine: Machine) -> Provider:
        return next(each for each in providers if each.serves(machine))

    async def observe(machine: Machine, outcomes: Sequence[Outcome]) -> ObservedMachine:
        if machine.status.migrated or not caches.is_ours(Responsibility.LIFECYCLE, machine):
            return ObservedMachine(ours=False, grace=grace)
        seen = ObservedMachine(
            grace=grace, outcomes=outcomes, gone=not caches.machines.holds(machine)
        )
        if not any(each.serves(machine) for each in providers):
            # Handle a Machine that names no provider too, or nothing would report that mistake.
            blank = not (machine.spec.provider_spec.value or machine.deleting or seen.gone)
            return replace(seen, ours=blank)
        try:
            seen = replace(seen, instance=await provider_of(machine).find(machine))
        except FarshoreError as error:
            seen = replace(seen, provider_error=str(error))
        if (machine.deleting or seen.gone) and (node := caches.match(machine).node):
            pods = await cluster.client.find(POD, fields=f"spec.nodeName={node.name}")
            cordoned = [n.name for n in caches.nodes if n.in_control_plane and n.spec.unschedulable]
            seen = replace(seen, node=node, pods=pods, cordoned_control_plane=sorted(cordoned))
        return seen

    async def create(effect: CreateInstance) -> Instance:
        return await provider_of(effect.machine).create(effect.machine)

    async def delete(effect: DeleteInstance) -> None:
        await provider_of(effect.machine).delete(effect.machine)

    return Controller(
        name="machine",
        objects=caches.machines,
        triggers=caches.machine_triggers(),
        observe=observe,
        plan=plan_machine,
        cleanup=plan_removal,
        finalizer=FINALIZER,
        handlers={
            CreateInstance: create,
            DeleteInstance: delete,
            Evict: partial(evict, cluster.client),
        },
    )
