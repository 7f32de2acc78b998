"""The examples, run as a user would."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from farshore.domains.training.api.kinds import PYTORCH_JOB
from tests.support.command import farshore
from tests.support.node import pod_log
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("training")

EXAMPLES = Path(__file__).parents[2] / "examples/training"
RESULT = re.compile(r"rank (\d) of (\d): accuracy ([\d.]+), weights (\w+)")


@pytest.fixture
def run(local, kube, image, tmp_path):
    async def run(example, changes):
        await image(example)
        text = (EXAMPLES / f"{example}.yaml").read_text()
        for old, new in changes.items():
            assert old in text
            text = text.replace(old, new)
        text = text.replace("/var/lib/digits", str(tmp_path))
        arguments = "run", "-", f"--namespace={kube.namespace}"
        done = await farshore(
            *arguments, stdin=text.encode(), KUBECONFIG=local.control_plane.kubeconfig
        )
        print(done.out, done.err)
        assert done.code == 0
        return done.out

    return run


async def check_that_all_ranks_learnt_one_model(kube, shown, *pods):
    results = [RESULT.search(await pod_log(kube, pod)) for pod in pods]
    assert [(int(r[1]), int(r[2])) for r in results] == [(n, len(pods)) for n in range(len(pods))]
    assert len({result[4] for result in results}) == 1
    assert float(results[0][3]) > 0.9
    assert RESULT.findall(shown) == [results[0].groups()]


@pytest.mark.parametrize("launcher", ["python", "torchrun"])
async def test_pytorch_ranks_end_with_equal_weights(kube, run, launcher):
    shown = await run("pytorch", {"[python,": f"[{launcher},"})
    await check_that_all_ranks_learnt_one_model(kube, shown, "digits-master-0", "digits-worker-0")
    assert re.findall(r"epoch (\d+):", shown) == [str(epoch) for epoch in range(1, 11)]


async def test_a_pytorch_group_resumes_from_its_checkpoint_after_a_kill(kube, run, local, tmp_path):
    def worker():
        for process in local.supervisor.process("node-1").children(recursive=True):
            with suppress(psutil.Error):
                if process.environ().get("RANK") == "1":
                    return process
        return None

    running = asyncio.create_task(run("pytorch", {'value: "10"': 'value: "100"'}))
    await eventually(lambda: (tmp_path / "digits.pt").exists() or running.done())
    worker().kill()
    shown = await running

    await check_that_all_ranks_learnt_one_model(kube, shown, "digits-master-0", "digits-worker-0")
    resumed = re.match(r"resuming after epoch (\d+)", await pod_log(kube, "digits-worker-0"))
    assert 0 < int(resumed[1]) < 100
    assert resumed[0] in shown
    assert (await kube.get(PYTORCH_JOB, "digits")).status.restart_count == 1


async def test_xgboost_ranks_with_different_data_grow_one_forest(kube, run):
    shown = await run("xgboost", {})
    pods = "forest-master-0", "forest-worker-0", "forest-worker-1"
    await check_that_all_ranks_learnt_one_model(kube, shown, *pods)
