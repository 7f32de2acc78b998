"""Exporting to a real MLflow server, and the manual's example for pandas."""

import sys
from functools import partial

import aiohttp
import pytest

from farshore.host.processes import Program, accepts, free_ports
from farshore.ml import tensors
from tests.conftest import local  # noqa: F401
from tests.support.command import launch
from tests.support.manual import Reader, block
from tests.support.sweep import start_sweep
from tests.support.waiting import eventually


class Server:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    async def runs(self):
        url, query = f"{self.url}/api/2.0/mlflow/runs/search", {"experiment_ids": ["1"]}
        async with aiohttp.request("POST", url, json=query) as reply:
            return (await reply.json()).get("runs", [])

    async def history(self, metric):
        runs = await self.runs()
        url = f"{self.url}/api/2.0/mlflow/metrics/get-history"
        query = {"run_id": runs[0]["info"]["run_id"] if runs else "none", "metric_key": metric}
        async with aiohttp.request("GET", url, params=query) as reply:
            return sorted((e["step"], e["value"]) for e in (await reply.json()).get("metrics", []))


@pytest.fixture
async def server(supervisor, venv):
    (port,) = free_ports(1)
    flags = ["--host=127.0.0.1", f"--port={port}", "--workers=1", "--artifacts-destination=kept"]
    command = [
        venv("mlflow").parent / "mlflow",
        "server",
        "--backend-store-uri=sqlite:///db",
        *flags,
    ]
    env = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    supervisor.start(Program("mlflow", command, env | {"DO_NOT_TRACK": "true"}))
    await eventually(partial(accepts, port))
    return Server(port)


async def test_a_run_reaches_mlflow_live_and_once(edge, cli, server, venv, tmp_path):
    manifest = await start_sweep(edge, tmp_path)
    assert "the 'mlflow' extra" in (await cli("export", "agent-1", "--tracking-uri=x")).err
    packages = next(venv("mlflow").parents[1].glob("lib/*/site-packages"))
    env = {"PYTHONPATH": str(packages), "MLFLOW_TRACKING_URI": server.url}

    await cli.out("run", manifest, "-d", "--set=hyperparams.hold=3")
    live = await launch("export", *cli.flags, "base", "--follow", **cli.env | env)
    await eventually(lambda: server.history("accuracy"), lambda got: len(got) == 2)
    assert (await server.runs())[0]["info"]["status"] == "RUNNING"
    (tmp_path / "gate").touch()
    out, err = await live.communicate()
    assert out.endswith(b"15 new values and its model\n"), err
    assert (await cli.out("export", "base", **env)).endswith(": 0 new values\n")

    await cli.out("run", manifest, "--set=hyperparams.hold=3", "--set=rounds.total=4")
    assert (await cli.out("export", "base", **env)).endswith(": 5 new values and its model\n")
    assert await server.history("accuracy") == [(1, 0.5), (2, 0.75), (3, 0.875), (4, 0.9375)]
    (run,) = await server.runs()
    params, tags = ({e["key"]: e["value"] for e in run["data"][k]} for k in ("params", "tags"))
    assert (run["info"]["run_name"], run["info"]["status"]) == ("base", "FINISHED")
    assert (params["hyperparams.lr"], params["aggregator.algorithm"]) == ("0.5", "fedavg")
    assert (tags["edited.rounds.total"], "hunter2" in str(run)) == ("4", False)
    (model,) = tmp_path.glob("kept/**/model/model.safetensors")
    assert tensors.from_content(model.read_bytes())["w"].tolist() == [0.9375]

    away = f"--tracking-uri=http://me:hunter2@127.0.0.1:{free_ports(1)[0]}"
    done = await cli("export", "base", away, **env)
    assert (done.code, "cannot export" in done.err, "hunter2" in done.err) == (1, True, False)

    reader = Reader(tmp_path / "reader", tmp_path / "home")
    reader.env |= env | {"KUBECONFIG": str(cli.env["KUBECONFIG"])}
    script = block("docs/experiments.md", language="python")
    script = script.replace('"job.yaml"', repr(str(manifest)))
    script = script.replace("connect()", f"connect(namespace={edge.kube.namespace!r})")
    assert (await reader.run(sys.executable, "-c", script)).startswith("lr-0.2\nrun ")
