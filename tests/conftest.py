"""One real control plane for the whole run. Each test gets a namespace and processes of its own."""

import asyncio
import random
import uuid
from collections import defaultdict

import pytest
from hypothesis import HealthCheck, settings

from farshore.domains import load_domains
from farshore.host.processes import Supervisor
from farshore.install.objects import cluster_role, cluster_role_binding
from farshore.kube.client import Client
from farshore.kube.kinds import CLUSTER_ROLE, CLUSTER_ROLE_BINDING, NAMESPACE
from farshore.kube.objects import Key
from farshore.local.cluster import LocalCluster
from tests.support.command import Commands
from tests.support.edge import Edge
from tests.support.kube import Kube
from tests.support.mqtt import start_broker
from tests.support.operator import OperatorProcess
from tests.support.proxy import ApiProxy

CLUSTER_FIXTURES = {"local", "home", "broker"}
"""A test with one of these starts an API server, a local cluster or a broker."""

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--sample", metavar="SEED", help="Of the fault tests, run only a few of each.")
    parser.addoption("--fast", action="store_true", help="Run only what needs no cluster.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--fast"):
        items[:] = [each for each in items if not CLUSTER_FIXTURES & set(each.fixturenames)]
    if seed := config.getoption("--sample"):
        cases = defaultdict(list)
        for each in items:
            if each.get_closest_marker("sampled"):
                cases[each.nodeid.partition("[")[0]].append(each)
        for name, left_out in cases.items():
            left_out.remove(random.Random(f"{seed} {name}").choice(left_out))
            items[:] = [each for each in items if each not in left_out]


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    cluster = LocalCluster(tmp_path_factory.mktemp("cluster"))
    try:
        asyncio.run(cluster.start_kubernetes(load_domains()))
        yield cluster
    finally:
        cluster.supervisor.stop_all()


@pytest.fixture
async def kube(local):
    """The administrator's view of a fresh namespace."""
    namespace = f"test-{uuid.uuid4().hex[:8]}"
    async with Client(local.control_plane.rest_config) as client:
        await client.create(NAMESPACE, NAMESPACE.manifest(Key("", namespace)))
        yield Kube(client, namespace)


@pytest.fixture
def cli(local, kube):
    return Commands(local, kube)


@pytest.fixture
def supervisor(tmp_path):
    """Runs the test's programs, and prints their logs, which pytest shows if the test fails."""
    supervisor = Supervisor(tmp_path)
    yield supervisor
    supervisor.stop(*supervisor.running())
    for log in sorted(tmp_path.glob("logs/*.log")):
        print(f"--- {log.name}\n{log.read_text(errors='replace')[-2000:]}")


@pytest.fixture
def domain(request):
    """The domain under whose rights alone the operator runs: that of the test's folder."""
    folders = request.path.relative_to(request.config.rootpath).parts
    return folders[2] if folders[1] == "domains" else None


@pytest.fixture
async def policy_rules(local, kube, domain, tmp_path):
    """A kubeconfig with no more than the domain's generated rights."""
    if not domain:
        return local.operator_kubeconfig
    user, kubeconfig = f"farshore-{domain}", tmp_path / "domain.kubeconfig"
    local.control_plane.write_kubeconfig(kubeconfig, user)
    await kube.client.apply(CLUSTER_ROLE, cluster_role(user, load_domains([domain])))
    binding = cluster_role_binding(user, {"kind": "User", "name": user})
    await kube.client.apply(CLUSTER_ROLE_BINDING, binding)
    return kubeconfig


@pytest.fixture
async def proxy(policy_rules, tmp_path):
    """Stands between the operator and the API server, with the operator's own rights."""
    async with ApiProxy(policy_rules, tmp_path / "proxy.kubeconfig") as proxy:
        yield proxy


@pytest.fixture
def operator(supervisor, proxy, kube, domain):
    """Not yet started. It serves the test's namespace, through the proxy."""
    process = OperatorProcess(supervisor, proxy.kubeconfig, kube.namespace)
    process.env["FARSHORE_PAYLOAD_STORE"] = "payloads"
    process.flags += [f"--enable={domain}"] if domain else []
    yield process
    assert "stacktrace" not in process.log, "the operator met an error that it did not expect"


@pytest.fixture
async def broker(supervisor):
    return await start_broker(supervisor)


@pytest.fixture
async def edge(kube, operator, broker, supervisor):
    edge = Edge(kube, operator, broker, supervisor)
    yield edge
    for peer in edge.peers:
        peer.close()
