"""A Flower app that fits a line. Each site has the points of one stretch of it."""

import os
from pathlib import Path

import numpy as np
from flwr.app import ArrayRecord, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp
from flwr.serverapp import ServerApp
from flwr.serverapp.strategy import FedAvg

server = ServerApp()
client = ClientApp()


@server.main()
def main(grid, context):
    result = FedAvg(fraction_evaluate=0.0).start(
        grid=grid,
        initial_arrays=ArrayRecord([np.zeros(2)]),
        num_rounds=context.run_config["num-server-rounds"],
    )
    with Path(os.environ["FLOWER_MODEL_OUTPUT_PATH"]).open("wb") as file:
        np.savez(file, *result.arrays.to_numpy_ndarrays())


@client.train()
def train(message, context):
    x, y = np.loadtxt(context.node_config["data-path"], delimiter=",", unpack=True)
    inputs = np.column_stack([x, np.ones_like(x)])
    (weights,) = message.content["arrays"].to_numpy_ndarrays()
    for _ in range(5):
        gradient = inputs.T @ (inputs @ weights - y) / len(y)
        weights = weights - context.run_config["learning-rate"] * gradient
    loss = float(np.mean((inputs @ weights - y) ** 2))
    metrics = MetricRecord({"loss": loss, "num-examples": len(y)})
    reply = RecordDict({"arrays": ArrayRecord([weights]), "metrics": metrics})
    return Message(reply, reply_to=message)
