"""The Proplet controller."""

from collections.abc import Sequence

from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.proplet import Proplet
from farshore.domains.edge.fleet.link import Link
from farshore.domains.edge.plans.deployment import DEPLOYMENT, SELECTOR, deployment_name
from farshore.domains.edge.plans.proplet import ObservedProplet, plan_proplet, refuse_proplet
from farshore.kube.objects import Key
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, Trigger, owning
from farshore.runtime.plan import Outcome


def proplet_controller(
    cluster: Cluster, group: Group, link: Link
) -> Controller[Proplet, ObservedProplet]:
    proplets, tasks = cluster.cache(group.proplet), cluster.cache(group.task)
    deployments = cluster.cache(DEPLOYMENT, SELECTOR)
    proplets.changes.subscribe(link.presence.follow)
    by_device = proplets.index(lambda proplet: [proplet.device])
    assigned = tasks.index(lambda task: [(task.namespace, task.status.assigned_proplet)])

    async def observe(proplet: Proplet, outcomes: Sequence[Outcome]) -> ObservedProplet:
        known_as = proplet.name if group.legacy else proplet.device
        return ObservedProplet(
            group,
            link.presence.of(proplet.device),
            assigned.count((proplet.namespace, known_as)),
            link.channel,
            deployments.get(Key(proplet.namespace, deployment_name(proplet))),
            outcomes,
            link.presence.size,
        )

    return Controller(
        name=group.controller_name(group.proplet),
        objects=proplets,
        reads=[tasks],
        triggers=[
            Trigger(link.presence.changed, by_device.keys),
            owning(deployments, group.proplet),
        ],
        observe=observe,
        plan=plan_proplet,
        refuse=refuse_proplet,
        min_interval=lambda proplet: link.presence.damping(proplet.device),
        finalizer=group.qualify("finalizer"),  # We only remove it. Upstream's operator adds it.
    )
