"""Serves metrics over TLS, and authorizes each reader through Kubernetes."""

import hashlib
import logging
import ssl
import tempfile
import time
from pathlib import Path

from aiohttp import web

from farshore.core.errors import FarshoreError, require_extra
from farshore.kube.client import Client
from farshore.kube.errors import KubeError
from farshore.kube.reviews import is_allowed, user_of

log = logging.getLogger(__name__)

_REMEMBER_SECONDS = 60


class MetricsAuth:
    def __init__(self, client: Client, files: tuple[Path, Path] | None) -> None:
        """Use the given certificate and key files, or else generate a certificate."""
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._client = client
        self._files = files
        self._admitted: set[bytes] = set()
        self._since = time.monotonic()
        if files:
            self._load(*files)
            self.tls.sni_callback = lambda *handshake: self._refresh()
        else:
            self._make_certificate()

    async def admit(self, request: web.Request) -> None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (token and token.isascii()):
            raise web.HTTPUnauthorized(text="give a bearer token")
        self._refresh()
        digest = hashlib.sha256(token.encode()).digest()
        if digest in self._admitted:
            return
        try:
            if (user := await user_of(self._client, token)) is None:
                raise web.HTTPUnauthorized(text="Kubernetes does not know the token")
            asked = {"nonResourceAttributes": {"path": request.path, "verb": "get"}}
            if not await is_allowed(self._client, asked, user):
                raise web.HTTPForbidden(text=f"{user.username} may not get {request.path}")
        except KubeError as error:
            log.error("cannot review a reader of the metrics", extra={"error": error})
            raise web.HTTPInternalServerError(text="the operator's log has the cause") from None
        self._admitted.add(digest)

    def _refresh(self) -> None:
        """Forget cached permissions and reload the certificate, since both may change."""
        if time.monotonic() - self._since > _REMEMBER_SECONDS:
            self._admitted, self._since = set(), time.monotonic()
            try:
                if self._files:
                    self._load(*self._files)
            except FarshoreError as error:
                log.warning("keeping the old certificate", extra={"error": error})

    def _load(self, certificate: Path, key: Path) -> None:
        try:
            # Try a scratch context first, since a failure would leave ours with no matching key.
            for context in (ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self.tls):
                context.load_cert_chain(certificate, key, password="")
        except OSError as error:
            raise FarshoreError(f"cannot load {certificate} with {key}: {error}") from None

    def _make_certificate(self) -> None:
        require_extra("operator", "cryptography")
        from farshore.host.certificates import issue, new_authority

        identity = issue(new_authority("farshore"), "metrics", hosts=["localhost", "127.0.0.1"])
        with tempfile.TemporaryDirectory() as folder:
            identity.save(Path(folder), "tls")
            self._load(Path(folder, "tls.crt"), Path(folder, "tls.key"))
