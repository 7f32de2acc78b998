"""`farshore up`, `down` and `demo`, and the manual's commands. Each test has its own cluster."""

import asyncio
import json
import re
import shlex
import signal
import stat
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import aiohttp
import psutil
import pytest
from wasmtime import wat2wasm

from farshore.host.processes import Supervisor, free_ports
from farshore.kube.objects import Key
from farshore.local import demo
from farshore.local.state import State
from farshore.mqtt.connection import Address, BrokerError, Connection, Login
from tests.support import guests
from tests.support.command import farshore, launch
from tests.support.edge import TASK, task_spec
from tests.support.manual import ROOT, SCRIPTS, Reader, block
from tests.support.waiting import eventually

EXAMPLES = Path(__file__).parents[2] / "examples"
PAUSING_TRAINER = """
import pathlib, time

def train(weights, config):
    return {"w": weights.get("w", 0.0) + 1}, 1, {"step": 1}

def evaluate(weights, config):
    here = pathlib.Path(__file__).parent
    if config["round"] == 2 and not (here / "resume").exists():
        (here / "paused").touch()
        time.sleep(600)
    return 1, {"loss": weights["w"]}
"""


@pytest.fixture
async def home(tmp_path):
    # Longer than a socket's path may be, and with a space.
    home = tmp_path / ("a deep folder " * 8).strip()
    yield home
    await farshore("down", XDG_STATE_HOME=home)


@pytest.fixture
def reader(home, tmp_path):
    return Reader(tmp_path / "checkout", home)


def processes_in(folder):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(folder):
                found.append(process)
    return found


async def cut_power(home):
    """Kill all that the cluster in `home` runs, with no chance to clean up."""
    processes = processes_in(home)
    for sign in signal.SIGSTOP, signal.SIGKILL:  # So that none sees another one go.
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(sign)
    await eventually(lambda: processes_in(home) == [])


async def test_after_a_power_cut_all_is_back_and_a_job_in_mid_round_finishes(home, reader):
    trainer = reader.folder / "trainer.py"
    trainer.write_text(PAUSING_TRAINER)
    job = reader.folder / "examples/federated/job.yaml"
    job.write_text(job.read_text().replace("total: 20", "total: 3"))
    await reader.run("farshore", "up", "--agents=2", "--trainer=trainer.py:train")
    await reader.run("farshore", "run", "--detach", job, "examples/add.yaml")
    await eventually((reader.folder / "paused").exists)
    objects = await reader.run("farshore", "get", "-o", "name")
    await cut_power(home)

    (reader.folder / "resume").touch()
    await reader.run("farshore", "up")
    assert await reader.run("farshore", "get", "-o", "name") == objects
    out = await reader.run("farshore", "run", job, "examples/add.yaml")
    assert "add: 42" in out
    # With momentum 0.9, steps of 1 make 1, 2, and 3.9.
    assert re.findall(r"Completed 2 updates in \S+ loss (\S+),", out) == ["1", "2", "3.9"]


@pytest.mark.timeout(400)
async def test_up_run_and_down(home, reader):
    command, folder = partial(farshore, XDG_STATE_HOME=home), home / "farshore/cluster"
    supervisor = Supervisor(folder)

    def pids():
        return {name: supervisor.process(name).pid for name in supervisor.running()}

    await follow_the_readme(reader)
    await asyncio.gather(follow_the_pages_on_devices(reader), follow_the_page_on_platforms(reader))

    done = await command("up", "--agents", "2")
    assert done.code == 0, done.err
    assert f"export KUBECONFIG='{folder}/kubeconfig'" in done.out
    before = pids()
    assert (await command("up")).code == 0
    assert "there is no file nope.py" in (await command("up", "--trainer=nope.py:train")).err
    assert pids() == before
    await check_that_strangers_stay_out(folder)

    supervisor.stop("operator", "agent-1")
    assert (await command("up", "--agents", "1")).code == 0
    assert pids().keys() == before.keys() - {"agent-2"}
    assert (await command("run", "--replace", EXAMPLES / "add.yaml")).code == 0

    await check_that_a_real_device_can_join(command, home)

    for _ in range(2):
        assert (await command("down")).code == 0
    assert not folder.exists()
    await eventually(lambda: processes_in(home) == [])


async def follow_the_readme(reader):
    changes = {
        "pip install '.[all]'": "",
        "farshore dashboard": 'read -r url < <(exec farshore dashboard); kill $!; echo "$url"',
        "farshore down": "",  # At the end of the test.
    }
    out = await reader.follow("README.md", "Run your own", changes)
    assert re.search(r"^add-\w+: 42$.*^add: 42$.*^proplet/agent-3 +Running", out, re.M | re.S)
    assert "Nothing is in the way.\nhttp://127.0.0.1:" in out


async def follow_the_pages_on_devices(reader):
    job = reader.folder / "examples/federated/job.yaml"
    job.write_text(job.read_text().replace("total: 20", "total: 2"))
    out = await reader.follow("docs/federated.md")
    assert re.search(r"^2,3,.*^Saved digits.safetensors", out, re.M | re.S)
    out = await reader.run(sys.executable, "-c", block("docs/python.md", language="python"))
    assert re.match(r"42\n\{'round': 2, 'accuracy': 0\.\d.*\n\{'\w+': \(\d+", out)
    assert (await reader.follow("docs/edge.md")).endswith(": 42\n")
    out = await reader.follow("docs/cli.md")
    assert "Cause: No Proplet in this namespace has the labels site=south" in out
    assert out.endswith("total | 42\npropellerjob/survey deleted\n")


