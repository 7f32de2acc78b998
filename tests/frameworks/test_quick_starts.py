"""The quick starts that need a framework. Its venv is the one that the other tests keep."""

import json
import sys

import pytest

from tests.e2e.test_local_cluster import home, reader  # noqa: F401
from tests.support.node import skip_without_node_support

HELD_OUT = """
import farshore, hashlib, json, os, pathlib, sys
sys.path.insert(0, "examples/pytorch")
from trainer import evaluate

def accuracy(version):
    folders = pathlib.Path("examples/pytorch/data").iterdir()
    found = [evaluate(session.get_model(version), {"data": each}) for each in folders]
    return sum(n * float(m["accuracy"]) for n, m in found) / sum(n for n, _ in found)

first, second = (session := farshore.connect()).models("digits")
assert (first.origin["run"], second.origin["parent"]) == ("pytorchjob/pretrain", "digits@1")
files = pathlib.Path(os.environ["XDG_STATE_HOME"]).glob("**/models/digits.safetensors")
held = sum(second.digest.endswith(hashlib.sha256(f.read_bytes()).hexdigest()) for f in files)
print(json.dumps([accuracy(first), accuracy(second), held]))
"""


@pytest.fixture(autouse=True)
def node():
    skip_without_node_support()


async def test_that_of_training(reader, venv):  # noqa: F811
    install = "python3 -m venv torch-venv && torch-venv/bin/pip install torch scikit-learn"
    changes = {install: "", "=torch-venv": f"='{venv('pytorch').parents[1]}'"}
    out = await reader.follow("docs/training.md", changes=changes)
    assert "rank 0 of 2: accuracy 0.9" in out


async def test_that_of_models(reader, venv):  # noqa: F811
    """One folder pre-trains in pods, refines on devices and rolls out."""
    folder = venv("pytorch").parents[1]
    reader.env["PYTHONPATH"] = str(*folder.glob("lib/*/site-packages"))
    changes = {"pip install torch mlxtend": "", "=.venv": f"='{folder}'"}
    run = "farshore run examples/models"
    changes[run] = (
        f"{run}/rollout.yaml -d\n{run}/refine.yaml -d\n{run}"  # The last step goes first.
    )
    print(await reader.follow("README.md", "From pods to devices", changes))
    before, after, held = json.loads(await reader.run(sys.executable, "-c", HELD_OUT))
    print(f"accuracy {before:.1%} before, and {after:.1%} after")
    assert after > max(before, 0.9)
    assert held == 3


async def test_that_of_federation(reader, venv):  # noqa: F811
    install = "python3 -m venv flower && flower/bin/pip install flwr==1.42.0"
    changes = {install: "", "=flower": f"='{venv('flower').parents[1]}'"}
    assert "Saved line.npz" in await reader.follow("docs/federation.md", changes=changes)

    script = """
import farshore, numpy
run, saved = farshore.connect().get("line"), numpy.load("examples/federation/line.npz")
numpy.testing.assert_equal(run.model(), dict(saved))
print(len(saved) > 0, [each["round"] for each in run.rounds()])
"""
    assert await reader.run(sys.executable, "-c", script) == "True [1, 2, 3]\n"
