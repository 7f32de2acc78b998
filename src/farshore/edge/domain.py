"""The edge domain's declaration."""

from typing import Any

from farshore.edge.api.group import CURRENT, Group
from farshore.edge.controllers.jobs import job_controller
from farshore.edge.controllers.proplets import proplet_controller
from farshore.edge.controllers.tasks import task_controller
from farshore.edge.fleet.link import Link
from farshore.edge.runnables import runnables
from farshore.edge.settings import EdgeSettings
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller
from farshore.runtime.domain import Domain, Right, reconciling


def edge_domain(group: Group) -> Domain[EdgeSettings]:
    def start(cluster: Cluster, settings: EdgeSettings) -> list[Controller[Any, Any]]:
        link = Link(settings)
        cluster.spawn(link.run([cluster.cache(group.task).filled]))
        return [
            proplet_controller(cluster, group, link),
            task_controller(cluster, group, link, settings),
            job_controller(cluster, group),
        ]

    return Domain(
        name="edge",
        definitions=group.definitions,
        rights=[
            *reconciling(group.proplet),
            *reconciling(group.task),
            *reconciling(group.job),
            Right(group.task, ["create", "delete"]),
        ],
        settings=EdgeSettings,
        start=start,
        lease="fa27fa49.propeller.absmach.eu",
        runnables=runnables(group),
        ignored_flags=[
            "mqtt-qos",
            "enable-http2",
            *(f"{who}-cert-{part}" for who in ("metrics", "webhook") for part in _CERTIFICATE),
        ],
    )


_CERTIFICATE = ("path", "name", "key")

EDGE = edge_domain(CURRENT)
