"""How Flower's command lines and ports differ by version."""

import json
from dataclasses import dataclass

from . import orders
from .orders import CONTROL_PORT, EXECUTOR_PORT, FLEET_PORT, KEYS, LOOPBACK, NodeOrders

OLDEST = (1, 26)


@dataclass(frozen=True)
class Release:
    name: str

    def is_from(self, major: int, minor: int) -> bool:
        return tuple(map(int, self.name.split(".")[:2])) >= (major, minor)

    @property
    def http_executors(self) -> bool:
        return self.is_from(1, 35)

    @property
    def http_control(self) -> bool:
        return self.is_from(1, 37)

    @property
    def http_fleet(self) -> bool:
        """Whether the Fleet API uses HTTP. If so, one port serves all three APIs."""
        return self.is_from(1, 40)

    def control_port(self, executor_port: int) -> int:
        return executor_port if self.http_control else CONTROL_PORT

    def superlink(self) -> list[str]:
        command = [
            "flower-superlink",
            f"--ssl-ca-certfile={KEYS / orders.AUTHORITY}",
            f"--ssl-certfile={KEYS / orders.CERTIFICATE}",
            f"--ssl-keyfile={KEYS / orders.CERTIFICATE_KEY}",
            "--enable-supernode-auth",
            f"--database={orders.STATE / 'superlink.db'}",
        ]
        if self.http_executors:
            command += [f"--host={LOOPBACK}", f"--port={EXECUTOR_PORT}"]
        else:
            command.append(f"--serverappio-api-address={LOOPBACK}:{EXECUTOR_PORT}")
        if not self.http_control:
            command.append(f"--control-api-address={LOOPBACK}:{CONTROL_PORT}")
        if not self.http_fleet:
            command.append(f"--fleet-api-address=0.0.0.0:{FLEET_PORT}")
        if self.is_from(1, 32):  # The image is to supply what the app needs.
            command.append("--disable-runtime-dependency-installation")
        return command

    def supernode(self, given: NodeOrders) -> list[str]:
        config = " ".join(f"{key}={_toml(value)}" for key, value in given.config.items())
        command = [
            "flower-supernode",
            f"--superlink={given.superlink}",
            f"--root-certificates={KEYS / orders.AUTHORITY}",
            f"--auth-supernode-private-key={KEYS / orders.NODE_KEY}",
            f"--node-config={config}",
        ]
        if not self.http_executors:
            command.append(f"--clientappio-api-address={LOOPBACK}:9094")
        return command

    def incompatibility(self, server: "Release") -> str:
        """Say why a SuperNode of this release cannot join that SuperLink, if it cannot."""
        if self.http_fleet == server.http_fleet:
            return ""
        return (
            f"spec.client.image has Flower {self.name} and spec.server.image has {server.name}, "
            "but from 1.40 on nodes connect by HTTP, and before by gRPC"
        )


def _toml(value: str | int) -> str:
    # Flower ends a value at the first quote, escaped or not, before it reads it as TOML.
    return json.dumps(value, ensure_ascii=False).replace('\\"', "\\u0022")
