"""Every way of logging in, against the real API server."""

import asyncio
import base64
import json
import sys
from contextlib import suppress
from dataclasses import replace as with_changes

import pytest
from msgspec.structs import replace

from farshore.host.certificates import issue
from farshore.kube import credentials
from farshore.kube.client import Client
from farshore.kube.config import Plugin, User, Variable, in_cluster
from farshore.kube.errors import ApiError, ConfigError, Unreachable
from farshore.kube.kinds import SERVICE_ACCOUNT

PLUGIN = """
import json, os, sys
folder = os.environ["FOLDER"]
with open(f"{folder}/calls", "a") as calls:
    print(os.environ["KUBERNETES_EXEC_INFO"], file=calls)
print(json.dumps({"status": json.load(open(f"{folder}/status"))}))
"""


async def whoami(client):
    path = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
    reply = await client.transport.request("POST", path, body={})
    return json.loads(reply)["status"]["userInfo"]["username"].rpartition(":")[2]


async def token_for(kube, name):
    await kube.create(SERVICE_ACCOUNT, name)
    path = SERVICE_ACCOUNT.path(kube.namespace, name, "token")
    return json.loads(await kube.client.transport.request("POST", path, body={}))["status"]["token"]


@pytest.fixture
def client_as(local):
    def client_as(user=None, **server):
        admin = local.control_plane.rest_config
        server = replace(admin.server, **server)
        return Client(with_changes(admin, user=user or admin.user, server=server))

    return client_as


@pytest.fixture
def plugin(tmp_path):
    class Scripted:
        def user(self, version="v1"):
            env = (Variable("FOLDER", str(tmp_path)),)
            api = f"client.authentication.k8s.io/{version}"
            return User(exec=Plugin(api, sys.executable, ("-c", PLUGIN), env, "", True))

        def issues(self, **status):
            (tmp_path / "status").write_text(json.dumps(status))

        def calls(self):
            return [json.loads(line) for line in (tmp_path / "calls").read_text().splitlines()]

    return Scripted()


async def test_a_token_file_is_read_again_when_refused_and_when_due(
    kube, client_as, tmp_path, monkeypatch
):
    monkeypatch.setattr(credentials, "FILE_REREAD_SECONDS", 3600)
    path = tmp_path / "token"
    path.write_text("expired")
    async with client_as(User(token_file=str(path))) as client:
        with pytest.raises(ApiError, match="Unauthorized"):
            await whoami(client)
        monkeypatch.setattr(credentials, "FILE_REREAD_SECONDS", 0)
        path.write_text(await token_for(kube, "first") + "\n")
        assert await whoami(client) == "first"
        path.write_text(await token_for(kube, "second"))
        assert await whoami(client) == "second"


async def test_a_pod_uses_its_service_account(kube, local, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(local.state.ports["api"]))
    (tmp_path / "token").write_text(await token_for(kube, "pod"))
    (tmp_path / "ca.crt").write_bytes(local.control_plane.authority.certificate)
    (tmp_path / "namespace").write_text("home")

    rest_config = in_cluster(tmp_path)
    async with Client(rest_config) as client:
        assert (await whoami(client), rest_config.namespace) == ("pod", "home")


@pytest.mark.parametrize("version", ["v1", "v1beta1"])
async def test_a_plugin_is_asked_once_and_again_when_its_token_expires(
    kube, client_as, plugin, version
):
    plugin.issues(token=await token_for(kube, "old"), expirationTimestamp="2000-01-01T00:00:00Z")
    async with client_as(plugin.user(version)) as client:
        assert await whoami(client) == "old"
        plugin.issues(token=await token_for(kube, "new"))
        assert [await whoami(client) for _ in range(3)] == ["new"] * 3

    first, _ = plugin.calls()
    assert first["apiVersion"] == f"client.authentication.k8s.io/{version}"
    assert first["spec"]["cluster"]["server"].startswith("https://127.0.0.1:")


async def test_many_refused_requests_share_one_renewal(kube, client_as, plugin):
    plugin.issues(token="revoked")
    async with client_as(plugin.user()) as client:
        with pytest.raises(ApiError):
            await whoami(client)
        asked = len(plugin.calls())
        plugin.issues(token=await token_for(kube, "fresh"))
        assert await asyncio.gather(*(whoami(client) for _ in range(10))) == ["fresh"] * 10
    assert len(plugin.calls()) == asked + 1


async def test_a_plugin_can_issue_a_certificate(local, client_as, plugin):
    identity = issue(local.control_plane.authority, "ada")
    plugin.issues(
        clientCertificateData=identity.certificate.decode(), clientKeyData=identity.key.decode()
    )
    async with client_as(plugin.user()) as client:
        assert await whoami(client) == "ada"


async def test_a_missing_plugin_is_named_with_its_hint(client_as):
    api = "client.authentication.k8s.io/v1"
    user = User(exec=Plugin(api, "no-such-login", install_hint="Install it first"))
    async with client_as(user) as client:
        with pytest.raises(ConfigError, match=r"no-such-login.*Install it first"):
            await whoami(client)


async def test_certificates_can_be_files_and_an_admin_can_act_as_another(
    local, client_as, tmp_path
):
    issue(local.control_plane.authority, "root", groups=["system:masters"]).save(tmp_path, "root")
    files = {"client_certificate": f"{tmp_path}/root.crt", "client_key": f"{tmp_path}/root.key"}
    async with client_as(User(**files)) as plain, client_as(User(**files, act_as="bob")) as acting:
        assert (await whoami(plain), await whoami(acting)) == ("root", "bob")


async def test_the_certificate_is_checked_against_tls_server_name(client_as):
    async with client_as(tls_server_name="localhost") as client:
        assert await whoami(client) == "admin"
    async with client_as(tls_server_name="elsewhere.test") as client:
        with pytest.raises(Unreachable, match=r"not valid for 'elsewhere\.test'"):
            await whoami(client)


async def test_requests_go_through_proxy_url(local, client_as):
    requests = []

    async def pump(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def tunnel(reader, writer):
        requests.append(await reader.readuntil(b"\r\n\r\n"))
        far_reader, far_writer = await asyncio.open_connection(
            "127.0.0.1", local.state.ports["api"]
        )
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))

    async with await asyncio.start_server(tunnel, "127.0.0.1", 0) as server:
        url = f"http://me:word@127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with client_as(proxy_url=url) as client:
            assert await whoami(client) == "admin"
    assert requests[0].startswith(b"CONNECT 127.0.0.1:")
    assert base64.b64encode(b"me:word") in requests[0]
