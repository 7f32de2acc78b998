"""Authenticates to the API server, and renews tokens and certificates as they rotate."""

import asyncio
import base64
import math
import os
import ssl
import sys
import tempfile
import time
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from farshore.kube.config import Plugin, RestConfig, Server
from farshore.kube.errors import ConfigError

FILE_REREAD_SECONDS = 60
_LARGEST_TLS_RECORD = 16 * 1024
_PLUGIN_TIMEOUT_SECONDS = 120
_PLUGIN_VERSIONS = ("client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1")


@dataclass(frozen=True, eq=False)
class Credential:
    token: str = field(repr=False)
    tls: ssl.SSLContext
    expires: float


class _Issued(msgspec.Struct, rename="camel"):
    token: str = ""
    client_certificate_data: str = ""
    client_key_data: str = ""
    expiration_timestamp: datetime | None = None


class _PluginReply(msgspec.Struct):
    status: _Issued


class Credentials:
    def __init__(self, rest_config: RestConfig) -> None:
        self._config = rest_config
        self._credential: Credential | None = None
        self._renewing = asyncio.Lock()
        self._tls: dict[bytes, ssl.SSLContext] = {}

    async def credential(self, rejected: Credential | None = None) -> Credential:
        """Return the credential to send. Requests that were refused together share one renewal."""
        async with self._renewing:
            if (
                self._credential is None
                or self._credential is rejected
                or time.time() >= self._credential.expires
            ):
                self._credential = await self._renew()
            return self._credential

    async def _renew(self) -> Credential:
        user = self._config.user
        token = _read(user.token_file).decode() if user.token_file else user.token
        certificate = _content(user.client_certificate_data, user.client_certificate)
        key = _content(user.client_key_data, user.client_key)
        expires = time.time() + FILE_REREAD_SECONDS
        if user.exec and not token:
            issued = await _run_plugin(user.exec, self._config.server)
            token = issued.token
            certificate = issued.client_certificate_data.encode() or certificate
            key = issued.client_key_data.encode() or key
            expiry = issued.expiration_timestamp
            expires = expiry.timestamp() if expiry else math.inf
        identity = certificate + b"\n" + key if certificate else b""
        # Connections are pooled by TLS context, so keep it for as long as the certificate lasts.
        if identity not in self._tls:
            self._tls = {identity: _tls_context(self._config.server, identity)}
        return Credential(token.strip(), self._tls[identity], expires)


def _read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None


def _content(data: str, path: str) -> bytes:
    try:
        return base64.b64decode(data) if data or not path else _read(path)
    except ValueError:
        raise ConfigError("a certificate or key in the kubeconfig is not base64") from None


def authority_of(server: Server) -> bytes:
    return _content(server.certificate_authority_data, server.certificate_authority)


class _RecordReader(ssl.SSLObject):
    """Reads at most one TLS record. Event loops ask for 256 KiB, which costs a memory mapping."""

    def read(self, len: int = 1024, buffer: Any = None) -> bytes:
        return super().read(min(len, _LARGEST_TLS_RECORD), buffer)


def _tls_context(server: Server, identity: bytes) -> ssl.SSLContext:
    # Not create_default_context: from Python 3.13 it refuses the authorities of older clusters.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.sslobject_class = _RecordReader
    try:
        if server.insecure_skip_tls_verify:
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        elif authority := authority_of(server):
            context.load_verify_locations(cadata=authority.decode("ascii", "ignore"))
        else:
            context.load_default_certs()
        if identity:
            with tempfile.NamedTemporaryFile() as file:  # ssl loads keys only from files.
                file.write(identity)
                file.flush()
                context.load_cert_chain(file.name, password="")
    except (ssl.SSLError, ValueError) as error:
        raise ConfigError(f"a certificate or key in the kubeconfig is unusable: {error}") from None
    return context


async def _run_plugin(plugin: Plugin, server: Server) -> _Issued:
    title = f"the credential plug-in {plugin.command}"
    if plugin.api_version not in _PLUGIN_VERSIONS:
        raise ConfigError(f"{title} has the unknown apiVersion {plugin.api_version}")
    interactive = plugin.interactive_mode != "Never" and bool(sys.stdin) and sys.stdin.isatty()
    env = os.environ | {variable.name: variable.value for variable in plugin.env}
    env["KUBERNETES_EXEC_INFO"] = _plugin_request(plugin, server, interactive)
    try:
        # It shares our stderr, which is where plug-ins prompt and explain.
        process = await asyncio.create_subprocess_exec(
            plugin.command,
            *plugin.args,
            env=env,
            stdin=None if interactive else asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
        )
    except OSError as error:
        message = f"cannot run {title}: {error.strerror}. {plugin.install_hint}"
        raise ConfigError(message.strip()) from None
    try:
        output, _ = await asyncio.wait_for(process.communicate(), _PLUGIN_TIMEOUT_SECONDS)
    except TimeoutError:
        raise ConfigError(f"{title} gave no answer in {_PLUGIN_TIMEOUT_SECONDS} s") from None
    finally:
        if process.returncode is None:
            process.kill()
    if process.returncode:
        raise ConfigError(f"{title} exited with status {process.returncode}")
    try:
        return msgspec.json.decode(output, type=_PluginReply).status
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ConfigError(f"{title} printed no ExecCredential: {error}") from None


def _plugin_request(plugin: Plugin, server: Server, interactive: bool) -> str:
    spec: dict[str, object] = {"interactive": interactive}
    if plugin.provide_cluster_info:
        extensions = {entry.get("name"): entry.get("extension") for entry in server.extensions}
        spec["cluster"] = {
            "server": server.server,
            "tls-server-name": server.tls_server_name,
            "insecure-skip-tls-verify": server.insecure_skip_tls_verify,
            "certificate-authority-data": authority_of(server),
            "proxy-url": server.proxy_url,
            "config": extensions.get("client.authentication.k8s.io/exec"),
        }
    request = {"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec}
    return msgspec.json.encode(request).decode()
