"""Differential privacy, secure aggregation and owners' policies, on real and simulated agents."""

import numpy as np
import pytest

from farshore.core.content import digest_of
from farshore.ml import serialization, tensors
from tests.support import guests
from tests.support.edge import FEDERATED_JOB, PROPLET, TASK
from tests.support.learning import federated_spec
from tests.support.mqtt import Line, launch_agent
from tests.support.simulated import simulated_agents

DP = {"noiseMultiplier": 2, "clipNorm": 0.5, "delta": 1e-5}
TRAINER = """
import numpy as np

def train(weights, config):
    number = int(config["proplet_id"][-1])
    step = np.random.default_rng(number).normal(0, 0.1, 1000).astype(np.float32)
    if number == config.get("fails"):
        raise MemoryError
    moved = {"w": weights["w"] + step, "base": weights["base"] + 1}
    return moved, 10 * number, {"loss": 7}

def evaluate(weights, config):
    return 5, {"loss": 7}
"""
FIRST = {"w": np.zeros(1000, np.float32), "base": np.ones(3, np.float32)}


def step_of(number):
    return np.random.default_rng(number).normal(0, 0.1, 1000).astype(np.float32)


async def run(edge, name, names, model=FIRST, rounds=1, **fields):
    spec = federated_spec(names, rounds, modelRef=await edge.upload(tensors.to_bytes(model)))
    await edge.kube.create(FEDERATED_JOB, name, spec=spec | fields)
    return await edge.ended(name, FEDERATED_JOB)


async def model_of(edge, status):
    assert status.phase == "Completed", status.conditions
    return serialization.load(await edge.download(status.aggregated_model_ref))


async def test_the_noise_is_what_the_account_assumes_and_the_job_stops_at_its_budget(edge):
    async def train(device, weights, round):
        return {k: v + (k != "w") for k, v in weights.items()}, 10 ** int(device[-1])

    await edge.start_with_endpoint()
    first = {"w": np.zeros(100_000, np.float32), "bn.running_var": np.ones(2, np.float32)}
    first["base"] = FIRST["base"]
    privacy = {"differential": DP | {"samplingRate": 0.5, "maxEpsilon": 2.2}, "frozen": ["base"]}
    async with simulated_agents(edge.broker, edge.kube, 6, train) as agents:
        status = await run(edge, "job", agents.names, first, 50, privacy=privacy)
        model, rounds, account = (
            await model_of(edge, status),
            status.completed_rounds,
            status.privacy,
        )
        assert (status.condition("Ready").reason, rounds) == ("PrivacyBudgetSpent", 2)
        assert model["w"].std() == pytest.approx(2 * 0.5 / (0.5 * 6) * rounds**0.5, rel=0.02)
        assert [model[name].tolist() for name in ("bn.running_var", "base")] == [[1, 1], [1, 1, 1]]
        (frozen,) = (each.message for each in status.warnings if each.reason == "BuffersFrozen")
        assert "keep their first values: bn.running_var. " in frozen
        assert account.epsilon < 2.2 < account.epsilon_without_sampling
        assert all(each.samples == 0 and not each.metrics for each in status.rounds)

        more = {"privacy": {"differential": {"maxEpsilon": None}}, "rounds": {"total": 3}}
        await edge.kube.patch(FEDERATED_JOB, "job", {"spec": more})
        job = await edge.kube.until(FEDERATED_JOB, "job", lambda j: j.status.completed_rounds == 3)
    assert [each.rounds for each in job.status.privacy.charges] == [3]
    await edge.kube.patch(FEDERATED_JOB, "job", {"spec": {"privacy": None, "rounds": {"total": 4}}})
    await edge.kube.until_reason(FEDERATED_JOB, "job", "Ready", "InvalidSpec")


async def test_a_secure_mean_is_the_plain_one_and_no_update_is_seen(edge):
    (edge.supervisor.folder / "trainer.py").write_text(TRAINER)
    await edge.start_with_endpoint()
    async with Line(edge.broker) as line:
        line.recorded = bytearray()
        flags = ["--trainer=trainer:train", f"--mqtt-address={line.address}"]
        names = await edge.agents(4, lambda name: flags)

        def places_with_an_update():
            stored = (p.read_bytes() for p in edge.supervisor.folder.glob("payloads/v1/*/*/*"))
            found = {"broker": line.recorded, "store": b"".join(stored)}
            return {
                k for k, v in found.items() if any(step_of(n)[:4].tobytes() in v for n in (1, 2))
            }

        privacy = {"secureAggregation": {}, "frozen": ["base"]}
        secure = await run(edge, "secure", names, privacy=privacy, hyperparams={"fails": 4})
        model = await model_of(edge, secure)
        assert places_with_an_update() == set()
        plain = await run(edge, "plain", names, kOfN=3, hyperparams={"fails": 4})
        assert places_with_an_update() == {"broker", "store"}
    rounding = 3 * 4 * 0.25 * 100_000 / 60 / 2**31  # As docs/privacy.md states it.
    assert np.abs(model["w"] - (await model_of(edge, plain))["w"]).max() < rounding < 1e-5
    assert (model["base"].tolist(), secure.rounds[0].left_out) == ([1, 1, 1], "agent-4")


