"""Runs a command in a pod, as `kubectl exec` does."""

from collections.abc import AsyncIterator, Sequence
from urllib.parse import urlencode

import msgspec

from farshore.core.errors import shorten
from farshore.kube.client import Client
from farshore.kube.errors import KubeError, Unreachable
from farshore.kube.objects import Key
from farshore.kube.pods import POD

_PROTOCOL = "v4.channel.k8s.io"
"""In this WebSocket protocol, a message's first byte names its channel."""
_OUTPUT, _ERRORS, _ENDING = b"\1", b"\2", b"\3"


class _Ending(msgspec.Struct):
    status: str = ""
    message: str = ""


async def output_of(client: Client, pod: Key, command: Sequence[str]) -> AsyncIterator[bytes]:
    """Yield a command's output in pieces. The pod must have one container."""
    query = urlencode({"command": command, "stdout": "true", "stderr": "true"}, doseq=True)
    parts = {_ERRORS: b"", _ENDING: b""}
    async for message in client.transport.messages(f"{POD.path(*pod, 'exec')}?{query}", _PROTOCOL):
        channel, content = message[:1], message[1:]
        if channel == _OUTPUT:
            yield content
        elif channel in parts:
            parts[channel] += content
    if not parts[_ENDING]:
        raise Unreachable(f"the connection to the pod {pod.name} was cut")
    if (ending := msgspec.json.decode(parts[_ENDING], type=_Ending)).status != "Success":
        raise KubeError(shorten(parts[_ERRORS].decode(errors="replace").strip() or ending.message))
