"""The caches of Machines and Nodes that the controllers share, and who may act on them."""

from collections.abc import Iterable, Sequence
from typing import Any

from farshore.domains.machines.api.builtin import DEPLOYMENT, POD
from farshore.domains.machines.api.machine import MACHINE, Machine
from farshore.domains.machines.plans.claims import Responsibility, claimed_by, is_ours, reserved
from farshore.domains.machines.plans.link import Match, find_node, is_linked
from farshore.domains.machines.plans.operand.objects import LABELS
from farshore.domains.machines.settings import MachinesSettings
from farshore.kube.nodes import NODE, Node
from farshore.kube.objects import Key, Object
from farshore.runtime.cache import Cache
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Trigger, watching


class MachineCaches:
    def __init__(self, cluster: Cluster, settings: MachinesSettings) -> None:
        self.machines = cluster.cache(MACHINE)
        self.nodes = cluster.cache(NODE)
        self._settings = settings
        # Watch pods too, since old ones run on for a while after their Deployment changes.
        self._deployments = cluster.cache(DEPLOYMENT, LABELS)
        self._pods = cluster.cache(POD, LABELS)
        self._machines_by_key = self.machines.index(_link_keys)
        self._nodes_by_key = self.nodes.index(_link_keys)

    def is_ours(self, duty: Responsibility, obj: Object) -> bool:
        claims = list(reserved(self._settings))
        for part in self._deployments:
            claims += claimed_by(part.spec["template"]["spec"], part.namespace, self._settings)
        for pod in self._pods:
            claims += claimed_by(pod.spec, pod.namespace, self._settings)
        return is_ours(duty, obj.namespace, claims)

    def match(self, machine: Machine) -> Match:
        nodes = {n.uid: n for clue in _link_keys(machine) for n in self._nodes_by_key[clue]}
        rivals = [each for node in nodes.values() for each in self._near(node)]
        return find_node(machine, list(nodes.values()), rivals)

    def nodes_of(self, machines: Sequence[Machine]) -> dict[str, Node]:
        return {
            each.name: node
            for each in machines
            if (ref := each.status.node_ref)
            and (node := self.nodes.get(Key("", ref.name)))
            and is_linked(each, node)
        }

    def machine_triggers(self) -> list[Trigger[Any]]:
        """Return the triggers for a controller of Machines."""

        def near(obj: Machine | Node) -> list[Key]:
            return [each.key for each in self._near(obj)]

        handovers = self._ownership_changes(self.machines)
        return [watching(self.nodes, near), watching(self.machines, near), *handovers]

    def group_triggers(self, groups: Cache[Any]) -> list[Trigger[Any]]:
        """Return the triggers for a controller of objects that select Machines."""

        def beside(machine: Machine) -> list[Key]:
            return [each.key for each in groups.in_namespace(machine.namespace)]

        def around(node: Node) -> Iterable[Key]:
            return (key for each in self._near(node) for key in beside(each))

        return [
            watching(self.machines, beside),
            watching(self.nodes, around),
            *self._ownership_changes(groups),
        ]

    def _ownership_changes(self, objects: Cache[Any]) -> list[Trigger[Any]]:
        def everything(_: Object) -> list[Key]:
            return [each.key for each in objects]

        return [watching(self._deployments, everything), watching(self._pods, everything)]

    def _near(self, obj: Machine | Node) -> list[Machine]:
        return [each for clue in _link_keys(obj) for each in self._machines_by_key[clue]]


def _link_keys(obj: Machine | Node) -> list[tuple[str, str]]:
    """Return every index key that could link a Machine to a Node."""
    named = obj if isinstance(obj, Node) else obj.status.node_ref
    clues = {"id": obj.provider_id, "ip": obj.internal_ip, "name": named.name if named else ""}
    return [clue for clue in clues.items() if clue[1]]