async def test_a_secure_round_takes_devices_whose_ids_are_not_their_names(edge):
    (edge.supervisor.folder / "trainer.py").write_text(TRAINER)
    await edge.start_with_endpoint()
    ids = {"kitchen": "agent-3", "lobby": "agent-1", "roof": "agent-2"}
    for name, device in ids.items():
        await edge.proplet(name, device)
        launch_agent(edge.supervisor, edge.broker, device, "--trainer=trainer:train")
    for name in ids:
        await edge.kube.until_phase(PROPLET, name, "Running")
    status = await run(edge, "secure", list(ids), privacy={"secureAggregation": {}})
    mean = np.average([step_of(n) for n in (1, 2, 3)], axis=0, weights=[10, 20, 30])
    assert np.abs((await model_of(edge, status))["w"] - mean).max() < 1e-5


async def test_too_few_devices_reveal_nothing_and_noise_can_be_added_to_a_secure_sum(edge):
    (edge.supervisor.folder / "trainer.py").write_text(TRAINER)
    await edge.start_with_endpoint()
    names = await edge.agents(4, lambda name: ["--trainer=trainer:train"])
    few = {"privacy": {"secureAggregation": {"minParticipants": 4}}, "hyperparams": {"fails": 4}}
    spec = federated_spec(names, modelRef=await edge.upload(tensors.to_bytes(FIRST)), **few)
    spec["rounds"]["backoffLimit"] = 0
    await edge.kube.create(FEDERATED_JOB, "few", spec=spec)
    message = (await edge.ended("few", FEDERATED_JOB)).condition("Ready").message
    assert "Only 3 devices were left of the 4" in message
    assert not [
        task for task in await edge.kube.list(TASK) if task.name.startswith("unmask-round-1-few")
    ]

    both = {
        "secureAggregation": {},
        "differential": DP | {"noiseMultiplier": 0.01},
        "frozen": ["base"],
    }
    status = await run(edge, "both", names, privacy=both)
    assert "BuffersFrozen" not in [each.reason for each in status.warnings]
    noised = await model_of(edge, status)
    clipped = np.mean([0.5 * step_of(n) / np.linalg.norm(step_of(n)) for n in (1, 2, 3, 4)], axis=0)
    assert (noised["w"] - clipped).std() == pytest.approx(0.01 * 0.5 / 4, rel=0.15)


async def test_an_owners_policy_holds_whatever_the_job_asks(edge, tmp_path):
    (edge.supervisor.folder / "trainer.py").write_text(TRAINER)
    (tmp_path / "note").write_text("rows")
    trusted = guests.padded(guests.READ_NOTE, 2000)
    policies = {
        "agent-1": ["--require-secure-aggregation=3"],
        "agent-2": ["--local-clip-norm=2", "--local-noise-multiplier=5"],
        "agent-3": ["--share-metrics=false", f"--data={tmp_path}", f"--trust={digest_of(trusted)}"],
    }
    await edge.start_with_endpoint()
    await edge.agents(3, lambda name: ["--trainer=trainer:train", *policies[name]])
    refused = await run(edge, "plain", ["agent-1"])
    rule = "agent-1: the device refuses: its owner's --require-secure-aggregation rules out"
    assert rule in refused.condition("Ready").message
    noised = await run(edge, "noised", ["agent-2"])
    assert (await model_of(edge, noised))["w"].std() == pytest.approx(10, rel=0.15)
    quiet = await run(edge, "quiet", ["agent-3"])
    assert np.array_equal((await model_of(edge, quiet))["w"], step_of(3))
    assert [(each.rounds[0].metrics, each.rounds[0].samples) for each in (noised, quiet)] == [
        ((), 1),
        ((), 30),
    ]
    guest = await run(edge, "guest", ["agent-3"], taskWasmImage=await edge.upload(guests.ADD))
    assert "does not trust with --trust=sha256:" in guest.condition("Ready").message
    for name, module in ("stranger", guests.READ_NOTE), ("trusted", trusted):
        await edge.task(name, module, on="agent-3")
    assert [(await edge.ended(name)).results for name in ("stranger", "trusted")] == [None, "rows"]
