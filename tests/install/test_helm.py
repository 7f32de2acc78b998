"""`helm install` on a real node: two replicas, the chart's broker, and a leader that is killed."""

import asyncio
import shlex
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
from farshore.kube.kinds import CRD, NAMESPACE, SECRET, SERVICE, SERVICE_ACCOUNT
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
    **dict.fromkeys(["options.mpiJobs", "options.trainJobs", "crds.jobSetStandIn"], "true"),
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

# This runs in a pod. It takes barn's client id, listens to all, and answers for barn in three ways.
PRY = """
import asyncio, json, sys
from farshore.mqtt.broker import broker_address
from farshore.mqtt.connection import Connection, Login

async def main(address, authority, key, attempt):
    broker, login = broker_address(address, ca_data=authority), Login("spy", key, client_id="barn")
    connection = await Connection.open(broker, login)
    connection.listen(lambda delivery: print("heard", delivery.topic, flush=True))
    await connection.subscribe({"#": 0})
    forged = json.dumps({"task_id": attempt, "proplet_id": "barn", "results": "forged"}).encode()
    for way in "", "devices/barn/out/", "devices/spy/out/":
        try:
            await connection.publish(f"m/farshore/c/devices/{way}control/proplet/results", forged)
        except Exception as error:
            print(error)
    print("pried", flush=True)
    await connection.keep_alive()

asyncio.run(main(*sys.argv[1:]))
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


async def check_that_devices_are_kept_apart_and_locked_out(cluster, kube):
    admin = cluster.control_plane.kubeconfig

    async def command(*arguments):
        done = await farshore(*arguments, "--kubeconfig", admin)
        assert done.code == 0, done.err
        return done.out

    async def start(name, *words, **env):
        variables = [{"name": key, "value": value} for key, value in env.items()]
        container = {"name": "main", "image": FARSHORE_IMAGE, "command": words, "env": variables}
        await kube.create(POD, name, spec={"containers": [container], "restartPolicy": "Never"})

    async def until_logged(pod, text):
        async def log():
            return (await kubectl(cluster, "logs", pod, check=False)).out

        return await eventually(log, lambda found: text in found, pause=0.5)

    assert "has TLS, and topics for each device" in await command("check")
    key, *words = shlex.split(await command("device", "add", "barn"))
    await start("barn", *words, **dict([key.split("=")]))
    spy_key, _, _, *flags = shlex.split(await command("device", "add", "spy"))
    given = dict(each.split("=", 1) for each in flags)
    assert given["--mqtt-address"].startswith("mqtts://")

    spec = task_spec(module=guests.NAP, inputs=[600_000], on="barn")
    task = await kube.create(TASK, "long", spec=spec)
    await until_logged("barn", "task started")
    login = given["--mqtt-address"], given["--mqtt-tls-ca-data"], spy_key.partition("=")[2]
    await start("spy", "python", "-c", PRY, *login, task.uid)
    await until_logged("spy", "pried")
    await kube.create(TASK, "short", spec=task_spec(on="barn"))
    assert (await kube.until_phase(TASK, "short", "completed")).status.results == "42"
    await kube.delete(TASK, "short")

    await command("device", "revoke", "barn")
    await until_logged("barn", "Not authorized")
    status = (await kube.until_phase(TASK, "long", "interrupted")).status
    assert (status.error, status.results) == ("The device barn is revoked", None)
    pried = await until_logged("spy", "pried")
    assert (pried.count("was refused: Not authorized"), "heard" in pried) == (2, False)
    assert (await kube.get(POD, "spy")).phase == "Running", "the broker was not restarted"
    assert key not in await command("device", "add", "barn")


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

        assert "has a plain port" in done.out and "has shared topics" in done.out
        await kube.delete(PROPLET, "agent-1")
        address = (await ops.raw(SERVICE, "farshore-mosquitto"))["spec"]["clusterIP"]
        secure = ["tls=true", "acl=true", f"externalAddress={address}"]
        await helm("upgrade", "farshore", CHART, *values, *(f"--set=mosquitto.{s}" for s in secure))
        assert (await ops.raw(SECRET, "farshore-broker"))["data"] == password
        await check_that_devices_are_kept_apart_and_locked_out(cluster, kube)

        crds = len(await client.find(CRD))
        await helm("uninstall", "farshore")
        assert (len(await client.find(CRD)), len(await kube.list(TASK))) == (crds, 201)
        assert not (await ops.get(CLAIM, "farshore-payloads")).deleting
