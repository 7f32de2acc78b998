"""Python trainers, in a real worker process."""

from datetime import timedelta

from farshore.agent.calls import Call
from farshore.agent.pool import Pool
from farshore.ml import tensors
from farshore.ml.updates import unwrap
from tests.support.learning import fitted

TRAINER = """
import sys
import numpy as np

def train(weights, config):
    print("a stray line")
    assert "torch" not in sys.modules
    return {
        "good": lambda: (
            {"w": np.arange(6.0).reshape(2, 3).T, "mask": np.array([True, False])},
            3,
            {"loss": np.float32(0.5), "device": "cpu"},
        ),
        "huge": lambda: ({"w": np.zeros(1000)}, 3, {}),
        "negative": lambda: ({"w": 1.0}, -3, {}),
        "nested": lambda: ({"w": {"kernel": 1.0}}, 3, {}),
        "odd": lambda: [1.0],
        "raises": lambda: 1 / 0,
        "reads": lambda: open(config["data"]),
        "exits": lambda: sys.exit("no data"),
    }[config["case"]]()
"""


async def test_what_a_trainer_returns_becomes_an_update_or_a_named_error(tmp_path):
    (tmp_path / "mine.py").write_text(TRAINER)
    pool = Pool(1, timedelta(seconds=60), "trainer", f"{tmp_path}/mine.py:train")

    async def run(case):
        env = {"HYPERPARAMS": f'{{"case": "{case}"}}'}
        return await pool.run(Call(function="train", env=env, memory_limit=0, output_limit=1000))

    causes = {
        "negative": "the number of samples must be 0 or a positive",
        "nested": "w is not an array of numbers",
        "huge": "the update has 8000 bytes; the limit is 1000",
        "odd": "must return (weights by name",
        "raises": "raised ZeroDivisionError",
        "reads": "since the agent has no --data",
        "exits": "raised SystemExit: no data",
    }
    for case, cause in causes.items():
        assert cause in (await run(case)).error
    contents = unwrap((await run("good")).output)
    await pool.close()

    weights = tensors.from_content(contents.weights)
    assert (contents.samples, contents.metrics) == (3, {"loss": 0.5})
    assert weights["w"].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert fitted(weights, weights)["mask"].tolist() == [True, False]


async def test_the_digest_covers_the_trainers_own_modules(tmp_path):
    code = "import numpy, helper\ndef train(weights, config): return {'w': 1.0}, 1, {}"
    digests = []
    for number, helper in enumerate(["size = 1", "size = 1", "size = 2"]):
        (folder := tmp_path / str(number)).mkdir()
        (folder / "mine.py").write_text(code)
        (folder / "helper.py").write_text(helper)
        pool = Pool(1, timedelta(seconds=60), "trainer", f"{folder}/mine.py:train")
        answer = await pool.run(Call(function="train", memory_limit=0, output_limit=1000))
        await pool.close()
        digests.append(unwrap(answer.output).trainer_digest)
    assert digests[0] == digests[1] != digests[2]
