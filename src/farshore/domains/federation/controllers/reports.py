"""Listening to drivers, through their pods' logs."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field

from farshore.domains.federation.api.learning import FederatedLearning
from farshore.domains.federation.plans.flower.base import DRIVER
from farshore.domains.federation.plans.flower.report import Report, hear
from farshore.kube.errors import KubeError
from farshore.kube.objects import Key
from farshore.kube.pods import POD, Pod
from farshore.runtime.cluster import Cluster
from farshore.runtime.signals import Signal

_RETRY_SECONDS = 2
_SILENCE_SECONDS = 300
"""A round may be silent for longer. The log is then asked for again, in case the line is dead."""
_CATCH_UP_SECONDS = 5


@dataclass
class _Reader:
    pod: Pod
    owner: Key
    report: Report | None = None
    heard: list[int] = field(default_factory=list)
    task: asyncio.Task[None] | None = None
    is_done: bool = False


class Reports:
    def __init__(self, cluster: Cluster, wake: Signal[Key]) -> None:
        self._cluster = cluster
        self._wake = wake
        self._readers: dict[str, _Reader] = {}
        """By the resource's UID."""

    async def latest(self, learning: FederatedLearning, pod: Pod) -> Report | None:
        driver = pod.container(DRIVER)
        if driver is None or not (driver.state.running or driver.state.terminated):
            return None
        reader = self._readers.get(learning.uid)
        if reader is None or reader.pod.uid != pod.uid:
            self.close(learning.uid)
            reader = self._readers[learning.uid] = _Reader(pod, learning.key)
            if driver.state.running:
                # After a restart, silence would end a wait, and so start its deadline anew.
                await self._catch_up(reader)
                if learning.uid in self._readers:
                    reader.task = self._cluster.spawn(self._follow(reader))
        if (end := driver.state.terminated) and not reader.is_done:
            reader.is_done = True
            _cancel(reader)
            await self._catch_up(reader)  # Its last words hold only the last few rounds.
            reader.report = hear(reader.report, end.message.encode())
        return reader.report

    def close(self, uid: str) -> None:
        if reader := self._readers.pop(uid, None):
            _cancel(reader)

    async def _catch_up(self, reader: _Reader) -> None:
        with suppress(KubeError, TimeoutError):
            async with asyncio.timeout(_CATCH_UP_SECONDS):
                await self._listen(reader, follow=False)

    async def _follow(self, reader: _Reader) -> None:
        while True:
            try:
                await self._listen(reader, follow=True)
            except KubeError as error:
                if reader.report is None:
                    reader.report = Report(unheard=f"its log cannot be read: {error}")
                    self._wake.emit(reader.owner)
            await asyncio.sleep(_RETRY_SECONDS)

    async def _listen(self, reader: _Reader, *, follow: bool) -> None:
        path = POD.path(*reader.pod.key, "log")
        query = {"container": DRIVER, "follow": str(follow).lower()}
        async with self._cluster.client.transport.lines(path, query, _SILENCE_SECONDS) as lines:
            async for line in unheard_reports(lines, reader.heard):
                reader.report = hear(reader.report, line)
                self._wake.emit(reader.owner)


async def unheard_reports(lines: AsyncIterable[bytes], heard: list[int]) -> AsyncIterator[bytes]:
    """`heard` has the hashes of those in the log so far, which each request begins with.

    To hear them again would take status back in time, and so start a deadline anew.
    """
    position = 0
    async for line in lines:
        if hear(None, line) is None:
            continue
        if heard[position : position + 1] != [hash(line)]:
            heard[position:] = [hash(line)]
            yield line
        position += 1


def _cancel(reader: _Reader) -> None:
    if reader.task:
        reader.task.cancel()
