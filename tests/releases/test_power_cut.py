"""A local cluster that a release left in mid-round goes on under today's code, to the same bits."""

import json
import sys

import numpy as np
import pytest
import yaml
from safetensors.numpy import load_file

from farshore.local.cluster import FARSHORE
from tests.e2e.test_local_cluster import cut_power, home, reader  # noqa: F401
from tests.support.learning import federated_spec
from tests.support.waiting import eventually

TRAINER = """
import pathlib, time
import numpy as np

def train(weights, config):
    here = pathlib.Path(__file__).parent
    if config["round"] == config.get("pause") and config["proplet_id"] == "agent-2":
        (here / "paused").touch()
        while not (here / "resume").exists():
            time.sleep(0.05)
    random = np.random.default_rng([config["round"], int(config["proplet_id"][-1])])
    trained = {name: weights[name] * 0.9 + random.normal(size=weights[name].shape) for name in "wb"}
    buffers = {"bn.running_var": np.full(3, 0.1), "bn.num_batches_tracked": 7 * config["round"]}
    return trained | buffers, int(random.integers(10, 99)), {"loss": 1 / config["round"]}
"""


@pytest.mark.timeout(600)
async def test_work_that_a_release_began_is_finished_today(release, reader, home):  # noqa: F811
    folder = reader.folder
    (folder / "trainer.py").write_text(TRAINER)
    buffers = {"bn.running_var": np.ones(3, np.float32), "bn.num_batches_tracked": np.int64(0)}
    np.savez(folder / "first.npz", w=np.ones((4, 3), np.float32), b=np.ones(4), **buffers)

    def job(name, rounds, **hyperparams):
        spec = federated_spec(["agent-1", "agent-2"], rounds, modelRef="first.npz")
        spec |= {"aggregator": {"algorithm": "fedadam"}, "hyperparams": hyperparams}
        manifest = yaml.safe_load((folder / "examples/federated/job.yaml").read_text())
        manifest |= {"metadata": {"name": name}, "spec": spec}
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(manifest))
        return f"{name}.yaml"

    async def old(*arguments):
        return await reader.run(*release.command, *arguments)

    async def new(*arguments):
        return await reader.run(*FARSHORE, *arguments)

    await old("up", "--agents=2", "--trainer=trainer.py:train")
    await old("run", job("whole", 4), job("short", 2), "examples/add.yaml")
    await old("model", "get", "whole", "-o", "released.safetensors")
    figures = await old("metrics", "whole", "-o", "csv")
    await old("run", "--detach", "examples/survey.yaml", job("half", 4, pause=3))
    await eventually((folder / "paused").exists)
    objects = await old("get", "-o", "name")
    await cut_power(home)

    (folder / "resume").touch()
    await new("up")
    assert await new("get", "-o", "name") == objects
    assert await new("metrics", "whole", "-o", "csv") == figures
    assert "add: 42" in await new("run", "examples/add.yaml")
    assert "site=south" in await new("why", "survey")
    await new("run", "half.yaml", job("short", 4), "whole.yaml", job("today", 4))

    released = load_file(folder / "released.safetensors")
    for name in "whole", "half", "short", "today":
        await new("model", "get", name)
        model = load_file(folder / f"{name}.safetensors")
        assert [model[key].tobytes() for key in "wb"] == [released[key].tobytes() for key in "wb"]
        rounds = json.loads(await new("metrics", name, "-o", "json"))
        assert [each["round"] for each in rounds] == [1, 2, 3, 4]
        if name != "whole":  # The release passed these through the optimizer too.
            assert model["bn.running_var"].tolist() == [np.float32(0.1)] * 3
            assert model["bn.num_batches_tracked"] == 28
    script = "import farshore; print(len(farshore.connect().get('whole').model()))"
    assert await reader.run(sys.executable, "-c", script) == "4\n"
