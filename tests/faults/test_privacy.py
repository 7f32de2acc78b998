"""Private jobs, with a crash of the operator at each write, and of a device in each stage."""

import itertools
import json
import random

import numpy as np
import pytest

from farshore.artifacts.refs import UPLOADED, Ref
from farshore.core.content import digest_of
from farshore.ml import serialization
from farshore.privacy.protocol import STAGE_NAMES, UNMASK
from farshore.runtime.cluster import spawning
from tests.domains.edge.learning import test_private_jobs as jobs
from tests.faults.disturbances import Crash
from tests.faults.history import History
from tests.support.edge import FEDERATED_JOB, ROUND, TASK
from tests.support.learning import federated_spec, model_bytes
from tests.support.lifecycles import TRAINER
from tests.support.mqtt import Line, launch_agent
from tests.support.waiting import eventually
from tests.support.world import Worlds

_PRIVACY = {
    "differential": {"noiseMultiplier": 0.01, "clipNorm": 10, "delta": 1e-5},
    "secureAggregation": {"minParticipants": 2},
}


@pytest.fixture
def domain():
    return "edge"


async def live(worlds, policy_rules, crash):
    async with worlds.new(policy_rules) as world, spawning() as spawn:
        kube, first = world.kube, model_bytes(w=[0, 0])
        history = History(kube, [FEDERATED_JOB, ROUND, TASK], spawn)
        crash(world, spawn)
        world.operator.launch()
        (world.folder / "trainer.py").write_text(TRAINER)
        names = await world.edge.agents(2, lambda name: ["--trainer=trainer:train"])
        store = world.folder / f"payloads-{kube.namespace}/v1/{kube.namespace}"
        (store / UPLOADED).mkdir(parents=True)
        (store / UPLOADED / digest_of(first).replace(":", "-")).write_bytes(first)
        spec = federated_spec(
            names, modelRef=str(Ref(UPLOADED, digest_of(first))), privacy=_PRIVACY
        )
        await kube.create(FEDERATED_JOB, "job", spec=spec)
        status = await world.edge.ended("job", FEDERATED_JOB)
        assert status.phase == "Completed", status.conditions
        await history.end_state()

        # Whatever the round has ever stored is one model, so its noise was drawn for one sum.
        (model,) = (store / (await kube.get(ROUND, "round-1-job")).uid).iterdir()
        assert serialization.load(model.read_bytes())["w"] == pytest.approx([1, 1], abs=0.4)
        assert [each.rounds for each in status.privacy.charges] == [1]
        jobs = [each.get("status", {}) for each in history.of("FederatedJob", "job")]
        spent = [each.get("privacy", {}).get("epsilon", 0) for each in jobs]
        assert spent == sorted(spent)
        charge = next(
            each
            for each in history.of("FederatedJob", "job")
            if 'rounds": 1' in json.dumps(each.get("status", {}).get("privacy"))
        )
        release = next(
            each
            for each in history.of("TrainingRound", "round-1-job")
            if "aggregatedModelRef" in each.get("status", {})
        )
        assert int(charge["metadata"]["resourceVersion"]) < int(
            release["metadata"]["resourceVersion"]
        )
        # Both shares of a device could come only from two different lists of survivors.
        asked = [
            each for name in names for each in history.of("Task", f"unmask-round-1-job-{name}")
        ]
        requests = (json.loads(each["spec"]["training"]["privacy"]["request"]) for each in asked)
        assert {tuple(each["survivors"]) for each in requests} == {tuple(names)}
        return len(world.proxy.writes())


async def test_no_crash_lowers_the_account_or_releases_twice(
    local, supervisor, policy_rules, request
):
    worlds = Worlds(local, supervisor, "edge")
    if seed := request.config.getoption("--sample"):
        await live(worlds, policy_rules, Crash(random.Random(seed).randint(30, 40)))
        return
    for write in itertools.count(1):
        await live(worlds, policy_rules, crash := Crash(write))
        if not crash.happened:
            break
    print(f"{write - 1} crashes")


@pytest.mark.sampled
@pytest.mark.parametrize("comes_back", [False, True], ids=["gone", "restarted"])
@pytest.mark.parametrize("stage", range(4), ids=STAGE_NAMES)
async def test_the_mean_is_the_plain_one_when_a_device_falls_silent(edge, stage, comes_back):
    (edge.supervisor.folder / "trainer.py").write_text(jobs.TRAINER)
    await edge.start_with_endpoint()
    async with Line(edge.broker) as line, spawning() as spawn:
        line.dies_at, trainer = rb"\"stage\":%d" % stage, "--trainer=trainer:train"
        flags = {"agent-4": [f"--mqtt-address={line.address}"]}
        names = await edge.agents(4, lambda name: [trainer, *flags.get(name, [])])
        fields = {"privacy": {"secureAggregation": {}, "frozen": ["base"]}, "timeoutSeconds": 15}
        running = spawn(jobs.run(edge, "job", names, **fields))
        await eventually(lambda: line.dead)
        if comes_back:
            edge.supervisor.process("agent-4").kill()
            edge.supervisor.stop("agent-4")
            launch_agent(edge.supervisor, edge.broker, "agent-4", trainer)
        model = await jobs.model_of(edge, status := await running)
    counted = [1, 2, 3, 4][: status.rounds[0].participants]
    assert len(counted) == 3 + (stage == UNMASK) or (comes_back and len(counted) == 4)
    plain = np.average([jobs.step_of(each) for each in counted], 0, counted)
    assert np.abs(model["w"] - plain).max() < 1e-5
    print(f"{len(counted)} devices counted")
