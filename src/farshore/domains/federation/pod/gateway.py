"""Exposes only the Fleet API of a SuperLink that serves all its APIs on one port.

Its Control API starts any run for anybody, so that port must stay on the pod's loopback.
"""

import re
import shutil
import socket
import ssl
from contextlib import suppress
from http import HTTPStatus
from http.client import HTTPException, HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .orders import AUTHORITY, CERTIFICATE, CERTIFICATE_KEY, LOOPBACK

_FLEET_PATH = re.compile(r"/v1/fleet/[a-z-]+")
_PER_CONNECTION = ("connection", "keep-alive", "transfer-encoding", "upgrade", "expect")
_LARGEST_BODY = 64 << 20
"""Flower sends a model in parts of a few megabytes."""
_SILENCE_SECONDS = 120


class Gateway(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, address: tuple[str, int], inner_port: int, keys: Path) -> None:
        self.inner_port = inner_port
        self.trust = ssl.create_default_context(cafile=keys / AUTHORITY)
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(keys / CERTIFICATE, keys / CERTIFICATE_KEY)
        super().__init__(address, _Forwarder)

    def finish_request(self, request: Any, client_address: Any) -> None:
        """Do the TLS handshake in the connection's thread, so a silent peer blocks no other."""
        request.settimeout(_SILENCE_SECONDS)
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError), self._tls.wrap_socket(request, server_side=True) as secured:
            _Forwarder(secured, client_address, self)


class _Forwarder(BaseHTTPRequestHandler):
    server: Gateway
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not _FLEET_PATH.fullmatch(self.path):
            self.send_error(HTTPStatus.NOT_FOUND)
        elif not re.fullmatch(r"[0-9]{1,12}", length):
            self.send_error(HTTPStatus.LENGTH_REQUIRED)
        elif int(length) > _LARGEST_BODY:
            self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        else:
            self._forward(self.rfile.read(int(length)))

    def _forward(self, body: bytes) -> None:
        # The length is set again, so that no body can pass for a second request.
        dropped = (*_PER_CONNECTION, "content-length")
        headers = {k: v for k, v in self.headers.items() if k.lower() not in dropped}
        inner = HTTPSConnection(
            LOOPBACK, self.server.inner_port, timeout=_SILENCE_SECONDS, context=self.server.trust
        )
        try:
            inner.request("POST", self.path, body, headers)
            reply = inner.getresponse()
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                if name.lower() not in _PER_CONNECTION:
                    self.send_header(name, value)
            if reply.length is None:
                self.send_header("Connection", "close")
            self.end_headers()
            shutil.copyfileobj(reply, self.wfile)
        except (OSError, HTTPException, ValueError):
            # As the SuperLink's own absence would look, which a node knows to wait out.
            self.close_connection = True
        finally:
            inner.close()

    def log_message(self, format: str, *args: Any) -> None:
        pass
