"""Large fleets of simulated agents: idle, in rounds, and with slow devices among them."""

import asyncio
import random
import re
import sys
import time

from benchmarks.rig import peak_megabytes
from farshore.domains.edge.models.api import ROLLOUT
from farshore.ml import tensors
from farshore.models.api import MODEL
from tests.support.edge import FEDERATED_JOB, PROPLET, ROUND, TASK
from tests.support.fleet import random_model
from tests.support.learning import federated_spec
from tests.support.mnist import FIRST_MODEL, Mnist
from tests.support.simulated import simulated_agents

_POPULATION = 10_000
_SETTLING_SECONDS, _IDLE_SECONDS = 280, 120
"""Proplets that were all written at once have their first refresh a quarter of a period later."""
_GOOD_ENOUGH = 0.85


async def ten_thousand(rig, scale):
    """10,000 devices that idle, and then rounds of 100 and of 1,000 of them."""
    kube = await rig.namespace()
    async with (
        rig.edge(kube, with_endpoint=True) as edge,
        simulated_agents(rig.broker, kube, _POPULATION) as agents,
    ):
        await asyncio.sleep(_SETTLING_SECONDS)
        before = agents.heartbeats
        async with rig.measuring(edge.operator) as idle:
            await asyncio.sleep(_IDLE_SECONDS)
        figures = {
            "idle: % of a core": 100 * idle.cpu["operator"] / idle.seconds,
            "idle: peak MB": peak_megabytes(edge.operator.process),
            "idle: writes a second": idle.writes / idle.seconds,
            "idle: heartbeats a second": (agents.heartbeats - before) / idle.seconds,
        }
        print(figures, file=sys.stderr)  # The rest takes long, and may fail.
        background = idle.cpu["operator"] / idle.seconds
        small, large = [
            await _rounds(rig, edge, *each, background) for each in ((100, 10), (1000, 2))
        ]
        figures |= {f"of 100: {name}": value for name, value in small.items()}
        figures |= {f"of 1,000: {name}": value for name, value in large.items()}
        figures |= {f"1,000 against 100: {name}": large[name] / small[name] for name in small}
        figures["peak MB after the rounds"] = peak_megabytes(edge.operator.process)

        edge.operator.kill()
        await edge.start()
        await asyncio.sleep(60)  # Twice the silence after which a device of a small fleet is lost.
        running = await kube.client.find(PROPLET, kube.namespace)
        return figures | {"offline after a restart": sum(not e.status.alive for e in running)}


async def rollout(rig, scale):
    """A 1 MB model goes to 1,000 devices over MQTT, by way of 5% of them."""
    kube = await rig.namespace()
    async with (
        rig.edge(kube, with_endpoint=True) as edge,
        simulated_agents(rig.broker, kube, 1000) as agents,
    ):
        source = await edge.upload(tensors.to_bytes(random_model(w=10**6)))
        await kube.create(MODEL, "net", spec={"source": source})
        async with rig.measuring(edge.operator) as cost, asyncio.timeout(600):
            await kube.create(ROLLOUT, "net", spec={"model": "net", "steps": [{"share": "5%"}]})
            while (await kube.get(ROLLOUT, "net")).status.phase != "Completed":
                await asyncio.sleep(0.5)
        assert {each["net"].digest for each in agents.models.values()} == {source[-71:]}
        return {
            "seconds": cost.seconds,
            "writes a device, with lastSeen": cost.writes / 1000,
            "peak MB": peak_megabytes(edge.operator.process),
        }


async def round_writes(rig, scale):
    """Rounds of all of 100 devices."""
    kube = await rig.namespace()
    async with (
        rig.edge(kube, with_endpoint=True) as edge,
        simulated_agents(rig.broker, kube, 100),
    ):
        return await _rounds(rig, edge, 100, 20)


