"""A hundred simulated devices learn MNIST as well as a plain simulation of FedAvg does."""

import pytest

from farshore.ml import serialization, tensors
from tests.support.edge import FEDERATED_JOB
from tests.support.learning import federated_spec
from tests.support.mnist import FIRST_MODEL, Mnist
from tests.support.simulated import simulated_agents

_MARGIN = 0.02


@pytest.mark.parametrize(
    ("two_digits_each", "lowest", "highest"), [(False, 0.891, 0.895), (True, 0.872, 0.891)]
)
async def test_ten_of_a_hundred_for_a_hundred_rounds(edge, two_digits_each, lowest, highest):
    await edge.start_with_endpoint()
    data = Mnist(100, 1, two_digits_each=two_digits_each)
    first = await edge.upload(tensors.to_bytes(FIRST_MODEL))
    fields = {"participantSelector": {}, "participantsPerRound": 10, "evaluate": False}
    async with simulated_agents(edge.broker, edge.kube, 100, data.train):
        spec = federated_spec([], 100, modelRef=first, **fields)
        await edge.kube.create(FEDERATED_JOB, "job", spec=spec)
        for count in range(10, 101, 10):
            job = await edge.kube.until(
                FEDERATED_JOB, "job", lambda job, count=count: job.status.completed_rounds >= count
            )
    accuracy = data.accuracy(
        serialization.load(await edge.download(job.status.aggregated_model_ref))
    )
    print(f"accuracy {accuracy:.1%}")
    assert lowest - _MARGIN <= accuracy <= highest + _MARGIN
