"""Linear regression on Flower's NumPyClient API. The server asks a client for the first model."""

import numpy as np
from flwr.client import ClientApp, NumPyClient
from flwr.common import parameters_to_ndarrays
from flwr.server import ServerApp, ServerAppComponents, ServerConfig
from flwr.server.strategy import FedAvg


class Client(NumPyClient):
    def __init__(self, partition):
        self.x = np.random.default_rng(partition).normal(size=(20 + 10 * partition, 3))
        self.y = self.x @ [1, -2, 3] + partition

    def get_parameters(self, config):
        return [np.zeros(3), np.zeros(1)]

    def fit(self, parameters, config):
        w, b = parameters
        errors = self.x @ w + b - self.y
        step = [w - 0.3 * self.x.T @ errors / len(errors), b - 0.3 * errors.mean()]
        return step, len(errors), {"loss": float(np.mean(errors**2))}

    def evaluate(self, parameters, config):
        errors = self.x @ parameters[0] + parameters[1] - self.y
        return float(np.mean(errors**2)), len(errors), {"worst": float(np.abs(errors).max())}


class Saving(FedAvg):
    def __init__(self, config):
        super().__init__()
        self.config = config

    def aggregate_fit(self, server_round, results, failures):
        parameters, metrics = super().aggregate_fit(server_round, results, failures)
        if self.config["save-to"] and server_round == self.config["num-server-rounds"]:
            np.savez(self.config["save-to"], *parameters_to_ndarrays(parameters))
        return parameters, metrics


def server_fn(context):
    config = ServerConfig(num_rounds=context.run_config["num-server-rounds"])
    return ServerAppComponents(strategy=Saving(context.run_config), config=config)


client = ClientApp(lambda context: Client(context.node_config["partition-id"]).to_client())
server = ServerApp(server_fn=server_fn)
