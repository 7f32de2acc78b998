"""A job whose metrics are known beforehand, on three real agents."""

import json

from tests.support.edge import FEDERATED_JOB
from tests.support.learning import federated_spec, model_bytes

ODD_NAME = "=cmd|<img src=x>"
TRAINER = f"""
import os, time

def train(weights, config):
    number = int(config["proplet_id"][-1])
    print(f"\\x1b[2Jstep of {{config['lr']}} in round {{config['round']}}")
    while config["round"] == config.get("hold") and not os.path.exists(config["gate"]):
        time.sleep(0.05)
    time.sleep(config.get("pause", 0.3) if number == 2 else 0)
    assert config["lr"] > 0, "the rate must be positive"
    w = weights["w"] + config["lr"] * (1 - weights["w"])
    return {{"w": w}}, 10 * number, {{"loss": number, {ODD_NAME!r}: -number}}

def evaluate(weights, config):
    distance = abs(1 - float(weights["w"][0]))
    return 5, {{"accuracy": 1 - distance, "loss": distance, "f1": int(config["proplet_id"][-1])}}
"""


async def start_sweep(edge, folder, *operator_flags):
    """Return the job's manifest. The owner of agent-3 does not share logs."""
    (folder / "trainer.py").write_text(TRAINER)
    (folder / "first.safetensors").write_bytes(model_bytes(w=[0]))
    await edge.start_with_endpoint(*operator_flags)
    trainer = f"--trainer={folder}/trainer.py:train"
    names = await edge.agents(3, lambda name: [trainer, *["--share-logs"] * (name != "agent-3")])
    hyperparams = {"lr": 0.5, "hold": 0, "gate": str(folder / "gate")}
    spec = federated_spec(names, 3, modelRef="first.safetensors", hyperparams=hyperparams)
    head = {"apiVersion": FEDERATED_JOB.api_version, "kind": "FederatedJob"}
    job = head | {"metadata": {"name": "base"}, "spec": spec | {"env": {"TOKEN": "hunter2"}}}
    (folder / "job.json").write_text(json.dumps(job))
    return folder / "job.json"
