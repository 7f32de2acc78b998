"""Pulls a module from an OCI registry.

The clients on PyPI block, follow redirects unchecked and read the operator's own Docker login, so
these few requests go through `Fetcher`.
"""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from farshore.artifacts.refs import LARGEST_MODULE
from farshore.core.content import digest_of
from farshore.fetch.http import Fetcher, FetchError, Reply
from farshore.fetch.urls import read_url

_DOCKER_HUB = "registry-1.docker.io"
_HUB_ALIASES = ("docker.io", "index.docker.io", _DOCKER_HUB)
_LARGEST_MANIFEST = 4 * 2**20
_MANIFEST_TYPES = (
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
)
_DIGEST = "sha256:[0-9a-f]{64}"
_REFERENCE = re.compile(
    r"(?:oci://)?(?:(?P<host>localhost(?::\d{1,5})?|[\w-]+(?:\.[\w-]+)+(?::\d{1,5})?|[\w-]+:\d{1,5})/)?"
    rf"(?P<name>[a-z0-9][a-z0-9._/-]*)(?::(?P<tag>\w[\w.-]{{0,127}}))?(?:@(?P<digest>{_DIGEST}))?",
    re.ASCII,
)


@dataclass(frozen=True)
class Reference:
    host: str
    repository: str
    version: str
    """A tag or a digest."""

    @classmethod
    def parse(cls, text: str) -> "Reference":
        match = _REFERENCE.fullmatch(text) if len(text) < 512 and ".." not in text else None
        if match is None:
            raise FetchError("it is neither an http(s) address nor HOST/NAME:TAG")
        host, name = match["host"] or _DOCKER_HUB, match["name"]
        if host in _HUB_ALIASES:
            host, name = _DOCKER_HUB, name if "/" in name else f"library/{name}"
        return cls(host, name, match["digest"] or match["tag"] or "latest")


class Layer(msgspec.Struct, rename="camel"):
    digest: str
    size: int = 0
    media_type: str = ""
    platform: dict[str, object] = {}


class _Manifest(msgspec.Struct):
    layers: list[Layer] = []
    manifests: list[Layer] = []


class _Login(msgspec.Struct):
    auth: str = ""
    username: str = ""
    password: str = ""


class _DockerConfig(msgspec.Struct):
    auths: dict[str, _Login] = {}


class _Token(msgspec.Struct):
    token: str = ""
    access_token: str = ""


def login_for(host: str, secret: Mapping[str, bytes]) -> str:
    """Return the Basic authorization that a pull secret holds for a registry, if any."""
    try:
        logins = msgspec.json.decode(secret[".dockerconfigjson"], type=_DockerConfig).auths
    except (KeyError, ValueError, msgspec.DecodeError):
        raise FetchError("a pull secret has no valid .dockerconfigjson") from None
    for address, login in logins.items():
        named = address.rpartition("://")[2].partition("/")[0]
        if named == host or {named, host} <= set(_HUB_ALIASES):
            pair = base64.b64encode(f"{login.username}:{login.password}".encode()).decode()
            return f"Basic {login.auth.strip() or pair}"
    return ""


class Registry:
    def __init__(
        self, web: Fetcher, reference: Reference, login: str, insecure: Sequence[str]
    ) -> None:
        host = reference.host
        plain = host in insecure or host.partition(":")[0] in ("localhost", "127.0.0.1", *insecure)
        self._base = f"{'http' if plain else 'https'}://{host}/v2/{reference.repository}"
        self._web = web
        self._reference = reference
        self._login = login
        self._authorization = ""

    async def module_layer(self) -> Layer:
        manifest = await self._manifest(self._reference.version)
        if manifest.manifests:
            entries = manifest.manifests
            wasm = (each for each in entries if each.platform.get("architecture") == "wasm")
            manifest = await self._manifest(next(wasm, entries[0]).digest)
        if not manifest.layers:
            raise FetchError("its manifest has no layers")
        layer = max(manifest.layers, key=lambda each: ("wasm" in each.media_type, each.size))
        if not re.fullmatch(_DIGEST, layer.digest):
            raise FetchError("its layer has no sha256 digest")
        if layer.size > LARGEST_MODULE:
            raise FetchError(f"it is larger than the limit of {LARGEST_MODULE // 2**20} MiB")
        return layer

    async def content(self, layer: Layer) -> bytes:
        """Download a layer. The caller checks it against the layer's digest."""
        return await self._get(f"blobs/{layer.digest}", LARGEST_MODULE)

    async def _manifest(self, version: str) -> _Manifest:
        body = await self._get(f"manifests/{version}", _LARGEST_MANIFEST)
        if ":" in version and digest_of(body) != version:
            raise FetchError(f"the registry's manifest does not have the digest {version}")
        try:
            return msgspec.json.decode(body, type=_Manifest)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise FetchError(f"the registry's manifest is malformed: {error}") from None

    async def _get(self, path: str, limit: int) -> bytes:
        for _ in range(2):
            headers = {"Accept": ", ".join(_MANIFEST_TYPES)}
            if self._authorization:
                headers["Authorization"] = self._authorization
            reply = await self._web.get(read_url(f"{self._base}/{path}"), limit, headers)
            if reply.status != 401:
                return reply.body
            self._authorization = await self._answer(reply)
        raise self._refusal()

    async def _answer(self, challenge: Reply) -> str:
        scheme, _, rest = challenge.headers.get("WWW-Authenticate", "").partition(" ")
        fields = dict(re.findall(r'(\w+)="([^"]*)"', rest))
        if scheme.lower() != "bearer" or "realm" not in fields:
            return self._login
        query = {"scope": f"repository:{self._reference.repository}:pull"}
        query |= {"service": fields["service"]} if "service" in fields else {}
        headers = {"Authorization": self._login} if self._login else {}
        reply = await self._web.get(read_url(fields["realm"]).update_query(query), 2**20, headers)
        try:
            granted = msgspec.json.decode(reply.body, type=_Token)
        except (msgspec.DecodeError, ValueError):
            raise self._refusal() from None
        return f"Bearer {granted.token or granted.access_token}"

    def _refusal(self) -> FetchError:
        if self._login:
            return FetchError("the registry refused the login in spec.imagePullSecrets")
        return FetchError(
            f"{self._reference.host} wants a login; name one in spec.imagePullSecrets"
        )
