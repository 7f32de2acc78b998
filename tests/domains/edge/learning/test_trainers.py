"""A researcher's jobs, with Python trainers on real agents, through the commands."""

import asyncio
import csv
import hashlib
import json
import textwrap

import numpy as np
import pytest
import yaml
from safetensors.numpy import load_file

import farshore
from farshore.kube.kinds import EVENT
from farshore.ml.serialization import BFLOAT16
from tests.support import command
from tests.support.edge import FEDERATED_JOB, PROPLET, ROUND, TASK
from tests.support.learning import federated_spec
from tests.support.waiting import eventually

AGENTS = ["agent-1", "agent-2"]
# Each job brings its trainer's body in its hyperparams, so that the same agents serve many.
TRAINER = """
import pathlib, time
import ml_dtypes
import numpy as np

def call(name, weights, config):
    names = globals() | {"weights": weights, "config": config, "n": int(config["proplet_id"][-1])}
    exec(config[name], names)
    return names["result"]

def train(weights, config):
    if "row" in config:
        float(pathlib.Path("row.csv").read_text())
    return call("train", weights, config)

def evaluate(weights, config):
    return call("evaluate", weights, config)
"""
STEP = "result = {'w': weights['w'] * 0.5 + n * config['round']}, 10 * n, {'loss': n}"


class Lab:
    def __init__(self, edge, cli, folder):
        self.edge, self.kube, self.cli, self.folder = edge, edge.kube, cli, folder

    def manifest(self, name="job", rounds=1, train=STEP, evaluate="result = 1, {}", **spec):
        bodies = {"train": textwrap.dedent(train), "evaluate": evaluate}
        spec["hyperparams"] = bodies | spec.get("hyperparams", {})
        spec = federated_spec(AGENTS, rounds, **{"modelRef": "first.npz"} | spec)
        path = self.folder / f"{name}.yaml"
        path.write_text(yaml.safe_dump(FEDERATED_JOB.manifest(self.kube.key(name), spec=spec)))
        return path

    async def run(self, *arguments, flags=(), **fields):
        done = await self.cli("run", *flags, self.manifest(*arguments, **fields))
        assert done.code == 0, done.err
        return done

    async def model(self, name="job"):
        path, cli = self.folder / "saved.safetensors", self.cli
        done = await command.farshore("model", "get", name, "-o", path, *cli.flags, **cli.env)
        assert done.code == 0, done.err
        return load_file(path)

    async def status(self, name="job"):
        return (await self.kube.get(FEDERATED_JOB, name)).status

    async def edit(self, name="job", **spec):
        await self.kube.patch(FEDERATED_JOB, name, {"spec": spec})

    async def in_python(self, call, name="job"):
        kubeconfig = self.cli.env["KUBECONFIG"]
        session = farshore.connect(namespace=self.kube.namespace, kubeconfig=kubeconfig)
        return await asyncio.to_thread(lambda: call(session.get(name)))


@pytest.fixture
async def lab(edge, cli, tmp_path):
    (tmp_path / "trainer.py").write_text(TRAINER)
    np.savez(tmp_path / "first.npz", w=np.ones(2, np.float32))
    await edge.start_with_endpoint()
    await edge.agents(2, lambda name: ["--trainer=trainer:train"])
    return Lab(edge, cli, tmp_path)


def paused_in(round):
    wait = "while not pathlib.Path('resume').exists(): time.sleep(0.02)"
    return f"if config['round'] == {round}:\n  {wait}\n{STEP}"


async def test_a_model_arrives_as_it_left(lab):
    train = """
        model = {f"layer{i}": np.full(i % 3, i, np.float32) for i in range(12)}
        model |= {"half": np.ones((1, 2), ml_dtypes.bfloat16), "steps": np.int32(3), "on": True}
        form = lambda each: [(k, np.shape(v), np.asarray(v).dtype) for k, v in each.items()]
        assert config["round"] == 1 or form(weights) == form(model)
        result = model, 1, {}
    """
    done = await lab.run("job", 2, train, modelRef="none")
    assert "Round 1: There was no model to start from" in done.err

    names = [*(f"layer{number}" for number in range(12)), "half", "steps", "on"]
    model = await lab.in_python(farshore.Run.model)
    assert list(model) == names
    assert [(model[name].dtype, model[name].shape) for name in names[-3:]] == [
        (BFLOAT16, (1, 2)),
        (np.int32, ()),
        (bool, ()),
    ]
    assert (await lab.model("federatedjob/job")).keys() == model.keys()
    assert (await lab.status()).buffers == ("steps", "on")


