"""FederatedLearnings with the real Flower and OpenFL, in real pods."""

import asyncio
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml

from farshore.domains.federation.api.builtin import DEPLOYMENT, SERVICE
from farshore.domains.federation.api.learning import LEARNING
from farshore.host.node.addresses import HUB, Place
from farshore.host.node.hub import Hub
from farshore.host.node.images import venv_image
from farshore.host.processes import Program
from farshore.host.relay import RELAY
from farshore.host.tools import KUBECTL, provide
from farshore.kube.client import Client
from farshore.kube.kinds import CLAIM, CONFIG_MAP, NAMESPACE, VOLUME
from farshore.kube.pods import POD
from farshore.kube.security import POD_SECURITY, RUN_AS_USER
from farshore.local.cluster import LocalCluster
from farshore.local.nodes import image_name, remove_nodes
from farshore.ml import serialization
from farshore.models.api import MODEL
from tests.support.command import farshore
from tests.support.federation import (
    DATA_CLAIM,
    pod_of,
    site,  # noqa: F401
    until_released,
)
from tests.support.kube import Kube
from tests.support.node import endpoint_for_pods, pod_log, run_pod
from tests.support.waiting import eventually

EXAMPLE = Path(__file__).parents[2] / "examples/federation"
SITES = ("north", "south")
QUIET = {"FLWR_TELEMETRY_ENABLED": "0", "FLWR_DISABLE_UPDATE_CHECK": "1"}
READ_PBUF = """
import sys
from openfl.pipelines import NoCompressionPipeline
from openfl.protocols import utils
tensors, _ = utils.deconstruct_model_proto(utils.load_proto(sys.argv[1]), NoCompressionPipeline())
print(tensors["w"].tolist())
"""
KNOCK = """
import ssl, sys, urllib.error, urllib.request
for path in sys.argv[2:]:
    try:
        url = f"https://{sys.argv[1]}{path}"
        request = urllib.request.Request(url, b"", {"Content-Type": "application/protobuf"})
        urllib.request.urlopen(request, context=ssl._create_unverified_context())
    except urllib.error.HTTPError as error:
        print(error.code)
"""


def loss_of(weights):
    x, y = np.vstack([np.loadtxt(EXAMPLE / f"{name}.csv", delimiter=",") for name in SITES]).T
    return np.mean((weights[0] * x + weights[1] - y) ** 2)


def example(image):
    manifest = yaml.safe_load((EXAMPLE / "flower.yaml").read_text())
    for role in ("server", "client"):
        manifest["spec"][role]["image"] = image
    return manifest


@pytest.fixture
async def hub(local, kube, operator, tmp_path):
    """The environment of a user of the test's namespace, which holds the example's app."""
    await operator.start("--enable=federation")
    app = {path.name: path.read_text() for path in (EXAMPLE / "app").glob("*.*")}
    await kube.create(CONFIG_MAP, "line-app", data=app)
    config = yaml.safe_load(local.control_plane.kubeconfig.read_text())
    config["contexts"][0]["context"]["namespace"] = kube.namespace
    (tmp_path / "user.kubeconfig").write_text(json.dumps(config))
    yield {"KUBECONFIG": str(tmp_path / "user.kubeconfig")}
    for each in await kube.list(LEARNING):
        await kube.delete(LEARNING, each.name)
        await kube.until_gone(LEARNING, each.name)


@pytest.fixture
async def sites(site):  # noqa: F811
    """Two namespaces, each with its own points."""
    found = [await site(name, data="/data/points.csv") for name in SITES]
    for name, each in zip(SITES, found, strict=True):
        points = (EXAMPLE / f"{name}.csv").read_text()
        await each.create(CONFIG_MAP, "points", data={"points.csv": points})
    return found


def for_those_sites(image):
    spec = example(image)["spec"]
    selector = spec["client"]["placement"]["predicates"][0]["requiredClusterSelector"]
    selector["claimSelector"]["matchExpressions"][0]["key"] = DATA_CLAIM
    spec["server"]["listeners"] = [{"type": "NodePort"}]
    return spec


