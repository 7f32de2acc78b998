"""A node's own control groups, under which its pods' nest.

Version 2 has two rules that shape this. A group has only the controllers that its parent hands
down in `cgroup.subtree_control`. And a group that hands any down may hold no process itself, unless
it is the machine's root.
"""

import errno
import subprocess
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from farshore.core.errors import FarshoreError

_ROOT = Path("/sys/fs/cgroup")
_RECORD = "cgroups"
_EXIT_SECONDS = 30
_NEEDED = ("cpu", "cpuset", "memory", "pids")


def enter_new(name: str, folder: Path) -> list[str]:
    """Move this process into new groups, which are first recorded in `folder` for `remove`.

    Return the start of a command line that runs a program with them as its cgroup namespace.
    """
    if _is_unified():
        _hand_down(_ROOT, _NEEDED)
    groups = [parent / name for parent in _parents()]
    (folder / _RECORD).write_text("".join(f"{group}\n" for group in groups))
    for group in groups:
        group.mkdir(exist_ok=True)
        for limit in ("cpuset.cpus", "cpuset.mems"):  # Version 1 starts these empty.
            if not _is_unified() and (group / limit).exists():
                (group / limit).write_text((group.parent / limit).read_text())
        (group / "cgroup.procs").write_text("0")
    if not _is_unified():
        return ["unshare", "--cgroup"]
    # The namespace's root is the group that the process is in when it is made. The process then
    # moves on to a leaf before it forks, since from inside the node it could not be moved.
    (leaf := groups[0] / "init").mkdir(exist_ok=True)
    move = 'echo 0 > "$0" && exec "$@"'
    return ["unshare", "--cgroup", "sh", "-c", move, str(leaf / "cgroup.procs")]


def mount_own() -> None:
    """In a new cgroup namespace: show its groups as the machine's only ones."""
    if _is_unified():
        # The kernel refuses to mount a file system on top of itself, so a layer goes between.
        _mount("tmpfs", _ROOT)
        _mount("cgroup2", _ROOT)
        _hand_down(_ROOT, (_ROOT / "cgroup.controllers").read_text().split())
        return
    hierarchies = _hierarchies()
    _mount("tmpfs", _ROOT)
    for controllers, (point, _) in hierarchies.items():
        point.mkdir()
        _mount("cgroup" if controllers else "cgroup2", point, controllers)


def remove(folder: Path) -> None:
    """Remove the recorded groups, waiting for the last processes in them to end."""
    record = folder / _RECORD
    deadline = time.monotonic() + _EXIT_SECONDS
    with suppress(FileNotFoundError):
        for line in record.read_text().splitlines():
            while not _remove_tree(Path(line)):
                if time.monotonic() > deadline:
                    raise FarshoreError(f"processes still run in the control group {line}")
                time.sleep(0.05)
        record.unlink()


def _hand_down(group: Path, controllers: Iterable[str]) -> None:
    available = (group / "cgroup.controllers").read_text().split()
    control = group / "cgroup.subtree_control"
    missing = set(controllers).intersection(available).difference(control.read_text().split())
    try:
        if missing:
            control.write_text(" ".join(f"+{each}" for each in sorted(missing)))
    except OSError as error:
        busy = ". In a container, first move its processes into a group below that one"
        hint = busy if error.errno == errno.EBUSY else ""
        message = f"cannot enable {', '.join(sorted(missing))} in {control}: {error.strerror}{hint}"
        raise OSError(message) from None


def _remove_tree(group: Path) -> bool:
    try:
        for child in group.iterdir():
            if child.is_dir():
                _remove_tree(child)
        group.rmdir()
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.EBUSY):
            raise
    return not group.exists()


def _is_unified() -> bool:
    return (_ROOT / "cgroup.controllers").exists()


def _parents() -> list[Path]:
    if _is_unified():
        return [_ROOT]  # Our own group has processes, so it could hand down no controller.
    return [point / own.lstrip("/") for point, own in _hierarchies().values()]


def _hierarchies() -> dict[str, tuple[Path, str]]:
    """Return where each hierarchy is mounted and this process's group in it, by controllers."""
    mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
    found = {}
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, own = line.split(":", 2)
        for _, point, kind, options, *_ in mounts:
            named = set(controllers.split(",")) <= set(options.split(","))
            if Path(point).parent == _ROOT and (named if controllers else kind == "cgroup2"):
                found[controllers] = Path(point), own
    return found


def _mount(kind: str, point: Path, options: str = "") -> None:
    subprocess.run(["mount", "-t", kind, "-o", options or "rw", kind, point], check=True)
