"""`helm install` on a real node: two replicas, the chart's broker, and a leader that is killed."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
import yaml

from farshore.domains.federation.api.learning import LEARNING
from farshore.domains.training.plans.frameworks import JAX
from farshore.host.node.images import system_image
from farshore.host.tools import MOSQUITTO, provide
from farshore.kube.client import Client
from farshore.kube.kinds import CRD, NAMESPACE, SECRET, SERVICE_ACCOUNT
from farshore.kube.objects import Key, Kind, Object
from farshore.kube.pods import POD
from farshore.local.cluster import LocalCluster
from farshore.local.nodes import FARSHORE_IMAGE, NODE_NAME, remove_nodes
from farshore.runtime.settings import leader_label
from tests.support import federation, guests
from tests.support.command import farshore
from tests.support.edge import PROPLET, TASK, proplet_spec, task_spec
from tests.support.kube import Kube
from tests.support.node import run_pod, skip_without_node_support
from tests.support.tools import CHART, HELM, kubectl, run
from tests.support.training import job_spec, replicas, until_state
from tests.support.waiting import eventually

VOLUME = Kind("v1", "PersistentVolume", "persistentvolumes", Object, namespaced=False)
CLAIM = Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims", Object)
MOSQUITTO_IMAGE = "localhost/mosquitto:local"
VALUES = {
    "image.repository": FARSHORE_IMAGE.partition(":")[0],
    "image.tag": FARSHORE_IMAGE.partition(":")[2],
    "replicas": 2,
    "payloads.accessMode": "ReadWriteMany",
    "payloads.storageClass": "shared",
    "mosquitto.enabled": "true",
    "mosquitto.image": MOSQUITTO_IMAGE,
    "mosquitto.devicesSecret": "devices",
    "mosquitto.size": "",
    "metrics.secure": "true",
}
REACH = """
import ssl, urllib.error, urllib.request
token = open("/var/run/secrets/kubernetes.io/serviceaccount/token").read()
for url in ["https://farshore-metrics.farshore:8080/metrics"] + 8 * [
    "http://farshore-payloads.farshore:8082/payloads/default/x"
]:
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"})
    try:
        print(urllib.request.urlopen(request, context=ssl._create_unverified_context()).status)
    except urllib.error.HTTPError as error:
        print(error.code)
"""


@pytest.fixture
async def cluster(tmp_path_factory):
    """A node, and nothing of Farshore."""
    skip_without_node_support()
    cluster = LocalCluster(tmp_path_factory.mktemp("helm"))
    try:
        cluster.nodes.ask({})
        await cluster.nodes.prepare()
        await cluster.control_plane.start()
        await cluster.control_plane.start_controllers()
        await cluster.nodes.start(print)
        broker = (await provide([MOSQUITTO]))[MOSQUITTO].resolve().parents[1]
        image = system_image(MOSQUITTO_IMAGE, ["mosquitto"], [broker])
        await cluster.nodes.first.load(
            replace(image, path=f"{broker}/sbin:{broker}/bin:{image.path}")
        )
        yield cluster
    finally:
        cluster.supervisor.stop_all()
        remove_nodes(cluster.supervisor)


async def prepare(ops, folder):
    restricted = {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}
    await ops.client.apply(NAMESPACE, NAMESPACE.manifest(Key("", "farshore"), metadata=restricted))
    await ops.create(SECRET, "devices", stringData={"agent-1": "open sesame\n"})
    folder.mkdir()
    folder.chmod(0o777)
    volume = {
        "storageClassName": "shared",
        "accessModes": ["ReadWriteMany"],
        "capacity": {"storage": "10Gi"},
        "hostPath": {"path": str(folder)},
    }
    await ops.create(VOLUME, "payloads", spec=volume)


async def start_agent(kube):
    await kube.create(SECRET, "login", stringData={"key": "open sesame"})
    k8s = {
        "image": FARSHORE_IMAGE,
        "imagePullPolicy": "IfNotPresent",
        "command": ["farshore", "agent"],
    }
    spec = proplet_spec("agent-1", type="k8s", k8s=k8s)
    spec["connectionConfig"] |= {
        "tenantId": "farshore",
        "channelId": "devices",
        "mqttAddress": "tcp://farshore-mosquitto.farshore.svc:1883",
        "apiKeySecretRef": {"name": "login", "key": "key"},
    }
    await kube.create(PROPLET, "agent-1", spec=spec)
    await kube.until_phase(PROPLET, "agent-1", "Running")


async def start_learning(cluster, kube):
    """Its one site is this namespace, as a pod reaches it. Server and client only start and end."""
    config = yaml.safe_load(cluster.control_plane.kubeconfig.read_text())
    config["clusters"][0]["cluster"]["server"] = "https://kubernetes.default.svc"
    await federation.add_site(kube, "site", config, kube.namespace, data="/data")
    role = {"image": FARSHORE_IMAGE, "pod": {"command": ["true"], "imagePullPolicy": "Never"}}
    server = role | {"listeners": [{"type": "ClusterIP", "port": 9092}]}
    spec = federation.openfl_spec(server=server, client=role | {"via": "Direct"})
    await kube.create(LEARNING, "fl", spec=spec)


async def edge_leaders(ops):
    return [
        each.name for each in await ops.list(POD) if leader_label("edge") in each.metadata.labels
    ]


def kill(cluster, pod):
    """Among the node's own processes, which are ours."""
    for process in cluster.supervisor.process(NODE_NAME).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if f"--own-pod={pod}" in process.cmdline():
                return process.kill()
    raise AssertionError(f"no process of {pod}")