async def follow_the_page_on_platforms(reader):
    port, kfdef = str(free_ports(1)[0]), reader.folder / "examples/platform/kfdef.yaml"
    kfdef.write_text(kfdef.read_text().replace("8000", port))
    diff = "farshore diff examples/platform/kfdef.yaml"
    changes = {"8000": port, diff: f"{diff} || test $? = 1"}
    out = await reader.follow("docs/platform.md", changes=changes)
    assert out.count("condition met") == 2


async def check_that_a_real_device_can_join(command, home):
    assert "--listen ADDRESS" in (await command("device", "add", "pi")).err
    assert (await command("up", "--listen", f"127.0.0.1:{free_ports(1)[0]}")).code == 0
    key, program, *arguments = shlex.split((await command("device", "add", "pi")).out)
    assert program == "farshore"
    assert any(each.startswith("--mqtt-address=mqtts://") for each in arguments)

    async def new_key(verb):
        done = await command("device", verb, "pi")
        assert shlex.split(done.out)[2:] == arguments, done.err
        return done.out.split()[0].removeprefix("PROPLET_API_KEY=")

    async def until_logged(text):
        async with asyncio.timeout(60):
            while text not in (line := (await device.stderr.readline()).decode()):
                assert line

    (file := home / "key").write_text(first := key.removeprefix("PROPLET_API_KEY="))
    device = await launch(*arguments, XDG_STATE_HOME=home / "pi", PROPLET_API_KEY_FILE=file)
    try:
        spec = task_spec("nap", guests.NAP, inputs=[4000], on="pi")
        task = json.dumps(TASK.manifest(Key("default", "nap"), spec=spec)).encode()
        assert (await command("run", "--detach", "-", stdin=task)).code == 0
        await until_logged("task started")
        second = await new_key("rotate")
        await until_logged("Not authorized")
        file.write_text(second + "\n")
        done = await command("run", "-", stdin=task)
        assert (done.code, "completed on pi" in done.out) == (0, True)

        assert "off the broker" in (await command("device", "revoke", "pi")).err
        await until_logged("Not authorized")
        third = await new_key("add")
        assert third not in (first, second)
        assert (await command("delete", "proplet/pi")).code == 0
        assert "off the broker" in (await command("device", "revoke", "pi")).err
        assert "cluster's own" in (await command("device", "revoke", "agent-1")).err
    finally:
        device.terminate()
        await device.communicate()
    broker = Address("127.0.0.1", State.load(home / "farshore/cluster").ports["broker"])
    for old in first, second, third:
        with pytest.raises(BrokerError, match="Not authorized"):
            await Connection.open(broker, Login("pi", old))


async def check_that_strangers_stay_out(folder):
    state = State.load(folder)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    listening = {
        tuple(each.laddr)
        for process in processes_in(folder)
        for each in process.net_connections("inet")
        if each.status == psutil.CONN_LISTEN
    }
    assert listening == {("127.0.0.1", port) for port in state.ports.values()}

    async with (
        aiohttp.ClientSession() as session,
        session.get(f"https://127.0.0.1:{state.ports['api']}/version", ssl=False) as response,
    ):
        assert response.status == 401
    with pytest.raises(BrokerError, match="Not authorized"):
        await Connection.open(Address("127.0.0.1", state.ports["broker"]), Login("agent-1", ""))


async def test_a_failed_start_names_the_program_and_leaves_nothing_running(home, tmp_path):
    broken = tmp_path / "kube-apiserver"
    broken.write_text("#!/bin/sh\necho 'unknown flag: --x' >&2; exit 3\n")
    broken.chmod(0o755)

    done = await farshore("up", XDG_STATE_HOME=home, PATH=f"{tmp_path}:/usr/bin:/bin")
    assert done.code == 1
    assert "kube-apiserver exited with status 3" in done.err
    assert "unknown flag: --x" in done.err
    assert processes_in(home) == []


async def test_an_interrupted_start_leaves_nothing_running(home):
    process = await launch("up", XDG_STATE_HOME=home)
    await eventually(lambda: "kube-apiserver" in Supervisor(home / "farshore/cluster").running())
    process.send_signal(signal.SIGINT)
    await process.communicate()
    assert process.returncode == 130
    assert processes_in(home) == []


async def test_the_demo_counts_primes_on_three_agents(home):
    done = await farshore("demo", "primes", XDG_STATE_HOME=home)
    assert done.code == 0, done.err
    assert done.out.splitlines()[-1] == "primes/total: 664579"
    assert all(f"on agent-{number}" in done.out for number in (1, 2, 3))
    await eventually(lambda: processes_in(home) == [])


async def test_the_demo_learns_what_no_device_can_alone(reader):
    installed = f"make --silent --directory='{ROOT}' --old-file=.venv/.all BIN='{SCRIPTS}' demo"
    out = await reader.follow("README.md", changes={"make demo": installed, "make test": ""})
    alone, together = (float(re.search(r"([\d.]+)%", line)[1]) for line in out.splitlines()[-2:])
    assert alone < 40
    assert together >= 93
    assert "Accuracy by round" in out


@pytest.mark.parametrize(
    "source", [*EXAMPLES.glob("*.wat"), *demo.FOLDER.glob("*.wat")], ids=lambda path: path.name
)
def test_a_guests_binary_is_its_source_compiled(source):
    assert source.with_suffix(".wasm").read_bytes() == wat2wasm(source.read_text())
