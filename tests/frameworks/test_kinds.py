"""The other kinds, each with a result that no pod could reach alone."""

import asyncio
import shutil
import subprocess
from pathlib import Path

import pytest

from farshore.domains.training.plans.frameworks import JAX, MPI, MXNet, TensorFlow
from farshore.kube.pods import POD
from farshore.local.nodes import FARSHORE_IMAGE
from tests.support.node import pod_log
from tests.support.training import job_spec, replicas, until_state
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("training")

SCRIPTS = Path(__file__).with_name("scripts")


async def run_to_success(kube, framework, **spec):
    await kube.create(framework.kind, "j", spec=job_spec(framework, **spec))
    try:
        await until_state(kube, framework.kind, "j", "Succeeded")
    finally:
        for pod in await kube.list(POD):
            if pod.phase != "Pending":
                print(f"--- {pod.name}\n{await pod_log(kube, pod.name)}")


@pytest.mark.parametrize(
    ("framework", "script", "helpers"),
    [
        pytest.param(TensorFlow, "tensorflow_mirrored.py", [], id="tensorflow"),
        pytest.param(MXNet, "mxnet_parameter_server.py", ["Scheduler", "Server"], id="mxnet"),
        pytest.param(JAX, "jax_data_parallel.py", [], id="jax"),
    ],
)
async def test_workers_that_aim_at_10_and_20_meet_at_15(kube, image, framework, script, helpers):
    command = ["python", "-c", (SCRIPTS / script).read_text()]
    container = {"image": await image(framework.framework), "command": command}
    counts = dict.fromkeys(helpers, 1) | {"Worker": 2}
    types = {role: replicas(framework, count, **container) for role, count in counts.items()}
    await run_to_success(kube, framework, run={"successPolicy": "AllWorkers"}, **types)
    for pod in "j-worker-0", "j-worker-1":
        assert "weight 15.00\n" in await pod_log(kube, pod)


async def test_mpirun_starts_a_rank_in_each_slot_of_each_worker(kube):
    assert shutil.which("mpirun"), "this needs Open MPI: apt-get install openmpi-bin"
    program = """
import ctypes, socket
mpi = ctypes.CDLL("libmpi.so.40", ctypes.RTLD_GLOBAL)
world, integer, add = (ctypes.byref(ctypes.c_char.in_dll(mpi, f"ompi_mpi_{name}"))
                       for name in ("comm_world", "int", "op_sum"))
rank, total = ctypes.c_int(), ctypes.c_int()
mpi.MPI_Init(None, None)
mpi.MPI_Comm_rank(world, ctypes.byref(rank))
mpi.MPI_Allreduce(ctypes.byref(rank), ctypes.byref(total), 1, integer, add, world)
print(f"rank {rank.value} on {socket.gethostname()} has {total.value}")
mpi.MPI_Finalize()
"""
    command = ["mpirun", "--allow-run-as-root", "--bind-to", "none", "python", "-c", program]
    launcher = replicas(MPI, image=FARSHORE_IMAGE, command=command)
    workers = replicas(MPI, 2, image=FARSHORE_IMAGE)
    await run_to_success(kube, MPI, Launcher=launcher, Worker=workers, slotsPerWorker=2)
    lines = (await pod_log(kube, "j-launcher")).splitlines()
    ranks = sorted(line for line in lines if line.startswith("rank"))
    assert ranks == [f"rank {rank} on j-worker-{rank // 2} has 6" for rank in range(4)]


async def test_the_kubeflow_sdk_runs_a_pytorch_function(kube, local, venv, image):
    arguments = local.control_plane.kubeconfig, kube.namespace, await image("pytorch")
    command = [venv("sdk"), SCRIPTS / "sdk_session.py", *arguments]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

    said = dict(line.split(": ", 1) for line in done.stdout.splitlines() if ": " in line)
    assert (said["succeeded"], said["pods"]) == ("True", "['sdk-master-0', 'sdk-worker-0']")
    assert "the ranks add up to 3" in said["logs"]
    assert "Created Pod: " in said["events"]
    assert (said["before"], said["after"]) == ("['sdk']", "[]")
    await eventually(lambda: kube.list(POD), lambda pods: pods == [])