@pytest.mark.timeout(420)
async def test_it_installs_runs_jobs_fails_over_and_leaves_users_objects(cluster, tmp_path):
    admin = cluster.control_plane.kubeconfig

    async def helm(*arguments):
        await run(HELM, *arguments, "-n", "farshore", "--wait", "--timeout=3m", kubeconfig=admin)

    async with Client(cluster.control_plane.rest_config) as client:
        ops, kube = Kube(client, "farshore"), Kube(client, "default")
        await prepare(ops, tmp_path / "volume")
        values = [f"--set={name}={value}" for name, value in VALUES.items()]
        await helm("install", "farshore", CHART, *values)
        done = await farshore("check", KUBECONFIG=admin)
        assert (done.code, "2 of 2 replicas ready" in done.out) == (0, True), done.out
        password = (await ops.raw(SECRET, "farshore-broker"))["data"]

        await kube.until(SERVICE_ACCOUNT, "default", bool)
        worker = replicas(JAX, image=FARSHORE_IMAGE, command=["true"])
        await kube.create(JAX.kind, "j", spec=job_spec(JAX, Worker=worker))
        await start_learning(cluster, kube)
        await start_agent(kube)
        await until_state(kube, JAX.kind, "j", "Succeeded")
        assert (await federation.until_released(kube, "fl")).phase == "Completed"

        bind = ["create", "clusterrolebinding", "reader", "--serviceaccount=default:default"]
        await kubectl(cluster, *bind, "--clusterrole=farshore-metrics-reader")
        answers = await run_pod(kube, "client", "python", "-c", REACH)
        assert answers.split() == ["200", *["401"] * 8], "only the leader serves payloads"

        async def results():
            return [
                task.status.results for task in await kube.list(TASK) if task.status.phase.ended
            ]

        (leader,) = await edge_leaders(ops)
        spec = task_spec(module=guests.NAP, inputs=[100])
        await asyncio.gather(*(kube.create(TASK, f"t{n}", spec=spec) for n in range(200)))
        before = await eventually(results, lambda found: len(found) >= 10)
        kill(cluster, leader)
        killed = time.monotonic()
        assert len(before) < 200
        await eventually(lambda: edge_leaders(ops), lambda now: now not in ([], [leader]))
        print(f"The standby led {time.monotonic() - killed:.1f} s after the kill")
        found = await eventually(results, lambda found: len(found) == 200, pause=0.5)
        assert len(set(filter(None, found))) == 200
        agent = await kubectl(cluster, "logs", "deployment/agent-1-proplet")
        assert agent.out.count("task started") == 200

        await helm("upgrade", "farshore", CHART, *values)
        assert (await ops.raw(SECRET, "farshore-broker"))["data"] == password
        crds = len(await client.find(CRD))
        await helm("uninstall", "farshore")
        assert (len(await client.find(CRD)), len(await kube.list(TASK))) == (crds, 200)
        assert not (await ops.get(CLAIM, "farshore-payloads")).deleting
