"""Edge work in real pods. The earlier API group is installed on this cluster alone."""

import pytest
import yaml

from farshore.domains import load_domains
from farshore.domains.edge.learning.group import LEGACY
from farshore.domains.edge.plans.batch import BATCH_JOB
from farshore.install.objects import crds
from farshore.kube.config_maps import CONFIG_MAP
from farshore.kube.kinds import CRD, NAMESPACE, SECRET, SERVICE_ACCOUNT
from farshore.kube.objects import Kind
from farshore.kube.security import RUN_AS_USER
from farshore.local.demo import digits
from farshore.local.nodes import BROKER_IN_PODS, FARSHORE_IMAGE
from tests.support import guests
from tests.support.edge import FEDERATED_JOB, PROPLET, proplet_spec, task_spec
from tests.support.learning import federated_spec, guest_json
from tests.support.manual import ROOT
from tests.support.mqtt import CLIENTS
from tests.support.node import POD, local, on_node  # noqa: F401
from tests.support.stock_proplet import StockProplet
from tests.support.upstream import needs_upstream, upstream_manifests
from tests.support.waiting import eventually

pytestmark = on_node

EXAMPLE = ROOT / "examples/federated"
AGENT = ["python", "-m", "farshore", "agent"]


@pytest.fixture
async def broker(local):  # noqa: F811
    """The one that pods can reach."""
    await local.broker.start(CLIENTS)
    return local.broker


async def install_legacy(kube):
    for crd in crds(load_domains(["edge"]), legacy=True):
        await kube.client.apply(CRD, crd)
    for definition in LEGACY.definitions:
        await eventually(lambda k=definition.kind: kube.client.discover(k.api_version, k.name))


def legacy_proplet(device, **fields):
    connection = {"domainId": "acme", "channelId": "line", "clientId": device, "clientKey": "k"}
    return {"type": "external", "connectionConfig": connection | {"mqttAddress": "x"}} | fields


@pytest.mark.parametrize("level", ["privileged", "restricted"])
async def test_a_k8s_proplet_comes_up_in_a_pod_and_runs_a_task(edge, level):
    labels = {"pod-security.kubernetes.io/enforce": level}
    await edge.kube.patch(NAMESPACE, edge.kube.namespace, {"metadata": {"labels": labels}})
    await edge.start()
    await edge.kube.create(SECRET, "login", stringData={"key": edge.broker.password("agent-5")})
    k8s = {"image": FARSHORE_IMAGE, "imagePullPolicy": "IfNotPresent", "command": AGENT}
    spec = proplet_spec("agent-5", type="k8s", k8s=k8s)
    login = {"mqttAddress": BROKER_IN_PODS, "apiKeySecretRef": {"name": "login", "key": "key"}}
    spec["connectionConfig"] |= login
    uid = {"annotations": {RUN_AS_USER: "1000680000"}}  # The image knows no such user.
    await edge.kube.create(PROPLET, "pod", metadata=uid, spec=spec)
    await edge.task(preferredPropletType="k8s")

    assert (await edge.ended()).results == "42"
    assert (await edge.kube.get(PROPLET, "pod")).status.metadata.hostname.startswith("pod-proplet-")
    await edge.kube.delete(PROPLET, "pod")
    await eventually(lambda: edge.kube.list(POD), lambda pods: not pods)


