"""TrainJob with the Kubeflow SDK and PyTorch, and MPI over SSH with Open MPI 5."""

import asyncio
import json
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from farshore.core.folders import cache_folder
from farshore.domains.training.api.runtime import CLUSTER_RUNTIME, RUNTIME
from farshore.domains.training.api.trainjob import TRAIN_JOB
from farshore.domains.training.plans.frameworks import MPI
from farshore.host.conda import install_package
from farshore.host.node.images import system_image
from farshore.kube.kinds import NAMESPACE
from farshore.kube.pods import POD
from tests.support.command import farshore
from tests.support.node import pod_log
from tests.support.training import job_spec, replicas
from tests.support.trainjob import MPI_V2, RESTRICTED, replicated, runtime_spec
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("training")

SCRIPTS = Path(__file__).with_name("scripts")
HOME = "/home/mpiuser"
RANKS = """
import ctypes, socket, sys
mpi = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
world, integer, add = (ctypes.byref(ctypes.c_char.in_dll(mpi, f"ompi_mpi_{name}"))
                       for name in ("comm_world", "int", "op_sum"))
rank, total = ctypes.c_int(), ctypes.c_int()
mpi.MPI_Init(None, None)
mpi.MPI_Comm_rank(world, ctypes.byref(rank))
mpi.MPI_Allreduce(ctypes.byref(ctypes.c_int(1)), ctypes.byref(total), 1, integer, add, world)
print(f"rank {rank.value} of {total.value} is on {socket.gethostname()}")
mpi.MPI_Finalize()
"""


async def test_the_trainer_sdk_trains_a_function_on_two_nodes(kube, local, venv, image):
    printed = await farshore("runtimes", f"--image=torch={await image('pytorch')}")
    for runtime in yaml.safe_load_all(printed.out):
        await kube.client.apply(CLUSTER_RUNTIME, runtime)
    script, kubeconfig = SCRIPTS / "trainer_sdk_session.py", local.control_plane.kubeconfig
    command = [venv("trainer-sdk"), script, kubeconfig, kube.namespace]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    for pod in await kube.list(POD) if done.returncode else ():
        print(f"--- {pod.name}\n{await pod_log(kube, pod.name)}")
    assert done.returncode == 0, done.stdout + done.stderr

    said = dict(line.split(": ", 1) for line in done.stdout.splitlines() if ": " in line)
    name = said.pop("name")
    assert said == {
        "runtimes": "['jax-distributed', 'torch-distributed', 'xgboost-distributed']",
        "first": "Running",
        # The ranks aim at 10 and at 20.
        "node-0": f"{name}-node-0-0 has the weight 15.000",
        "node-1": f"{name}-node-0-1 has the weight 15.000",
        "then": "Complete",
        "before": f"['{name}']",
        "after": "[]",
    }
    await eventually(lambda: kube.list(POD), lambda left: not left)


PROGRAMS = {
    "jax": """
import os, jax, numpy as np
names = "JAX_COORDINATOR_ADDRESS", "JAX_NUM_PROCESSES", "JAX_PROCESS_ID"
address, count, index = map(os.environ.get, names)
jax.distributed.initialize(address, int(count), int(index))
total = jax.pmap(lambda x: jax.lax.psum(x, "nodes"), "nodes")(np.full(1, int(index) + 1))
print("total", int(total[0]))
""",
    "xgboost": """
import os, numpy as np
from xgboost import collective, tracker
names = "DMLC_TRACKER_URI", "DMLC_TRACKER_PORT", "DMLC_NUM_WORKER", "DMLC_TASK_ID"
host, port, count, index = map(os.environ.get, names)
if index == "0":
    head = tracker.RabitTracker(int(count), "0.0.0.0", int(port))
    head.start()
given = {"dmlc_tracker_uri": host, "dmlc_tracker_port": int(port), "dmlc_task_id": index}
with collective.CommunicatorContext(**given):
    print("total", collective.allreduce(np.full(1, int(index) + 1), collective.Op.SUM)[0])
""",
}


@pytest.mark.parametrize("framework", PROGRAMS)
async def test_the_nodes_of_our_other_runtimes_add_up_their_numbers(kube, cli, image, framework):
    printed = await farshore("runtimes", f"--image={framework}={await image(framework)}")
    trainer = {"numNodes": 2, "command": ["python", "-c", PROGRAMS[framework]]}
    spec = {"runtimeRef": {"name": f"{framework}-distributed"}, "trainer": trainer}
    job = json.dumps(TRAIN_JOB.manifest(kube.key("j"), spec=spec))
    done = await cli("run", "-", stdin=f"{printed.out}---\n{job}".encode())
    assert done.code == 0, done.out + done.err
    for pod in "j-node-0-0", "j-node-0-1":
        assert "total 3\n" in await pod_log(kube, pod)


