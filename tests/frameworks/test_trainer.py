"""TrainJob with the Kubeflow SDK, and with each of our runtimes."""

import asyncio
import json
import subprocess
from pathlib import Path

import pytest
import yaml

from farshore.domains.training.api.runtime import CLUSTER_RUNTIME
from farshore.domains.training.api.trainjob import TRAIN_JOB
from farshore.kube.pods import POD
from tests.support.command import farshore
from tests.support.node import pod_log
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("training")

SCRIPTS = Path(__file__).with_name("scripts")


async def test_the_trainer_sdk_trains_a_function_on_two_nodes(kube, local, venv, image):
    printed = await farshore("runtimes", f"--image=torch={await image('pytorch')}")
    for runtime in yaml.safe_load_all(printed.out):
        await kube.client.apply(CLUSTER_RUNTIME, runtime)
    script, kubeconfig = SCRIPTS / "trainer_sdk_session.py", local.control_plane.kubeconfig
    command = [venv("trainer-sdk"), script, kubeconfig, kube.namespace]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    for pod in await kube.list(POD) if done.returncode else ():
        print(f"--- {pod.name}\n{await pod_log(kube, pod.name)}")
    assert done.returncode == 0, done.stdout + done.stderr

    said = dict(line.split(": ", 1) for line in done.stdout.splitlines() if ": " in line)
    name = said.pop("name")
    assert said == {
        "runtimes": "['jax-distributed', 'torch-distributed', 'xgboost-distributed']",
        "first": "Running",
        # The ranks aim at 10 and at 20.
        "node-0": f"{name}-node-0-0 has the weight 15.000",
        "node-1": f"{name}-node-0-1 has the weight 15.000",
        "then": "Complete",
        "before": f"['{name}']",
        "after": "[]",
    }
    await eventually(lambda: kube.list(POD), lambda left: not left)


PROGRAMS = {
    "jax": """
import os, jax, numpy as np
names = "JAX_COORDINATOR_ADDRESS", "JAX_NUM_PROCESSES", "JAX_PROCESS_ID"
address, count, index = map(os.environ.get, names)
jax.distributed.initialize(address, int(count), int(index))
total = jax.pmap(lambda x: jax.lax.psum(x, "nodes"), "nodes")(np.full(1, int(index) + 1))
print("total", int(total[0]))
""",
    "xgboost": """
import os, numpy as np
from xgboost import collective, tracker
names = "DMLC_TRACKER_URI", "DMLC_TRACKER_PORT", "DMLC_NUM_WORKER", "DMLC_TASK_ID"
host, port, count, index = map(os.environ.get, names)
if index == "0":
    head = tracker.RabitTracker(int(count), "0.0.0.0", int(port))
    head.start()
given = {"dmlc_tracker_uri": host, "dmlc_tracker_port": int(port), "dmlc_task_id": index}
with collective.CommunicatorContext(**given):
    print("total", collective.allreduce(np.full(1, int(index) + 1), collective.Op.SUM)[0])
""",
}


@pytest.mark.parametrize("framework", PROGRAMS)
async def test_the_nodes_of_our_other_runtimes_add_up_their_numbers(kube, cli, image, framework):
    printed = await farshore("runtimes", f"--image={framework}={await image(framework)}")
    trainer = {"numNodes": 2, "command": ["python", "-c", PROGRAMS[framework]]}
    spec = {"runtimeRef": {"name": f"{framework}-distributed"}, "trainer": trainer}
    job = json.dumps(TRAIN_JOB.manifest(kube.key("j"), spec=spec))
    done = await cli("run", "-", stdin=f"{printed.out}---\n{job}".encode())
    assert done.code == 0, done.out + done.err
    for pod in "j-node-0-0", "j-node-0-1":
        assert "total 3\n" in await pod_log(kube, pod)
