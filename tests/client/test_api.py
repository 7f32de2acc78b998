"""The Python API. Its calls block, so the cases run on threads, side by side."""

import asyncio
import io
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import farshore
from farshore.client.arrays import read_arrays
from farshore.kube.objects import Key
from tests.support import guests
from tests.support.edge import FEDERATED_JOB, JOB, TASK, task_spec
from tests.support.learning import federated_spec, guest_json


def manifest(kind, name, spec):
    return kind.manifest(Key("", name), spec=spec)


def a_job_gives_its_results_by_task(cluster, module):
    first = {"name": "a", "file": module, "inputs": np.array([1, 2])}
    second = task_spec("b", on="agent-1", inputs=["$(tasks.a.results)", 4], dependsOn=["a"])
    first["propletSelector"] = second["propletSelector"]
    job = manifest(JOB, "job", {"name": "job", "tasks": [first, second]})
    assert cluster.submit(job).wait().results() == {"a": "3", "b": "7"}
    assert cluster.get("job-b").result() == "7"
    assert cluster.get("pjob/job").status() == farshore.Status("succeeded", "Completed", "", "")
    with pytest.raises(farshore.FarshoreError, match=r"no result; results\(\) has"):
        cluster.get("job").result()


def a_failure_names_its_cause(cluster, module):
    run = cluster.submit(manifest(TASK, "trap", task_spec(module=guests.TRAP, on="agent-1")))
    with pytest.raises(farshore.RunFailed, match="unreachable") as raised:
        run.wait()
    assert raised.value.status.state == "failed"


def bad_input_is_refused_before_anything_is_applied(cluster, module):
    good = manifest(TASK, "good", task_spec())
    cases = {
        "manifest 1: spec.inptus is not a field": [manifest(TASK, "good", task_spec(inptus=[]))],
        "one job or task at a time, and was given 2": [good, manifest(TASK, "b", task_spec())],
        "cannot hold a set": [manifest(TASK, "good", task_spec(inputs={1}))],
        "cannot read absent.yaml": [good, "absent.yaml"],
    }
    for cause, manifests in cases.items():
        with pytest.raises(farshore.FarshoreError, match=cause):
            cluster.submit(*manifests)
    with pytest.raises(farshore.FarshoreError, match="nothing called good"):
        cluster.get("good")


async def a_model_comes_as_arrays(edge, cluster):
    device = await edge.stock()
    spec = federated_spec(taskWasmImage=await edge.upload(guests.ADD))
    run = await asyncio.to_thread(cluster.submit, manifest(FEDERATED_JOB, "fed", spec))
    with pytest.raises(farshore.FarshoreError, match="has no model"):
        await asyncio.to_thread(run.model)
    await device.train(await device.until_start(), lambda env: guest_json(w=[[1, 2]]))
    model = await asyncio.to_thread(lambda: run.wait().model())
    assert (list(model), model["w"].tolist()) == (["w"], [[1, 2]])
    assert await asyncio.to_thread(run.rounds) == [{"round": 1, "trainLoss": 0.5}]


async def test_runs_are_submitted_awaited_and_read(edge, local, tmp_path):
    await edge.start_with_endpoint()
    await edge.agent()
    (module := tmp_path / "add.wasm").write_bytes(guests.ADD)
    kubeconfig = local.control_plane.kubeconfig
    cluster = farshore.connect(namespace=edge.kube.namespace, kubeconfig=kubeconfig)
    cases = (
        a_job_gives_its_results_by_task,
        a_failure_names_its_cause,
        bad_input_is_refused_before_anything_is_applied,
    )
    await asyncio.gather(
        *(asyncio.to_thread(case, cluster, module) for case in cases),
        a_model_comes_as_arrays(edge, cluster),
    )

    run = await asyncio.to_thread(cluster.submit_module, module, 1, 2, device="ghost")
    await edge.kube.until(TASK, run.name, lambda task: task.status.conditions)
    with pytest.raises(farshore.NotFinished, match="No Proplet in this namespace is named ghost"):
        run.wait(0)  # Inside a running event loop, as in a notebook.

    done = await asyncio.to_thread(cluster.submit_module, module, 1, 2, device="agent-1")
    await asyncio.to_thread(done.wait)
    await asyncio.gather(edge.kube.delete(TASK, done.name), edge.kube.delete(TASK, run.name))
    assert (done.result(), run.status().phase) == ("3", "deleted")


@pytest.fixture
def interruptible():
    """A shell's background job inherits an ignored SIGINT, and Python then leaves it so."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def test_an_interrupt_ends_a_wait(local, interruptible):
    cluster = farshore.connect(kubeconfig=local.control_plane.kubeconfig)
    run = cluster.submit(manifest(TASK, "unserved", task_spec()))
    threads, main = threading.active_count(), threading.get_ident()
    timer = threading.Timer(0.2, signal.pthread_kill, (main, signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        run.wait()
    timer.join()
    assert threading.active_count() <= threads


def test_an_apps_own_model_file_is_read_without_running_any_of_it():
    def archive(**arrays):
        np.savez(file := io.BytesIO(), **arrays)
        return file.getvalue()

    assert read_arrays(archive(w=[1, 2]), "m.npz")["w"].tolist() == [1, 2]
    for content, name in (archive(w=[{}]), "m.npz"), (b"junk", "m.safetensors"), (b"", "m.pt"):
        with pytest.raises(farshore.FarshoreError, match="`farshore model get` saves it"):
            read_arrays(content, name)


def test_the_surface_is_complete_and_costs_nothing_until_it_is_used():
    assert all(hasattr(farshore, name) for name in farshore.__all__)
    script = "import sys, farshore; print([m for m in sys.modules if m.startswith('farshore.')])"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert imported == "['farshore.moved']\n", "only the table of old import paths"
