"""How long a small job waits while another namespace floods the operator."""

import asyncio
import statistics
import time

from benchmarks.devices import fleet
from benchmarks.rig import in_lanes, tallying
from farshore.kube.pods import POD
from tests.support.edge import JOB, task_spec
from tests.support.training import KINDS, job_spec

_PAUSE_SECONDS = 0.5
_PYTORCH = KINDS["PyTorchJob"]


async def fair_tasks(rig, scale):
    """Jobs of 3 tasks beside a job of 1,000."""
    busy, quiet = await rig.namespace(), await rig.namespace()

    async def run(kube, name, count):
        spec = {"name": name, "tasks": [task_spec(f"t{number}") for number in range(count)]}
        await kube.create(JOB, name, spec=spec)

    async with (
        rig.operator(busy, "--namespace="),
        fleet(rig, busy, 20, prefix=busy.namespace),
        fleet(rig, quiet, 2, prefix=quiet.namespace, answers=False),
        tallying(busy, JOB, "Completed") as flood,
        tallying(quiet, JOB, "Completed") as small,
    ):
        return await _compare(
            lambda: _seconds(run(busy, "flood", 1000), flood.until(1)),
            lambda n: _seconds(run(quiet, f"small-{n}", 3), small.until(n)),
        )


async def fair_replicas(rig, scale):
    """Jobs of 2 pods beside 125 jobs of 8, which are submitted at once."""
    busy, quiet = await rig.namespace(), await rig.namespace()

    def run(kube, name, count):
        return kube.create(_PYTORCH.kind, name, spec=job_spec(_PYTORCH, Master=1, Worker=count - 1))

    async with (
        rig.operator(busy, "--namespace="),
        tallying(busy, POD) as flood,
        tallying(quiet, POD) as small,
    ):
        jobs = [f"job-{number}" for number in range(125)]
        return await _compare(
            lambda: _seconds(in_lanes(lambda name: run(busy, name, 8), jobs), flood.until(1000)),
            lambda n: _seconds(run(quiet, f"small-{n}", 2), small.until(2 * n)),
        )


async def _seconds(*steps):
    started = time.perf_counter()
    for step in steps:
        await step
    return time.perf_counter() - started


async def _compare(run_flood, run_small):
    """Run one small job alone, and then one after another for as long as the flood lasts."""
    alone, flooding, beside = await run_small(1), asyncio.create_task(run_flood()), []
    while not (await asyncio.wait([flooding], timeout=_PAUSE_SECONDS))[0]:
        beside.append(await run_small(len(beside) + 2))
    flood = flooding.result()
    return {
        "the flood's seconds": flood,
        "a small job's seconds, alone": alone,
        "in the flood, the median": statistics.median(beside),
        "in the flood, the worst": max(beside),
        "the worst, as a share of the flood": max(beside) / flood,
        "the worst, as a share of the target": max(beside) / max(1, flood / 6),
    }
