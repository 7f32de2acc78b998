"""Brings the whole local cluster up, and takes it down."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import aiohttp

from farshore.apps.signing import own_public_key
from farshore.core.errors import FarshoreError, counted
from farshore.core.folders import locked, private_folder
from farshore.domains import DEFAULT_NAMES, load_domains
from farshore.host.node.requirements import require_node_support
from farshore.host.processes import Program, Supervisor, free_ports
from farshore.host.tools import (
    API_SERVER,
    CONTROLLER_MANAGER,
    ETCD,
    KUBECTL,
    MOSQUITTO,
    provide,
)
from farshore.install.enrolment import Access
from farshore.install.objects import cluster_role, cluster_role_binding, crds
from farshore.kube.client import Client
from farshore.kube.kinds import CLUSTER_ROLE, CLUSTER_ROLE_BINDING, CRD
from farshore.local.broker import Broker
from farshore.local.control_plane import ControlPlane
from farshore.local.fleet import (
    FARSHORE,
    OPERATOR,
    Fleet,
    check_not_ours,
    identity_flags,
    installer_variables,
)
from farshore.local.nodes import OPERATOR_FLAGS, Nodes, remove_nodes
from farshore.local.state import State
from farshore.runtime.domain import Domain

_PORTS = ("api", "broker", "probes", "metrics", "payloads")


async def up(
    folder: Path,
    agents: int | None,
    say: Callable[[str], None],
    node_venvs: Mapping[str, Path] | None = None,
    *,
    machines: bool = False,
    listen: str | None = None,
    trainer: str | None = None,
    data: Path | None = None,
) -> "LocalCluster":
    """Start whatever is not running. If that fails, stop all that this call started.

    Passing `node_venvs`, even an empty mapping, asks for a node. An argument that is None keeps
    its last value.
    """
    await provide([ETCD, API_SERVER, CONTROLLER_MANAGER, KUBECTL, MOSQUITTO])
    async with locked(_lock_file(folder)):
        cluster = LocalCluster(folder)
        if node_venvs is not None or machines:
            cluster.nodes.ask(node_venvs or {})
        agents = cluster.state.agents if agents is None else agents
        await cluster.fleet.ask(listen, trainer, data)
        cluster.fleet.check_data(agents, say)
        if machines and not cluster.state.machines:
            require_node_support()
            cluster.state.machines = True
            cluster.supervisor.stop(OPERATOR)  # The operator must restart, with one more domain.
        already = cluster.supervisor.running()
        try:
            await cluster.start(agents, say)
        except BaseException:
            cluster.supervisor.stop_all(sparing=already)
            raise
        return cluster


async def down(folder: Path) -> None:
    """Stop everything and delete the folder."""
    if not folder.exists():
        return
    async with locked(_lock_file(folder)):
        Supervisor(folder).stop_all()
        remove_nodes(Supervisor(folder))
        shutil.rmtree(folder, ignore_errors=True)


class LocalKeys:
    """The keys of the real devices on the local cluster's broker."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def check(self, device: str) -> None:
        check_not_ours(device)

    async def access(self) -> Access:
        return LocalCluster(self._folder).fleet.access()

    async def admits(self, device: str) -> bool:
        return device in State.load(self._folder).devices

    async def admit(self, device: str, *, renew: bool) -> str:
        return await self._set(device, is_admitted=True, renew=renew)

    async def expel(self, device: str) -> None:
        await self._set(device, is_admitted=False, renew=True)

    async def _set(self, device: str, **wanted: bool) -> str:
        async with locked(_lock_file(self._folder)):
            if OPERATOR not in Supervisor(self._folder).running():
                raise FarshoreError("the local cluster is not up; start it with --listen ADDRESS")
            return await LocalCluster(self._folder).fleet.set_login(device, **wanted)


def _lock_file(folder: Path) -> Path:
    folder.parent.mkdir(parents=True, exist_ok=True)
    return folder.with_name(f".{folder.name}.lock")


