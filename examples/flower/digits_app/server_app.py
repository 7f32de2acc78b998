import numpy as np
import torch
from flwr.app import ArrayRecord, ConfigRecord
from flwr.serverapp import ServerApp
from flwr.serverapp.strategy import FedAvg

from digits_app.task import network

app = ServerApp()


@app.main()
def main(grid, context):
    config = context.run_config
    torch.manual_seed(0)
    result = FedAvg().start(
        grid=grid,
        initial_arrays=ArrayRecord(network().state_dict()),
        train_config=ConfigRecord({"lr": config["learning-rate"]}),
        num_rounds=config["num-server-rounds"],
    )
    if config["save-to"]:
        np.savez(config["save-to"], *result.arrays.to_numpy_ndarrays())
