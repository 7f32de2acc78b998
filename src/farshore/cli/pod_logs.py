"""Prints the logs of a run's pods as they are written."""

import asyncio
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

import click

from farshore.client.outputs import log_lines
from farshore.core.errors import printable
from farshore.kube.client import Client
from farshore.kube.errors import Forbidden, KubeError, NotFound
from farshore.runtime.cluster import spawning
from farshore.runtime.progress import PodLog, Step
from farshore.runtime.signals import Spawn

_RETRY_SECONDS = 1


@asynccontextmanager
async def printing_logs(client: Client, tail: int | None = None) -> AsyncIterator["LogPrinter"]:
    async with spawning() as spawn:
        printer = LogPrinter(client, spawn, tail)
        yield printer
    await printer.catch_up()


class LogPrinter:
    def __init__(self, client: Client, spawn: Spawn, tail: int | None) -> None:
        self._tail = tail
        self._client = client
        self._spawn = spawn
        self._readers: dict[PodLog, _Reader] = {}

    def follow(self, steps: Sequence[Step]) -> None:
        logs = [step.log for step in steps if step.log]
        for log, reader in self._readers.items():
            reader.current = log in logs
        for log in logs:
            if log not in self._readers:
                prefix = f"{log.pod.name} | " if len(steps) > 1 else ""
                self._readers[log] = _Reader(self._client, log, prefix, self._tail)
                self._spawn(self._readers[log].follow())

    async def catch_up(self) -> None:
        """Print what is left, without waiting for a container that outlives its job."""
        for reader in self._readers.values():
            if reader.current and not reader.finished:
                with suppress(KubeError):
                    await reader.read(follow=False)


class _Reader:
    def __init__(self, client: Client, log: PodLog, prefix: str, tail: int | None) -> None:
        self.current = True
        """Whether the container's run is the latest. If not, a new request reads the next run."""
        self.finished = False
        self._client = client
        self._log = log
        self._prefix = prefix
        self._tail = tail
        self._printed_to = ""

    async def follow(self) -> None:
        while self.current and not self.finished:
            try:
                await self.read(follow=True)
                self.finished = True
            except (Forbidden, NotFound) as error:
                click.echo(printable(f"No log of {self._log.pod.name}: {error}"), sys.stderr)
                self.finished = True
            except KubeError:
                await asyncio.sleep(_RETRY_SECONDS)

    async def read(self, *, follow: bool) -> None:
        lines = log_lines(
            self._client, self._log, follow=follow, since=self._printed_to, tail=self._tail
        )
        async for time, text in lines:
            self._printed_to = time
            # Pass the stream explicitly, since a live display replaces it to print above the tree.
            click.echo(self._prefix + printable(text), sys.stdout)
