"""Starts a node, gives it images, and removes it."""

import asyncio
import secrets
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import psutil

from farshore.core.errors import FarshoreError
from farshore.core.folders import private_folder, write_private
from farshore.host.certificates import Identity, issue
from farshore.host.kubeconfig import write_kubeconfig
from farshore.host.node import cgroups, configuration
from farshore.host.node.addresses import HUB, Place
from farshore.host.node.boot import BOOT, LENT, LOADED, SOCKET, BootConfig
from farshore.host.node.hub import Hub
from farshore.host.node.images import Image, pause_image
from farshore.host.processes import Program, Supervisor
from farshore.host.tools import KUBE_PROXY, KUBELET, provide

_LEND = 'mountpoint -q "$2" || { mkdir -p "$2" && mount --bind -o ro "$1" "$2"; }'


class Node:
    def __init__(self, supervisor: Supervisor, name: str) -> None:
        self.name = name
        self._supervisor = supervisor
        self._folder = supervisor.folder / "nodes" / name

    @classmethod
    def all(cls, supervisor: Supervisor) -> list["Node"]:
        """Return all nodes, including stopped ones that have not been removed."""
        return [cls(supervisor, path.name) for path in sorted(supervisor.folder.glob("nodes/*"))]

    @property
    def place(self) -> Place | None:
        """Return the node's place on the network, which it holds until it is removed."""
        try:
            orders = (self._folder / "orders.json").read_bytes()
        except FileNotFoundError:
            return None
        return msgspec.json.decode(orders, type=BootConfig).place

    @property
    def started(self) -> bool:
        """Whether `start` has finished, and it has not stopped since."""
        return (self._folder / LOADED).exists() and self._supervisor.process(self.name) is not None

    async def start(
        self,
        place: Place,
        authority: Identity,
        api_port: int,
        images: Sequence[Image] = (),
        kubelet: Mapping[str, object] | None = None,
    ) -> None:
        """Boot it unless it runs. It registers itself, and is Ready a few seconds later.

        `kubelet` has fields to add to the kubelet's configuration.
        """
        if self._supervisor.process(self.name) is None:
            await asyncio.to_thread(self.remove)
            private_folder(self._folder / "cni")
            self._write_credentials(place, authority, f"https://{HUB}:{api_port}")
            await self._write_orders(place, kubelet or {})
            self._supervisor.start(Program(self.name, [*BOOT, self._folder]))
        await self._supervisor.until_ready(self.name, self._takes_images)
        for image in (pause_image(), *images):
            await self.load(image)
        (self._folder / LOADED).touch()

    async def load(self, image: Image) -> None:
        for folder in sorted({each.resolve() for each in image.lent}):
            await self._run("sh", "-c", _LEND, "sh", folder, LENT / folder.relative_to("/"))
        await self._run("ctr", "--namespace=k8s.io", "images", "import", "-", given=image.archive())

    def remove(self) -> None:
        """End its pods at once, as a power cut would, and delete all its files."""
        self._supervisor.stop(self.name)
        cgroups.remove(self._folder)
        if place := self.place:
            Hub(self._supervisor).disconnect(place)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _write_credentials(self, place: Place, authority: Identity, server: str) -> None:
        folder, user = self._folder, f"system:node:{self.name}"
        write_private(folder / "ca.crt", authority.certificate)
        issue(authority, self.name, hosts=[place.address]).save(folder, "kubelet")
        write_kubeconfig(folder / "kubelet.kubeconfig", server, authority, user, ["system:nodes"])
        write_kubeconfig(folder / "proxy.kubeconfig", server, authority, "system:kube-proxy")

    async def _write_orders(self, place: Place, kubelet: Mapping[str, object]) -> None:
        tools = await provide([KUBELET, KUBE_PROXY])
        for name, text in configuration.files(place, kubelet).items():
            write_private(self._folder / name, text)
        orders = BootConfig(
            name=self.name,
            place=place,
            hub_namespace=str(Hub(self._supervisor).namespace),
            cgroup=f"farshore-{secrets.token_hex(6)}",
            programs=[
                [str(tools[KUBELET]), *configuration.kubelet_flags(place)],
                [str(tools[KUBE_PROXY]), *configuration.proxy_flags(place)],
            ],
        )
        write_private(self._folder / "orders.json", msgspec.json.encode(orders))

    def _first_process(self) -> int | None:
        try:
            outer = self._supervisor.process(self.name)
            return next((each.pid for each in outer.children()), None) if outer else None
        except psutil.Error:
            return None

    async def _takes_images(self) -> bool:
        # Until the node has covered /run, the socket there would be that of the host's containerd.
        pid = self._first_process()
        booted = pid is not None and (self._folder / "var").exists()
        return booted and Path(f"/proc/{pid}/root{SOCKET}").exists()

    async def _run(self, *command: str | Path, given: bytes = b"") -> None:
        if (pid := self._first_process()) is None:
            raise FarshoreError(f"{self.name} has stopped; see {self._supervisor.log(self.name)}")
        inside = ["nsenter", f"--target={pid}", "--mount", "--pid", "--net", *map(str, command)]
        done = await asyncio.to_thread(subprocess.run, inside, input=given, capture_output=True)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip()
            raise FarshoreError(f"cannot load an image into {self.name}: {cause}")