async def test_a_python_trainer_learns_with_one_participant_in_a_pod(edge, tmp_path):
    digits.deal(tmp_path, {"agent-1": [0, 1, 2], "agent-2": [3, 4, 5], "agent-4": [6, 7, 8, 9]})
    files = [EXAMPLE / "trainer.py", *(tmp_path / "agent-4").iterdir()]
    await edge.kube.create(CONFIG_MAP, "own", data={file.name: file.read_text() for file in files})
    flags = ["--tenant-id=acme", "--channel-id=line", "--entity-id=agent-4", "--data=/own"]
    container = {
        "name": "agent",
        "image": FARSHORE_IMAGE,
        "command": [
            *AGENT,
            *flags,
            f"--mqtt-address={BROKER_IN_PODS}",
            "--trainer=/own/trainer.py:train",
        ],
        "env": [{"name": "PROPLET_API_KEY", "value": edge.broker.password("agent-4")}],
        "volumeMounts": [{"name": "own", "mountPath": "/own"}],
    }
    volumes = [{"name": "own", "configMap": {"name": "own"}}]
    await edge.start_with_endpoint()
    await edge.kube.until(SERVICE_ACCOUNT, "default", bool)
    await edge.kube.create(POD, "agent", spec={"containers": [container], "volumes": volumes})
    await edge.proplet("agent-4")
    await edge.agents(2, lambda name: [f"--data={name}", f"--trainer={EXAMPLE}/trainer.py:train"])
    await edge.kube.until_phase(PROPLET, "agent-4", "Running")

    spec = yaml.safe_load((EXAMPLE / "job.yaml").read_text())["spec"]
    await edge.kube.create(FEDERATED_JOB, "digits", spec=spec)
    last = (await edge.ended("digits", FEDERATED_JOB)).rounds[-1]
    await edge.kube.delete(POD, "agent")
    assert (last.round, last.participants) == (20, 3)
    assert last.accuracy >= 0.93


async def test_an_april_style_task_on_a_k8s_proplet_completes_as_a_batch_job(edge):
    await edge.start()
    await install_legacy(edge.kube)  # Found while the operator runs.
    k8s = {"image": FARSHORE_IMAGE, "replicas": 0}
    await edge.kube.create(LEGACY.proplet, "pod", spec=legacy_proplet("x", type="k8s", k8s=k8s))
    scripts = {
        "good": 'echo "{\\"sum\\": $((A + 32)), \\"on\\": \\"$PROPLET_ID\\"}"'
        " >/dev/termination-log",
        "bad": "echo no sensor; exit 3",
    }
    for name, script in scripts.items():
        spec = {"imageUrl": FARSHORE_IMAGE, "cliArgs": ["sh", "-c", script], "env": {"A": "10"}}
        await edge.kube.create(LEGACY.task, name, spec={"name": name} | spec)

    status = await edge.ended("good", LEGACY.task)
    assert (status.results, status.assigned_proplet) == ({"sum": 42, "on": "pod"}, "pod")
    assert (await edge.kube.get(BATCH_JOB, "good-job")).verdict().type == "Complete"
    assert (await edge.kube.get(CONFIG_MAP, "good-config")).data == {"A": "10"}
    assert "exit status 3\nno sensor" in (await edge.ended("bad", LEGACY.task)).error


@needs_upstream
async def test_the_earlier_group_is_served_beside_the_current_one(edge):
    await install_legacy(edge.kube)
    await edge.start_with_endpoint("--domain-id=acme", "--client-id=operator")
    kinds = {definition.kind.name: definition.kind for definition in LEGACY.definitions}
    for sample in upstream_manifests("propeller/samples-2026-04/*"):
        manifest = kinds[sample["kind"]].manifest(edge.kube.key("sample"), spec=sample["spec"])
        await edge.kube.client.apply(kinds[sample["kind"]], manifest, dry_run=True)

    await edge.kube.create(LEGACY.proplet, "barn", spec=legacy_proplet("device-1"))
    device = edge.connect(StockProplet(edge.broker, "device-1"))
    await device.boot()
    await edge.agent()
    await edge.task()
    await edge.kube.create(
        LEGACY.job, "old", spec={"name": "old", "tasks": [task_spec("a", inputs=[1, 2])]}
    )
    await device.report((await device.until_start())["id"], "3")
    assert (await edge.ended("old", LEGACY.job)).phase == "Completed"
    assert (await edge.ended("old-a", LEGACY.task)).assigned_proplet == "barn"
    assert (await edge.ended()).results == "42"

    current = LEGACY.federated_job
    alpha = Kind(f"{LEGACY.name}/v1alpha1", current.name, current.plural, current.model)
    spec = federated_spec(["barn"], 2, taskWasmImage=await edge.upload(guests.ADD))
    await edge.kube.create(alpha, "alpha", spec=spec)
    for count in (2, 3):
        await device.train(await device.until_start(count=count), lambda env: guest_json(w=[1]))
    status = await edge.ended("alpha", alpha)
    assert (status.phase, status.completed_rounds) == ("Completed", 2)
