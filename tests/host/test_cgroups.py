"""A node's control groups follow the kernel's rules for version 2."""

import errno
import os
import secrets
import subprocess
import sys
from pathlib import Path

import pytest

from farshore.host.node import cgroups

ENTER = """
import os, sys
from pathlib import Path
from farshore.host.node import cgroups

root, name, folder = sys.argv[1:4]
cgroups._ROOT, cgroups._NEEDED = Path(root), ()
command = cgroups.enter_new(name, Path(folder))
os.execvp(command[0], [*command, "unshare", "--pid", "--fork", *sys.argv[4:]])
"""


def test_no_process_stays_in_the_group_that_hands_controllers_down(tmp_path):
    """On the real kernel, which has a version 2 hierarchy beside those of version 1 too."""
    places = (Path("/sys/fs/cgroup"), Path("/sys/fs/cgroup/unified"))
    root = next((each for each in places if (each / "cgroup.controllers").exists()), None)
    if root is None or not os.access(root, os.W_OK):
        pytest.skip("this needs root, and a cgroup v2 hierarchy")
    name = f"farshore-{secrets.token_hex(6)}"
    look = ["sh", "-c", 'wc -l < "$0"; grep ^0:: /proc/self/cgroup', root / name / "cgroup.procs"]
    try:
        seen = subprocess.check_output([sys.executable, "-c", ENTER, root, name, tmp_path, *look])
    finally:
        cgroups.remove(tmp_path)
    assert seen.split() == [b"0", b"0::/init"]
    assert not (root / name).exists()


@pytest.fixture
def root(tmp_path, monkeypatch):
    """Plain files, as a machine's root group has them."""
    (tmp_path / "cgroup.controllers").write_text("cpuset cpu io memory pids\n")
    (tmp_path / "cgroup.subtree_control").write_text("memory pids\n")
    monkeypatch.setattr(cgroups, "_ROOT", tmp_path)
    return tmp_path


def test_the_parent_hands_down_what_the_kubelet_needs(root):
    cgroups.enter_new("node", root)
    assert (root / "cgroup.subtree_control").read_text() == "+cpu +cpuset"


def test_a_parent_that_holds_processes_is_named_with_the_remedy(root, monkeypatch):
    def refuse(path, text):
        raise OSError(errno.EBUSY, "busy")

    monkeypatch.setattr(Path, "write_text", refuse)
    with pytest.raises(OSError, match=r"cannot enable cpu, cpuset in .*first move its processes"):
        cgroups.enter_new("node", root)
