"""`farshore up --node`, with a cluster of its own."""

import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from farshore.host.processes import Supervisor
from farshore.host.tools import KUBECTL
from tests.e2e.test_local_cluster import home, processes_in, reader  # noqa: F401
from tests.support.command import farshore
from tests.support.node import on_node, skip_without_node_support
from tests.support.waiting import eventually

pytestmark = on_node

MACHINE = """
ip -brief link; ip -4 route; iptables-save | grep -v '^[#:]'; cat /proc/self/mounts
cd /proc/sys; cat net/ipv4/ip_forward vm/overcommit_memory kernel/panic* kernel/keys/root_max*
ls -d /var/lib/kubelet /var/lib/cni /var/log/pods /opt/containerd /usr/libexec/kubernetes
"""


def machine():
    return subprocess.run(["sh", "-c", MACHINE], capture_output=True, text=True).stdout


@pytest.mark.timeout(400)
async def test_a_node_is_added_to_a_running_cluster_and_leaves_no_trace(home, reader, tmp_path):  # noqa: F811
    skip_without_node_support()
    command, folder = partial(farshore, XDG_STATE_HOME=home), home / "farshore/cluster"
    venv = tmp_path / "my venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    before = machine()

    def kubectl(*arguments):
        line = [KUBECTL.find(), f"--kubeconfig={folder}/kubeconfig", f"--cache-dir={tmp_path}"]
        return subprocess.run([*line, *arguments], capture_output=True, text=True).stdout

    assert (await command("up", "--agents=0")).code == 0
    kubectl("create", "configmap", "kept")
    done = await command("up", "--venv", f"mine={venv}")
    assert done.code == 0, done.err
    assert kubectl("get", "configmap", "kept", "-o=name") == "configmap/kept\n"

    script = "import sys, time; print(sys.prefix, flush=True); time.sleep(600)"
    kubectl("run", "idle", "--image=localhost/mine:venv", "--", "python", "-c", script)
    await eventually(lambda: kubectl("logs", "idle") == f"{venv}\n")
    assert kubectl("exec", "idle", "--", "hostname") == "idle\n"
    assert machine() == before

    Supervisor(folder).process("node-1").kill()
    shutil.rmtree(venv)
    done = await command("up")
    assert (done.code, "localhost/mine" in done.err) == (0, False), done.err
    kubectl("run", "next", "--image=localhost/farshore:venv", "--", "python", "-c", script)
    await eventually(lambda: kubectl("logs", "next") == f"{sys.prefix}\n")

    install = "apt-get install containerd containernetworking-plugins iproute2 iptables runc"
    assert (await reader.follow("docs/node.md", changes={install: ""})).endswith("\n42\n")
    assert len(re.findall(r"^node/\S+ +Ready", await reader.follow("docs/machines.md"), re.M)) == 3

    groups = [Path(line) for line in (folder / "nodes/node-1/cgroups").read_text().splitlines()]
    assert groups
    assert all(group.exists() for group in groups)
    inside = Supervisor(folder).process("node-1").children(recursive=True)
    assert {"kubelet", "containerd", "python"} <= {process.name() for process in inside}

    assert (await command("down")).code == 0
    assert not any(path.exists() for path in (folder, *groups))
    await eventually(lambda: not processes_in(home) and not any(p.is_running() for p in inside))
    assert machine() == before


async def test_a_venv_without_a_name_is_refused(home):  # noqa: F811
    done = await farshore("up", "--venv", ".venv", XDG_STATE_HOME=home)
    assert (done.code, "NAME=FOLDER" in done.err) == (2, True)
