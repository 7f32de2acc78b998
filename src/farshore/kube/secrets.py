"""Reads a Secret's values, and the kubeconfig that one may hold."""

from farshore.kube.client import Client
from farshore.kube.config import RestConfig, read_self_contained
from farshore.kube.errors import ApiError, ConfigError, NotFound
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key, Object

KUBECONFIG_ENTRIES = ("value", "value.yaml", "kubeconfig")
"""Where Cluster API, Flux and Open Cluster Management put a kubeconfig."""


class _Secret(Object, frozen=True):
    data: dict[str, bytes] = {}


_WITH_VALUES = SECRET.read_as(_Secret)


async def read_secret(client: Client, key: Key) -> dict[str, bytes]:
    """Read a Secret from the server, since a cache would hold every Secret in the cluster."""
    secret = await client.get(_WITH_VALUES, key)
    if secret is None:
        raise ConfigError(f"the Secret {key} does not exist")
    return secret.data


async def config_from_secret(client: Client, key: Key, entry: str = "") -> RestConfig:
    """Read the self-contained kubeconfig under `entry`, or else under one of the usual names."""
    values = await read_secret(client, key)
    entries = [entry] if entry else KUBECONFIG_ENTRIES
    for name in entries:
        if name in values:
            return read_self_contained(values[name], f"Secret {key}")
    raise ConfigError(f"the Secret {key} has no key {' or '.join(entries)}")


def may_quote_values(refusal: ApiError) -> bool:
    """Whether an error may quote the object. Any may, except RBAC refusals and NotFound."""
    is_about_rights = "is forbidden: " in str(refusal) and "denied" not in str(refusal)
    return not (is_about_rights or isinstance(refusal, NotFound))
