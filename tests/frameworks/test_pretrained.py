"""Pretrained models from Hugging Face, on real agents."""

import json
import os
import re
import sys

import aiohttp
import pytest

from farshore.local.cluster import LocalCluster
from tests.e2e.test_local_cluster import home  # noqa: F401
from tests.support.manual import Reader, block

PAGE = "examples/lora/README.md"
LORA_CHECK = """
import farshore, json, torch
from transformers import AutoModelForCausalLM

@torch.no_grad()
def loss(name):
    tokens = torch.cat([torch.load(f"examples/lora/data/agent-{n}/test.pt") for n in (1, 2)])
    return AutoModelForCausalLM.from_pretrained(name).eval()(tokens, labels=tokens).loss.item()

reported = [each["loss"] for each in farshore.connect().get("lora").rounds()]
print(json.dumps([loss("distilbert/distilgpt2"), reported, loss("tuned-distilgpt2")]))
"""

RESNET_TRAINER = """
import farshore, timm, torch

torch.set_num_threads(1)

def train(weights, config):
    net = timm.create_model("resnet18")
    farshore.load_state_dict(net, weights)
    torch.manual_seed(number := int(config["proplet_id"][-1]))
    images, labels = torch.randn(8, 3, 64, 64), torch.arange(8)
    torch.nn.functional.cross_entropy(net(images), labels).backward()
    torch.optim.SGD(net.parameters(), lr=0.1, weight_decay=0.01).step()
    return net.state_dict(), 10 * number, {}
"""
RESNET_JOB = """
apiVersion: propeller.propeller.absmach.eu/v1
kind: FederatedJob
metadata: {name: resnet}
spec: {experimentId: resnet, modelRef: %s, participantSelector: {}, rounds: {total: 1}}
"""
RESNET_FILE = """
from huggingface_hub import hf_hub_download
print(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
"""
RESNET_CHECK = """
import sys, timm, torch
from resnet import train
from safetensors.numpy import load_file
from safetensors.torch import load_file as load_torch

first, saved = load_file(sys.argv[1]), load_torch("resnet.safetensors")
net = timm.create_model("resnet18")
net.load_state_dict(saved, strict=True)
assert all((saved[name].numpy() != first[name]).any() for name in first)
one, two = (train(first, {"proplet_id": f"agent-{n}"})[0] for n in (1, 2))
mean = {k: ((one[k].double() + 2 * two[k].double()) / 3).to(one[k].dtype) for k in one}
torch.testing.assert_close(saved, mean, rtol=1e-6, atol=0)
"""


@pytest.fixture
def reader(home, tmp_path, venv, monkeypatch):  # noqa: F811
    """The packages of the tests' venv go on the path, in place of `pip install`."""
    (packages,) = venv("huggingface").parents[1].glob("lib/*/site-packages")
    monkeypatch.setenv("PYTHONPATH", str(packages))
    monkeypatch.setitem(os.environ, "HF_HUB_DISABLE_TELEMETRY", "1")
    return Reader(tmp_path / "checkout", home)


async def moved(home, direction):  # noqa: F811
    port = LocalCluster(home / "farshore/cluster").state.ports["metrics"]
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}/metrics") as response:
        series = rf'^farshore_edge_transfer_bytes_total{{direction="{direction}".* (\S+)$'
        return sum(map(float, re.findall(series, await response.text(), re.MULTILINE)))


async def test_lora_learns_and_its_base_travels_once(reader, home):  # noqa: F811
    await reader.follow(PAGE, changes={"pip install '.[all]' torch transformers peft": ""})
    text = await reader.run(sys.executable, "-c", block(PAGE, language="python"))
    assert text.startswith("A class definition")

    before, reported, after = json.loads(await reader.run(sys.executable, "-c", LORA_CHECK))
    down, up = [await moved(home, direction) for direction in ("download", "upload")]
    size = (reader.folder / "examples/lora/initial.safetensors").stat().st_size
    print(f"loss {before} -> {reported} -> {after}; model {size}, down {down}, up {up}")
    assert [before, *reported] == sorted([before, *reported], reverse=True)
    assert after == pytest.approx(reported[-1], abs=1e-3)
    assert after < before - 0.2
    assert size < down < 2.03 * size
    assert up < 0.02 * size


async def test_a_resnet_goes_through_a_round_with_all_its_weights_trained(reader):
    first = (await reader.run(sys.executable, "-c", RESNET_FILE)).strip()
    (reader.folder / "resnet.py").write_text(RESNET_TRAINER)
    (reader.folder / "job.yaml").write_text(RESNET_JOB % first)
    await reader.run("farshore", "up", "--agents=2", "--trainer=resnet.py:train")
    await reader.run("farshore", "run", "job.yaml")
    await reader.run("farshore", "model", "get", "resnet")
    await reader.run(sys.executable, "-c", RESNET_CHECK, first)
