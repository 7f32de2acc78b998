"""A server's certificate, which is read again from time to time since it may be renewed."""

import logging
import re
import ssl
import time
from pathlib import Path

from farshore.core.errors import FarshoreError

log = logging.getLogger(__name__)

_RELOAD_SECONDS = 60
_PEM = re.compile(f"{ssl.PEM_HEADER}[^-]+{ssl.PEM_FOOTER}")


class ServerCertificate:
    def __init__(self, certificate: Path, key: Path, *, reload: bool = True) -> None:
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._files = certificate, key
        self._loaded_at = time.monotonic()
        self._pem = self._load()
        if reload:
            self.context.sni_callback = lambda *handshake: self._refresh()

    @property
    def pem(self) -> str:
        """Return the certificate that is served now. Its file may hold the key too."""
        self._refresh()
        return self._pem

    def _refresh(self) -> None:
        if time.monotonic() - self._loaded_at > _RELOAD_SECONDS:
            self._loaded_at = time.monotonic()
            try:
                self._pem = self._load()
            except FarshoreError as error:
                log.warning("keeping the old certificate", extra={"error": error})

    def _load(self) -> str:
        certificate, key = self._files
        try:
            # Try a scratch context first, since a failure would leave ours with no matching key.
            for context in (ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self.context):
                context.load_cert_chain(certificate, key, password="")
            found = _PEM.search(certificate.read_text(errors="replace"))
        except OSError as error:
            raise FarshoreError(f"cannot load {certificate} with {key}: {error}") from None
        return f"{found[0]}\n" if found else ""