@pytest.fixture
async def second(local, venv, tmp_path_factory):
    """Another cluster with a node. In both, the hub's address leads to the first's node port."""
    cluster, port = LocalCluster(tmp_path_factory.mktemp("second")), 30092
    try:
        cluster.nodes.ask({})
        await cluster.nodes.prepare()
        await cluster.start_kubernetes([])
        await cluster.nodes.start(print)
        await cluster.nodes.first.load(venv_image(image_name("flower"), venv("flower")))
        door, node = f"{HUB}:{port}", f"{Place(1).address}:{port}"
        routes = {local: [door, node, "link.sock", node], cluster: [door, "link.sock"]}
        for index, (each, route) in enumerate(routes.items()):
            command = Hub(each.supervisor).inside([*RELAY, *route])
            cluster.supervisor.start(Program(f"link-{index}", command))
        yield cluster
    finally:
        cluster.supervisor.stop_all()
        remove_nodes(cluster.supervisor)


async def test_current_flower_trains_across_two_clusters(
    kube, operator, image, second, hub, tmp_path
):
    tools = (await provide([KUBECTL]))[KUBECTL].parent
    env = hub | {"PATH": f"{tools}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    for name, *there in [("north",), ("south", second.control_plane.kubeconfig)]:
        command = [EXAMPLE / "add-site.sh", name, EXAMPLE / f"{name}.csv", *there]
        await asyncio.to_thread(subprocess.run, command, env=env, check=True)
    manifest = example(await image("flower"))
    manifest["spec"]["server"]["listeners"][0]["ip"] = HUB
    run = asyncio.create_task(farshore("run", "-", stdin=json.dumps(manifest).encode(), **hub))

    started = await kube.until(LEARNING, "line", lambda each: each.status.phase != "Waiting")
    operator.kill()
    await operator.start()
    paths = "/v1/control/list-runs", "/v1/fleet/../control/list-runs", "/v1/fleet/pull-messages"
    knocks = await run_pod(kube, "knock", "python", "-c", KNOCK, f"{HUB}:30092", *paths)
    assert knocks.split() == ["404", "404", "401"]
    done = await run
    assert done.code == 0, done

    status = await until_released(kube, "line")
    assert (status.run.id, status.run.flower_version) == (started.status.run.id, "1.42.0")
    assert [(each.round, each.results) for each in status.run.rounds] == [(1, 2), (2, 2), (3, 2)]
    losses = [each.train["loss"] for each in status.run.rounds]
    assert losses == sorted(losses, reverse=True) and "line/round 3 Completed" in done.out
    (driver,) = (each.name for each in await kube.list(POD) if each.name.startswith("line-run"))
    assert (await pod_log(kube, driver, "superlink")).count("/v1/control/start-run") == 1
    async with Client(second.control_plane.rest_config) as client:
        assert not await Kube(client, "south").list(DEPLOYMENT)

    assert "[ROUND 3/3]" in (await farshore("logs", "fl/line", "-s", "server", **hub)).out
    saved = await farshore("model", "get", "line", "-o", tmp_path / "line.npz", **hub)
    assert saved.code == 0, saved
    loss = loss_of(np.load(tmp_path / "line.npz")["arr_0"])
    print(f"the loss on all points fell from {loss_of([0, 0]):.3f} to {loss:.3f}")
    assert loss < loss_of([0, 0]) / 10


async def serve(kube, name, image, command, ports):
    """What the add-on would run."""
    env = [{"name": key, "value": value} for key, value in QUIET.items()]
    container = {"name": name, "image": image, "command": command, "env": env}
    labels = {"app.kubernetes.io/instance": name}
    pod = {"containers": [container], "terminationGracePeriodSeconds": 1}
    template = {"metadata": {"labels": labels}, "spec": pod}
    await kube.create(
        DEPLOYMENT, name, spec={"selector": {"matchLabels": labels}, "template": template}
    )
    listed = [{"name": f"p{port}", "port": port} for port in ports]
    await kube.create(SERVICE, name, spec={"selector": labels, "ports": listed})


@pytest.fixture
async def addon(kube, sites):
    """Starts a shared SuperLink, and a SuperNode at each site."""

    async def start(image, is_current):
        common = ["--insecure", "--isolation=process", *(["--host=0.0.0.0"] * is_current)]
        own = ["--port=9091", "--disable-runtime-dependency-installation"] * is_current
        await serve(
            kube, "superlink", image, ["flower-superlink", *common, *own], [9091, 9092, 9093]
        )
        fleet = f"--superlink=superlink.{kube.namespace}:{9091 if is_current else 9092}"
        command = ["flower-supernode", *common, fleet, '--node-config=data-path="/data/points.csv"']
        for each in sites:
            await serve(each, "supernode", image, command, [9094])

    yield start
    for each in (kube, *sites):
        for deployment in await each.list(DEPLOYMENT):
            await each.client.delete(DEPLOYMENT, deployment)


def shared(image):
    spec = for_those_sites(image) | {"flower": {"mode": "Shared"}}
    spec["server"]["superlink"], spec["client"]["supernode"] = "superlink:9091", "supernode:9094"
    for role in ("server", "client"):
        spec[role]["pod"]["command"] = ["flower-superexec"]
    return spec


@pytest.mark.parametrize("name", ["flower-1.26", "flower"])
async def test_a_shared_superlink_is_given_one_run(name, kube, image, hub, addon, tmp_path):
    await addon(await image(name), name == "flower")
    manifest = example("") | {"spec": shared(image_name(name))}
    done = await farshore("run", "-", stdin=json.dumps(manifest).encode(), **hub)
    assert done.code == 0, done
    status = await until_released(kube, "line")
    assert [each.results for each in status.run.rounds] == [2, 2, 2]
    assert [each.name for each in await kube.list(DEPLOYMENT)] == ["superlink"]
    await farshore("model", "get", "line", "-o", tmp_path / "line.npz", **hub)
    assert loss_of(np.load(tmp_path / "line.npz")["arr_0"]) < loss_of([0, 0]) / 10


async def test_a_run_reads_a_model_and_publishes_one(
    kube, local, operator, supervisor, image, hub, addon, tmp_path
):
    await addon(await image("flower"), True)
    operator.kill()
    operator.env["KUBECONFIG"] = str(local.operator_kubeconfig)
    await operator.start("--enable=federation,edge", *endpoint_for_pods(local, supervisor))
    spec = shared(image_name("flower")) | {"modelRef": "model/first", "publish": "line"}
    manifest = json.dumps(example("") | {"spec": spec}).encode()
    run = asyncio.create_task(farshore("run", "-", stdin=manifest, **hub))
    await kube.until_reason(LEARNING, "line", "Blocked", "WaitingForModel")
    (tmp_path / "first.json").write_text('{"w": [1]}')
    await farshore("model", "push", "first", tmp_path / "first.json", **hub)
    assert "Published as model/line@1" in (done := await run).out and done.code == 0, done
    (version,) = (await kube.get(MODEL, "line")).status.versions
    assert (version.origin.run, version.origin.parent) == ("federatedlearning/line", "first@1")
    await farshore("model", "get", "model/line", "-o", tmp_path / "line", **hub)
    saved = serialization.load((tmp_path / "line").read_bytes())
    assert loss_of(saved["arr_0"]) < loss_of([0, 0]) / 10


async def test_a_lost_driver_finds_its_run_again(kube, image, hub, addon):
    await addon(await image("flower-1.26"), False)
    await kube.create(LEARNING, "line", spec=shared(image_name("flower-1.26")))
    first = await kube.until(
        LEARNING, "line", lambda each: each.status.run and each.status.run.round
    )
    await kube.delete(POD, await pod_of(kube, "line-run"))
    status = await until_released(kube, "line")
    assert (status.phase, status.run.id) == ("Completed", first.status.run.id), status
    log = await pod_log(kube, await pod_of(kube, "superlink"))
    assert log.count("ControlServicer.StartRun") == 1


async def test_a_superlink_of_the_other_sort_is_reported(kube, image, hub, addon):
    await addon(await image("flower"), True)
    await kube.create(LEARNING, "line", spec=shared(await image("flower-1.26")))
    status = await until_released(kube, "line")
    assert status.condition("Completed").reason == "VersionMismatch", status


@pytest.mark.parametrize("name", ["flower-1.26", "flower"])
async def test_a_run_in_which_every_client_crashes_fails(name, kube, image, hub, sites):
    spec = for_those_sites(await image(name))
    spec["server"]["rounds"] = 1
    spec["client"]["pod"]["volumeMounts"] = []
    await kube.create(LEARNING, "line", spec=spec)
    status = await until_released(kube, "line")
    assert (status.phase, status.condition("Completed").reason) == ("Failed", "NoResults"), status
    assert "points.csv not found" in status.message and status.model is None


@pytest.mark.parametrize(
    ("path", "reason", "words"),
    [("/nowhere/model", "RunFailed", "/nowhere/model"), ("/tmp/model", "NoModel", "wrote nothing")],
)
async def test_a_server_that_keeps_no_model_fails(path, reason, words, kube, image, hub, sites):
    spec = for_those_sites(await image("flower"))
    spec["server"]["rounds"] = 1
    spec["server"]["pod"]["env"] = [{"name": "FLOWER_MODEL_OUTPUT_PATH", "value": path}]
    await kube.create(LEARNING, "line", spec=spec)
    status = await until_released(kube, "line")
    assert status.condition("Completed").reason == reason and words in status.message, status


async def test_a_strategy_that_needs_more_sites_says_so(kube, image, hub, sites):
    spec = for_those_sites(await image("flower"))
    spec["server"]["minAvailableClients"] = spec["client"]["placement"]["numberOfClusters"] = 1
    await kube.create(LEARNING, "line", spec=spec)
    await kube.until(
        LEARNING, "line", lambda each: "needs 2 nodes, and has 1" in each.status.message
    )


async def test_a_run_ends_though_its_superlink_restarts(kube, image, hub, sites):
    await kube.create(LEARNING, "line", spec=for_those_sites(await image("flower")))
    first = await kube.until(
        LEARNING, "line", lambda each: each.status.run and each.status.run.round
    )
    await kube.delete(POD, await pod_of(kube, "line-run"))
    status = await until_released(kube, "line")
    assert (status.phase, status.run.id) == ("Failed", first.status.run.id)
    assert status.condition("Completed").reason in ("RunFailed", "RunStopped"), status
    print(status.message)


async def test_openfl_trains_and_its_volume_goes_with_its_claim(
    local, kube, image, venv, hub, sites, tmp_path
):
    script = Path(__file__).with_name("scripts") / "openfl_line.py"
    spec = for_those_sites(await image("openfl")) | {"framework": "openfl"}
    spec["server"]["rounds"] = 3
    spec["server"]["storage"]["path"] = "/models"
    for each in (kube, *sites):
        await each.create(CONFIG_MAP, "workspace", data={script.name: script.read_text()})
    for pod in (spec["server"]["pod"], spec["client"]["pod"]):
        pod["command"] = ["python", f"/workspace/{script.name}"]
        pod["volumes"].append({"name": "workspace", "configMap": {"name": "workspace"}})
        pod["volumeMounts"].append({"name": "workspace", "mountPath": "/workspace"})
    manifest = example("") | {"spec": spec}
    done = await farshore("run", "-", stdin=json.dumps(manifest).encode(), **hub)
    assert done.code == 0, done

    saved = await farshore("model", "get", "fl/line", "-o", tmp_path / "line.pbuf", **hub)
    assert saved.code == 0, saved
    printed = subprocess.check_output([venv("openfl"), "-c", READ_PBUF, tmp_path / "line.pbuf"])
    assert loss_of(json.loads(printed)) < loss_of([0, 0]) / 5

    volume = (await kube.raw(CLAIM, "models"))["spec"]["volumeName"]
    first = (local.folder / "volumes" / volume / "last.pbuf").read_bytes()
    spec["server"]["rounds"] = 2
    done = await farshore("run", "--replace", "-", stdin=json.dumps(manifest).encode(), **hub)
    assert done.code == 0, done
    second = (await kube.get(LEARNING, "line")).status.model.file
    assert (local.folder / "volumes" / volume / "last.pbuf").read_bytes() == first
    assert (local.folder / "volumes" / volume / second).read_bytes() != first
    await kube.delete(LEARNING, "line")
    await kube.delete(CLAIM, "models")
    await kube.until_gone(VOLUME, volume)
    assert not (local.folder / "volumes" / volume).exists()


async def test_flower_trains_in_restricted_namespaces_under_any_uid(kube, image, hub, sites):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    for each in kube, *sites:
        await each.patch(NAMESPACE, each.namespace, {"metadata": {"labels": labels}})
    spec = for_those_sites(await image("flower"))
    await kube.create(LEARNING, "root", spec=spec)
    advice = f"annotation {POD_SECURITY}: restricted"
    await eventually(lambda: farshore("why", "fl/root", **hub), lambda done: advice in done.out)
    await kube.delete(LEARNING, "root")
    await kube.until_gone(LEARNING, "root")

    asked = {POD_SECURITY: "restricted", RUN_AS_USER: "1000680000"}
    await kube.create(LEARNING, "line", metadata={"annotations": asked}, spec=spec)
    status = await until_released(kube, "line")
    assert (status.phase, [each.results for each in status.run.rounds]) == ("Completed", [2] * 3)
