"""Objects come and go for a quarter of an hour, and the operator's memory is read each minute."""

import asyncio
import itertools
import time

from benchmarks.devices import fleet
from benchmarks.rig import in_lanes, tallying
from farshore.kube.kinds import SERVICE
from farshore.kube.pods import POD
from tests.support.edge import JOB, PROPLET, TASK, proplet_spec, task_spec
from tests.support.training import KINDS, job_spec, report, until_state

_MINUTES = 15
_PYTORCH = KINDS["PyTorchJob"]


async def soak(rig, scale):
    kube, resident = await rig.namespace(), {}
    async with rig.operator(kube) as operator, fleet(rig, kube, 20):
        started = time.monotonic()
        for wave in itertools.count():
            await _wave(kube, f"w{wave}")
            minute = int((time.monotonic() - started) / 60)
            resident.setdefault(minute, operator.process.memory_info().rss)
            if minute >= _MINUTES:
                break
    return {
        **{f"MB at minute {minute}": size / 1e6 for minute, size in resident.items()},
        "kB gained in the last five minutes": (resident[minute] - resident[minute - 5]) / 1e3,
        "waves": wave + 1,
    }


async def _wave(kube, name):
    """100 tasks, a job of two more, a Proplet and a training job, all under new names."""
    async with tallying(kube, TASK, "completed") as completed:
        await kube.create(PROPLET, name, spec=proplet_spec(name))
        steps = [task_spec("a"), task_spec("b", dependsOn=["a"])]
        await kube.create(JOB, name, spec={"name": name, "tasks": steps})
        await in_lanes(lambda n: kube.create(TASK, f"{name}-{n}", spec=task_spec()), range(100))
        await completed.until(102)
    await kube.create(_PYTORCH.kind, name, spec=job_spec(_PYTORCH, Master=1, Worker=3))
    await report(kube, f"{name}-master-0", "Succeeded")
    await until_state(kube, _PYTORCH.kind, name, "Succeeded")
    await kube.delete(PROPLET, name)
    for kind in (JOB, TASK, _PYTORCH.kind, POD, SERVICE):
        await kube.client.transport.request("DELETE", kind.path(kube.namespace))
    await asyncio.sleep(1)
