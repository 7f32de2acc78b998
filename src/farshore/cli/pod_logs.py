"""Printing the logs that steps name, as they are written."""

import asyncio
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

import click

from farshore.cli.failures import printable
from farshore.kube.client import Client
from farshore.kube.errors import Forbidden, KubeError, NotFound
from farshore.kube.objects import Kind, Object
from farshore.runtime.cluster import Spawn, background
from farshore.runtime.progress import PodLog, Step

_POD = Kind("v1", "Pod", "pods", Object)
_RETRY_SECONDS = 1
_SILENCE_SECONDS = 10


@asynccontextmanager
async def printing_logs(client: Client) -> AsyncIterator["LogPrinter"]:
    async with background() as spawn:
        printer = LogPrinter(client, spawn)
        yield printer
    await printer.catch_up()


class LogPrinter:
    def __init__(self, client: Client, spawn: Spawn) -> None:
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
                self._readers[log] = _Reader(self._client, log, prefix)
                self._spawn(self._readers[log].follow())

    async def catch_up(self) -> None:
        """Print what is left, without waiting for a container that outlives its job."""
        for reader in self._readers.values():
            if reader.current and not reader.finished:
                with suppress(KubeError):
                    await reader.read(follow=False)


class _Reader:
    def __init__(self, client: Client, log: PodLog, prefix: str) -> None:
        self.current = True
        """Once it isn't, a new request would bring the log of the container's next run."""
        self.finished = False
        self._client = client
        self._log = log
        self._prefix = prefix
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
        query = {"container": self._log.container, "timestamps": "true", "follow": str(follow)}
        # The server resumes only at whole seconds, so some lines come a second time.
        if repeats_to := self._printed_to:
            query["sinceTime"] = repeats_to
        path = _POD.path(*self._log.pod, "log")
        silence = None if follow else _SILENCE_SECONDS
        async with self._client.transport.lines(path, query, silence) as lines:
            async for line in lines:
                time, _, text = line.decode(errors="replace").partition(" ")
                if time[:1].isdecimal() and time > repeats_to:
                    self._printed_to, repeats_to = time, ""
                    # Of a progress bar that redraws its line, the last state is the news.
                    shown = text.rstrip("\r").rpartition("\r")[2]
                    # Named, because a live display replaces it to keep lines above the tree.
                    click.echo(self._prefix + printable(shown), sys.stdout)
