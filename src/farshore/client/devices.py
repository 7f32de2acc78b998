"""Adds devices, and changes or revokes their keys, on whichever broker a cluster has."""

import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from farshore.core.errors import FarshoreError, require_extra
from farshore.domains.edge.api.group import CURRENT
from farshore.domains.edge.api.proplet import KEY_ROTATED, Proplet
from farshore.install.broker import ChartBroker
from farshore.install.enrolment import Access, check_device_name, register
from farshore.install.predecessors import DEPLOYMENT, installed_operator
from farshore.kube.client import MERGE_PATCH, Client
from farshore.kube.config import read_kubeconfig
from farshore.kube.errors import Forbidden
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key, Manifest
from farshore.local.state import State, cluster_folder

_EXPELLED = "It is off the broker, and its key will never work again."


class _Broker(Protocol):
    def check(self, device: str) -> None:
        """Refuse a login that is not a real device's."""

    async def access(self) -> Access: ...

    async def admits(self, device: str) -> bool: ...

    async def admit(self, device: str, *, renew: bool) -> str:
        """Return the device's key, which is a new one if it has none or with `renew`."""

    async def expel(self, device: str) -> None: ...


class _OfChart:
    def __init__(self, client: Client, broker: ChartBroker) -> None:
        self._client, self._broker = client, broker

    def check(self, device: str) -> None:
        if device == self._broker.settings.operator:
            raise FarshoreError(f"{device} is the operator's own login")

    async def access(self) -> Access:
        given, authority = self._broker.settings, await self._broker.authority(self._client)
        return Access(given.address, given.tenant_id, given.channel_id, authority, given.acl)

    async def admits(self, device: str) -> bool:
        return bool(await self._broker.key_of(self._client, device))

    async def admit(self, device: str, *, renew: bool) -> str:
        key = "" if renew else await self._broker.key_of(self._client, device)
        await self._broker.set_key(self._client, device, key := key or secrets.token_hex(32))
        return key

    async def expel(self, device: str) -> None:
        await self._broker.set_key(self._client, device, "")


def listening_local_cluster() -> Path | None:
    """Return the local cluster's kubeconfig, if that has been opened to devices."""
    return cluster_folder() / "kubeconfig" if State.load(cluster_folder()).listen else None


async def add(name: str, client: Client) -> str:
    """Return the command that joins the device. One that has a key and a Proplet keeps the key."""
    check_device_name(name)
    if (broker := await _broker_of(client)) is None:
        raise FarshoreError(
            "this cluster has no broker of the chart's. Give the device a new password on your own "
            "broker, and then a Proplet without spec.revoked"
        )
    broker.check(name)
    access, key = await broker.access(), Key(client.rest_config.namespace, name)
    proplets = await client.find(CURRENT.proplet)
    for other in proplets:
        if (other.key == key) != (other.device == name) and (
            other.key == key or other.spec.revoked
        ):
            raise FarshoreError(
                f"the Proplet {other.key} is in the way, with the entityId {other.device}"
            )
    old = next((each for each in proplets if each.key == key), None)
    is_in_use = any(each.device == name and not each.spec.revoked for each in proplets)
    password = await broker.admit(name, renew=not is_in_use or bool(old and old.spec.revoked))
    if old:
        await _store(client, old, password)
        connection = {"mqttAddress": access.address}
        await _patch(client, old, {"spec": {"revoked": None, "connectionConfig": connection}})
    else:
        await register(client, key, "remote", access, password)
    return access.command(name, password)


async def rotate(name: str, client: Client) -> str:
    """Return the device's new command. Its tasks are held before its old key stops working."""
    proplet, broker = await _proplet(client, name), await _broker_of(client)
    if proplet.spec.revoked:
        raise FarshoreError(f"{name} is revoked; `farshore device add {name}` gives it a new key")
    if broker is None:
        raise FarshoreError(
            f"this cluster has no broker of the chart's. Change the password of {proplet.device} "
            f"on your own broker, after setting the Proplet's annotation {KEY_ROTATED} to the time"
        )
    broker.check(proplet.device)
    access, now = await broker.access(), datetime.now(UTC).isoformat(timespec="seconds")
    await _patch(client, proplet, {"metadata": {"annotations": {KEY_ROTATED: now}}})
    password = await broker.admit(proplet.device, renew=True)
    await _store(client, proplet, password)
    return access.command(proplet.device, password)


async def revoke(name: str, client: Client) -> str:
    """Return what was done, and what remains to be done."""
    if await client.get(CURRENT.proplet, Key(client.rest_config.namespace, name)) is None:
        broker = await _broker_of(client)
        if broker and await broker.admits(name):
            broker.check(name)
            await broker.expel(name)
            return f"{name} has no Proplet here. {_EXPELLED}"
    proplet = await _proplet(client, name)
    revocation = {"spec": {"revoked": True}}
    try:
        broker = await _broker_of(client)
    except Forbidden as error:
        await _patch(client, proplet, revocation)
        raise FarshoreError(
            f"the operator now ignores {name}, but its key works: {error}"
        ) from None
    if broker:
        broker.check(proplet.device)
    await _patch(client, proplet, revocation)
    if broker:
        await broker.expel(proplet.device)
        return f"{name} is revoked. {_EXPELLED}"
    return (
        f"The operator now ignores {name}, but the broker is your own. There, delete the login "
        f"{proplet.device} and end its connection. Until then it can read what that login may, "
        "and on shared topics it can pose as another device."
    )


async def _broker_of(client: Client) -> _Broker | None:
    local = cluster_folder() / "kubeconfig"
    if local.exists() and read_kubeconfig([local]).server == client.rest_config.server:
        require_extra("local", "cryptography", "wasmtime")
        from farshore.local.cluster import LocalKeys

        return LocalKeys(cluster_folder())
    deployments = await client.find(DEPLOYMENT)
    operator = installed_operator(deployments, client.rest_config.namespace)
    broker = ChartBroker.beside(operator, deployments) if operator else None
    return _OfChart(client, broker) if broker else None


async def _proplet(client: Client, name: str) -> Proplet:
    key = Key(client.rest_config.namespace, name)
    if (proplet := await client.get(CURRENT.proplet, key)) is None:
        raise FarshoreError(f"there is no Proplet {name} in the namespace {key.namespace}")
    return proplet


async def _patch(client: Client, proplet: Proplet, patch: Manifest) -> None:
    """Patch with no precondition, since the operator may be writing the Proplet's status."""
    path, strict = CURRENT.proplet.path(*proplet.key), {"fieldValidation": "Strict"}
    await client.transport.request("PATCH", path, strict, patch, MERGE_PATCH)


async def _store(client: Client, proplet: Proplet, password: str) -> None:
    """Put a key where the Proplet says that its key is."""
    config = proplet.spec.connection_config
    if ref := config.api_key_secret_ref:
        secret = SECRET.manifest(Key(proplet.namespace, ref.name), stringData={ref.key: password})
        await client.apply(SECRET, secret, manager=f"farshore-key-{ref.key}"[:128])
    elif config.api_key:
        await _patch(client, proplet, {"spec": {"connectionConfig": {"apiKey": password}}})
