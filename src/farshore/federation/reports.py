"""Listening to drivers, through their pods' logs."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress
from dataclasses import dataclass

from farshore.federation.api.learning import Learning
from farshore.federation.plans.flower.base import DRIVER
from farshore.federation.plans.flower.report import Report, hear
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
    report: Report | None = None
    task: asyncio.Task[None] | None = None
    is_done: bool = False


class Reports:
    def __init__(self, cluster: Cluster, wake: Signal[Key]) -> None:
        self._cluster = cluster
        self._wake = wake
        self._readers: dict[str, _Reader] = {}
        """By the resource's UID."""

    async def latest(self, learning: Learning, pod: Pod) -> Report | None:
        driver = pod.container(DRIVER)
        if driver is None or not (driver.state.running or driver.state.terminated):
            return None
        reader = self._readers.get(learning.uid)
        if reader is None or reader.pod.uid != pod.uid:
            self.close(learning.uid)
            reader = self._readers[learning.uid] = _Reader(pod)
            reader.task = self._cluster.spawn(self._follow(reader, learning.key))
        if (end := driver.state.terminated) and not reader.is_done:
            reader.is_done = True
            _cancel(reader)
            # Its last words hold the verdict, but only the last few rounds.
            with suppress(KubeError, TimeoutError):
                async with asyncio.timeout(_CATCH_UP_SECONDS):
                    reader.report = await self._read(pod, reader.report)
            reader.report = hear(reader.report, end.message.encode())
        return reader.report

    def close(self, uid: str) -> None:
        if reader := self._readers.pop(uid, None):
            _cancel(reader)

    async def _follow(self, reader: _Reader, owner: Key) -> None:
        path, query = POD.path(*reader.pod.key, "log"), {"container": DRIVER, "follow": "true"}
        transport = self._cluster.client.transport
        heard: list[int] = []
        while True:
            try:
                async with transport.lines(path, query, _SILENCE_SECONDS) as lines:
                    async for line in unheard_reports(lines, heard):
                        reader.report = hear(reader.report, line)
                        self._wake.emit(owner)
            except KubeError as error:
                if reader.report is None:
                    reader.report = Report(unheard=f"its log cannot be read: {error}")
                    self._wake.emit(owner)
            await asyncio.sleep(_RETRY_SECONDS)

    async def _read(self, pod: Pod, report: Report | None) -> Report | None:
        path, query = POD.path(*pod.key, "log"), {"container": DRIVER}
        async with self._cluster.client.transport.lines(path, query, _CATCH_UP_SECONDS) as lines:
            async for line in lines:
                report = hear(report, line)
        return report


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
