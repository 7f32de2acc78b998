"""The chart's broker: finding it, checking it, and changing the keys that it admits."""

import asyncio
import base64
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import msgspec

from farshore.core.errors import FarshoreError
from farshore.install.predecessors import Deployment
from farshore.kube.client import MERGE_PATCH, Client
from farshore.kube.errors import ApiError, Conflict
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key, Model
from farshore.kube.pods import POD, Pod
from farshore.kube.secrets import read_secret
from farshore.runtime.domain import CheckResult

_SETTINGS = "farshore/broker"
"""The chart describes the broker in this annotation of its Deployment."""
_REVISION = ".revision"
"""This entry of the keys' Secret changes with each write, and the broker's pod logs it."""
_INSTANCE, _COMPONENT = "app.kubernetes.io/instance", "app.kubernetes.io/component"
_PATIENCE_SECONDS = 150


class Settings(Model, frozen=True):
    address: str = ""
    """The address that devices use."""
    tenant_id: str = ""
    channel_id: str = ""
    operator: str = ""
    keys_secret: str = ""
    devices_secret: str = ""
    tls_secret: str = ""
    acl: bool = False


@dataclass(frozen=True)
class ChartBroker:
    deployment: Deployment
    settings: Settings

    @classmethod
    def beside(cls, operator: Deployment, deployments: Sequence[Deployment]) -> Self | None:
        """Return the broker that was installed with an operator, if there is one."""
        wanted = {_INSTANCE: operator.metadata.labels.get(_INSTANCE), _COMPONENT: "broker"}
        for each in deployments:
            labels = each.metadata.labels
            if each.namespace == operator.namespace and wanted.items() <= labels.items():
                text = each.metadata.annotations.get(_SETTINGS, "{}")
                return cls(each, msgspec.json.decode(text, type=Settings))
        return None

    def check(self) -> list[CheckResult]:
        name, findings = f"the broker {self.deployment.key}", []
        if not self.settings.tls_secret:
            message = f"{name} has a plain port, on which keys and models can be read"
            findings.append(CheckResult("warn", message, "Set the chart's mosquitto.tls."))
        if not self.settings.acl:
            message = f"{name} has shared topics, so any device can read and answer for another"
            advice = "Set the chart's mosquitto.acl, unless you have stock proplets."
            findings.append(CheckResult("warn", message, advice))
        return findings or [CheckResult("ok", f"{name} has TLS, and topics for each device")]

    async def authority(self, client: Client) -> str:
        """Return the certificate that devices should trust, in PEM. It is empty without TLS."""
        if not self.settings.tls_secret:
            return ""
        key = Key(self.deployment.namespace, self.settings.tls_secret)
        if "ca.crt" not in (values := await read_secret(client, key)):
            raise FarshoreError(f"the Secret {key} has no key ca.crt")
        return values["ca.crt"].decode()

    async def key_of(self, client: Client, device: str) -> str:
        """Return the key that the broker admits a device with, which is empty if there is none."""
        found: dict[str, bytes] = {}
        for name in filter(None, [self.settings.devices_secret, self._keys.name]):
            if await client.get(SECRET, key := Key(self.deployment.namespace, name)):
                found |= await read_secret(client, key)
        return found.get(device, b"").decode().strip("\r\n")

    async def set_key(self, client: Client, device: str, key: str) -> None:
        """Admit a device with this key alone, or with none if it is empty.

        This returns once the broker has read it. The entry overrides `mosquitto.devicesSecret`.
        """
        revision = secrets.token_hex(8)
        with suppress(Conflict):
            await client.create(SECRET, SECRET.manifest(self._keys))
        values = {device: key, _REVISION: revision}
        data = {name: base64.b64encode(text.encode()).decode() for name, text in values.items()}
        await _merge(client, SECRET.path(*self._keys), {"data": data})
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                while not await self._has_read(client):
                    await asyncio.sleep(1)
        except TimeoutError:
            raise FarshoreError(
                f"the change is stored in the Secret {self._keys}, but the broker has not read it "
                f"within {_PATIENCE_SECONDS} s. See whether {self.deployment.key} runs"
            ) from None

    @property
    def _keys(self) -> Key:
        if not self.settings.keys_secret:
            raise FarshoreError(f"the chart of {self.deployment.key} is too old; upgrade it first")
        return Key(self.deployment.namespace, self.settings.keys_secret)

    async def _has_read(self, client: Client) -> bool:
        """Compare with the Secret as it is now, since somebody else may have written after us."""
        revision = (await read_secret(client, self._keys))[_REVISION]
        selector = self.deployment.spec["selector"]["matchLabels"]
        labels = ",".join(f"{name}={value}" for name, value in selector.items())
        pods = await client.find(POD, self.deployment.namespace, labels=labels)
        running = [pod for pod in pods if pod.phase == "Running"]
        return bool(running) and all([await _has_logged(client, pod, revision) for pod in running])


async def _has_logged(client: Client, pod: Pod, revision: bytes) -> bool:
    query = {"container": "logins", "tailLines": "5"}
    with suppress(ApiError):  # The container may not have started.
        if revision in await client.transport.request("GET", POD.path(*pod.key, "log"), query):
            return True
    # The kubelet refreshes a Secret's files about once a minute, or when the pod changes.
    annotations = {"farshore/keys-wanted": secrets.token_hex(4)}
    await _merge(client, POD.path(*pod.key), {"metadata": {"annotations": annotations}})
    return False


async def _merge(client: Client, path: str, patch: object) -> None:
    await client.transport.request("PATCH", path, None, patch, MERGE_PATCH)
