"""The local provider, whose instances are more nodes of the local cluster."""

import asyncio
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import msgspec

from farshore.core.errors import FarshoreError
from farshore.core.folders import locked
from farshore.domains.machines.api.machine import Machine
from farshore.domains.machines.plans.instances import Instance, InvalidConfiguration
from farshore.host.node.addresses import PLACES, Place
from farshore.host.node.blueprint import NodeConfig
from farshore.host.node.node import Node
from farshore.host.node.requirements import require_node_support
from farshore.host.processes import Supervisor
from farshore.kube.nodes import Address

KIND = "LocalMachineProviderConfig"
_SCHEME = "farshore-local://"


class _Config(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    kind: str
    api_version: str = ""
    max_pods: Annotated[int, msgspec.Meta(ge=1, le=250)] = 110


class LocalProvider:
    def __init__(self, folder: Path, limit: int) -> None:
        require_node_support()
        self._folder = folder = folder.absolute()
        self._limit = limit
        NodeConfig.load(folder)  # A wrong folder must fail the operator, and not a Machine.
        # Each node has its own supervisor, which treats the exit of any program as a failure.
        self._supervisors: dict[str, Supervisor] = defaultdict(lambda: Supervisor(folder))

    def serves(self, machine: Machine) -> bool:
        # Look by its ID too, or an edit of the spec would orphan the node.
        kind = (machine.spec.provider_spec.value or {}).get("kind")
        return kind == KIND or machine.provider_id.startswith(_SCHEME)

    async def find(self, machine: Machine) -> Instance | None:
        node = Node(Supervisor(self._folder), _node_name(machine))
        return _instance(node.name, place) if node.started and (place := node.place) else None

    async def create(self, machine: Machine) -> Instance:
        try:
            config = msgspec.convert(machine.spec.provider_spec.value, _Config)
        except msgspec.ValidationError as error:
            raise InvalidConfiguration(f"spec.providerSpec.value: {error}") from None
        name, blueprint = _node_name(machine), NodeConfig.load(self._folder)
        node = Node(self._supervisors[name], name)
        kubelet = {"providerID": _SCHEME + name, "maxPods": config.max_pods}
        async with locked(self._folder / "places.lock"):
            place = node.place or self._free_place()
            await node.start(
                place, blueprint.authority, blueprint.api_port, blueprint.images, kubelet
            )
        return _instance(name, place)

    async def delete(self, machine: Machine) -> None:
        name = _node_name(machine)
        # Hold the lock, so that its address is not reused while its link is being removed.
        async with locked(self._folder / "places.lock"):
            await asyncio.to_thread(Node(self._supervisors[name], name).remove)
        del self._supervisors[name]

    def _free_place(self) -> Place:
        first, *others = PLACES  # The first place belongs to the cluster's own node.
        taken = {node.place for node in Node.all(Supervisor(self._folder))} - {first, None}
        free = [place for place in others if place not in taken]
        if len(taken) >= self._limit or not free:
            raise FarshoreError(f"there are {len(taken)} local nodes; see --local-machine-limit")
        return free[0]


def _node_name(machine: Machine) -> str:
    """Return a name that fits the 64 characters of the kubelet certificate's common name."""
    return f"{machine.name[:40].replace('.', '-')}-{machine.uid[:8]}"


def _instance(name: str, place: Place) -> Instance:
    addresses = (Address("InternalIP", place.address), Address("Hostname", name))
    labels = {"machine.openshift.io/instance-type": "local"}
    return Instance(_SCHEME + name, "running", addresses, labels)