async def conda_package(name, version, scratch):
    prefix = cache_folder() / "test-tools" / f"{name}-{version}"
    if not (prefix / "installed").exists():
        await install_package(name, version, prefix, scratch)
        (prefix / "installed").touch()
    return prefix


@pytest.fixture
async def containers(local, kube, tmp_path):
    """The launcher's and the workers', for a namespace that admits only restricted pods."""
    mpi = await conda_package("openmpi", "5.0.11", tmp_path)
    ssh = await conda_package("openssh", "10.5p1", tmp_path)
    options = "-p 2222 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
    files = {
        "/etc/passwd": f"root:x:0:0::/root:/bin/sh\nmpiuser:x:1000:1000::{HOME}:/bin/sh\n",
        "/etc/sshd_config": f"Port 2222\nHostKey {HOME}/.ssh/id_rsa\nStrictModes no\nPidFile none\n",
        "/opt/bin/ssh": f'#!/bin/sh\nexec {ssh}/bin/ssh {options} "$@"\n',
    }
    base = system_image("localhost/open-mpi:5", ["sh"], [mpi, ssh])
    added = {Path(path): text.encode() for path, text in files.items()}
    image = replace(base, files=base.files | added, path=f"/opt/bin:{mpi}/bin:{base.path}")
    await local.nodes.first.load(image)
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    await kube.patch(NAMESPACE, kube.namespace, {"metadata": {"labels": labels}})

    common = {"image": image.name, "securityContext": RESTRICTED | {"runAsUser": 1000}}
    program = ["/usr/bin/python3", "-c", RANKS, f"{mpi}/lib/libmpi.so"]
    launcher = {"command": [f"{mpi}/bin/mpirun", "--bind-to", "none", *program]}
    worker = {
        "command": [f"{ssh}/bin/sshd", "-De", "-f", "/etc/sshd_config"],
        "readinessProbe": {"tcpSocket": {"port": 2222}, "periodSeconds": 1},
    }
    return common | launcher, common | worker


async def ranks_printed(cli, *manifests):
    text = "\n---\n".join(map(json.dumps, manifests))
    done = await cli("run", "-", stdin=text.encode())
    assert done.code == 0, done.out + done.err
    return sorted(line for line in done.out.splitlines() if line.startswith("rank "))


async def test_an_mpijob_runs_a_rank_in_each_pod_over_ssh(kube, cli, containers):
    launcher, worker = containers
    spec = job_spec(
        MPI,
        run={"backoffLimit": 2, "cleanPodPolicy": "Running"},
        Launcher=replicas(MPI, **launcher),
        Worker=replicas(MPI, 2, **worker),
        sshAuthMountPath=f"{HOME}/.ssh",
        launcherCreationPolicy="WaitForWorkersReady",
    )
    ranks = await ranks_printed(cli, MPI_V2.manifest(kube.key("j"), spec=spec))
    assert ranks == [f"rank {rank} of 2 is on j-worker-{rank}" for rank in range(2)]


async def test_a_v1_mpijob_runs_a_rank_in_each_pod_through_kubectl(kube, cli, containers):
    launcher, _ = containers
    workers = replicas(MPI, 2, **launcher | {"command": None})
    spec = job_spec(MPI, Launcher=replicas(MPI, **launcher), Worker=workers)
    ranks = await ranks_printed(cli, MPI.kind.manifest(kube.key("j"), spec=spec))
    assert ranks == [f"rank {rank} of 2 is on j-worker-{rank}" for rank in range(2)]


async def test_a_trainjob_runs_a_rank_in_each_pod_over_ssh(kube, cli, containers):
    launcher, worker = containers
    pod = {"securityContext": {"fsGroup": 1000}}  # The private key is for its group to read.
    runtime = runtime_spec(
        replicated("node", step=None, container=worker, pod=pod),
        replicated(
            "launcher", after={"node": "Ready"}, container=launcher, pod=pod, backoffLimit=2
        ),
        policy={"mpi": {"runLauncherAsNode": True, "sshAuthMountPath": f"{HOME}/.ssh"}},
        successPolicy={"operator": "All", "targetReplicatedJobs": ["launcher"]},
    )
    spec = {"runtimeRef": {"name": "r", "kind": RUNTIME.name}, "trainer": {"numNodes": 2}}
    ranks = await ranks_printed(
        cli,
        RUNTIME.manifest(kube.key("r"), spec=runtime),
        TRAIN_JOB.manifest(kube.key("j"), spec=spec),
    )
    assert sorted(line.split(" ", 2)[2] for line in ranks) == [
        "of 2 is on j-launcher-0-0",
        "of 2 is on j-node-0-0",
    ]
