"""`farshore run` and the operator with a real kubelet, and no framework."""

import json

import pytest

from farshore.domains.training.plans.frameworks import JAX, PyTorch
from farshore.kube.pods import POD
from farshore.local.nodes import FARSHORE_IMAGE, OPERATOR_FLAGS
from tests.support.command import farshore
from tests.support.node import local, on_node, pod_log  # noqa: F401
from tests.support.training import job_spec, replicas, until_state

pytestmark = on_node

MEET = """
import os, socket, time
address = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
if os.environ["RANK"] == "0":
    print("listening \\x1b[2J[bold]")
    print("heard", socket.create_server(address).accept()[0].recv(9).decode())
else:
    while (peer := socket.socket()).connect_ex(address):
        time.sleep(0.1)
    peer.sendall(os.environ["GREETING"].encode())
"""


@pytest.fixture
async def run(local, kube, operator):  # noqa: F811
    await operator.start("--enable=training", *OPERATOR_FLAGS)

    async def run(framework, **spec):
        manifest = framework.kind.manifest(kube.key("j"), spec=job_spec(framework, **spec))
        kubeconfig = local.control_plane.kubeconfig
        return await farshore(
            "run", "-", stdin=json.dumps(manifest).encode(), KUBECONFIG=kubeconfig
        )

    return run


async def test_ranks_find_each_other_and_run_prints_the_log_of_the_first(run):
    env = [{"name": "GREETING", "value": "rank $(RANK)"}]
    rank = replicas(PyTorch, image=FARSHORE_IMAGE, command=["python", "-c", MEET], env=env)
    done = await run(PyTorch, Master=rank, Worker=rank)
    assert done.code == 0, done.err
    lines = done.out.splitlines()
    assert [lines.count(each) for each in (r"listening \x1b[2J[bold]", "heard rank 1")] == [1, 1]
    assert lines[-1] == "j Succeeded"


async def test_run_fails_with_the_cause(run):
    worker = replicas(JAX, image=FARSHORE_IMAGE, command=["sh", "-c", "echo no data >&2; exit 3"])
    done = await run(JAX, Worker=worker)
    assert (done.code, "no data\n" in done.out) == (1, True)
    assert "j-worker-0 failed: container jax exited with code 3" in done.err


async def test_a_drained_pod_that_exits_cleanly_is_replaced_and_a_deadline_stops_it(kube, run):
    script = "trap 'exit 0' TERM; echo working; sleep 600 & wait"
    worker = replicas(JAX, image=FARSHORE_IMAGE, command=["sh", "-c", script])
    await kube.create(JAX.kind, "j", spec=job_spec(JAX, Worker=worker))
    await until_state(kube, JAX.kind, "j", "Running")
    first = await kube.get(POD, "j-worker-0")
    await kube.delete(POD, "j-worker-0")
    await kube.until(POD, "j-worker-0", lambda pod: pod.uid != first.uid and pod.phase == "Running")

    policy = {"activeDeadlineSeconds": 1, "cleanPodPolicy": "None"}
    await kube.patch(JAX.kind, "j", {"spec": {"runPolicy": policy}})
    status = (await until_state(kube, JAX.kind, "j", "Failed")).status
    assert (status.failure_cause, status.restart_count) == ("DeadlineExceeded", 0)
    await kube.until(POD, "j-worker-0", lambda pod: pod.ended)
    assert await pod_log(kube, "j-worker-0") == "working\n"
