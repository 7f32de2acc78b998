"""What `farshore up --node` adds: a node, the scheduler, DNS, volumes, images and the broker."""

import re
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from farshore.core.errors import FarshoreError
from farshore.core.folders import write_private
from farshore.host.node.addresses import HUB, Place
from farshore.host.node.blueprint import NodeConfig
from farshore.host.node.hub import Hub
from farshore.host.node.images import Image, system_image, venv_image
from farshore.host.node.node import Node
from farshore.host.node.requirements import require_node_support
from farshore.host.processes import Program, Supervisor
from farshore.host.tools import (
    API_SERVER,
    CONTROLLER_MANAGER,
    COREDNS,
    KUBECTL,
    SCHEDULER,
    provide,
)
from farshore.kube.client import Client
from farshore.kube.kinds import ENDPOINT_SLICE, NAMESPACE, SERVICE
from farshore.kube.nodes import NODE
from farshore.kube.objects import Key
from farshore.local.control_plane import ControlPlane
from farshore.local.state import State
from farshore.local.volumes import PROVISIONER, publish_class

NODE_NAME = "node-1"
BROKER = Key("farshore", "mqtt")
BROKER_PORT = 1883
PAYLOADS, PAYLOADS_PORT = Key("farshore", "payloads"), 8082
BROKER_IN_PODS = f"tcp://{BROKER.name}.{BROKER.namespace}.svc:{BROKER_PORT}"


def image_name(venv: str) -> str:
    """Return an image's name. Its tag is not `latest`, which a kubelet would try to pull."""
    return f"localhost/{venv}:venv"


FARSHORE_IMAGE = image_name("farshore")
_KUBECTL_IMAGE = "localhost/kubectl-delivery:local"

OPERATOR_FLAGS = (
    f"--pytorch-init-container-image={FARSHORE_IMAGE}",
    f"--mpi-kubectl-delivery-image={_KUBECTL_IMAGE}",
    f"--payload-pod-url=http://{PAYLOADS.name}.{PAYLOADS.namespace}.svc:{PAYLOADS_PORT}",
)
"""The operator's own helper containers must do without a registry too."""

_COREFILE = f"""
.:53 {{
    bind {HUB}
    errors
    kubernetes cluster.local in-addr.arpa {{
        kubeconfig kubeconfig farshore
        pods insecure
        ttl 1
    }}
}}
"""


class Nodes:
    """A local cluster's nodes. It does nothing if the cluster was never asked for one."""

    def __init__(self, supervisor: Supervisor, control_plane: ControlPlane, state: State) -> None:
        self._supervisor = supervisor
        self._control_plane = control_plane
        self._state = state
        # A venv that has been deleted since must not stand in the way for ever.
        state.venvs = {name: path for name, path in state.venvs.items() if Path(path).exists()}
        self._hub = Hub(supervisor)
        self._images: list[Image] = []
        self.first = Node(supervisor, NODE_NAME)

    def ask(self, venvs: Mapping[str, Path]) -> None:
        """Have a node from now on, with an image of each of these environments."""
        for name in venvs:
            if not re.fullmatch(r"[a-z0-9]+([._-][a-z0-9]+)*", name):
                raise FarshoreError(f"{name!r} cannot name an image: use a-z, 0-9 and inner dashes")
        self._state.node = True
        self._state.venvs |= {name: str(path.resolve()) for name, path in venvs.items()}

    async def prepare(self) -> None:
        """Start the hub. The control plane then starts inside it, so that it reaches nodes."""
        if self._state.node:
            require_node_support()
            await provide([SCHEDULER, COREDNS])
            self._images = await self.images()
        if self._hub.abandoned or (self._state.node and not self._hub.running):
            remove_nodes(self._supervisor)
            self._supervisor.stop(COREDNS.name, SCHEDULER.name, CONTROLLER_MANAGER.name)
            self._supervisor.stop(API_SERVER.name)
            self._hub.stop()
        if self._state.node:
            ports = self._state.ports
            relayed = {BROKER_PORT: ports["broker"], PAYLOADS_PORT: ports["payloads"]}
            await self._hub.start(ports["api"], relayed)

    async def start(self, say: Callable[[str], None]) -> None:
        if not self._state.node:
            return
        say("Starting the node")
        tools = await provide([SCHEDULER, COREDNS])
        write_private(self._supervisor.folder / "Corefile", _COREFILE)
        flags = {
            SCHEDULER: ["--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false"],
            COREDNS: ["-conf=Corefile"],
        }
        for tool, path in tools.items():
            self._supervisor.start(Program(tool.name, self._hub.inside([path, *flags[tool]])))
        self._supervisor.start(Program("volumes", PROVISIONER))
        authority = self._control_plane.authority
        NodeConfig(authority, self._state.ports["api"], self._images).save(self._supervisor.folder)
        await self.first.start(Place(1), authority, self._state.ports["api"], self._images)
        async with Client(self._control_plane.rest_config) as client:
            await _publish(client, BROKER, BROKER_PORT)
            await _publish(client, PAYLOADS, PAYLOADS_PORT)
            await publish_class(client)
            await self._supervisor.until_ready(NODE_NAME, partial(_takes_pods, client))
        self._state.save(self._supervisor.folder)
        say(f"Its images: {', '.join(map(image_name, ['farshore', *self._state.venvs]))}")

    async def images(self) -> list[Image]:
        kubectl = (await provide([KUBECTL]))[KUBECTL].resolve()
        deliver = ["sh", "-c", 'cp "$0" "$TARGET_DIR/kubectl"', str(kubectl)]
        return [
            system_image(_KUBECTL_IMAGE, deliver, [kubectl.parent]),
            venv_image(FARSHORE_IMAGE, Path(sys.executable)),
            *(
                venv_image(image_name(name), Path(folder, "bin/python"))
                for name, folder in self._state.venvs.items()
            ),
        ]


def remove_nodes(supervisor: Supervisor) -> None:
    for node in Node.all(supervisor):
        node.remove()


async def _publish(client: Client, key: Key, port: int) -> None:
    """Create a Service for a port of the host, whose one endpoint is the hub's end of the relay."""
    ports = [{"name": key.name, "port": port}]
    await client.apply(NAMESPACE, NAMESPACE.manifest(Key("", key.namespace)))
    await client.apply(SERVICE, SERVICE.manifest(key, spec={"ports": ports}))
    endpoints = ENDPOINT_SLICE.manifest(
        key,
        metadata={"labels": {"kubernetes.io/service-name": key.name}},
        addressType="IPv4",
        ports=ports,
        endpoints=[{"addresses": [HUB], "conditions": {"ready": True}}],
    )
    await client.apply(ENDPOINT_SLICE, endpoints)


async def _takes_pods(client: Client) -> bool:
    node = await client.get(NODE, Key("", NODE_NAME))
    if node is None or not node.status.having("Ready"):
        return False
    lagging = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
    return not any(taint.key in lagging for taint in node.spec.taints)
