"""Aggregates with Flower's strategies: reads cases as JSON, and prints each round's model."""

import json
import sys

import numpy as np
from flwr.common import Code, FitRes, Status, ndarrays_to_parameters, parameters_to_ndarrays
from flwr.server import strategy

task = json.load(sys.stdin)
models = {}
for name, (flower_name, options) in task["rules"].items():
    first = ndarrays_to_parameters([np.array(task["model"])])
    rule = getattr(strategy, flower_name)(initial_parameters=first, **options)
    models[name] = []
    for number, updates in enumerate(task["rounds"], start=1):
        results = [
            (None, FitRes(Status(Code.OK, ""), ndarrays_to_parameters([np.array(w)]), samples, {}))
            for w, samples in updates
        ]
        parameters, _ = rule.aggregate_fit(number, results, [])
        models[name].append(parameters_to_ndarrays(parameters)[0].tolist())
json.dump(models, sys.stdout)
