"""Each MPI implementation over real SSH, in a namespace that admits only restricted pods."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from farshore.core.folders import cache_folder
from farshore.domains.training.api.runtime import RUNTIME
from farshore.domains.training.api.trainjob import TRAIN_JOB
from farshore.domains.training.plans.frameworks import MPI
from farshore.host.conda import install_package
from farshore.host.node.images import system_image
from farshore.kube.kinds import NAMESPACE
from tests.support.training import job_spec, replicas
from tests.support.trainjob import MPI_V2, RESTRICTED, replicated, runtime_spec

pytestmark = pytest.mark.usefixtures("training")

HOME = "/home/mpiuser"
PACKAGES = {
    "openmpi5": ("OpenMPI", "openmpi", "5.0.11"),
    "openmpi4": ("OpenMPI", "openmpi", "4.1.6"),
    "mpich": ("MPICH", "mpich", "5.0.2"),
    "intel": ("Intel", "impi_rt", "2021.17.0"),
}
RANKS = """
import ctypes, socket, sys
mpi = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
if hasattr(mpi, "ompi_mpi_int"):
    world, integer, add = (ctypes.byref(ctypes.c_char.in_dll(mpi, f"ompi_mpi_{name}"))
                           for name in ("comm_world", "int", "op_sum"))
else:  # The handles of MPICH, which Intel MPI shares.
    world, integer, add = 0x44000000, 0x4C000405, 0x58000003
rank, total = ctypes.c_int(), ctypes.c_int()
mpi.MPI_Init(None, None)
mpi.MPI_Comm_rank(world, ctypes.byref(rank))
mpi.MPI_Allreduce(ctypes.byref(ctypes.c_int(1)), ctypes.byref(total), 1, integer, add, world)
sys.stdout.write(f"rank {rank.value} of {total.value} is on {socket.gethostname()}\\n")
mpi.MPI_Finalize()
"""
# Intel MPI's workers look the launcher up only once. Its short name is in its own hosts file.
AFTER_DNS = """
import os, socket, subprocess, sys, time
while subprocess.run(["getent", "hosts", f"{socket.gethostname()}.j"]).returncode:
    time.sleep(0.2)
os.execv(sys.argv[1], sys.argv[1:])
"""


async def conda_package(name, version, scratch):
    prefix = cache_folder() / "test-tools" / f"{name}-{version}"
    if not (prefix / "installed").exists():
        await install_package(name, version, prefix, scratch)
        (prefix / "installed").touch()
    return prefix


@pytest.fixture
def package():
    return "openmpi5"


@pytest.fixture
async def containers(package, local, kube, tmp_path):
    """The launcher's and the workers'."""
    implementation, *release = PACKAGES[package]
    mpi = await conda_package(*release, tmp_path)
    ssh = await conda_package("openssh", "10.5p1", tmp_path)
    options = "-p 2222 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
    daemon = ["Port 2222", f"HostKey {HOME}/.ssh/id_rsa", "StrictModes no", "PidFile none"]
    files = {
        "/etc/passwd": f"root:x:0:0::/root:/bin/sh\nmpiuser:x:1000:1000::{HOME}:/bin/sh\n",
        "/etc/sshd_config": "\n".join(daemon),
        "/opt/bin/ssh": f'#!/bin/sh\nexec {ssh}/bin/ssh {options} "$@"\n',
    }
    base = system_image(f"localhost/{package}:ssh", ["sh"], [mpi, ssh])
    added = {Path(path): text.encode() for path, text in files.items()}
    image = replace(base, files=base.files | added, path=f"/opt/bin:{mpi}/bin:{base.path}")
    await local.nodes.first.load(image)
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    await kube.patch(NAMESPACE, kube.namespace, {"metadata": {"labels": labels}})

    common = {"image": image.name, "securityContext": RESTRICTED | {"runAsUser": 1000}}
    library = mpi / "lib" / ("libmpi.so" if implementation == "OpenMPI" else "libmpi.so.12")
    flags = ["--bind-to", "none"] if implementation == "OpenMPI" else []
    program = ["/usr/bin/python3", "-c", RANKS, str(library)]
    launcher = {"command": [f"{mpi}/bin/mpirun", *flags, *program]}
    if implementation == "Intel":
        launcher["command"] = ["/usr/bin/python3", "-c", AFTER_DNS, *launcher["command"]]
    worker = {
        "command": [f"{ssh}/bin/sshd", "-De", "-f", "/etc/sshd_config"],
        "readinessProbe": {"tcpSocket": {"port": 2222}, "periodSeconds": 1},
    }
    return common | launcher, common | worker


async def pods_of_ranks(cli, *manifests):
    text = "\n---\n".join(map(json.dumps, manifests))
    done = await cli("run", "-", stdin=text.encode())
    assert done.code == 0, done.out + done.err
    lines = sorted(line for line in done.out.splitlines() if line.startswith("rank "))
    ranks, pods = zip(*(line.split(" is on ") for line in lines), strict=True)
    assert ranks == ("rank 0 of 2", "rank 1 of 2")
    return sorted(pods)


@pytest.mark.parametrize("launcher_works", [False, True], ids=["apart", "launcher_works"])
@pytest.mark.parametrize("package", PACKAGES)
async def test_an_mpijob_runs_a_rank_in_each_pod(kube, cli, containers, package, launcher_works):
    launcher, worker = containers
    spec = job_spec(
        MPI,
        run={"backoffLimit": 3, "cleanPodPolicy": "Running"},
        Launcher=replicas(MPI, **launcher),
        Worker=replicas(MPI, 2 - launcher_works, **worker),
        mpiImplementation=PACKAGES[package][0],
        sshAuthMountPath=f"{HOME}/.ssh",
        launcherCreationPolicy="WaitForWorkersReady",
        runLauncherAsWorker=launcher_works,
    )
    pods = await pods_of_ranks(cli, MPI_V2.manifest(kube.key("j"), spec=spec))
    assert pods == sorted(["j-worker-0", "j-launcher" if launcher_works else "j-worker-1"])


async def test_a_v1_mpijob_runs_a_rank_in_each_pod_through_kubectl(kube, cli, containers):
    launcher, _ = containers
    workers = replicas(MPI, 2, **launcher | {"command": None})
    spec = job_spec(MPI, Launcher=replicas(MPI, **launcher), Worker=workers)
    pods = await pods_of_ranks(cli, MPI.kind.manifest(kube.key("j"), spec=spec))
    assert pods == ["j-worker-0", "j-worker-1"]


async def test_a_trainjob_runs_a_rank_in_each_pod(kube, cli, containers):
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
    pods = await pods_of_ranks(
        cli,
        RUNTIME.manifest(kube.key("r"), spec=runtime),
        TRAIN_JOB.manifest(kube.key("j"), spec=spec),
    )
    assert pods == ["j-launcher-0-0", "j-node-0-0"]
