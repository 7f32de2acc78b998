"""Clients keep momentum in their state, behind a mod, and the strategy is the app's own.

So a fit that is repeated or lost changes the final weights.
"""

import random
import time
from pathlib import Path

import numpy as np
from flwr.app import ArrayRecord, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp
from flwr.serverapp import ServerApp
from flwr.serverapp.strategy import FedAvg


def counting(message, context, call_next):
    calls = context.state.get("calls", MetricRecord({"count": 0}))["count"] + 1
    context.state["calls"] = MetricRecord({"count": calls})
    return call_next(message, context)


client = ClientApp(mods=[counting])
server = ServerApp()


@client.train()
def train(message, context):
    config, partition = context.run_config, context.node_config["partition-id"]
    round = message.content["config"]["server-round"]
    if config["fail-on"] in (partition, 99):
        raise MemoryError("a private detail")
    if config["notes"]:
        with Path(config["notes"], f"fits-{partition}").open("a") as file:
            print(round, file=file)
        while (round, partition) == (config["pause-in"], 0):
            if Path(config["notes"], "resume").exists():
                break
            time.sleep(0.05)
    (weights,) = message.content["arrays"].to_numpy_ndarrays()
    (velocity,) = context.state.get("velocity", ArrayRecord([0 * weights])).to_numpy_ndarrays()
    velocity = (
        0.5 * velocity + (partition + np.arange(4) - weights) / context.state["calls"]["count"]
    )
    context.state["velocity"] = ArrayRecord([velocity])
    reply = {
        "arrays": ArrayRecord([weights + velocity]),
        "metrics": MetricRecord({"num-examples": 1}),
    }
    return Message(RecordDict(reply), reply_to=message)


class Midrange(FedAvg):
    def configure_train(self, server_round, arrays, config, grid):
        if self.settings["sample"]:  # A replay must draw the same, though this changes no weight.
            config["draws"] = [random.random(), np.random.random()]
        if self.settings["use-clock"]:
            config["time"] = time.time()
        return super().configure_train(server_round, arrays, config, grid)

    def aggregate_train(self, server_round, replies):
        found = [e.content["arrays"].to_numpy_ndarrays()[0] for e in replies if e.has_content()]
        return ArrayRecord([(np.max(found, axis=0) + 2 * np.min(found, axis=0)) / 3]), None


@server.main()
def main(grid, context):
    strategy = Midrange(fraction_evaluate=0.0)
    strategy.settings = config = context.run_config
    result = strategy.start(grid, ArrayRecord([np.zeros(4)]), config["num-server-rounds"])
    if config["save-to"]:
        np.savez(config["save-to"], *result.arrays.to_numpy_ndarrays())
