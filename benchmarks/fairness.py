"""How long a small job waits while another namespace floods the operator."""

import asyncio
import time

from benchmarks.devices import fleet
from benchmarks.rig import in_lanes, tallying
from farshore.kube.pods import POD
from tests.support.edge import JOB, TASK, task_spec
from tests.support.training import KINDS, job_spec

_PYTORCH = KINDS["PyTorchJob"]


async def fair_tasks(rig, scale):
    """A job of 3 tasks, submitted once a job of 1,000 has created its first task."""
    busy, quiet = await rig.namespace(), await rig.namespace()

    async def run(kube, name, count):
        spec = {"name": name, "tasks": [task_spec(f"t{number}") for number in range(count)]}
        await kube.create(JOB, name, spec=spec)

    async with (
        rig.operator(busy, "--namespace="),
        fleet(rig, busy, 20, prefix=busy.namespace),
        fleet(rig, quiet, 2, prefix=quiet.namespace, answers=False),
        tallying(busy, TASK) as begun,
        tallying(busy, JOB, "Completed") as flood,
        tallying(quiet, JOB, "Completed") as small,
    ):
        alone = await _seconds(run(quiet, "alone", 3), small.until(1))
        flooding = asyncio.create_task(_seconds(run(busy, "flood", 1000), flood.until(1)))
        await begun.until(1)
        beside = await _seconds(run(quiet, "beside", 3), small.until(2))
        return _figures(alone, beside, await flooding)


async def fair_replicas(rig, scale):
    """A job of 2 pods, submitted right after 125 jobs of 8."""
    busy, quiet = await rig.namespace(), await rig.namespace()

    def run(kube, name, count):
        return kube.create(_PYTORCH.kind, name, spec=job_spec(_PYTORCH, Master=1, Worker=count - 1))

    async with (
        rig.operator(busy, "--namespace="),
        tallying(busy, POD) as flood,
        tallying(quiet, POD) as small,
    ):
        alone = await _seconds(run(quiet, "alone", 2), small.until(2))
        flooding = asyncio.create_task(_seconds(flood.until(1000)))
        await in_lanes(lambda number: run(busy, f"job-{number}", 8), range(125))
        beside = await _seconds(run(quiet, "beside", 2), small.until(4))
        return _figures(alone, beside, await flooding)


async def _seconds(*steps):
    started = time.perf_counter()
    for step in steps:
        await step
    return time.perf_counter() - started


def _figures(alone, beside, flood):
    return {
        "the flood's seconds": flood,
        "the small job's seconds, alone": alone,
        "the small job's seconds, in the flood": beside,
        "share of the flood's time": beside / flood,
        "share of the allowed wait": beside / max(1, flood / 6),
    }
