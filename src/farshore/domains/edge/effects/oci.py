"""Pulls a module from an OCI registry.

The clients on PyPI block, follow redirects unchecked and read the operator's own Docker login, so
these few requests go through `Fetcher`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from farshore.artifacts.refs import LARGEST_MODULE
from farshore.core.content import digest_of
from farshore.fetch.http import Fetcher, FetchError, Reply, TransientError
from farshore.fetch.urls import read_url

_DOCKER_HUB = "registry-1.docker.io"
HUB_ALIASES = ("docker.io", "index.docker.io", _DOCKER_HUB)
_LARGEST_MANIFEST = 4 * 2**20
_MOST_KNOWN = 1024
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
        if host in HUB_ALIASES:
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


class _Token(msgspec.Struct):
    token: str = ""
    access_token: str = ""


class LoginRefused(FetchError):
    pass


class KnownModules:
    """The module layers of the latest manifests, by digest. Docker Hub counts each GET of one."""

    def __init__(self) -> None:
        self._layers: dict[Reference, Layer] = {}

    def get(self, manifest: Reference) -> Layer | None:
        return self._layers.get(manifest)

    def add(self, manifest: Reference, layer: Layer) -> None:
        self._layers[manifest] = Layer(layer.digest, layer.size)
        if len(self._layers) > _MOST_KNOWN:
            del self._layers[next(iter(self._layers))]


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

    async def module_layer(self, known: KnownModules) -> Layer:
        """Look the reference up. The registry is always asked, as that is what checks the login."""
        if layer := known.get(replace(self._reference, version=await self._current_digest())):
            return layer
        digest, manifest = await self._manifest(self._reference.version)
        if manifest.manifests:
            entries = manifest.manifests
            wasm = (each for each in entries if each.platform.get("architecture") == "wasm")
            _, manifest = await self._manifest(next(wasm, entries[0]).digest)
        if not manifest.layers:
            raise FetchError("its manifest has no layers")
        layer = max(manifest.layers, key=lambda each: ("wasm" in each.media_type, each.size))
        if not re.fullmatch(_DIGEST, layer.digest):
            raise FetchError("its layer has no sha256 digest")
        if layer.size > LARGEST_MODULE:
            raise FetchError(f"it is larger than the limit of {LARGEST_MODULE // 2**20} MiB")
        known.add(replace(self._reference, version=digest), layer)
        return layer

    async def content(self, layer: Layer) -> bytes:
        """Download a layer. The caller checks it against the layer's digest."""
        return (await self._request(f"blobs/{layer.digest}", LARGEST_MODULE)).body

    async def _current_digest(self) -> str:
        """Ask with HEAD, which counts as no pull. A registry may not answer that."""
        version = self._reference.version
        try:
            reply = await self._request(f"manifests/{version}", None)
        except (TransientError, LoginRefused):
            raise
        except FetchError:
            return ""
        return version if ":" in version else reply.headers.get("Docker-Content-Digest", "")

    async def _manifest(self, version: str) -> tuple[str, _Manifest]:
        """Return a manifest, and its digest."""
        body = (await self._request(f"manifests/{version}", _LARGEST_MANIFEST)).body
        if ":" in version and digest_of(body) != version:
            raise FetchError(f"the registry's manifest does not have the digest {version}")
        try:
            return digest_of(body), msgspec.json.decode(body, type=_Manifest)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise FetchError(f"the registry's manifest is malformed: {error}") from None

    async def _request(self, path: str, limit: int | None) -> Reply:
        """GET a body of at most `limit` bytes, or with no limit send HEAD."""
        url = read_url(f"{self._base}/{path}")
        for _ in range(2):
            headers = {"Accept": ", ".join(_MANIFEST_TYPES)}
            if self._authorization:
                headers["Authorization"] = self._authorization
            if limit is None:
                reply = await self._web.head(url, headers)
            else:
                reply = await self._web.get(url, limit, headers)
            if reply.status != 401:
                return reply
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
            return LoginRefused("the registry refused the login in spec.imagePullSecrets")
        return LoginRefused(
            f"{self._reference.host} wants a login; name one in spec.imagePullSecrets"
        )
