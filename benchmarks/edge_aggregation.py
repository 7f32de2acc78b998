"""Time and memory to aggregate a model of a million parameters.

Each case runs the operator's code on updates in a folder store, wrapped as our agent sends them.
Memory is the peak of what Python and numpy allocate, as a multiple of the model's size.
"""

import asyncio
import base64
import json
import tempfile
import time
import tracemalloc

import numpy as np
from safetensors.numpy import save

from farshore.artifacts.store import Store
from farshore.domains.edge.api.task import Named
from farshore.domains.edge.learning.api import (
    Aggregator,
    Participant,
    Round,
    RoundSpec,
    RoundStatus,
)
from farshore.domains.edge.learning.effects.aggregator import aggregate
from farshore.domains.edge.learning.plans.aggregation import Aggregate
from farshore.kube.objects import Metadata
from farshore.ml.tensors import to_bytes

PARAMETERS = 1_000_000
COUNTS = (5, 20, 80)


async def main():
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder)
        model = await store.put("ns", "bench", to_bytes({"w": np.zeros(PARAMETERS, np.float32)}))
        participants = []
        for number in range(max(COUNTS)):
            update = save({"w": random.random(PARAMETERS, np.float32)}, {"num_samples": "100"})
            envelope = json.dumps({"update_b64": base64.b64encode(update).decode()})
            ref = await store.put("ns", "bench", envelope.encode())
            participants.append(
                Participant(f"d{number}", update_received=True, update_ref=str(ref))
            )

        print("rule     participants  seconds  peak memory / model")
        for algorithm in ("fedavg", "median"):
            for count in COUNTS:
                spec = RoundSpec(
                    round_id="round-1",
                    federated_job_ref=Named(),
                    participants=(),
                    model_ref=str(model),
                    aggregator=Aggregator(algorithm),
                )
                status = RoundStatus(participants=tuple(participants[:count]))
                effect = Aggregate(Round(Metadata(namespace="ns", uid="bench"), spec, status))
                began = time.perf_counter()
                await aggregate(store, effect)
                seconds = time.perf_counter() - began
                tracemalloc.start()
                await aggregate(store, effect)
                peak = tracemalloc.get_traced_memory()[1] / (4 * PARAMETERS)
                tracemalloc.stop()
                print(f"{algorithm:8} {count:12} {seconds:8.2f} {peak:20.1f}")


asyncio.run(main())
