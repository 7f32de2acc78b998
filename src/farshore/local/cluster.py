"""Bringing the whole local cluster up, and taking it down."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import aiohttp

from farshore.domains import default_domains
from farshore.edge.api.group import CURRENT
from farshore.edge.api.proplet import PropletPhase
from farshore.folders import private_folder
from farshore.host.processes import Program, Supervisor, free_ports
from farshore.host.tools import (
    API_SERVER,
    CONTROLLER_MANAGER,
    ETCD,
    KUBECTL,
    MOSQUITTO,
    locked,
    provide,
)
from farshore.install.objects import cluster_role, cluster_role_binding, crds
from farshore.kube.client import Client
from farshore.kube.kinds import CLUSTER_ROLE, CLUSTER_ROLE_BINDING, CRD, SECRET
from farshore.kube.objects import Key, Kind, Object
from farshore.local.broker import Broker
from farshore.local.control_plane import ControlPlane
from farshore.local.nodes import OPERATOR_FLAGS, Nodes, remove_nodes
from farshore.local.state import State
from farshore.runtime.domain import Domain

OPERATOR = "operator"
TENANT = CHANNEL = "local"
NAMESPACE = "default"

FARSHORE = (sys.executable, "-P", "-m", "farshore")

_PORTS = ("api", "broker", "probes", "metrics")
_GUEST_SETTINGS = ("TIME_LIMIT", "MEMORY_LIMIT", "OUTPUT_LIMIT", "WORKERS", "DIRS")


async def up(
    folder: Path,
    agents: int | None,
    say: Callable[[str], None],
    node_venvs: Mapping[str, Path] | None = None,
) -> "LocalCluster":
    """Start whatever is not running. If that fails, stop all that this call started.

    Any `node_venvs`, even none, ask for a node.
    """
    await provide([ETCD, API_SERVER, CONTROLLER_MANAGER, KUBECTL, MOSQUITTO])
    async with locked(_lock_file(folder)):
        cluster = LocalCluster(folder)
        if node_venvs is not None:
            cluster.nodes.ask(node_venvs)
        already = cluster.supervisor.running()
        try:
            await cluster.start(cluster.state.agents if agents is None else agents, say)
        except BaseException:
            cluster.supervisor.stop_all(sparing=already)
            raise
        return cluster


async def down(folder: Path) -> bool:
    """Stop everything and delete the folder. Returns whether there was anything."""
    if not folder.exists():
        return False
    async with locked(_lock_file(folder)):
        Supervisor(folder).stop_all()
        remove_nodes(Supervisor(folder))
        shutil.rmtree(folder, ignore_errors=True)
    return True


def _lock_file(folder: Path) -> Path:
    folder.parent.mkdir(parents=True, exist_ok=True)
    return folder.with_name(f".{folder.name}.lock")


class LocalCluster:
    def __init__(self, folder: Path) -> None:
        self.folder = private_folder(folder)
        self.supervisor = Supervisor(folder)
        self.state = state = State.load(folder)
        if not self.supervisor.running():  # Then the old ports may have been taken since.
            state.ports = dict(zip(_PORTS, free_ports(len(_PORTS)), strict=True))
            state.save(folder)
        self.control_plane = ControlPlane(self.supervisor, state.ports["api"])
        self.broker = Broker(self.supervisor, state.ports["broker"], state.secret)
        self.nodes = Nodes(self.supervisor, self.control_plane, state)
        self.operator_kubeconfig = folder / "operator.kubeconfig"

    async def start(self, agents: int, say: Callable[[str], None]) -> None:
        names = [_agent_name(number) for number in range(agents)]
        say("Starting Kubernetes")
        await self.nodes.prepare()
        await self.start_kubernetes(default_domains())
        await self.nodes.start(say)
        say(f"Starting the broker, the operator and {agents} agent{'s' * (agents != 1)}")
        await self.broker.start([OPERATOR, *names])
        self.supervisor.start(self._operator())
        await self.supervisor.until_ready(OPERATOR, self._operator_listens)

        async with Client(self.control_plane.access) as client:
            for number in range(agents, self.state.agents):
                await self._remove_agent(client, _agent_name(number))
            self.state.agents = agents
            self.state.save(self.folder)
            for name in names:
                await self._register(client, name)
                self.supervisor.start(self._agent(name))
            for name in names:
                await self.supervisor.until_ready(name, partial(self._is_running, client, name))

    async def start_kubernetes(self, domains: Sequence[Domain[Any]]) -> None:
        """A control plane with the domains' CRDs, and an account with just the domains' rights."""
        await self.control_plane.start()
        user = f"farshore-{OPERATOR}"
        self.control_plane.write_kubeconfig(self.operator_kubeconfig, user)
        async with Client(self.control_plane.access) as client:
            for crd in crds(domains):
                await client.apply(CRD, crd)
            await client.apply(CLUSTER_ROLE, cluster_role(user, domains))
            subject = {"kind": "User", "name": user}
            await client.apply(CLUSTER_ROLE_BINDING, cluster_role_binding(user, subject))
            for kind in (each.kind for domain in domains for each in domain.definitions):
                await self.supervisor.until_ready(API_SERVER.name, partial(_served, client, kind))
        await self.control_plane.start_controllers()

    def _operator(self) -> Program:
        flags = [
            f"--kubeconfig={self.operator_kubeconfig}",
            f"--health-probe-bind-address=127.0.0.1:{self.state.ports['probes']}",
            f"--metrics-bind-address=127.0.0.1:{self.state.ports['metrics']}",
            f"--mqtt-address={self.broker.address}",
            f"--tenant-id={TENANT}",
            f"--channel-id={CHANNEL}",
            f"--entity-id={OPERATOR}",
            *OPERATOR_FLAGS,
        ]
        env = {"FARSHORE_API_KEY": self.broker.password(OPERATOR)}
        return Program(OPERATOR, [*FARSHORE, "operator", *flags], env)

    def _agent(self, name: str) -> Program:
        flags = [
            f"--mqtt-address={self.broker.address}",
            f"--tenant-id={TENANT}",
            f"--channel-id={CHANNEL}",
            f"--entity-id={name}",
            "--state-dir=agents",
        ]
        variables = [f"PROPLET_{setting}" for setting in _GUEST_SETTINGS]
        env = {
            "PROPLET_API_KEY": self.broker.password(name),
            # On a laptop, quick news matters more than traffic.
            "PROPLET_LIVELINESS_INTERVAL": "2s",
            "PROPLET_TIME_LIMIT": "1m",
            **{variable: os.environ[variable] for variable in variables if variable in os.environ},
        }
        return Program(name, [*FARSHORE, "agent", *flags], env)

    async def _register(self, client: Client, name: str) -> None:
        key = Key(NAMESPACE, name)
        secret = SECRET.manifest(key, stringData={"apiKey": self.broker.password(name)})
        await client.apply(SECRET, secret)
        spec = {
            "type": "external",
            "external": {"deviceType": "local", "capabilities": ["wasm", "wasmtime"]},
            "connectionConfig": {
                "tenantId": TENANT,
                "channelId": CHANNEL,
                "entityId": name,
                "mqttAddress": self.broker.address,
                "apiKeySecretRef": {"name": name, "key": "apiKey"},
            },
        }
        await client.apply(CURRENT.proplet, CURRENT.proplet.manifest(key, spec=spec))

    async def _remove_agent(self, client: Client, name: str) -> None:
        self.supervisor.stop(name)
        kinds: list[Kind[Object]] = [CURRENT.proplet, SECRET]
        for kind in kinds:
            if found := await client.get(kind, Key(NAMESPACE, name)):
                await client.delete(kind, found)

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

    async def _is_running(self, client: Client, name: str) -> bool:
        """A stored Running may date from before the agent's restart, so look for its login too."""
        proplet = await client.get(CURRENT.proplet, Key(NAMESPACE, name))
        process = self.supervisor.process(name)
        if not (proplet and process and proplet.status.phase is PropletPhase.RUNNING):
            return False
        return bool(process.net_connections("tcp"))


def _agent_name(number: int) -> str:
    return f"agent-{number + 1}"


async def _served(client: Client, kind: Kind[Object]) -> bool:
    return await client.discover(kind.api_version, kind.name) is not None
