"""The example's machine set, with real nodes."""

import subprocess
from pathlib import Path

import psutil
import pytest
import yaml

from farshore.domains.machines.api.health_check import HEALTH_CHECK
from farshore.domains.machines.api.machine import MACHINE
from farshore.domains.machines.api.machine_set import MACHINE_SET
from farshore.domains.training.plans.frameworks import JAX
from farshore.host.node.hub import Hub
from farshore.host.node.node import Node
from farshore.kube.nodes import NODE
from farshore.kube.objects import Kind, Object
from farshore.kube.pods import POD
from farshore.local.nodes import FARSHORE_IMAGE, NODE_NAME
from tests.domains.machines.world import LABELS
from tests.support.command import Commands
from tests.support.manual import ROOT
from tests.support.node import local, on_node  # noqa: F401
from tests.support.training import job_spec, replicas, until_state
from tests.support.waiting import eventually

pytestmark = on_node

EXAMPLE = ROOT / "examples/machines/workers.yaml"
BUDGET = Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", Object)
ON_WORKERS = {"nodeSelector": {"node-role.kubernetes.io/worker": ""}}


@pytest.fixture
def domain():
    return None


@pytest.fixture
async def added(local, kube, operator, supervisor):  # noqa: F811
    """Lists the nodes that the test has added, and removes what a failure leaves of them."""

    def added():
        return [node for node in Node.all(local.supervisor) if node.name != NODE_NAME]

    yield added
    supervisor.stop("operator")
    for node in added():
        node.remove()
        if await kube.get(NODE, node.name):
            await kube.delete(NODE, node.name)


def networks(cluster):
    commands = (["ip", "-brief", "link"], ["ip", "route"])
    hub = Hub(cluster.supervisor)
    return [subprocess.check_output(each) for c in commands for each in (c, hub.inside(c))]


@pytest.mark.timeout(400)
async def test_a_set_grows_heals_under_a_job_and_shrinks_to_nothing(
    local,  # noqa: F811
    kube,
    operator,
    added,
    tmp_path,
):
    async def until_ready():
        await kube.until(MACHINE_SET, "workers", lambda each: each.status.ready_replicas == 2)

    def remember():
        for node in added():
            if first := local.supervisor.process(node.name):
                processes.extend([first, *first.children(recursive=True)])
                groups.extend(
                    (local.folder / "nodes" / node.name / "cgroups").read_text().splitlines()
                )

    before, processes, groups = (networks(local), psutil.disk_partitions(all=True)), [], []
    await operator.start(
        "--enable=machines,training", f"--local-machines={local.folder}", "--instance-grace=2s"
    )
    misspelt = {"providerSpec": {"value": {"kind": "LocalMachineProviderConfig", "maxPod": 1}}}
    await kube.create(MACHINE, "broken", metadata={"labels": LABELS}, spec=misspelt)
    assert "maxPod" in (await kube.until_phase(MACHINE, "broken", "Failed")).status.error_message
    await kube.delete(MACHINE, "broken")

    group, check = yaml.safe_load_all(EXAMPLE.read_text())
    await kube.create(MACHINE_SET, "workers", spec=group["spec"])
    await kube.create(HEALTH_CHECK, "workers", spec=check["spec"])
    await eventually(lambda: [each for each in added() if local.supervisor.process(each.name)])
    operator.kill()  # In the middle of the first creation.
    await operator.start()
    await until_ready()
    assert len(added()) == 2

    script = "until test -e /signals/finish; do sleep 0.2; done"
    mounts = [{"name": "signals", "mountPath": "/signals"}]
    worker = replicas(JAX, image=FARSHORE_IMAGE, command=["sh", "-c", script], volumeMounts=mounts)
    volumes = [{"name": "signals", "hostPath": {"path": str(tmp_path)}}]
    worker["template"]["spec"] |= ON_WORKERS | {"volumes": volumes}
    await kube.create(JAX.kind, "j", spec=job_spec(JAX, Worker=worker))
    await until_state(kube, JAX.kind, "j", "Running")
    victim = (await kube.raw(POD, "j-worker-0"))["spec"]["nodeName"]
    remember()
    local.supervisor.process(victim).kill()
    await kube.until_gone(NODE, victim)
    (tmp_path / "finish").touch()
    await until_state(kube, JAX.kind, "j", "Succeeded")
    await until_ready()
    assert "MachineDeleted" in dict(await kube.events("workers"))
    assert len({node.name for node in added()} - {victim}) == len(added()) == 2

    idle = {"name": "main", "image": FARSHORE_IMAGE, "command": ["sleep", "600"]}
    spec = ON_WORKERS | {"containers": [idle], "terminationGracePeriodSeconds": 1}
    await kube.create(POD, "guarded", metadata={"labels": {"a": "b"}}, spec=spec)
    await kube.create(
        BUDGET, "all", spec={"minAvailable": 1, "selector": {"matchLabels": {"a": "b"}}}
    )
    await kube.until(POD, "guarded", lambda pod: pod.phase == "Running")
    remember()
    await kube.patch(MACHINE_SET, "workers", {"spec": {"replicas": 0}}, "scale")
    (held,) = await eventually(lambda: kube.list(MACHINE), lambda found: len(found) == 1)
    refusal = await kube.until_reason(MACHINE, held.name, "Drained", "DrainError")
    assert f"{kube.namespace}/guarded" in refusal.message
    assert not (await kube.get(POD, "guarded")).deleting
    path, cause, advice = await Commands(local, kube).why("machineset/workers")
    assert path == [
        *("machineset/workers", f"machine/{held.name}", f"node/{held.status.node_ref.name}"),
        *("pod/guarded", "poddisruptionbudget/all"),
    ]
    assert cause.startswith(f"The drain is blocked. Cannot evict {kube.namespace}/guarded")
    assert "disruption budget" in advice

    await kube.delete(BUDGET, "all")
    await kube.until_gone(MACHINE, held.name)
    assert await kube.get(POD, "guarded") is None
    assert ([node.name for node in await kube.list(NODE)], added()) == ([NODE_NAME], [])
    assert groups
    assert not [group for group in groups if Path(group).exists()]
    await eventually(lambda: not [each for each in processes if each.is_running()])
    assert (networks(local), psutil.disk_partitions(all=True)) == before
