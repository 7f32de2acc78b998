"""Flower's deployment runtime, from a venv of its own, with its defaults and no telemetry."""

import asyncio
import os
import zipfile
from contextlib import asynccontextmanager, suppress
from functools import partial

import numpy as np
import psutil

from farshore.host.processes import Program, accepts, free_ports
from tests.support.venvs import venv_python


@asynccontextmanager
async def deployment(supervisor, folder, devices, scripts=None):
    """Start a SuperLink and SuperNodes. Yields their names, and a function that runs an app."""
    scripts = scripts or venv_python("flower").parent
    port, *node_ports = free_ports(1 + devices)
    address, nodes = f"127.0.0.1:{port}", [f"supernode-{number}" for number in range(devices)]

    def env(name):
        (home := folder / name).mkdir()
        quiet = {"FLWR_TELEMETRY_ENABLED": "0", "FLWR_DISABLE_UPDATE_CHECK": "1"}
        return quiet | {"FLWR_HOME": str(home), "PATH": f"{scripts}:{os.environ['PATH']}"}

    async def start(name, program, port, *more):
        flags = ["--insecure", "--host=127.0.0.1", f"--port={port}", *more]
        supervisor.start(Program(name, [scripts / program, *flags], env(name)))
        await supervisor.until_ready(name, partial(accepts, port))

    async def run(app, settings):
        """Return the arrays that the app saves to the file that its `save-to` names."""
        variables = env("flwr")
        connection = f'[superlink.bench]\naddress = "{address}"\ninsecure = true\n'
        (folder / "flwr/config.toml").write_text(f'[superlink]\ndefault = "bench"\n{connection}')
        config = f'save-to="{folder}/last.npz" {settings}'
        command = [scripts / "flwr", "run", app, "bench", "--run-config", config]
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *command, env=variables, stdout=pipe, stderr=asyncio.subprocess.STDOUT
        )
        output, _ = await process.communicate()
        assert process.returncode == 0, output
        async with asyncio.timeout(600):
            while not zipfile.is_zipfile(folder / "last.npz"):
                await asyncio.sleep(0.2)
        return list(np.load(folder / "last.npz").values())

    try:
        await start(
            "superlink", "flower-superlink", port, "--disable-runtime-dependency-installation"
        )
        for number, (name, each) in enumerate(zip(nodes, node_ports, strict=True)):
            config = f"--node-config=partition-id={number} num-partitions={devices}"
            await start(name, "flower-supernode", each, f"--superlink={address}", config)
        yield ["superlink"], nodes, run
    finally:
        # The process of a ServerApp can outlive the SuperLink that started it.
        parents = filter(None, map(supervisor.process, ["superlink", *nodes]))
        children = [each for parent in parents for each in parent.children(recursive=True)]
        supervisor.stop(*nodes)
        supervisor.stop("superlink")
        for each in children:
            with suppress(psutil.NoSuchProcess):
                each.kill()
