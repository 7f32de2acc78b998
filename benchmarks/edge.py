"""Tasks, chains, idle devices, a large fleet, and the agent."""

import asyncio
import itertools
import json
import statistics
import time

from benchmarks.devices import connect, fleet
from benchmarks.rig import in_lanes, peak_megabytes, tallying
from farshore.kube.client import MERGE_PATCH
from tests.support import guests
from tests.support.edge import JOB, TASK, task_spec
from tests.support.mqtt import PREFIX, launch_agent

_IDLE_SECONDS = 120
_RESTARTS = 5


async def tasks(rig, scale):
    count, kube = 500 * scale, await rig.namespace()
    names = [f"task-{number}" for number in range(count)]
    async with (
        rig.operator(kube) as operator,
        fleet(rig, kube, 20 * scale),
        tallying(kube, TASK, "completed") as completed,
    ):
        async with rig.measuring(operator) as ours:
            await in_lanes(lambda name: _create(kube, name), names)
            await completed.until(count)
        memory = peak_megabytes(operator.process)

    statuses, kube = await _statuses(kube, names[0]), await rig.namespace()

    async def bare(name):
        await _create(kube, name)
        await _write(rig, kube, name, statuses)

    async with tallying(kube, TASK, "completed") as completed, rig.measuring() as floor:
        await in_lanes(bare, names)
        await completed.until(count)
    return {
        "tasks a second": count / ours.seconds,
        "the floor's tasks a second": count / floor.seconds,
        "share of the floor": floor.seconds / ours.seconds,
        "writes a task": ours.writes / count,
        **{f"CPU ms a task: {name}": 1000 * spent / count for name, spent in ours.cpu.items()},
        "CPU ms a task: the floor's server": 1000 * floor.cpu["server"] / count,
        "peak MB": memory,
    }


async def chain(rig, scale):
    count, kube = 40 * scale, await rig.namespace()
    names = [f"step-{number}" for number in range(count)]
    async with (
        rig.operator(kube) as operator,
        fleet(rig, kube, 20),
        tallying(kube, TASK, "completed") as completed,
    ):
        for before, name in itertools.pairwise(names):
            await _create(kube, name, dependsOn=[before])
        await operator.until_idle()
        async with rig.measuring(operator) as ours:
            await _create(kube, names[0])
            await completed.until(count)

    statuses, kube = await _statuses(kube, names[0]), await rig.namespace()
    await in_lanes(lambda name: _create(kube, name), names)
    async with tallying(kube, TASK, "completed") as completed, rig.measuring() as floor:
        for name in names:
            await _write(rig, kube, name, statuses)
        await completed.until(count)
    return {
        "ms a step": 1000 * ours.seconds / count,
        "ms for two bare writes": 1000 * floor.seconds / count,
        "times the bare writes": ours.seconds / floor.seconds,
        "writes a step": ours.writes / count,
        "CPU ms a step": 1000 * ours.cpu["operator"] / count,
    }


async def job(rig, scale):
    """One PropellerJob of independent tasks, whose status has to follow them all."""
    count, kube = 100 * scale, await rig.namespace()
    spec = {"name": "job", "tasks": [task_spec(f"t{number}") for number in range(count)]}
    async with (
        rig.operator(kube) as operator,
        fleet(rig, kube, 20),
        tallying(kube, JOB, "Completed") as completed,
        rig.measuring(operator) as ours,
    ):
        await kube.create(JOB, "job", spec=spec)
        await completed.until(1)
    return {
        "tasks a second": count / ours.seconds,
        "writes a task": ours.writes / count,
        "CPU ms a task": 1000 * ours.cpu["operator"] / count,
    }


