"""Deal text out to two local agents, and save distilgpt2 with an untrained adapter beside them.

The text is Python's language reference, which comes with Python.
"""

from pathlib import Path
from pydoc_data.topics import topics

import torch
from safetensors.torch import save_model
from trainer import with_adapter
from transformers import AutoModelForCausalLM, AutoTokenizer

BASE, AGENTS, LENGTH, HELD_OUT = "distilbert/distilgpt2", 2, 64, 16
here = Path(__file__).parent
torch.manual_seed(0)
base, tokenizer = AutoModelForCausalLM.from_pretrained(BASE), AutoTokenizer.from_pretrained(BASE)

# Some topics repeat others, so each paragraph is taken once.
paragraphs = dict.fromkeys(" ".join(p.split()) for t in topics.values() for p in t.split("\n\n"))
tokens = torch.tensor(tokenizer("\n".join(paragraphs), verbose=False).input_ids)
for number, share in enumerate(tokens.unfold(0, LENGTH, LENGTH).tensor_split(AGENTS), start=1):
    folder, rows = here / "data" / f"agent-{number}", share[torch.randperm(len(share))]
    base.config.save_pretrained(folder)
    torch.save(rows[:HELD_OUT].clone(), folder / "test.pt")
    torch.save(rows[HELD_OUT:].clone(), folder / "train.pt")

save_model(with_adapter(base), here / "initial.safetensors")
