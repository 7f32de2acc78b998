"""The quick starts that need a framework. Its venv is the one that the other tests keep."""

import sys

import pytest

from tests.e2e.test_local_cluster import home, reader  # noqa: F401
from tests.support.node import skip_without_node_support


@pytest.fixture(autouse=True)
def node():
    skip_without_node_support()


async def test_that_of_training(reader, venv):  # noqa: F811
    install = "python3 -m venv torch-venv && torch-venv/bin/pip install torch scikit-learn"
    changes = {install: "", "=torch-venv": f"='{venv('pytorch').parents[1]}'"}
    out = await reader.follow("docs/training.md", changes=changes)
    assert "rank 0 of 2: accuracy 0.9" in out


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
