"""Rounds of many simulated agents."""

import csv

import numpy as np

from tests.domains.edge.learning.test_federated import weights_of
from tests.support.command import Commands
from tests.support.edge import FEDERATED_JOB, ROUND, TASK
from tests.support.learning import federated_spec, model_bytes
from tests.support.simulated import simulated_agents


async def test_a_large_round_counts_everyone_and_its_tasks_go_in_one_request(edge, local):
    async def train(device, weights, round):
        return {"w": weights["w"] + np.float32(device.removeprefix("sim-"))}, 10

    await edge.start_with_endpoint()
    fields = {"participantSelector": {}, "evaluate": False, "roundsHistoryLimit": 1}
    spec = federated_spec([], 2, modelRef=await edge.upload(model_bytes(w=[0])), **fields)
    async with simulated_agents(edge.broker, edge.kube, 25, train):
        await edge.kube.create(FEDERATED_JOB, "job", spec=spec)
        assert await weights_of(edge) == {"w": [24]}
    await edge.kube.until_gone(ROUND, "round-1-job")
    assert {task.name[:8] for task in await edge.kube.list(TASK)} == {"round-2-"}
    await edge.operator.until_idle()
    metrics = (await edge.operator.probe("/metrics"))[1].splitlines()
    assert [line.split()[-1] for line in metrics if 'method="DELETE"' in line] == ["2.0"]

    out = await Commands(local, edge.kube).out("metrics", "job", "--by-device", "-o", "csv")
    rows = list(csv.DictReader(out.splitlines()))
    assert [(each["share"], each["updates"]) for each in rows] == 25 * [("1.0", "2")]
    assert all(each[f"{stage}Seconds"] for each in rows for stage in ("fetch", "train", "send"))
