"""For tests of federated rounds."""

import json

import numpy as np

from farshore.ml import tensors
from farshore.ml.serialization import arrays, lazy


def fitted(update, model):
    return arrays(tensors.fitted(lazy(update), lazy(model)))


def model_bytes(**weights):
    return tensors.to_bytes({name: np.array(value, np.float32) for name, value in weights.items()})


def guest_json(samples=10, **update):
    """What upstream's demo guest prints."""
    return json.dumps({"num_samples": samples, "metrics": {"loss": 0.5}, "update": update})


def federated_spec(participants=("device-1",), rounds=1, **fields):
    return {
        "experimentId": "trial",
        "modelRef": "registry.test/model:v0",
        "participants": [{"propletId": name} for name in participants],
        "rounds": {"total": rounds},
    } | fields
