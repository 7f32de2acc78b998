"""What a device is given when it joins: a Proplet, and the command that starts its agent."""

import base64
import re
import shlex
import ssl
from dataclasses import dataclass

from farshore.core.errors import FarshoreError
from farshore.domains.edge.api.group import CURRENT
from farshore.kube.client import Client
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key

_CERTIFICATE = re.compile(f"{ssl.PEM_HEADER}(.*?){ssl.PEM_FOOTER}", re.DOTALL)


@dataclass(frozen=True)
class Access:
    """How devices reach a broker."""

    address: str
    tenant: str
    channel: str
    authority: str = ""
    """The certificates to trust, in PEM."""
    has_acl: bool = True

    def flags(self, device: str) -> list[str]:
        return [
            f"--mqtt-address={self.address}",
            f"--tenant-id={self.tenant}",
            f"--channel-id={self.channel}",
            f"--entity-id={device}",
        ]

    def command(self, device: str, key: str) -> str:
        flags = [*self.flags(device), *["--topics=own"] * self.has_acl]
        if binary := b"".join(map(base64.b64decode, _CERTIFICATE.findall(self.authority))):
            flags.append(f"--mqtt-tls-ca-data={base64.b64encode(binary).decode()}")
        # The key goes into the environment, which `ps` doesn't show to the device's other users.
        return f"PROPLET_API_KEY={shlex.quote(key)} farshore agent {shlex.join(flags)}"


def check_device_name(name: str) -> None:
    if not re.fullmatch(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", name):
        raise FarshoreError(f"{name!r} cannot name a device: use a-z, 0-9 and inner dashes")


async def register(
    client: Client, key: Key, device_type: str, access: Access, password: str
) -> None:
    """Create a device's Proplet, and the Secret that holds its key."""
    await client.apply(SECRET, SECRET.manifest(key, stringData={"apiKey": password}))
    spec = {
        "type": "external",
        "external": {"deviceType": device_type, "capabilities": ["wasm", "wasmtime"]},
        "connectionConfig": {
            "tenantId": access.tenant,
            "channelId": access.channel,
            "entityId": key.name,
            "mqttAddress": access.address,
            "apiKeySecretRef": {"name": key.name, "key": "apiKey"},
        },
    }
    await client.apply(CURRENT.proplet, CURRENT.proplet.manifest(key, spec=spec))