async def idle(rig, scale):
    count, kube = 200 * scale, await rig.namespace()
    async with rig.operator(kube) as operator, fleet(rig, kube, count):
        await asyncio.sleep(5)
        async with rig.measuring(operator) as ours:
            await asyncio.sleep(_IDLE_SECONDS)
        device_minutes = count * ours.seconds / 60
        return {
            "writes a device a minute": ours.writes / device_minutes,
            "% of a core": 100 * ours.cpu["operator"] / ours.seconds,
            "CPU ms a device a minute": 1000 * ours.cpu["operator"] / device_minutes,
            "peak MB": peak_megabytes(operator.process),
        }


async def large(rig, scale):
    """10,000 tasks on 2,000 devices, and then restarts."""
    count, kube = 10_000, await rig.namespace()
    async with rig.operator(kube) as operator, fleet(rig, kube, 2000):
        async with tallying(kube, TASK, "completed") as completed:
            await in_lanes(lambda number: _create(kube, f"task-{number}"), range(count))
            await completed.until(count)
        memory, versions = peak_megabytes(operator.process), await _versions(kube)
        restarts = [await _restart(kube, operator, count) for _ in range(_RESTARTS)]
        return {
            "peak MB": memory,
            **{
                f"restart: {name}": statistics.median(each[name] for each in restarts)
                for name in restarts[0]
            },
            "restart: tasks written": len(await _versions(kube) - versions),
        }


async def _restart(kube, operator, count):
    operator.kill()
    started = time.perf_counter()
    async with tallying(kube, TASK) as listed:
        await listed.until(count)
        listing = time.perf_counter() - started
    started = time.perf_counter()
    await operator.start()
    ready, cpu = time.perf_counter() - started, sum(operator.process.cpu_times()[:2])
    await operator.until_metric('controller_runtime_reconcile_total{controller="task"', count)
    await operator.until_idle()
    return {
        "seconds until ready": ready,
        "the operator's CPU seconds": cpu,
        "seconds for a bare list": listing,
        "peak MB": peak_megabytes(operator.process),
    }


async def agent(rig, scale):
    """From publishing a start to hearing its result, beside a bare trip through the broker."""
    connection, heard = await connect(rig.broker), asyncio.Queue()
    connection.listen(lambda delivery: heard.put_nowait(delivery.payload))
    await connection.subscribe({f"{PREFIX}control/proplet/alive": 0})
    launch_agent(rig.supervisor, rig.broker, "agent-1", PROPLET_LIVELINESS_INTERVAL="1h")
    await heard.get()
    await connection.subscribe({f"{PREFIX}control/proplet/results": 0, f"{PREFIX}echo": 0})

    async def trip(topic):
        start = {"id": str(time.time_ns()), "name": "main", "file": guests.inline(guests.ADD)}
        payload = json.dumps(start | {"inputs": ["10", "32"]}).encode()
        started = time.perf_counter()
        await connection.publish(PREFIX + topic, payload)
        reply = json.loads(await heard.get())
        assert topic == "echo" or reply["results"] == "42"
        return 1000 * (time.perf_counter() - started)

    runs = sorted([await trip("control/manager/start") for _ in range(301)][1:])
    echoes = [await trip("echo") for _ in range(300)]
    connection.close()
    rig.supervisor.stop("agent-1")
    return {
        "ms from message to result": statistics.median(runs),
        "ms, 99th percentile": runs[-3],
        "ms for an echo": statistics.median(echoes),
    }


async def _create(kube, name, **fields):
    manifest = TASK.manifest(kube.key(name), spec=task_spec(name, **fields))
    await kube.client.transport.request("POST", TASK.path(kube.namespace), body=manifest)


async def _statuses(kube, name):
    """The two that a task of the operator's has had, for the floor to write."""
    last = (await kube.raw(TASK, name))["status"]
    first = {key: value for key, value in last.items() if key not in ("results", "finishedAt")}
    return first | {"phase": "running", "conditions": last["conditions"][:-1]}, last


async def _write(rig, kube, name, statuses):
    path = TASK.path(kube.namespace, name, "status")
    for status in statuses:
        await rig.bare.request("PATCH", path, None, {"status": status}, MERGE_PATCH)


async def _versions(kube):
    return {task.version for task in await kube.list(TASK)}
