import json

import pytest

from farshore.kube.client import Client
from farshore.kube.config import read_self_contained
from farshore.kube.errors import ConfigError
from farshore.kube.kinds import SECRET
from farshore.kube.secrets import config_from_secret


def kubeconfig(user=None, cluster=None):
    return json.dumps(
        {
            "clusters": [{"name": "c", "cluster": {"server": "127.0.0.1:1"} | (cluster or {})}],
            "users": [{"name": "u", "user": user or {}}],
            "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
            "current-context": "x",
        }
    ).encode()


OUTSIDE = {
    "exec": kubeconfig({"exec": {"apiVersion": "v1", "command": "true"}}),
    "auth-provider": kubeconfig({"auth-provider": {"name": "oidc"}}),
    "tokenFile": kubeconfig({"tokenFile": "token"}),
    "client-certificate": kubeconfig({"client-certificate": "a.crt"}),
    "client-key": kubeconfig({"client-key": "a.key"}),
    "certificate-authority": kubeconfig(cluster={"certificate-authority": "ca.crt"}),
}


@pytest.mark.parametrize("field", OUTSIDE)
def test_a_tenants_kubeconfig_may_not_reach_outside_itself(field):
    with pytest.raises(ConfigError, match=f"Secret a/b: the kubeconfig uses {field}, but"):
        read_self_contained(OUTSIDE[field], "Secret a/b")


def test_aliases_that_multiply_are_refused():
    levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12)]
    with pytest.raises(ConfigError, match="its aliases expand to too much"):
        read_self_contained("\n".join(["a0: &a0 x", *levels]).encode(), "Secret a/b")


async def test_a_kubeconfig_in_a_secret_leads_to_its_cluster(kube, local):
    content = local.control_plane.kubeconfig.read_text()
    await kube.create(SECRET, "far", stringData={"value.yaml": content})

    async with Client(await config_from_secret(kube.client, kube.key("far"))) as client:
        assert await client.get(SECRET, kube.key("far"))
    with pytest.raises(ConfigError, match="far has no key other"):
        await config_from_secret(kube.client, kube.key("far"), "other")
    with pytest.raises(ConfigError, match="near does not exist"):
        await config_from_secret(kube.client, kube.key("near"))


@pytest.mark.parametrize("field", ["server", "proxy-url"])
@pytest.mark.parametrize("address", ["https://<SERVER>:<PORT>", "https://a:99999", "ftp://a"])
def test_an_unusable_address_is_refused_when_it_is_read_so_that_status_can_say_so(field, address):
    with pytest.raises(ConfigError, match=f"{field} must be an http or https address"):
        read_self_contained(kubeconfig(cluster={field: address}), "Secret a/b")
