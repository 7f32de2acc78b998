"""The network namespace that joins the nodes and the control plane.

It has no link to the host and no default route. Only the relayed ports lead in or out.
"""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from farshore.core.errors import FarshoreError
from farshore.host.node.addresses import BRIDGE, HUB, Place
from farshore.host.processes import Program, Supervisor, accepts
from farshore.host.relay import RELAY

_INSIDE, _OUTSIDE = "hub", "hub-relay"

# The path is relative, because a socket's must be short. The folder keeps other users out.
_API_SOCKET = "api.sock"

_SET_UP = f"""
ip link set lo up
ip link add {BRIDGE} address 02:00:00:00:00:01 type bridge
ip address add {HUB}/24 dev {BRIDGE}
ip link set {BRIDGE} up
echo 1 > /proc/sys/net/ipv4/ip_forward
exec "$@"
"""


class Hub:
    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._socket = supervisor.folder / _API_SOCKET

    @property
    def running(self) -> bool:
        return self._supervisor.process(_INSIDE) is not None

    @property
    def abandoned(self) -> bool:
        """Whether the hub has stopped, which leaves the programs inside it unreachable."""
        return self._socket.exists() and not self.running

    @property
    def namespace(self) -> Path:
        if (process := self._supervisor.process(_INSIDE)) is None:
            raise FarshoreError("the nodes' network has stopped; `farshore up` starts it")
        return Path(f"/proc/{process.pid}/ns/net")

    def inside(self, command: Sequence[str | Path]) -> list[str | Path]:
        return ["nsenter", f"--net={self.namespace}", *command]

    async def start(self, api_port: int, host_ports: Mapping[int, int]) -> None:
        """Start the hub. The host can reach `api_port`, and the hub can reach `host_ports`."""
        api = f"127.0.0.1:{api_port}"
        inner, outer = [], []
        for hub_port, host_port in host_ports.items():
            inner += [f"{HUB}:{hub_port}", f"host-{hub_port}.sock"]
            outer += [f"host-{hub_port}.sock", f"127.0.0.1:{host_port}"]
        set_up = ["unshare", "--net", "sh", "-ec", _SET_UP, "sh"]
        self._supervisor.start(Program(_INSIDE, [*set_up, *RELAY, *inner, _API_SOCKET, api]))
        self._supervisor.start(Program(_OUTSIDE, [*RELAY, *outer, api, _API_SOCKET]))

        async def ready() -> bool:
            return self._socket.exists() and await accepts(api_port)

        await self._supervisor.until_ready(_INSIDE, ready)

    def disconnect(self, place: Place) -> None:
        """Remove a stopped node's route, and its link, which the kernel would keep for a while."""
        if self.running:
            batch = f"route delete {place.pods}\nlink delete {place.link}\n".encode()
            command = self.inside(["ip", "-force", "-batch", "-"])
            subprocess.run(command, input=batch, capture_output=True)

    def stop(self) -> None:
        self._supervisor.stop(_OUTSIDE, _INSIDE)
        self._socket.unlink(missing_ok=True)
