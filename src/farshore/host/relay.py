"""Relays connections between network namespaces, which share files but no address.

Run as a program, with pairs of arguments: where to listen, and where to connect. Each is HOST:PORT
or the path of a Unix socket.
"""

import asyncio
import sys
from asyncio import StreamReader, StreamWriter
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial

RELAY = (sys.executable, "-P", "-m", __name__)


async def serve(routes: Sequence[tuple[str, str]]) -> None:
    servers = []
    for source, target in routes:
        host, _, port = source.rpartition(":")
        carry = partial(_carry, target)
        if host:
            servers.append(await asyncio.start_server(carry, host, port))
        else:
            servers.append(await asyncio.start_unix_server(carry, source))
    await asyncio.gather(*(server.serve_forever() for server in servers))


async def _carry(target: str, reader: StreamReader, writer: StreamWriter) -> None:
    host, _, port = target.rpartition(":")
    with closing(writer), suppress(OSError):
        far_reader, far_writer = await (
            asyncio.open_connection(host, port) if host else asyncio.open_unix_connection(target)
        )
        with closing(far_writer):
            await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))


async def _copy(reader: StreamReader, writer: StreamWriter) -> None:
    while chunk := await reader.read(1 << 16):
        writer.write(chunk)
        await writer.drain()
    writer.write_eof()


if __name__ == "__main__":
    asyncio.run(serve(list(zip(sys.argv[1::2], sys.argv[2::2], strict=True))))
