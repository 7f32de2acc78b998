"""A hundred simulated devices learn MNIST as well as a plain simulation of each rule does."""

import asyncio
import random

import pytest

from farshore.ml import serialization, tensors
from tests.support.edge import FEDERATED_JOB
from tests.support.learning import federated_spec
from tests.support.mnist import FIRST_MODEL, Mnist
from tests.support.simulated import simulated_agents

_MARGIN = 0.02


async def trained(edge, train, count=100, **fields):
    await edge.start_with_endpoint()
    first = await edge.upload(tensors.to_bytes(FIRST_MODEL))
    spec = federated_spec([], 100, modelRef=first, participantSelector={}, evaluate=False) | fields
    async with simulated_agents(edge.broker, edge.kube, count, train):
        await edge.kube.create(FEDERATED_JOB, "job", spec=spec)
        while not (status := (await edge.kube.get(FEDERATED_JOB, "job")).status).phase.ended:
            await asyncio.sleep(2)
    assert status.phase == "Completed", status.conditions
    return serialization.load(await edge.download(status.aggregated_model_ref))


@pytest.mark.parametrize(
    ("two_digits_each", "lowest", "highest"), [(False, 0.891, 0.895), (True, 0.872, 0.891)]
)
async def test_ten_of_a_hundred_for_a_hundred_rounds(edge, two_digits_each, lowest, highest):
    data = Mnist(100, 1, two_digits_each=two_digits_each)
    accuracy = data.accuracy(await trained(edge, data.train, participantsPerRound=10))
    print(f"accuracy {accuracy:.1%}")
    assert lowest - _MARGIN <= accuracy <= highest + _MARGIN


async def test_async_is_as_biased_as_fedbuff_when_only_slow_devices_hold_two_digits(edge):
    data, pauses = Mnist(100, 1, sole_holders=20), random.Random(1)

    async def train(device, weights, round):
        is_slow = int(device.rpartition("-")[2]) < 20
        await asyncio.sleep(pauses.uniform(0.5, 1.5) * (20 if is_slow else 1))
        return await data.train(device, weights, round)

    rounds = {"total": 200, "strategy": "async"}
    model = await trained(edge, train, participantsPerRound=20, kOfN=10, rounds=rounds)
    print(f"accuracy {data.accuracy(model):.1%}, on 8 and 9 {data.accuracy(model, 8):.1%}")
    assert 0.764 - _MARGIN <= data.accuracy(model) <= 0.783 + _MARGIN
