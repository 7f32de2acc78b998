"""Jobs that bring their own trainer to real agents."""

import asyncio
import json
import zipfile

import pytest

from farshore.apps.signing import own_public_key
from tests.domains.edge.learning.test_federated import weights_of
from tests.support.command import Commands
from tests.support.edge import FEDERATED_JOB, PROPLET, TASK
from tests.support.learning import federated_spec
from tests.support.mqtt import launch_agent

TRAINER = """
import os

def train(weights, config):
    assert not [name for name in os.environ if name.startswith("PROPLET_")]
    return {"w": weights.get("w", [0.0])[0] + __import__("numpy").float32([STEP])}, 10, {}
"""
SLOW_BUILD = """
import pathlib, shutil, time

def build_wheel(wheel_directory, *more, **named):
    here = pathlib.Path(__file__).parent
    with (here.parent / "builds").open("a") as file:
        file.write("x")
    while not (here.parent / "go").exists():
        time.sleep(0.05)
    return pathlib.Path(shutil.copy(next(here.glob("*.whl")), wheel_directory)).name
"""


@pytest.fixture
def run(edge, local, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))

    async def run(name, step, names, *flags, project="", head="", **fields):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        (folder / "trainer.py").write_text(head + TRAINER.replace("STEP", str(step)))
        (folder / "pyproject.toml").write_text(project)
        spec = federated_spec(names, 2, modelRef="none", app=".", evaluate=False) | fields
        manifest = FEDERATED_JOB.manifest(edge.kube.key(name), spec=spec)
        (folder / "job.json").write_text(json.dumps(manifest))
        return await Commands(local, edge.kube)("run", folder / "job.json", *flags)

    return run


async def test_an_edit_needs_no_restart_and_jobs_with_other_code_run_beside(edge, run):
    await edge.start_with_endpoint()
    await edge.agent("agent-1", f"--trust={own_public_key()}")
    first, _ = await asyncio.gather(run("a", 1, ["agent-1"]), run("b", 10, ["agent-1"]))
    assert "Packed 2 files" in first.err and "pyproject.toml, trainer.py" in first.err
    assert [await weights_of(edge, name) for name in "ab"] == [{"w": [2]}, {"w": [20]}]
    assert (await run("a", 3, ["agent-1"], "--replace")).code == 0
    assert await weights_of(edge, "a") == {"w": [6]}
    status = await edge.ended("a", FEDERATED_JOB)
    assert status.app_ref.endswith(status.participants[0].trainer_digest)
    missing = await run("c", 1, ["agent-1"], project="project.dependencies=['no-such-thing>1']")
    assert "the app needs no-such-thing>1, which" in missing.out + missing.err


async def test_a_device_that_does_not_trust_or_know_apps_says_so_and_runs_nothing(
    edge, run, tmp_path
):
    await edge.start_with_endpoint()
    await edge.agent("agent-1", "--allow-install")
    stock = await edge.stock()
    head = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    assert (await run("a", 1, ["agent-1", "device-1"], head=head, kOfN=1)).code == 1
    ours, theirs = (each.message for each in (await edge.ended("a", FEDERATED_JOB)).participants)
    assert f"--trust={own_public_key()}" in ours
    assert "device-1 cannot run spec.app" in theirs
    assert not (tmp_path / "ran").exists() and not stock.starts


async def test_dependencies_are_installed_once_for_a_machine_and_not_on_the_rounds_time(
    edge, run, tmp_path
):
    (package := tmp_path / "package").mkdir()
    backend = "[build-system]\nrequires=[]\nbuild-backend='slow'\nbackend-path=['.']\n"
    (package / "pyproject.toml").write_text(backend + "[project]\nname='step'\nversion='1'")
    (package / "slow.py").write_text(SLOW_BUILD)
    with zipfile.ZipFile(package / "step-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("step.py", "SIZE = 7")
        wheel.writestr("step-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: step\nVersion: 1")
        wheel.writestr("step-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("step-1.dist-info/RECORD", "")
    await edge.start_with_endpoint()
    names = ["agent-1", "agent-2"]
    for name in names:
        await edge.proplet(name)
        launch_agent(
            edge.supervisor, edge.broker, name, f"--trust={own_public_key()}", "--allow-install"
        )
    for name in names:
        await edge.kube.until_phase(PROPLET, name, "Running")
    project = f"project.dependencies=['step @ {package.as_uri()}']"
    await run("a", "step.SIZE", names, "-d", project=project, head="import step", timeoutSeconds=10)
    for name in names:
        await edge.kube.until(TASK, f"round-1-a-{name}", lambda task: task.status.install_end_time)
    await asyncio.sleep(11)
    (tmp_path / "go").touch()
    assert await weights_of(edge, "a") == {"w": [14]}
    assert (tmp_path / "builds").read_text() == "x"