async def test_every_number_is_kept_for_every_round(lab):
    train = "result = weights, 10 * n, {'grad': n * config['round'], 'round': 9, 'mrn': '19610302'}"
    evaluate = "result = 5 * n, {'dice': n / 4, 'auc': [0.9375, np.nan][n - 1]}"
    done = await lab.run("job", 22, train, evaluate)
    assert done.out.count("round-1 Completed") == 1
    assert "eval.dice 0.4167, eval.auc 0.9375, train.grad 36.67" in done.out
    assert "no eval.auc from agent-2" in done.out
    assert "mrn" not in done.out
    status = await lab.status()
    assert (len(status.rounds), status.rounds[0].metrics, status.archived_rounds) == (22, (), 10)

    printed = await lab.cli.out("metrics", "federatedjob/job", "-o", "csv")
    assert printed.startswith(
        "round,participants,samples,loss,accuracy,trainLoss,durationSeconds,leftOut,evaluationError,"
    )
    rows = list(csv.DictReader(printed.splitlines()))
    grads = [pytest.approx(number * 5 / 3) for number in range(1, 23)]
    assert [float(each["train.grad"]) for each in rows] == grads
    covers = [rows[0][f"{each}eval.auc"] for each in ("", "devices.", "samples.", "leftOut.")]
    assert covers == ["0.9375", "1", "5", "agent-2"]
    assert "0.9375 (1 of 2 devices, 5 samples)" in await lab.cli.out("metrics", "job")
    rounds = await lab.in_python(farshore.Run.rounds)
    assert [each["train.grad"] for each in rounds] == grads
    assert (rounds[0]["round"], rounds[0]["train.round"]) == (1, 9)

    lab.edge.break_store()
    done = await lab.cli("metrics", "job", "-o", "json")
    assert len(json.loads(done.out)) == 22
    assert "rounds 1 to 10 show only loss and accuracy" in done.err


async def test_more_rounds_give_the_bits_of_one_longer_run(lab):
    adam = {"aggregator": {"algorithm": "fedadam"}}
    await asyncio.gather(lab.run("whole", 4, **adam), lab.run("job", 2, **adam))
    whole = (await lab.model("whole"))["w"].tobytes()
    assert "goes on from its finished rounds" in (await lab.run("job", 4, **adam)).err
    assert (await lab.model())["w"].tobytes() == whole

    fails = "assert config['round'] != config['bad'] or pathlib.Path('mended').exists()\n" + STEP
    paths = [
        lab.manifest(name, 3, fails, hyperparams={"bad": bad}, retainModel=True, **adam)
        for name, bad in (("first", 1), ("third", 3), ("lowered", 3))
    ]
    assert (await lab.cli("run", *paths)).code == 1
    await lab.edit("lowered", rounds={"total": 2})
    lowered = await lab.kube.until_phase(FEDERATED_JOB, "lowered", "Completed")
    assert lowered.status.aggregated_model_ref.startswith("farshore://retained/")

    (lab.folder / "mended").touch()
    for name in "first", "third":  # As kubectl would apply the file, with the path in it.
        await lab.edit(name, rounds={"total": 4}, modelRef="first.npz")
        await lab.kube.until_phase(FEDERATED_JOB, name, "Completed")
        assert (await lab.model(name))["w"].tobytes() == whole
    done = await lab.run("first", 5, fails, hyperparams={"bad": 1}, retainModel=True, **adam)
    assert "round-5 Completed" in done.out
    await lab.edit(rounds={"total": 5}, modelRef=lowered.status.aggregated_model_ref)
    await lab.kube.until(FEDERATED_JOB, "job", lambda job: job.status.warnings)
    assert [each.reason for each in (await lab.status()).warnings] == ["ModelRefIgnored"]


async def test_replacing_says_what_it_deletes_and_keeps_the_model(lab):
    await lab.run("job", 2)
    before = (await lab.model())["w"].tolist()
    round_uid = (await lab.kube.get(ROUND, "round-2-job")).uid
    refused = await lab.cli("run", lab.manifest("job", 3, kOfN=1))
    assert (refused.code, "records of 2 finished rounds" in refused.err) == (1, True)

    kept = (await lab.run("job", 1, flags=["--replace"])).err.split()[-1]
    store = lab.folder / "payloads/v1" / lab.kube.namespace
    await eventually(lambda: not (store / round_uid).exists())
    assert (await lab.model(kept))["w"].tolist() == before != (await lab.model())["w"].tolist()


async def test_edits_in_mid_run_lose_nothing(lab):
    await lab.run("job", 5, paused_in(3), retainModel=True, flags=["--detach"])
    await lab.kube.until(ROUND, "round-3-job", bool)
    await lab.edit(kOfN=3)
    await lab.kube.until_reason(FEDERATED_JOB, "job", "Ready", "InvalidSpec")
    assert (await lab.status()).phase == "Running"
    assert "kOfN must be from 1 to 2" in (await lab.cli.why("job"))[1]

    await lab.run("job", 2, paused_in(3), kOfN=2, retainModel=True)
    status = await lab.status()
    assert (status.completed_rounds, status.aggregated_model_ref[:20]) == (
        2,
        "farshore://retained/",
    )
    (lab.folder / "resume").touch()
    await lab.run("job", 3, paused_in(3), kOfN=2, retainModel=True)
    await lab.kube.delete(FEDERATED_JOB, "job")
    assert (await lab.model(status.aggregated_model_ref))["w"] == pytest.approx([53 / 12] * 2)


