"""A SuperLink's Control API: the same messages by gRPC or, from Flower 1.37, by HTTP.

The `flwr` command would do, but it takes seconds to start, and exits with 0 on most failures.
"""

import json
import re
import ssl
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Any

from flwr.proto import control_pb2

_CALL_SECONDS = 60
_LARGEST_MESSAGE = (1 << 31) - 1


class Unavailable(Exception):
    """No answer came. A request may or may not have been carried out."""


class Declined(Exception):
    """The SuperLink refused a request, and a retry would not help."""


class Control(ABC):
    def __init__(self, address: str, authority: str) -> None:
        self.address = address
        self._authority = authority

    def call(self, method: str, **fields: object) -> Any:
        request = getattr(control_pb2, f"{method}Request")(**fields)
        return getattr(control_pb2, f"{method}Response").FromString(self._call(method, request))

    def log(self, run_id: int, after: float, seconds: float) -> Iterator[Any]:
        """Read the run's log until the run has finished, or for about this many seconds."""
        request = control_pb2.StreamLogsRequest(run_id=run_id, after_timestamp=after)
        replies = self._stream("StreamLogs", request, seconds)
        return map(control_pb2.StreamLogsResponse.FromString, replies)

    @abstractmethod
    def _call(self, method: str, request: Any) -> bytes: ...

    @abstractmethod
    def _stream(self, method: str, request: Any, seconds: float) -> Iterator[bytes]: ...


class HttpControl(Control):
    def _call(self, method: str, request: Any) -> bytes:
        with self._post(method, request, _CALL_SECONDS) as reply:
            return reply.read()

    def _stream(self, method: str, request: Any, seconds: float) -> Iterator[bytes]:
        with self._post(method, request, seconds) as reply:
            try:
                while length := reply.read(4):
                    yield reply.read(int.from_bytes(length, "big"))
            except TimeoutError:
                return

    @contextmanager
    def _post(self, method: str, request: Any, seconds: float) -> Iterator[HTTPResponse]:
        path = "/v1/control/" + re.sub(r"\B(?=[A-Z])", "-", method).lower()
        headers = {"Content-Type": "application/protobuf"}
        try:
            with closing(self._connect(seconds)) as connection:
                connection.request("POST", path, request.SerializeToString(), headers)
                reply = connection.getresponse()
                if reply.status >= 500:
                    raise Unavailable(_detail(reply))
                if reply.status != 200:
                    raise Declined(_detail(reply))
                yield reply
        except (OSError, HTTPException) as error:
            raise Unavailable(getattr(error, "strerror", "") or type(error).__name__) from error

    def _connect(self, seconds: float) -> HTTPConnection:
        if not self._authority:
            return HTTPConnection(self.address, timeout=seconds)
        trust = ssl.create_default_context(cafile=self._authority)
        return HTTPSConnection(self.address, timeout=seconds, context=trust)


def _detail(reply: HTTPResponse) -> str:
    try:
        return str(json.loads(reply.read())["detail"])
    except (ValueError, KeyError, TypeError):
        return f"HTTP {reply.status}"


class GrpcControl(Control):
    def _call(self, method: str, request: Any) -> bytes:
        with self._channel() as channel:
            call = channel.unary_unary(f"/flwr.proto.Control/{method}")
            return bytes(call(request.SerializeToString(), timeout=_CALL_SECONDS))

    def _stream(self, method: str, request: Any, seconds: float) -> Iterator[bytes]:
        with self._channel(may_time_out=True) as channel:
            call = channel.unary_stream(f"/flwr.proto.Control/{method}")
            yield from call(request.SerializeToString(), timeout=seconds)

    @contextmanager
    def _channel(self, *, may_time_out: bool = False) -> Iterator[Any]:
        """Open a channel for one request, since a failed channel waits up to two minutes."""
        import grpc

        options = [("grpc.max_receive_message_length", _LARGEST_MESSAGE)]
        if self._authority:
            trust = grpc.ssl_channel_credentials(Path(self._authority).read_bytes())
            channel = grpc.secure_channel(self.address, trust, options)
        else:
            channel = grpc.insecure_channel(self.address, options)
        try:
            with channel:
                yield channel
        except grpc.RpcError as error:
            code = error.code().name
            if code not in ("UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED"):
                raise Declined(error.details()) from error
            if not (may_time_out and code == "DEADLINE_EXCEEDED"):
                raise Unavailable(code.lower().replace("_", " ")) from error
