"""The addresses inside a cluster with nodes. The host cannot see them, so nothing clashes."""

from dataclasses import dataclass

HUB = "10.200.0.1"
BRIDGE = "hub"
PODS = "10.244.0.0/16"
SERVICES = "10.96.0.0/16"
API_SERVICE = "10.96.0.1"


@dataclass(frozen=True)
class Place:
    """Where a node is on the hub's network."""

    number: int

    @property
    def address(self) -> str:
        return f"10.200.0.{self.number + 1}"

    @property
    def pods(self) -> str:
        return f"10.244.{self.number}.0/24"

    @property
    def link(self) -> str:
        return f"node{self.number}"


PLACES = tuple(map(Place, range(1, 254)))
