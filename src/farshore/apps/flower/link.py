"""A ServerApp process's requests to the operator. Each is repeated until the operator answers."""

import http.client
import os
import ssl
import time
import urllib.error
import urllib.request
from typing import TypeVar

import msgspec

from farshore.apps.flower import protocol
from farshore.core.content import digest_of
from farshore.core.errors import FarshoreError, shorten

T = TypeVar("T")


class Link:
    def __init__(self) -> None:
        self._url, self._token = os.environ[protocol.URL], os.environ[protocol.TOKEN]
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if certificate := os.environ.get(protocol.CERTIFICATE):
            tls.check_hostname, tls.verify_flags = False, ssl.VERIFY_X509_PARTIAL_CHAIN
            tls.load_verify_locations(cadata=certificate)
        else:
            tls.load_default_certs()
        handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
        self._opener = urllib.request.build_opener(*handlers)

    def ask(self, path: str, answer: type[T], question: object = None) -> T:
        body = None if question is None else msgspec.json.encode(question)
        return msgspec.json.decode(self._request(path, body), type=answer)

    def end(self, ending: protocol.Ending) -> None:
        """This never returns, since the operator answers that the job is over."""
        self._request("end", msgspec.json.encode(ending))

    def get(self, digest: str) -> bytes:
        if digest_of(content := self._request(f"payloads/{digest}")) != digest:
            raise FarshoreError(f"{digest} is damaged in the payload store")
        return content

    def put(self, content: bytes) -> str:
        self._request(f"payloads/{(digest := digest_of(content))}", content)
        return digest

    def _request(self, path: str, body: bytes | None = None) -> bytes:
        headers, method = (
            {"Authorization": f"Bearer {self._token}"},
            "GET" if body is None else "PUT",
        )
        request = urllib.request.Request(f"{self._url}/{path}", body, headers, method=method)
        while True:
            try:
                with self._opener.open(request, timeout=4 * protocol.LONGEST_WAIT_SECONDS) as reply:
                    if reply.status != http.HTTPStatus.ACCEPTED:
                        return bytes(reply.read())
            except urllib.error.HTTPError as error:
                if error.code == http.HTTPStatus.GONE:
                    os._exit(0)  # The job is over, and the app may have threads that would wait.
                if error.code < 500 and error.code != http.HTTPStatus.REQUEST_TIMEOUT:
                    raise FarshoreError(
                        shorten(error.read().decode(errors="replace"), 500)
                    ) from None
                time.sleep(1)
            except (OSError, http.client.HTTPException):
                time.sleep(1)