class LocalCluster:
    def __init__(self, folder: Path) -> None:
        self.folder = private_folder(folder)
        self.supervisor = Supervisor(folder)
        self.state = state = State.load(folder)
        if not self.supervisor.running():  # Its old ports may have been taken since.
            state.ports = dict(zip(_PORTS, free_ports(len(_PORTS)), strict=True))
            state.save(folder)
        self.control_plane = ControlPlane(self.supervisor, state.ports["api"])
        self.broker = Broker(self.supervisor, state.ports["broker"], state.secret, state.salts)
        self.nodes = Nodes(self.supervisor, self.control_plane, state)
        self.fleet = Fleet(self.supervisor, self.control_plane, self.broker, state)
        self.operator_kubeconfig = folder / "operator.kubeconfig"

    async def start(self, agents: int, say: Callable[[str], None]) -> None:
        say("Starting Kubernetes")
        await self.nodes.prepare()
        await self.start_kubernetes(self._domains())
        await self.nodes.start(say)
        say(f"Starting the broker, the operator and {counted(agents, 'agent')}")
        await self.fleet.start_broker(agents)
        self.supervisor.start(self._operator())
        await self.supervisor.until_ready(OPERATOR, self._operator_listens)
        await self.fleet.start_agents(agents)

    async def start_kubernetes(self, domains: Sequence[Domain[Any]]) -> None:
        """Start a control plane with the domains' CRDs, and an account with their RBAC rules."""
        await self.control_plane.start()
        user = f"farshore-{OPERATOR}"
        self.control_plane.write_kubeconfig(self.operator_kubeconfig, user)
        async with Client(self.control_plane.rest_config) as client:
            for crd in crds(domains):
                await client.apply(CRD, crd)
            await client.apply(CLUSTER_ROLE, cluster_role(user, domains))
            subject = {"kind": "User", "name": user}
            await client.apply(CLUSTER_ROLE_BINDING, cluster_role_binding(user, subject))
            for kind in (each.kind for domain in domains for each in domain.definitions):
                await self.supervisor.until_ready(API_SERVER.name, partial(client.serves, kind))
        await self.control_plane.start_controllers()

    def _domains(self) -> list[Domain[Any]]:
        return [
            *load_domains(DEFAULT_NAMES),
            *load_domains(["machines"] if self.state.machines else []),
        ]

    def _operator(self) -> Program:
        flags = [
            f"--kubeconfig={self.operator_kubeconfig}",
            f"--health-probe-bind-address=127.0.0.1:{self.state.ports['probes']}",
            f"--metrics-bind-address=127.0.0.1:{self.state.ports['metrics']}",
            f"--payload-bind-address=127.0.0.1:{self.state.ports['payloads']}",
            "--payload-store=payloads",
            "--status-leases",
            *identity_flags(OPERATOR, self.broker.address),
            *OPERATOR_FLAGS,
            f"--server-app-trust={own_public_key()}",
            f"--enable={','.join(domain.name for domain in self._domains())}",
        ]
        if self.state.machines:
            flags += [f"--local-machines={self.folder}", "--machine-controllers=farshore"]
        env = {"FARSHORE_API_KEY": self.broker.password(OPERATOR), **installer_variables()}
        return Program(OPERATOR, [*FARSHORE, "operator", *flags], env)

    async def _operator_listens(self) -> bool:
        """Whether it is ready and subscribed, so that an agent's first heartbeat will be heard."""
        probes, metrics = (f"http://127.0.0.1:{self.state.ports[n]}" for n in ("probes", "metrics"))
        try:
            async with aiohttp.ClientSession(raise_for_status=True) as session:
                await session.get(f"{probes}/readyz")
                text = await (await session.get(f"{metrics}/metrics")).text()
        except aiohttp.ClientError:
            return False
        return "\nfarshore_edge_broker_connected 1" in text
