"""A node's first process, run as a program in the node's folder.

It starts twice: on the host, to enter the node's namespaces, and then as process 1 inside them.
When that process ends, the kernel ends all the others, and with them every mount and link.
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import msgspec

from farshore.host.node import cgroups
from farshore.host.node.addresses import BRIDGE, HUB, PODS, SERVICES, Place

BOOT = (sys.executable, "-P", "-m", __name__)

FOLDER = Path("/run/node")
"""The node's folder as seen from inside the node. The path is short and has no spaces."""
LENT = Path("/run/lent")
"""Folders of the host that every container can read, each under its own path."""
LENT_IN_CONTAINERS = Path("/.host")
SOCKET = Path("/run/containerd/containerd.sock")
BASE_SPEC = Path("/run/base-spec.json")
LOADED = "loaded"
"""A file in the node's folder, made once the node has its images."""

# The kubelet sets these for the whole machine, unless it reads that they are set already.
_KERNEL_SETTINGS = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1_000_000,
    "kernel/keys/root_maxbytes": 25_000_000,
}


class BootConfig(msgspec.Struct):
    name: str
    place: Place
    hub_namespace: str
    cgroup: str
    programs: list[list[str]]
    """The programs to start once the images are loaded, so that no pod comes before its image."""


def _enter(folder: Path, orders: BootConfig) -> None:
    command = cgroups.enter_new(orders.cgroup, folder)
    command += ["unshare", "--net", "--mount", "--pid", "--uts", "--ipc", "--fork", "--kill-child"]
    os.execvp(command[0], [*command, *sys.orig_argv])


def _boot(folder: Path, orders: BootConfig) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Process 1 has no default handlers.
    os.umask(0o022)
    os.chdir(folder)
    _join_hub(orders.place, orders.hub_namespace)
    _mount_own_files()
    cgroups.mount_own()
    Path("/proc/sys/kernel/hostname").write_text(orders.name)
    _write_base_spec()

    children = [subprocess.Popen(["containerd", f"--config={FOLDER}/containerd.toml"])]
    while not (FOLDER / LOADED).exists() and children[0].poll() is None:
        time.sleep(0.02)
    if (FOLDER / LOADED).exists():
        children += map(subprocess.Popen, orders.programs)
        # Orphans fall to this process, and must be reaped too.
        while os.wait()[0] not in [child.pid for child in children]:
            pass
    ended = [str(child.args) for child in children if child.poll() is not None]
    sys.exit(f"The node stops, because this has ended: {', '.join(ended)}")


def _join_hub(place: Place, hub_namespace: str) -> None:
    in_hub = ["nsenter", f"--net={hub_namespace}"]
    # The kernel may not yet have removed the link from this node's last run.
    subprocess.run([*in_hub, "ip", "link", "delete", place.link], capture_output=True)
    here = f"""
        link set lo up
        link add eth0 type veth peer name {place.link} netns {hub_namespace}
        address add {place.address}/24 dev eth0
        link set eth0 up
        route add {PODS} via {HUB}
        route add {SERVICES} via {HUB}
    """
    there = f"""
        link set {place.link} master {BRIDGE} up
        route replace {place.pods} via {place.address}
        neighbour flush to {place.address}
    """
    for prefix, batch in ([], here), (in_hub, there):
        subprocess.run([*prefix, "ip", "-batch", "-"], input=batch, text=True, check=True)
    Path("/proc/sys/net/ipv4/ip_forward").write_text("1")


def _mount_own_files() -> None:
    """Cover all the places where the node's programs write, so that the host's stay untouched."""
    _mount("-t", "proc", "proc", "/proc")
    _mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", "/run")
    for folder in (FOLDER, LENT):
        folder.mkdir()
    _mount("--no-canonicalize", "--bind", ".", FOLDER)
    for name in ("lib", "log"):
        (FOLDER / "var" / name).mkdir(parents=True)
        _mount("--bind", FOLDER / "var" / name, f"/var/{name}")
    for name, value in _KERNEL_SETTINGS.items():
        stand_in = Path("/run", name.replace("/", "."))
        stand_in.write_text(f"{value}\n")
        _mount("--bind", stand_in, f"/proc/sys/{name}")
    # unshare has cut every mount's tie to the host's, so this shares them with pods alone.
    _mount("--make-rshared", "/")


def _write_base_spec() -> None:
    spec = msgspec.json.decode(subprocess.check_output(["ctr", "oci", "spec"]))
    del spec["process"]["rlimits"]  # They would allow a container only 1,024 open files.
    lent = {"source": str(LENT), "destination": str(LENT_IN_CONTAINERS), "type": "bind"}
    spec["mounts"].append(lent | {"options": ["rbind", "rprivate", "ro"]})
    BASE_SPEC.write_bytes(msgspec.json.encode(spec))


def _mount(*arguments: str | Path) -> None:
    subprocess.run(["mount", *arguments], check=True)


if __name__ == "__main__":
    _folder = Path(sys.argv[1])
    _orders = msgspec.json.decode((_folder / "orders.json").read_bytes(), type=BootConfig)
    try:
        (_boot if os.getpid() == 1 else _enter)(_folder, _orders)
    except (OSError, subprocess.CalledProcessError) as _error:
        sys.exit(f"The node cannot start: {_error}")