async def test_a_device_without_data_is_left_out_and_named(lab):
    train = "result = {'w': np.full(2, [np.nan, 4][n - 1])}, SAMPLES, {'loss': [np.nan, 2][n - 1]}"
    await lab.run("job", 1, train.replace("SAMPLES", "n - 1"))
    (record,) = (await lab.status()).rounds
    assert (record.participants, record.left_out, record.train_loss) == (1, "agent-1", 2)
    assert (await lab.model())["w"].tolist() == [4, 4]

    done = await lab.cli("run", lab.manifest("empty", 1, train.replace("SAMPLES", "0")))
    assert (done.code, "No participant has any samples" in done.err) == (1, True)


async def test_what_may_spoil_a_model_is_a_warning_on_the_job(lab):
    train = """
        import os
        assert config["env"] == {"MODE": "fast"} and "MODE" not in os.environ
        result = {"w": np.full(2, n)}, [10, 10**12][n - 1], {}
    """
    settings = {"env": {"MODE": "fast", "FL_ROUND": "7"}, "hyperparams": {"data": "x", "round": 2}}
    (lab.folder / "other").mkdir()
    (lab.folder / "other/trainer.py").write_text(TRAINER + "# Another version.\n")
    lab.edge.supervisor.stop("agent-2")
    await lab.kube.delete(PROPLET, "agent-2")
    await lab.edge.agent("agent-2", "--trainer=other/trainer.py:train")

    done = await lab.run("job", 1, train, aggregator={"buffers": ["*.ema"]}, **settings)
    status = await lab.status()
    digest = f"sha256:{hashlib.sha256(TRAINER.encode()).hexdigest()}"
    assert status.participants[0].trainer_digest == digest
    expected = {
        "EnvIgnored": "spec.env sets FL_ROUND",
        "HyperparamsIgnored": "spec.hyperparams sets round, data",
        "TrainersDiffer": f"agent-1 ran {digest[:19]}, agent-2 ran",
        "DeviceDominates": "agent-2 outweighs all other devices",
        "BuffersUnmatched": "No tensor matches *.ema",
    }
    assert [each.reason for each in status.warnings] == list(expected)
    assert all(text in done.err for text in expected.values())
    assert {reason for reason, _ in await lab.kube.events("job")} == expected.keys()
    linted = await command.farshore("lint", lab.folder / "job.yaml")
    assert (linted.code, "warning: spec.hyperparams sets round, data" in linted.err) == (0, True)

    await lab.run("capped", 1, train, aggregator={"maxSamples": 10}, **settings)
    assert (await lab.model("capped"))["w"].tolist() == [1.5, 1.5]


async def test_the_text_of_an_exception_stays_on_the_device(lab):
    (lab.folder / "row.csv").write_text("Jane Roe,1961-03-02,positive")
    done = await lab.cli("run", lab.manifest(hyperparams={"row": True}))
    assert "raised ValueError at trainer.py:13, in train" in done.err
    await lab.run("measured", evaluate="float(pathlib.Path('row.csv').read_text())")
    assert "raised ValueError" in (await lab.status("measured")).rounds[0].evaluation_error

    objects = [await lab.kube.raw(kind) for kind in (TASK, ROUND, EVENT)]
    statuses = [(await lab.status(name)) for name in ("job", "measured")]
    assert "Jane" not in f"{objects} {statuses} {lab.edge.operator.log}"
    assert "Jane Roe" in lab.edge.supervisor.log("agent-1").read_text()


async def test_a_damaged_cache_and_taken_names_stop_nothing(lab):
    await lab.run("first")
    for path in (lab.folder / "cache/farshore/downloads").iterdir():
        path.write_bytes(path.read_bytes()[:-8] + bytes(8))
    strangers = [await lab.edge.task(f"{each}round-1-job-agent-1") for each in ("", "evaluate-")]
    spec = {"roundId": "x", "federatedJobRef": {}, "modelRef": "m", "participants": []}
    await lab.kube.create(ROUND, "round-2-job", spec=spec)

    await lab.run("job", 2)
    assert (await lab.model())["w"] == pytest.approx([53 / 12] * 2)
    assert [each.evaluation_error for each in (await lab.status()).rounds] == [None, None]
    assert [(await lab.kube.get(TASK, each.name)).uid for each in strangers] == [
        each.uid for each in strangers
    ]
