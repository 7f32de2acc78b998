"""Finds a program on PATH or in our cache, or else fetches it from conda-forge."""

import platform
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from farshore.core.errors import FarshoreError, require_extra
from farshore.core.folders import cache_folder, locked

_KUBERNETES = "1.34.3"


@dataclass(frozen=True)
class Tool:
    name: str
    package: str
    version: str
    folder: str = "bin"
    debian_package: str = ""

    @property
    def prefix(self) -> Path:
        return cache_folder() / "tools" / f"{self.package}-{self.version}"

    def find(self) -> Path | None:
        if found := shutil.which(self.name):
            return Path(found).absolute()
        path = self.prefix / self.folder / self.name
        return path if (self.prefix / ".complete").exists() and path.exists() else None


ETCD = Tool("etcd", "etcd", "3.4.16", debian_package="etcd-server")
API_SERVER = Tool("kube-apiserver", "kubernetes-server", _KUBERNETES)
CONTROLLER_MANAGER = Tool("kube-controller-manager", "kubernetes-server", _KUBERNETES)
SCHEDULER = Tool("kube-scheduler", "kubernetes-server", _KUBERNETES)
KUBELET = Tool("kubelet", "kubernetes-server", _KUBERNETES)
KUBE_PROXY = Tool("kube-proxy", "kubernetes-server", _KUBERNETES)
COREDNS = Tool("coredns", "coredns", "1.8.4")
KUBECTL = Tool("kubectl", "kubernetes-client", _KUBERNETES)
MOSQUITTO = Tool("mosquitto", "mosquitto", "2.0.20", "sbin", debian_package="mosquitto")


async def provide(tools: Sequence[Tool]) -> dict[Tool, Path]:
    """Return where each tool is, after fetching those that are missing."""
    return {tool: tool.find() or await _fetch(tool) for tool in tools}


async def _fetch(tool: Tool) -> Path:
    require_extra("local", "rattler")
    from farshore.host.conda import install_package

    tool.prefix.parent.mkdir(parents=True, exist_ok=True)
    async with locked(tool.prefix.parent / ".lock"):
        if tool.find() is None:
            shutil.rmtree(tool.prefix, ignore_errors=True)  # An interrupted fetch leaves files.
            with tempfile.TemporaryDirectory(dir=tool.prefix.parent, prefix=".fetch-") as scratch:
                try:
                    await install_package(tool.package, tool.version, tool.prefix, Path(scratch))
                except Exception as error:  # rattler's errors have no common base.
                    raise _not_fetched(tool, error) from None
            (tool.prefix / ".complete").touch()
    if (path := tool.find()) is None:
        raise FarshoreError(f"the package {tool.package} holds no {tool.folder}/{tool.name}")
    return path


def _not_fetched(tool: Tool, error: Exception) -> FarshoreError:
    """Name the platform too: conda-forge lacks some versions for Arm, such as this etcd."""
    where = f"{platform.system()} on {platform.machine()}"
    install = f" On Debian or Ubuntu: apt-get install {tool.debian_package}"
    return FarshoreError(
        f"cannot fetch {tool.package} {tool.version} for {where} from conda-forge: {error}\n"
        f"Any {tool.name} on PATH is used in its place.{install if tool.debian_package else ''}"
    )
