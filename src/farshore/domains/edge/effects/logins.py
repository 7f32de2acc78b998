"""Picks the logins for an image out of pull secrets, by the kubelet's rules."""

import base64
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

import msgspec

from farshore.domains.edge.effects.oci import HUB_ALIASES, Reference
from farshore.fetch.http import FetchError


class _Login(msgspec.Struct):
    auth: str = ""
    username: str = ""
    password: str = ""

    @property
    def authorization(self) -> str:
        pair = base64.b64encode(f"{self.username}:{self.password}".encode()).decode()
        return f"Basic {self.auth.strip() or pair}"


class _DockerConfig(msgspec.Struct):
    auths: dict[str, _Login] = {}


def logins_for(image: Reference, secrets: Iterable[Mapping[str, bytes]]) -> list[str]:
    """Return the Basic authorizations that match, with the most specific address first."""
    found = [
        (pattern, login.authorization)
        for secret in secrets
        for address, login in _entries(secret).items()
        if _matches(*(pattern := _split(address)), image)
    ]
    found.sort(key=lambda each: ("*" not in each[0][0], len(each[0][1])), reverse=True)
    return list(dict.fromkeys(authorization for _, authorization in found))


def _entries(secret: Mapping[str, bytes]) -> dict[str, _Login]:
    try:
        if ".dockercfg" in secret:
            return msgspec.json.decode(secret[".dockercfg"], type=dict[str, _Login])
        return msgspec.json.decode(secret[".dockerconfigjson"], type=_DockerConfig).auths
    except (KeyError, ValueError, msgspec.DecodeError):
        raise FetchError("a pull secret has no valid .dockerconfigjson") from None


def _split(address: str) -> tuple[str, str]:
    """Return an address's host and path. A leading `v1/` or `v2/` names the API, not a path."""
    host, _, path = address.rpartition("://")[2].partition("/")
    version, _, rest = path.partition("/")
    return host, rest if version in ("v1", "v2") else path


def _matches(host: str, path: str, image: Reference) -> bool:
    """Whether an address covers an image. A `*` stands for no more than one part of a name."""
    (pattern, _, port), (name, _, image_port) = host.partition(":"), image.host.partition(":")
    patterns, parts = pattern.split("."), name.split(".")
    is_alike = len(patterns) == len(parts) and all(map(fnmatchcase, parts, patterns))
    is_host = (is_alike and port == image_port) or {host, image.host} <= set(HUB_ALIASES)
    return is_host and image.repository.startswith(path)
