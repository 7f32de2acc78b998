"""The Proplet controller."""

from collections.abc import Sequence

from farshore.edge.api.group import Group
from farshore.edge.api.proplet import Proplet
from farshore.edge.fleet.link import Link
from farshore.edge.plans.proplet import Seen, plan_proplet
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, Trigger
from farshore.runtime.plan import Outcome


def proplet_controller(cluster: Cluster, group: Group, link: Link) -> Controller[Proplet, Seen]:
    proplets, tasks = cluster.cache(group.proplet), cluster.cache(group.task)
    by_device = proplets.index(lambda proplet: [proplet.device])
    assigned = tasks.index(lambda task: [(task.namespace, task.status.assigned_proplet)])

    async def observe(proplet: Proplet, outcomes: Sequence[Outcome]) -> Seen:
        task_count = assigned.count((proplet.namespace, proplet.device))
        return Seen(link.presence.of(proplet.device), task_count, link.channel)

    return Controller(
        name="proplet",
        objects=proplets,
        reads=[tasks],
        triggers=[Trigger(link.presence.changed, by_device.keys)],
        observe=observe,
        plan=plan_proplet,
        finalizer=group.qualify("finalizer"),  # Never added here, but upstream's must be removed.
    )
