"""A digit classifier in numpy. With torch, convert at the edges: {name: tensor.numpy()}."""

import numpy as np


def train(weights, config):
    """Return the new weights, the number of samples, and metrics."""
    x, y = load(config, "train.csv")
    w, b = weights.get("w", np.zeros((10, 64))), weights.get("b", np.zeros(10))
    seed = config["round"] + 1000 * config.get("repeat", 0)
    order = np.random.default_rng(seed).permutation(len(y))
    for batch in np.array_split(order, max(1, len(y) // 32)):
        error = probabilities(w, b, x[batch]) - np.eye(10)[y[batch]]
        w = w - config["lr"] * error.T @ x[batch] / len(batch)
        b = b - config["lr"] * error.mean(axis=0)
    return {"w": w, "b": b}, len(y), metrics(w, b, x, y)


def evaluate(weights, config):
    """Optional. Return the number of held-out samples, and metrics."""
    x, y = load(config, "test.csv")
    return len(y), metrics(weights["w"], weights["b"], x, y)


def load(config, name):
    rows = np.loadtxt(f"{config['data']}/{name}", delimiter=",", dtype=int)
    return rows[:, :-1] / 16, rows[:, -1]


def probabilities(w, b, x):
    scores = x @ w.T + b
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def metrics(w, b, x, y):
    found = probabilities(w, b, x)
    loss = -np.log(found[np.arange(len(y)), y] + 1e-30).mean()
    return {"loss": loss, "accuracy": (found.argmax(axis=1) == y).mean()}
