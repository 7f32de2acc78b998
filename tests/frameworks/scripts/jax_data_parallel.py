"""Each worker pulls one shared weight towards its own target, so it must end at their mean."""

import os

import jax
import numpy as np

index = int(os.environ["PROCESS_ID"])
coordinator = f"{os.environ['COORDINATOR_ADDRESS']}:{os.environ['COORDINATOR_PORT']}"
jax.distributed.initialize(coordinator, int(os.environ["NUM_PROCESSES"]), index)


def step(weight, target):
    gradient = jax.grad(lambda weight: (weight - target) ** 2)(weight)
    return weight - 0.25 * jax.lax.pmean(gradient, "workers")


train = jax.pmap(step, "workers")
weight, target = np.zeros(1), np.full(1, 10.0 * (index + 1))
for _ in range(30):
    weight = np.asarray(train(weight, target))
print(f"weight {weight[0]:.2f}", flush=True)
