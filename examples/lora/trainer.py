"""LoRA on distilgpt2. Each agent fine-tunes it on its own text, and only the adapter changes."""

import functools
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM

import farshore

torch.set_num_threads(1)  # The local agents share this machine's cores.


def with_adapter(base):
    lora = LoraConfig(r=8, lora_alpha=16, target_modules=["c_attn"], fan_in_fan_out=True)
    net = get_peft_model(base, lora)
    # The mean of B·A is the product of the means only if all devices keep the same A.
    for name, parameter in net.named_parameters():
        parameter.requires_grad = "lora_B" in name
    return net


@functools.cache
def network(folder):
    """Build the network with random weights. The real ones come from the operator."""
    return with_adapter(AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(folder)))


def train(weights, config):
    tokens, net = torch.load(Path(config["data"], "train.pt")), network(config["data"]).train()
    farshore.load_state_dict(net, weights)
    optimizer = torch.optim.AdamW([p for p in net.parameters() if p.requires_grad], config["lr"])
    torch.manual_seed(config["round"])
    batches = torch.randint(len(tokens), (config["steps"], config["batch_size"]))
    total = 0.0
    for batch in batches:
        loss = net(tokens[batch], labels=tokens[batch]).loss
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total += loss.item()
    return net.state_dict(), batches.numel(), {"loss": total / len(batches)}


@torch.no_grad()
def evaluate(weights, config):
    tokens, net = torch.load(Path(config["data"], "test.pt")), network(config["data"]).eval()
    farshore.load_state_dict(net, weights)
    losses = [net(batch, labels=batch).loss for batch in tokens.split(4)]
    return len(tokens), {"loss": sum(losses) / len(losses)}
