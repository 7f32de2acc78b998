"""Thirty rounds on real agents, of which a fifth are away at any time."""

import asyncio
import random
from contextlib import AsyncExitStack

import numpy as np
import pytest

from farshore.local.demo.digits import deal
from tests.support.edge import FEDERATED_JOB
from tests.support.fleet import Fleet
from tests.support.manual import ROOT
from tests.support.mqtt import CLIENTS, Line

NAMES = [f"agent-{number}" for number in range(1, 6)]


@pytest.fixture
def domain():
    return "edge"


async def keep_one_away(fleet, lines, pick):
    supervisor = fleet.edge.supervisor
    while True:
        name, fault = pick.choice(NAMES), pick.choice(["killed", "frozen", "cut off"])
        process = supervisor.process(name)
        if fault == "killed":
            process.kill()
            supervisor.stop(name)
        elif fault == "frozen":
            process.suspend()
        lines[name].dead = fault == "cut off"
        try:
            await asyncio.sleep(pick.uniform(2, 8))
        finally:
            if fault == "frozen":
                process.resume()
            elif fault == "cut off":
                lines[name].dead = False
                lines[name].cut()
            fleet.launch(name)


async def keep_restarting(edge, pick):
    while True:
        await asyncio.sleep(pick.uniform(10, 30))
        victim = pick.choice(["operator", "mosquitto"])
        edge.supervisor.process(victim).kill()
        edge.supervisor.stop(victim)
        await asyncio.sleep(pick.uniform(0, 8))
        await (edge.start() if victim == "operator" else edge.broker.start(CLIENTS))


@pytest.mark.skipif("config.getoption('--sample')", reason="it takes minutes")
@pytest.mark.parametrize("restarts", [False, True], ids=["devices", "devices and servers"])
async def test_a_job_ends_within_two_points_of_an_undisturbed_one(edge, restarts):
    fleet, folder, pick = Fleet(edge), edge.supervisor.folder, random.Random(0)
    (folder / "trainer.py").write_text((ROOT / "examples/federated/trainer.py").read_text())
    deal(
        folder / "data",
        {name: [(2 * n + k) % 10 for k in range(8)] for n, name in enumerate(NAMES)},
    )
    await edge.start_with_endpoint("--last-seen-threshold=4s")

    async def run(name):
        fields = {"minUpdates": "60%", "timeoutSeconds": 6, "hyperparams": {"lr": 0.5}}
        await fleet.submit("none", 30, name, **fields)
        while not (await edge.kube.get(FEDERATED_JOB, name)).status.phase.ended:
            await asyncio.sleep(1)

    async with AsyncExitStack() as stack:
        lines = {name: await stack.enter_async_context(Line(edge.broker)) for name in NAMES}
        for name, line in lines.items():
            await fleet.agent(f"--mqtt-address={line.address}", f"--data=data/{name}", name=name)
        await run("calm")
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(keep_one_away(fleet, lines, pick))]
            if restarts:
                tasks.append(group.create_task(keep_restarting(edge, pick)))
            await run("rough")
            for task in tasks:
                task.cancel()
        await edge.broker.start(CLIENTS)
        edge.supervisor.stop("operator")
        await edge.start()

    calm, rough = [accuracy_of(await fleet.model(name), folder) for name in ("calm", "rough")]
    rounds = (await fleet.status("rough")).rounds
    print(f"{calm:.3f} undisturbed, {rough:.3f} disturbed", [r.participants for r in rounds])
    assert sum(each.participants < len(NAMES) for each in rounds) > 10
    assert rough >= calm - 0.02 > 0.9


def accuracy_of(model, folder):
    """On the held-out digits of all devices, whichever took part in the last round."""
    rows = np.vstack([np.loadtxt(each, delimiter=",") for each in folder.glob("data/*/test.csv")])
    return ((rows[:, :-1] / 16 @ model["w"].T + model["b"]).argmax(axis=1) == rows[:, -1]).mean()
