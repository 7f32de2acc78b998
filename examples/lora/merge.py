"""Merge the adapter of lora.safetensors into its base, and save that for `transformers`."""

from pathlib import Path

from safetensors.torch import load_model
from trainer import network

net = network(Path(__file__).parent / "data/agent-1")
load_model(net, "lora.safetensors")
net.merge_and_unload().save_pretrained("tuned-distilgpt2")
