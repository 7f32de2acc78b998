"""The benchmark's work as a Flower app."""

import time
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
    config = context.run_config
    folder, devices = Path(config["folder"]), config["devices"]
    strategy = FedAvg(fraction_evaluate=0.0, min_train_nodes=devices, min_available_nodes=devices)
    first = ArrayRecord(list(np.load(folder / "first.npz").values()))
    result = strategy.start(grid=grid, initial_arrays=first, num_rounds=config["rounds"])
    np.savez(config["save-to"], *result.arrays.to_numpy_ndarrays())


@client.train()
def train(message, context):
    with Path(context.run_config["folder"], "calls").open("a") as file:
        print(message.content["config"]["server-round"], time.time(), file=file)
    arrays = ArrayRecord([each + 1 for each in message.content["arrays"].to_numpy_ndarrays()])
    reply = RecordDict({"arrays": arrays, "metrics": MetricRecord({"num-examples": 10})})
    return Message(reply, reply_to=message)
