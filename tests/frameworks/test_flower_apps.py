"""Flower apps, unchanged, on our agents and on Flower's own deployment runtime."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from farshore.apps.environments import interpreter_for
from farshore.apps.packing import pack
from farshore.host.node.images import venv_image
from farshore.kube.kinds import NAMESPACE
from farshore.kube.pods import POD
from farshore.local.nodes import image_name
from farshore.ml import serialization
from tests.support import flower
from tests.support.apps import installer_env, launch_trusting, start_trusting
from tests.support.command import Commands, farshore
from tests.support.edge import FEDERATED_JOB
from tests.support.mqtt import CLIENTS
from tests.support.node import endpoint_for_pods
from tests.support.waiting import eventually

APPS = {
    "pytorch": Path(__file__).parents[2] / "examples/flower",
    "legacy": Path(__file__).with_name("flower_apps") / "legacy",
    "stateful": Path(__file__).with_name("flower_apps") / "stateful",
}


@pytest.fixture
def command(local, edge, tmp_path, monkeypatch):
    for name, value in (installer_env() | {"XDG_STATE_HOME": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    return Commands(local, edge.kube)


async def weights_of(edge, name):
    status = await edge.ended(name, FEDERATED_JOB)
    assert status.phase == "Completed", status.conditions
    return list(serialization.load(await edge.download(status.aggregated_model_ref)).values())


async def environment_of(app):
    description, own = pack(app).description, Path(sys.executable)
    return await interpreter_for(description, own, may_install=True, installing=lambda: None)


@pytest.mark.parametrize("kind", APPS, ids=["message_api", "legacy_api", "stateful"])
async def test_an_app_gives_the_weights_that_it_gives_under_flwr_run(kind, edge, command, tmp_path):
    await start_trusting(edge, 2)
    out = await command.out("run", APPS[kind], "--name=job", "-c", "num-server-rounds=2")
    ours = await weights_of(edge, "job")
    records = json.loads(await command.out("metrics", "job", "-o", "json"))
    assert [(each["round"], each["participants"]) for each in records] == [(1, 2), (2, 2)], out
    assert kind == "stateful" or records[1]["loss"] < records[0]["loss"]
    assert "[ROUND 2" in await command.out("logs", "job")

    scripts = (await environment_of(APPS[kind])).parent
    async with flower.deployment(edge.supervisor, tmp_path, 2, scripts) as (_, _, run):
        theirs = await run(APPS[kind], "num-server-rounds=2")
    assert all(np.abs(a - b).max() < 1e-6 for a, b in zip(ours, theirs, strict=True))
    assert any(each.any() for each in ours)


async def kill_everything_in_round_4(edge, command, names, notes, more=""):
    config = f'num-server-rounds=8 notes="{notes}" pause-in=4 sample=true {more}'
    await command.out("run", "-d", APPS["stateful"], "--name=killed", "-c", config)
    await eventually(
        lambda: [each.read_text() for each in notes.glob("fits-*")] == 2 * ["1\n2\n3\n4\n"]
    )
    for name in ("operator", "mosquitto", *names):
        process = edge.supervisor.process(name)
        for each in [*process.children(recursive=True), process]:
            each.kill()
        edge.supervisor.stop(name)
    (notes / "resume").touch()
    await edge.broker.start(CLIENTS)
    for name in names:
        launch_trusting(edge, name)
    await edge.start()


async def test_with_everything_killed_a_run_ends_with_the_same_bits(edge, command, tmp_path):
    names = await start_trusting(edge, 2)
    await command.out("run", APPS["stateful"], "-c", "num-server-rounds=8")
    await kill_everything_in_round_4(edge, command, names, tmp_path)
    assert np.array_equal(await weights_of(edge, "killed"), await weights_of(edge, "stateful"))
    for path in tmp_path.glob("fits-*"):
        assert "".join(path.read_text().split()) in ("12345678", "123445678")
    status = await edge.ended("killed", FEDERATED_JOB)
    assert ([each.round for each in status.rounds], status.warnings) == ([*range(1, 9)], ())


async def test_an_app_that_reads_the_clock_is_not_resumed(edge, command, tmp_path):
    names = await start_trusting(edge, 2)
    await kill_everything_in_round_4(edge, command, names, tmp_path, "use-clock=true")
    status = await edge.ended("killed", FEDERATED_JOB)
    assert (status.phase, status.aggregated_model_ref) == ("Failed", None)
    assert "The app cannot be replayed" in status.condition("Ready").message


async def test_failing_clients_are_named_and_fail_the_job_if_none_replies(edge, command):
    await start_trusting(edge, 2)
    done = await command("run", APPS["stateful"], "--name=one", "-c", "fail-on=1")
    assert done.code == 0
    assert "no reply came from agent-2" in done.out + done.err
    done = await command("run", APPS["stateful"], "--name=all", "-c", "fail-on=99")
    cause = (await command.why("all"))[1]
    assert (done.code, "raised MemoryError at stateful.py" in cause) == (1, True), cause
    assert "private detail" not in str(await edge.kube.raw(FEDERATED_JOB)) + done.out
    assert "which the app lacks" in (await command("run", APPS["stateful"], "-c", "rouns=1")).err


async def test_a_server_app_runs_in_a_restricted_pod_with_no_rights(edge, local, command):
    python = await environment_of(APPS["legacy"])
    subprocess.run(["chmod", "-R", "a+rX", python.parents[1]], check=True)  # For the pod's user.
    image = venv_image(image_name("serverapp"), python)
    source = Path(serialization.__file__).parents[2]
    await local.nodes.first.load(replace(image, lent=[*image.lent, source]))
    restricted = {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}
    await edge.kube.patch(NAMESPACE, edge.kube.namespace, {"metadata": restricted})
    await start_trusting(edge, 2)
    await command.out("run", APPS["legacy"])

    edge.operator.kill()
    await edge.start(*endpoint_for_pods(local, edge.supervisor))

    ref = (await farshore("app", "pack", APPS["legacy"], *command.flags, **command.env)).out.strip()
    spec = (await edge.kube.raw(FEDERATED_JOB, "legacy"))["spec"] | {"app": ref}
    spec["flower"] = {"serverImage": image_name("serverapp"), "serverUser": 1234}
    spec["env"] = {"PYTHONPATH": str(source)}
    await edge.kube.create(FEDERATED_JOB, "in-a-pod", spec=spec)
    pairs = zip(await weights_of(edge, "in-a-pod"), await weights_of(edge, "legacy"), strict=True)
    assert all(np.array_equal(*each) for each in pairs)
    (pod,) = (await edge.kube.raw(POD))["items"]
    assert pod["spec"]["automountServiceAccountToken"] is False
