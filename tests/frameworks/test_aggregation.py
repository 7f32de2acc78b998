"""Our aggregation rules against Flower's, on the same seeded updates."""

import json
import subprocess
from pathlib import Path

import numpy as np

from farshore.ml.aggregation import STRATEGIES, strategy_for

OURS = {
    "fedavg": {},
    "fedavgm": {"momentum": 0.9, "learningRate": 0.7},
    "fedadam": {"learningRate": 0.05, "beta1": 0.8, "beta2": 0.95, "tau": 1e-3},
    "median": {},
    "trimmed-mean": {"beta": 0.3},
}
FLOWERS = {
    "fedavg": ("FedAvg", {}),
    "fedavgm": ("FedAvgM", {"server_momentum": 0.9, "server_learning_rate": 0.7}),
    "fedadam": ("FedAdam", {"eta": 0.05, "beta_1": 0.8, "beta_2": 0.95, "tau": 1e-3}),
    "median": ("FedMedian", {}),
    "trimmed-mean": ("FedTrimmedAvg", {"beta": 0.3}),
}


def test_every_rule_agrees_with_flower_round_after_round(venv, tmp_path):
    random = np.random.default_rng(7)
    first = random.normal(size=200)
    rounds = [
        [(random.normal(size=200).tolist(), int(random.integers(1, 500))) for _ in range(count)]
        for count in (7, 8, 3, 10, 1)
    ]
    script = Path(__file__).with_name("scripts") / "flower_rules.py"
    quiet = {"FLWR_TELEMETRY_ENABLED": "0", "FLWR_DISABLE_UPDATE_CHECK": "1", "HOME": str(tmp_path)}
    task = json.dumps({"rules": FLOWERS, "model": first.tolist(), "rounds": rounds})
    printed = subprocess.check_output([venv("flower"), script], input=task, text=True, env=quiet)

    theirs = json.loads(printed)
    assert theirs.keys() == STRATEGIES.keys()
    for name, config in OURS.items():
        strategy, model, state = strategy_for(name, config), first, {}
        for updates, expected in zip(rounds, theirs[name], strict=True):
            model, state = strategy.aggregate(model, [(np.array(w), n) for w, n in updates], state)
            np.testing.assert_allclose(model, expected, rtol=1e-9, atol=1e-12, err_msg=name)
