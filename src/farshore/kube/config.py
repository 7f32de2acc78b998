"""Finds the API server, from kubeconfig files as kubectl merges them or the pod's account."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec.structs import replace
from yarl import URL

from farshore.fetch.urls import is_web, read_url
from farshore.formats.yaml import Loader, complaint
from farshore.kube.errors import ConfigError
from farshore.kube.objects import without_nulls

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")

_LARGEST_IN_A_SECRET = 384 * 1024
"""The size limit, which leaves room for a bundle of all public certificate authorities."""
_LARGEST_REPLY_TO_A_TENANT = 32 * 2**20


class _Section(msgspec.Struct, frozen=True, rename="kebab"):
    def __repr__(self) -> str:
        return f"{type(self).__name__}(...)"  # Most fields are secrets.


class Server(_Section, frozen=True):
    server: str
    certificate_authority: str = ""
    certificate_authority_data: str = ""
    insecure_skip_tls_verify: bool = False
    tls_server_name: str = ""
    proxy_url: str = ""
    extensions: tuple[dict[str, Any], ...] = ()


class Variable(_Section, frozen=True):
    name: str
    value: str


class Plugin(_Section, frozen=True, rename="camel"):
    api_version: str
    command: str
    args: tuple[str, ...] = ()
    env: tuple[Variable, ...] = ()
    install_hint: str = ""
    provide_cluster_info: bool = False
    interactive_mode: str = "IfAvailable"


class User(_Section, frozen=True):
    token: str = ""
    token_file: str = msgspec.field(default="", name="tokenFile")
    client_certificate: str = ""
    client_certificate_data: str = ""
    client_key: str = ""
    client_key_data: str = ""
    exec: Plugin | None = None
    act_as: str = msgspec.field(default="", name="as")
    as_groups: tuple[str, ...] = ()
    auth_provider: dict[str, Any] | None = None
    username: str = ""


class _Context(_Section, frozen=True):
    cluster: str
    user: str = ""
    namespace: str = ""


class _Entry(_Section, frozen=True):
    name: str
    cluster: dict[str, Any] = {}
    user: dict[str, Any] = {}
    context: dict[str, Any] = {}


class _File(_Section, frozen=True):
    current_context: str = ""
    clusters: tuple[_Entry, ...] = ()
    users: tuple[_Entry, ...] = ()
    contexts: tuple[_Entry, ...] = ()


@dataclass(frozen=True)
class RestConfig:
    """One server, who we are to it, and the namespace meant when none is named."""

    server: Server
    user: User
    namespace: str = "default"
    largest_reply: int | None = None
    """The limit in bytes for an untrusted server. It holds for all pages of a list together."""


def find_config(kubeconfig: Path | None = None, context: str = "") -> RestConfig:
    """Look in `kubeconfig`, else `KUBECONFIG`, else the pod's account, else ~/.kube/config."""
    if kubeconfig:
        return read_kubeconfig([kubeconfig], context)
    if listed := os.environ.get("KUBECONFIG"):
        paths = [Path(path).expanduser() for path in listed.split(os.pathsep) if path]
        return read_kubeconfig([path for path in paths if path.exists()] or paths, context)
    if "KUBERNETES_SERVICE_HOST" in os.environ and (SERVICE_ACCOUNT / "token").exists():
        return in_cluster(SERVICE_ACCOUNT)
    if (default := Path.home() / ".kube/config").exists():
        return read_kubeconfig([default], context)
    raise ConfigError("no cluster found: set KUBECONFIG, or start a local one with `farshore up`")


def in_cluster(account: Path) -> RestConfig:
    host = os.environ["KUBERNETES_SERVICE_HOST"]
    port = os.environ.get("KUBERNETES_SERVICE_PORT", "443")
    address = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
    return RestConfig(
        Server(address, certificate_authority=str(account / "ca.crt")),
        User(token_file=str(account / "token")),
        (account / "namespace").read_text().strip(),
    )


def read_kubeconfig(paths: Sequence[Path], context: str = "") -> RestConfig:
    """Merge files: the first to define a name wins, and its paths are relative to that file."""
    server, user, namespace = _choose({path: _read(path) for path in paths}, context)
    return RestConfig(_anchored(*server, "certificate_authority"), _usable(*user), namespace)


