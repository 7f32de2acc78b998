"""A TCP relay that counts what it carries, and can be slow, stall and be cut."""

import asyncio
import math
from collections import Counter
from contextlib import suppress

from tests.support.waiting import eventually


class Relay:
    """`up` is the direction from the client to the server, and `down` is the other."""

    def __init__(self, port, *, bits_per_second=math.inf, cut_every=math.inf):
        self.dead = False
        """Whether to swallow everything."""
        self.dies_at = None
        """Bytes that make it dead when they come, before they are carried."""
        self.carried = Counter()
        self.recorded = None
        """Set this to a bytearray, and it gets all that is carried."""
        self.cuts = 0
        self._far_port = port
        self._bytes_per_second = bits_per_second / 8
        self._cut_every = cut_every
        self._stall_at = {"up": math.inf, "down": math.inf}
        self._writers = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *error):
        self._server.close()
        self.cut()

    def cut(self):
        self.cuts += 1
        while self._writers:
            self._writers.pop().transport.abort()

    def stall_at(self, direction, count):
        self._stall_at[direction] = count

    async def until_stalled(self, direction):
        await eventually(lambda: self.carried[direction] >= self._stall_at[direction])

    async def _relay(self, reader, writer, first=b""):
        with suppress(OSError):
            if not self.dead:
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._far_port)
                self._writers += [writer, far_writer]
                far_writer.write(first)
                await asyncio.gather(
                    self._pump(reader, far_writer, "up"), self._pump(far_reader, writer, "down")
                )
        writer.close()

    async def _pump(self, reader, writer, direction):
        size = int(min(2**18, max(8192, self._bytes_per_second / 100)))
        with suppress(OSError):
            while data := await reader.read(size):
                await asyncio.sleep(len(data) / self._bytes_per_second)
                while self.carried[direction] >= self._stall_at[direction]:
                    if writer.is_closing():
                        break
                    await asyncio.sleep(0.02)
                if writer.is_closing():
                    break
                if self.dies_at and self.dies_at in data:
                    self.dead, self.dies_at = True, None
                if not self.dead:
                    writer.write(data)
                    if self.recorded is not None:
                        self.recorded += data
                    before = self.carried.total() // self._cut_every
                    self.carried[direction] += len(data)
                    await writer.drain()
                    if self.carried.total() // self._cut_every > before:
                        self.cut()
        writer.close()
