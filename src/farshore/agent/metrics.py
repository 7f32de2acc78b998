"""Reports the resource usage of the device and its guests."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from farshore.mqtt.messages import (
    CpuSample,
    DeviceMetrics,
    MemorySample,
    ProcessSample,
    Start,
    TaskMetrics,
)

_DEFAULT_SECONDS = 10


def sample_device(device: str, namespace: str) -> DeviceMetrics:
    """Sample usage. Percentages are the machine's, while seconds and bytes are the agent's."""
    agent = psutil.Process()
    times = agent.cpu_times()
    cpu = CpuSample(times.user, times.system, psutil.cpu_percent())
    memory = MemorySample(agent.memory_info().rss, psutil.virtual_memory().percent)
    return DeviceMetrics(device, cpu, memory, namespace, _timestamp())


async def watch_guest(
    start: Start, device: str, pid: int, report: Callable[[TaskMetrics], None]
) -> None:
    """Sample a guest's process until cancelled, as the task's profile asks."""
    profile = start.monitoring_profile
    if profile is None:
        profile = {"enabled": True, "export_to_mqtt": True}
    if not (isinstance(profile, dict) and profile.get("enabled") and profile.get("export_to_mqtt")):
        return
    asked = profile.get("interval")
    seconds = asked if isinstance(asked, int) and 0 < asked < 10**6 else _DEFAULT_SECONDS
    began = time.monotonic()
    await asyncio.sleep(seconds / 2)  # Most guests have finished by now, so they cost no sample.
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        process.cpu_percent()
        await asyncio.sleep(seconds / 2)
        while True:
            sample = ProcessSample(
                cpu_percent=process.cpu_percent(),
                memory_percent=process.memory_percent(),
                memory_bytes=process.memory_info().rss,
                uptime_seconds=round(time.monotonic() - began),
                thread_count=process.num_threads(),
            )
            report(TaskMetrics(start.id, device, sample, _timestamp()))
            await asyncio.sleep(seconds)


def _timestamp() -> dict[str, int]:
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    return {"secs_since_epoch": seconds, "nanos_since_epoch": nanoseconds}