def read_self_contained(content: bytes, source: str) -> RestConfig:
    """Read a tenant's kubeconfig, which may neither run a program nor read our files."""
    if len(content) > _LARGEST_IN_A_SECRET:
        raise ConfigError(
            f"{source}: the kubeconfig is larger than {_LARGEST_IN_A_SECRET >> 10} KiB"
        )
    # It is parsed on the operator's event loop, so the limit allows little more than one cluster.
    file = _parse(content, source, 2000, _LARGEST_IN_A_SECRET)
    (server, _), (user, _), namespace = _choose({Path(source): file}, "")
    outside = {
        "exec": user.exec,
        "auth-provider": user.auth_provider,
        "username": user.username,
        "tokenFile": user.token_file,
        "client-certificate": user.client_certificate,
        "client-key": user.client_key,
        "certificate-authority": server.certificate_authority,
    }
    if used := [field for field, value in outside.items() if value]:
        raise ConfigError(
            f"{source}: the kubeconfig uses {', '.join(used)}, but must be self-contained: "
            "a token or certificate in the file itself, and no plug-in"
        )
    web_url(server.server, "server")
    if server.proxy_url:
        web_url(server.proxy_url, "proxy-url")
    return RestConfig(server, user, namespace, _LARGEST_REPLY_TO_A_TENANT)


def web_url(text: str, field: str) -> URL:
    """Parse one of a kubeconfig's addresses."""
    url = read_url(text if "://" in text else f"https://{text}")
    if not is_web(url):
        raise ConfigError(f"the kubeconfig's {field} must be an http or https address")
    return url


_S = TypeVar("_S", bound=_Section)


def _choose(
    files: Mapping[Path, _File], context: str
) -> tuple[tuple[Server, Path], tuple[User, Path], str]:
    """Return a context's server and user, each with its file's folder, and its namespace."""
    named = ", ".join(map(str, files))

    def find(section: str, name: str, model: type[_S]) -> tuple[_S, Path]:
        for path, file in files.items():
            for entry in getattr(file, f"{section}s"):
                if entry.name == name:
                    where = f"{path}, {section} {name!r}"
                    return _convert(getattr(entry, section), model, where), path.absolute().parent
        raise ConfigError(f"{named}: there is no {section} named {name!r}")

    context = context or next((f.current_context for f in files.values() if f.current_context), "")
    if not context:
        raise ConfigError(f"{named}: current-context is not set, and no context was named")
    chosen, _ = find("context", context, _Context)
    server = find("cluster", chosen.cluster, Server)
    user = find("user", chosen.user, User) if chosen.user else (User(), Path())
    return server, user, chosen.namespace or "default"


def _read(path: Path) -> _File:
    try:
        return _parse(path.read_bytes(), str(path))
    except OSError as error:
        raise ConfigError(f"cannot read the kubeconfig {path}: {error.strerror}") from None


def _parse(content: bytes, source: str, *limits: int) -> _File:
    try:
        document = without_nulls(Loader(content, *limits).value() or {})
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ConfigError(f"the kubeconfig {source} {complaint(error)}") from None
    return _convert(document, _File, source)


def _convert(document: object, model: type[_S], where: str) -> _S:
    try:
        return msgspec.convert(document, model)
    except msgspec.ValidationError as error:
        raise ConfigError(f"{where}: {error}") from None


def _anchored(section: _S, folder: Path, *fields: str) -> _S:
    paths = {name: str(folder / path) for name in fields if (path := getattr(section, name))}
    return replace(section, **paths)


def _usable(user: User, folder: Path) -> User:
    if user.auth_provider or user.username:
        method = "auth-provider" if user.auth_provider else "a user name and password"
        raise ConfigError(f"the kubeconfig logs in by {method}; use a token or an exec plug-in")
    if user.exec and os.sep in user.exec.command:
        user = replace(user, exec=_anchored(user.exec, folder, "command"))
    return _anchored(user, folder, "token_file", "client_certificate", "client_key")