async def _rounds(rig, edge, size, count, background=0):
    """The cost of a participant, in rounds that each also delete the one before."""
    kube, name = edge.kube, f"job-{size}"
    spec = _spec(await edge.upload(tensors.to_bytes(random_model(w=4000))), 1)
    spec |= {"participantsPerRound": size, "roundsHistoryLimit": 1}
    await kube.create(FEDERATED_JOB, name, spec=spec)
    await _until_completed(kube, name, 1)
    before = await _requests(kube)
    async with rig.measuring(edge.operator) as cost:
        await kube.patch(FEDERATED_JOB, name, {"spec": {"rounds": {"total": 1 + count}}})
        await _until_completed(kube, name, 1 + count)
    left = [task for task in await kube.list(TASK) if f"-{name}-" in task.name]
    assert len(left) == size, "nothing is left for the garbage collector"
    participants = size * count
    return {
        "writes a participant": (await _requests(kube) - before - 1) / participants,
        "CPU ms a participant": 1000
        * (cost.cpu["operator"] - background * cost.seconds)
        / participants,
        "ms a participant": 1000 * cost.seconds / participants,
    }


async def _until_completed(kube, name, total):
    """Wait until the earlier rounds have gone too. Ask seldom, since that takes CPU time."""
    async with asyncio.timeout(1800):
        while await kube.get(ROUND, f"round-{total - 1}-{name}") or not (
            (status := (await kube.get(FEDERATED_JOB, name)).status).phase.ended
            and (status.phase == "Failed" or status.completed_rounds == total)
        ):
            await asyncio.sleep(0.5)
    assert status.phase == "Completed", status.conditions


async def _requests(kube):
    """The write requests for tasks, rounds, jobs and events that the API server has counted."""
    text = (await kube.client.transport.request("GET", "/metrics")).decode()
    kinds = "|".join([TASK.plural, ROUND.plural, FEDERATED_JOB.plural, "events"])
    pattern = rf'^apiserver_request_total.*resource="(?:{kinds})".*verb="(\w+)".* (\S+)$'
    found = re.findall(pattern, text, re.MULTILINE)
    return sum(float(count) for verb, count in found if verb not in ("GET", "LIST", "WATCH"))


async def stragglers(rig, scale):
    """100 devices learn MNIST. 80 take 0.5 to 1.5 s, and 20 take 20 times as long."""
    ways = {
        "waiting for 20": {},
        "the first 20 of 26": {"participantsPerRound": 26, "kOfN": 20},
        "async": {"kOfN": 10, "rounds": {"total": 1000, "strategy": "async"}},
    }
    seconds = {name: await _seconds_until_good(rig, fields) for name, fields in ways.items()}
    return {f"seconds to 85%: {name}": value for name, value in seconds.items()} | {
        "times as soon with async": seconds["waiting for 20"] / seconds["async"]
    }


async def _seconds_until_good(rig, fields):
    kube, data, pauses = await rig.namespace(), Mnist(100, 1), random.Random(1)
    reached, measured = asyncio.get_running_loop().create_future(), set()

    async def train(device, weights, round):
        """A model counts from when the first device has it."""
        if round not in measured and not reached.done():
            measured.add(round)
            if data.accuracy(weights) >= _GOOD_ENOUGH:
                reached.set_result(time.perf_counter())
        is_slow = int(device.rpartition("-")[2]) < 20
        await asyncio.sleep(pauses.uniform(0.5, 1.5) * (20 if is_slow else 1))
        return await data.train(device, weights, round)

    async with (
        rig.edge(kube, with_endpoint=True) as edge,
        simulated_agents(rig.broker, kube, 100, train),
    ):
        spec = _spec(await edge.upload(tensors.to_bytes(FIRST_MODEL)), 1000)
        started = time.perf_counter()
        await kube.create(FEDERATED_JOB, "job", spec=spec | {"participantsPerRound": 20} | fields)
        return await asyncio.wait_for(reached, 1200) - started


def _spec(model, rounds):
    return federated_spec([], rounds, modelRef=model, participantSelector={}, evaluate=False)
