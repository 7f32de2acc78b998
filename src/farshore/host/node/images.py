"""Container images made on this machine, for nodes that reach no registry.

The image of a Python environment holds no copy of it. It is a few symbolic links into folders that
the node lends to its containers, so it is made in an instant and is never out of date.
"""

import hashlib
import io
import json
import platform
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from farshore.core.errors import FarshoreError
from farshore.host.node.boot import LENT_IN_CONTAINERS

PAUSE = "localhost/pause:local"

_SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives")
_SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_ACCOUNTS = {
    Path("/etc/passwd"): b"root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/tmp:/bin/false\n",
    Path("/etc/group"): b"root:x:0:\nnogroup:x:65534:\n",
}
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
_ASK_FOLDERS = "import json, sys; print(json.dumps([sys.prefix, sys.base_prefix, *sys.path]))"


@dataclass(frozen=True)
class Image:
    name: str
    command: Sequence[str]
    path: str = _SYSTEM_PATH
    files: Mapping[Path, bytes] = field(default_factory=dict, repr=False)
    lent: Sequence[Path] = ()
    """Folders of the host, which the image shows read-only under the same paths."""

    def archive(self) -> bytes:
        """Return the image in the format of `docker save`."""
        links = {each: LENT_IN_CONTAINERS / each.resolve().relative_to("/") for each in self.lent}
        layer = _tar(self.files, links, [Path("/tmp"), Path("/root")])
        config = {
            "os": "linux",
            "architecture": _ARCHITECTURES.get(platform.machine(), platform.machine()),
            "config": {"Cmd": list(self.command), "Env": [f"PATH={self.path}"]},
            "rootfs": {
                "type": "layers",
                "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"],
            },
        }
        manifest = [{"Config": "config.json", "RepoTags": [self.name], "Layers": ["layer.tar"]}]
        parts = {
            Path("/layer.tar"): layer,
            Path("/config.json"): json.dumps(config).encode(),
            Path("/manifest.json"): json.dumps(manifest).encode(),
        }
        return _tar(parts, {}, [])


def pause_image() -> Image:
    """Build the pause image, which holds a pod's namespaces. It has copies and not links."""
    sleep = shutil.which("sleep") or "/bin/sleep"
    needs = subprocess.run(["ldd", sleep], capture_output=True, text=True).stdout
    paths = map(Path, [sleep, *re.findall(r"(/\S+) \(0x", needs)])
    return Image(PAUSE, [sleep, "infinity"], files={path: path.read_bytes() for path in paths})


def system_image(name: str, command: Sequence[str], folders: Iterable[Path] = ()) -> Image:
    """Build an image of the host's programs and libraries, and of `folders`."""
    return Image(name, command, files=_base_files(), lent=_with_system(folders))


def venv_image(name: str, python: Path) -> Image:
    """Build an image of a Python environment, with the source of its editable packages."""
    try:
        answer = subprocess.run([python, "-I", "-c", _ASK_FOLDERS], capture_output=True, check=True)
        folders = [Path(each) for each in json.loads(answer.stdout)]
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it fails to start"
        raise FarshoreError(
            f"{python.parents[1]} is not a working venv: {python}: {cause}"
        ) from None
    path = f"{python.parent}:{_SYSTEM_PATH}"
    lent = _with_system([python.parents[1], *folders, python.resolve().parent])
    return Image(name, ["python"], path, _base_files(), lent)


def _base_files() -> dict[Path, bytes]:
    libraries = Path("/etc/ld.so.cache")
    return _ACCOUNTS | ({libraries: libraries.read_bytes()} if libraries.exists() else {})


def _with_system(folders: Iterable[Path]) -> list[Path]:
    present = {each for each in (*map(Path, _SYSTEM_FOLDERS), *folders) if each.is_dir()}
    return sorted(each for each in present if present.isdisjoint(each.parents))


def _tar(files: Mapping[Path, bytes], links: Mapping[Path, Path], writable: list[Path]) -> bytes:
    above = {parent for path in (*files, *links) for parent in path.parents[:-1]}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path in sorted({*files, *links, *above, *writable}):
            entry = tarfile.TarInfo(str(path.relative_to("/")))
            entry.mode = 0o1777 if path in writable else 0o755
            if path in files:
                entry.size = len(files[path])
            elif path in links:
                entry.type, entry.linkname = tarfile.SYMTYPE, str(links[path])
            else:
                entry.type = tarfile.DIRTYPE
            archive.addfile(entry, io.BytesIO(files.get(path, b"")))
    return buffer.getvalue()
