"""Flower's deployment runtime, from a venv of its own, with its defaults and no telemetry."""

import asyncio
import os
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import numpy as np

from farshore.host.processes import Program, accepts, free_ports
from tests.support.venvs import venv_python

APP = Path(__file__).with_name("flower_app")


@asynccontextmanager
async def deployment(supervisor, folder, devices):
    """Start a SuperLink and SuperNodes. Yields their names, and a function that runs the app."""
    scripts, (port, *node_ports) = venv_python("flower").parent, free_ports(1 + devices)
    address, nodes = f"127.0.0.1:{port}", [f"supernode-{number}" for number in range(devices)]

    def env(name):
        (home := folder / name).mkdir()
        quiet = {"FLWR_TELEMETRY_ENABLED": "0", "FLWR_DISABLE_UPDATE_CHECK": "1"}
        return quiet | {"FLWR_HOME": str(home), "PATH": f"{scripts}:{os.environ['PATH']}"}

    async def start(name, program, port, flag):
        flags = ["--insecure", "--host=127.0.0.1", f"--port={port}", flag]
        supervisor.start(Program(name, [scripts / program, *flags], env(name)))
        await supervisor.until_ready(name, partial(accepts, port))

    async def run(model, rounds):
        np.savez(folder / "first.npz", *model.values())
        variables = env("flwr")
        connection = f'[superlink.bench]\naddress = "{address}"\ninsecure = true\n'
        (folder / "flwr/config.toml").write_text(f'[superlink]\ndefault = "bench"\n{connection}')
        config = f'folder="{folder}" rounds={rounds} devices={devices}'
        command = [scripts / "flwr", "run", APP, "bench", "--run-config", config]
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(*command, env=variables, stdout=pipe)
        output, _ = await process.communicate()
        assert process.returncode == 0, output
        async with asyncio.timeout(600):
            while not (folder / "last.npz").exists():
                await asyncio.sleep(0.2)
        return dict(zip(model, np.load(folder / "last.npz").values(), strict=True))

    try:
        await start(
            "superlink", "flower-superlink", port, "--disable-runtime-dependency-installation"
        )
        for name, each in zip(nodes, node_ports, strict=True):
            await start(name, "flower-supernode", each, f"--superlink={address}")
        yield ["superlink"], nodes, run
    finally:
        supervisor.stop(*nodes)
        supervisor.stop("superlink")
