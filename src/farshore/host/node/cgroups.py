"""A node's own control groups, under which its pods' nest."""

import errno
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from farshore.core.errors import FarshoreError

_ROOT = Path("/sys/fs/cgroup")
_RECORD = "cgroups"
_EXIT_SECONDS = 30


def enter_new(name: str, folder: Path) -> None:
    """Move this process into new groups, which are first recorded in `folder` for `remove`."""
    groups = [parent / name for parent in _parents()]
    (folder / _RECORD).write_text("".join(f"{group}\n" for group in groups))
    for group in groups:
        group.mkdir(exist_ok=True)
        for limit in ("cpuset.cpus", "cpuset.mems"):  # Version 1 starts these empty.
            if not _is_unified() and (group / limit).exists():
                (group / limit).write_text((group.parent / limit).read_text())
        (group / "cgroup.procs").write_text("0")


def mount_own() -> None:
    """In a new cgroup namespace: show its groups as the machine's only ones."""
    if _is_unified():
        # The kernel refuses to mount a file system on top of itself, so a layer goes between.
        _mount("tmpfs", _ROOT)
        _mount("cgroup2", _ROOT)
        # A group that hands controllers down may hold no process itself.
        (_ROOT / "init").mkdir()
        (_ROOT / "init/cgroup.procs").write_text("0")
        for controller in (_ROOT / "cgroup.controllers").read_text().split():
            (_ROOT / "cgroup.subtree_control").write_text(f"+{controller}")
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
