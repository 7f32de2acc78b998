"""A released agent works under today's operator, and today's agent under a released operator."""

import numpy as np
import pytest
from safetensors.numpy import load

from farshore.local.cluster import FARSHORE
from tests.support import guests
from tests.support.edge import FEDERATED_JOB, PROPLET
from tests.support.fleet import MB, Fleet, random_model
from tests.support.learning import federated_spec, model_bytes
from tests.support.mqtt import launch_agent

TRAINER = """
def train(weights, config):
    step, samples = {"agent-1": (1, 30), "agent-2": (5, 10)}[config["proplet_id"]]
    return {name: array + step for name, array in weights.items()}, samples, {"loss": step}

def evaluate(weights, config):
    return 5, {"accuracy": weights["b"] / 8}
"""


@pytest.mark.parametrize("released", ["agent-1 agent-2", "agent-1", "operator"])
async def test_tasks_and_rounds_work_across_versions(edge, release, released):
    def command(name):
        return release.command if name in released else FARSHORE

    (edge.supervisor.folder / "trainer.py").write_text(TRAINER)
    edge.operator.command = command("operator")
    await edge.start_with_endpoint()
    agents = ["agent-1", "agent-2"]
    for name in agents:
        await edge.proplet(name)
        flag = "--trainer=trainer:train"
        launch_agent(edge.supervisor, edge.broker, name, flag, command=command(name))
        await edge.kube.until_phase(PROPLET, name, "Running")

    large = await edge.upload(guests.padded(guests.ADD, 600_000))
    await edge.task("inline", on="agent-1")
    await edge.task("chunked", on="agent-1", imageUrl=large)
    await edge.task("trap", guests.TRAP, on="agent-1")
    assert [(await edge.ended(name)).results for name in ("inline", "chunked")] == ["42", "42"]
    assert "trapped" in (await edge.ended("trap")).error

    model = await edge.upload(model_bytes(w=np.zeros(100_000), b=0))
    spec = federated_spec(agents, 2, modelRef=model)
    await edge.kube.create(FEDERATED_JOB, "job", spec=spec)
    status = await edge.ended("job", FEDERATED_JOB)
    assert [(each.train_loss, each.accuracy) for each in status.rounds] == [(2, 0.25), (2, 0.5)]
    weights = load(await edge.download(status.aggregated_model_ref))
    assert (set(weights["w"].tolist()), weights["b"].tolist()) == ({4}, 4)


async def test_a_released_agent_is_named_where_a_job_needs_more(edge, release):
    await edge.start_with_endpoint()
    fleet = Fleet(edge)
    await fleet.agent()
    await fleet.agent(name="agent-2", command=release.command)

    await fleet.submit(model := random_model(w=MB, frozen=MB), 2, compression="int8")
    found = await fleet.model()
    assert abs(found["w"] - model["w"] - 2).max() < 1e-5
    assert (found["frozen"] == model["frozen"]).all()
    (warning,) = (await fleet.status()).warnings
    assert warning.message.startswith("Round 2: agent-2 sent whole updates")

    await fleet.submit(random_model(w=70 * MB), name="large")
    message = (await fleet.status("large")).condition("Ready").message
    assert "the device agent-2 takes at most 64 MiB" in message
