"""A cluster with a real node, started once for all the tests that ask for it.

    from tests.support.node import local, on_node  # noqa: F401

    pytestmark = on_node

This `local` takes the place of the usual one, so `kube`, `proxy` and `operator` work as ever.
"""

import asyncio
import os

import pytest

from farshore.core.errors import FarshoreError
from farshore.domains import load_domains
from farshore.host.node.addresses import HUB
from farshore.host.node.hub import Hub
from farshore.host.node.requirements import require_node_support
from farshore.host.processes import Program, free_ports
from farshore.host.relay import RELAY
from farshore.kube.kinds import SERVICE_ACCOUNT
from farshore.kube.objects import Kind, Object
from farshore.local.cluster import OPERATOR, LocalCluster
from farshore.local.nodes import FARSHORE_IMAGE, remove_nodes
from tests.support.waiting import eventually

POD = Kind("v1", "Pod", "pods", Object)

on_node = pytest.mark.xdist_group("node")

# Each module that imports a fixture gets a copy with a cache of its own.
_CLUSTER = pytest.StashKey()


def skip_without_node_support():
    try:
        require_node_support()
    except FarshoreError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def local(request, tmp_path_factory):
    skip_without_node_support()
    config = request.config
    if _CLUSTER not in config.stash:
        cluster = LocalCluster(tmp_path_factory.mktemp("node-cluster"))
        request.addfinalizer(lambda: _remove(cluster))
        asyncio.run(_start(cluster))
        config.stash[_CLUSTER] = cluster
    return config.stash[_CLUSTER]


async def _start(cluster):
    cluster.nodes.ask({})
    await cluster.nodes.prepare()
    await cluster.start_kubernetes(load_domains())
    await cluster.nodes.start(print)
    await cluster.broker.start([OPERATOR])


def _remove(cluster):
    cluster.supervisor.stop_all()
    remove_nodes(cluster.supervisor)


def endpoint_for_pods(cluster, supervisor):
    """Pods cannot see the host, so relay a port to them. Returns the flags for an operator."""
    (port,) = free_ports(1)
    inside = Hub(cluster.supervisor).inside([*RELAY, f"{HUB}:{port}", "endpoint.sock"])
    supervisor.start(Program("inside", inside))
    supervisor.start(Program("outside", [*RELAY, "endpoint.sock", f"127.0.0.1:{port}"]))
    return [f"--payload-bind-address=127.0.0.1:{port}", f"--payload-pod-url=http://{HUB}:{port}"]


async def pod_log(kube, name, container=""):
    query = {"container": container} if container else {}
    path = POD.path(kube.namespace, name, "log")
    return (await kube.client.transport.request("GET", path, query)).decode()


async def run_pod(kube, name, *command, image=FARSHORE_IMAGE, **spec):
    """Run a command in a pod, expect it to succeed, and return what it printed."""
    await kube.until(SERVICE_ACCOUNT, "default", bool)
    containers = [{"name": "main", "image": image, "command": command}]
    await kube.create(POD, name, spec={"restartPolicy": "Never", "containers": containers, **spec})
    pod = await eventually(
        lambda: kube.raw(POD, name), lambda pod: pod["status"]["phase"] in ("Succeeded", "Failed")
    )
    log = await pod_log(kube, name)
    assert pod["status"]["phase"] == "Succeeded", (log, pod["status"])
    return log
