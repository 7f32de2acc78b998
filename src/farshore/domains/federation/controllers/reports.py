"""Reads the reports that a Flower driver prints to its pod's log."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass

from farshore.domains.federation.api.learning import FederatedLearning
from farshore.domains.federation.plans.flower.base import DRIVER
from farshore.domains.federation.plans.flower.report import Report, read_report
from farshore.kube.client import Client
from farshore.kube.errors import KubeError
from farshore.kube.pods import POD, Pod
from farshore.runtime.background import BackgroundTasks
from farshore.runtime.plan import Effect, NotReady, Pool, Start

_RETRY_SECONDS = 2
_SILENCE_SECONDS = 300
"""After this much silence the log is requested again, in case the connection is dead."""
_CATCH_UP_SECONDS = 5


_READERS = Pool("report", size=10_000, timeout=None)


@dataclass(frozen=True)
class ReadReports(Effect):
    """Read a driver's log. Each value of this background task is the `Report` so far."""

    pod: Pod
    earlier: Report | None
    heard: list[int]
    """The hashes of the reports that `earlier` includes."""

    def __str__(self) -> str:
        return f"read the log of {self.pod.name}"


def latest_report(
    background: BackgroundTasks, learning: FederatedLearning, pod: Pod
) -> Report | NotReady | None:
    """Return the latest report. Wait for the log after a restart, or a deadline would reset."""
    driver = pod.container(DRIVER)
    if driver is None or not (driver.state.running or driver.state.terminated):
        return None
    task, key = background.get(learning, _READERS), (pod.uid, bool(driver.state.terminated))
    value = task.outcome.value if task and task.outcome else None
    report = value if isinstance(value, Report) else None
    if task and task.key == key:
        if task.ended and task.failures:
            return NotReady([Start(learning, _READERS, key, task.work)])
        return report if task.outcome else NotReady()
    work = ReadReports(pod, None, [])
    if task and isinstance(task.work, ReadReports) and task.work.pod.uid == pod.uid and report:
        work = ReadReports(pod, report, list(task.work.heard))
    return NotReady([Start(learning, _READERS, key, work)])


async def read_reports(client: Client, effect: ReadReports) -> AsyncIterator[Report | None]:
    report, driver = effect.earlier, effect.pod.container(DRIVER)
    if report is None:
        effect.heard.clear()  # This may be a retry, which has to read everything again.
    with suppress(KubeError, TimeoutError):
        async with asyncio.timeout(_CATCH_UP_SECONDS), _log(client, effect.pod, False) as lines:
            async for line in unheard_reports(lines, effect.heard):
                report = read_report(report, line)
    if driver and (end := driver.state.terminated):
        # This message has only the last few rounds.
        yield read_report(report, end.message.encode())
        return
    yield report
    while True:
        try:
            async with _log(client, effect.pod, True) as lines:
                async for line in unheard_reports(lines, effect.heard):
                    yield (report := read_report(report, line))
        except KubeError as error:
            if report is None:
                yield (report := Report(unheard=f"its log cannot be read: {error}"))
        await asyncio.sleep(_RETRY_SECONDS)


def _log(
    client: Client, pod: Pod, follow: bool
) -> AbstractAsyncContextManager[AsyncIterator[bytes]]:
    query = {"container": DRIVER, "follow": str(follow).lower()}
    return client.transport.lines(POD.path(*pod.key, "log"), query, _SILENCE_SECONDS)


async def unheard_reports(lines: AsyncIterable[bytes], heard: list[int]) -> AsyncIterator[bytes]:
    """Yield only new reports. Each request starts with the old ones, whose hashes are `heard`.

    Reading those again would take status back in time, and so restart a deadline.
    """
    position = 0
    async for line in lines:
        if read_report(None, line) is None:
            continue
        if heard[position : position + 1] != [hash(line)]:
            heard[position:] = [hash(line)]
            yield line
        position += 1
