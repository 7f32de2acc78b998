"""Serves metrics over TLS, and authorizes each reader through Kubernetes."""

import hashlib
import logging
import tempfile
import time
from pathlib import Path

from aiohttp import web

from farshore.core.errors import require_extra
from farshore.kube.client import Client
from farshore.kube.errors import KubeError
from farshore.kube.reviews import is_allowed, user_of
from farshore.runtime.tls import ServerCertificate

log = logging.getLogger(__name__)

_REMEMBER_SECONDS = 60


class MetricsAuth:
    def __init__(self, client: Client, files: tuple[Path, Path] | None) -> None:
        """Use the given certificate and key files, or else generate a certificate."""
        self.tls = (ServerCertificate(*files) if files else _generated_certificate()).context
        self._client = client
        self._admitted: set[bytes] = set()
        self._since = time.monotonic()

    async def admit(self, request: web.Request) -> None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (token and token.isascii()):
            raise web.HTTPUnauthorized(text="give a bearer token")
        if time.monotonic() - self._since > _REMEMBER_SECONDS:  # Permissions may change.
            self._admitted, self._since = set(), time.monotonic()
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


def _generated_certificate() -> ServerCertificate:
    require_extra("operator", "cryptography")
    from farshore.host.certificates import issue, new_authority

    identity = issue(new_authority("farshore"), "metrics", hosts=["localhost", "127.0.0.1"])
    with tempfile.TemporaryDirectory() as folder:
        identity.save(Path(folder), "tls")
        return ServerCertificate(Path(folder, "tls.crt"), Path(folder, "tls.key"), reload=False)
