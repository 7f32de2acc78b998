"""The work of `farshore logs --device`."""

import asyncio
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

import click

from farshore.artifacts.remote import RemoteStore, remote_store
from farshore.artifacts.tickets import TICKET_LIFETIME
from farshore.cli.models import JOB_KINDS, find_run
from farshore.core.errors import FarshoreError, printable
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.fetch.resumable import Refused
from farshore.kube.client import Client
from farshore.mqtt.messages import LogText, decode

_POLL_SECONDS = 0.5
_AWAY = 504


async def show_device_log(
    client: Client, words: Sequence[str], device: str, follow: bool, tail: int | None
) -> None:
    name, reader, has_printed = "/".join(words), _Reader(device), False
    job = first = await find_run(client, name, JOB_KINDS)
    async with aclosing(_polls(client, job.namespace)) as polls:
        async for store in polls:
            is_last = not follow or job.status.phase.ended or job.uid != first.uid
            lines = (await reader.read(store, first, waits=not is_last)).splitlines()
            for line in lines[0 if tail is None else max(len(lines) - tail, 0) :]:
                click.echo(printable(line))
            tail, has_printed = None, has_printed or bool(lines)
            if is_last:
                break
            job = await find_run(client, name, JOB_KINDS)
    if not has_printed:
        raise FarshoreError(
            f"{device} holds no output of {first.name}: it has run none of its tasks, "
            "or its agent has restarted since"
        )


async def _polls(client: Client, namespace: str) -> AsyncGenerator[RemoteStore, None]:
    """Yield a store for each poll, with a new ticket before the old one expires."""
    while True:
        async with remote_store(client, namespace) as store:
            renewal = time.monotonic() + TICKET_LIFETIME.total_seconds() / 2
            while time.monotonic() < renewal:
                yield store
                await asyncio.sleep(_POLL_SECONDS)


class _Reader:
    def __init__(self, device: str) -> None:
        self._device = device
        self._offset, self._instance = 0, ""
        self._is_away = False

    async def read(self, store: RemoteStore, job: FederatedJob, *, waits: bool) -> str:
        """Return what the device has printed since the last call."""
        parts = []
        while True:
            query = {"device": self._device, "offset": self._offset, "instance": self._instance}
            try:
                reply = decode(await store.ask(f"logs/{job.namespace}/{job.uid}", query), LogText)
            except Refused as error:
                if error.status != _AWAY or not waits:
                    raise
                if not self._is_away:
                    click.echo(printable(f"Waiting: {error}"), err=True)
                self._is_away = True
                break
            self._offset, self._instance, self._is_away = reply.offset, reply.instance, False
            parts.append(reply.text)
            if not reply.has_more:
                break
        return "".join(parts)
