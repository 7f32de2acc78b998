"""Three rounds of a model of a million parameters, on real agents: 20, or as many as given."""

import asyncio
import sys
import tempfile
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save_file

from farshore.cli.models import fetch_model
from farshore.cli.run import run_documents
from farshore.client.manifests import read_manifests
from farshore.local import cluster

AGENTS = int(sys.argv[1]) if sys.argv[1:] else 20
PARAMETERS, ROUNDS = 1_000_000, 3

TRAINER = 'def train(weights, config):\n    return {"w": weights["w"] + 1}, 100, {}\n'
JOB = f"""
apiVersion: propeller.propeller.absmach.eu/v1
kind: FederatedJob
metadata: {{name: large}}
spec:
  experimentId: large
  modelRef: first.safetensors
  participantSelector: {{}}
  rounds: {{total: {ROUNDS}}}
  evaluate: false
"""


def peak_megabytes(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) // 1024


async def main(home):
    (home / "step.py").write_text(TRAINER)
    (home / "job.yaml").write_text(JOB)
    save_file({"w": np.zeros(PARAMETERS, np.float32)}, home / "first.safetensors")
    local = await cluster.up(home / "cluster", AGENTS, print, trainer=f"{home}/step.py:train")
    try:
        rest_config, pid = local.control_plane.rest_config, local.supervisor.process("operator").pid
        before = peak_megabytes(pid)
        assert await run_documents(rest_config, read_manifests([str(home / "job.yaml")]))
        assert (load(await fetch_model(rest_config, "large"))["w"] == ROUNDS).all()
        print(f"The operator's peak memory: {before} MB before, {peak_megabytes(pid)} MB after")
    finally:
        await cluster.down(home / "cluster")


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder)))
