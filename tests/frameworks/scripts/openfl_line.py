"""An OpenFL workspace that fits a line, with an entrypoint that takes upstream's arguments."""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import yaml
from openfl.pipelines import NoCompressionPipeline
from openfl.protocols import utils
from openfl.utilities import TensorKey


class Points:
    def __init__(self, data_path):
        x, self.y = np.loadtxt(data_path, delimiter=",", unpack=True)
        self.inputs = np.column_stack([x, np.ones_like(x)])


class Runner:
    def __init__(self, data_loader):
        self.points = data_loader

    def initialize_tensorkeys_for_functions(self):
        pass

    def set_optimizer_treatment(self, treatment):
        pass

    def get_train_data_size(self):
        return len(self.points.y)

    def get_required_tensorkeys_for_function(self, name, **options):
        return [TensorKey("w", "GLOBAL", 0, False, ("model",))]

    def train(self, col_name, round_num, input_tensor_dict):
        inputs, y, weights = self.points.inputs, self.points.y, input_tensor_dict["w"]
        for _ in range(5):
            weights = weights - 0.2 * inputs.T @ (inputs @ weights - y) / len(y)
        return {TensorKey("w", col_name, round_num, False, ("trained",)): weights}, {}


def plan(given):
    def part(template, **settings):
        return {"template": template, "settings": settings}

    return {
        "aggregator": part(
            "openfl.component.Aggregator",
            init_state_path="init.pbuf",
            best_state_path=f"{given.model_dir}/best.pbuf",
            last_state_path=f"{given.model_dir}/last.pbuf",
            rounds_to_train=given.num_rounds,
            persist_checkpoint=False,
            use_delta_updates=False,
        ),
        "collaborator": part("openfl.component.Collaborator", use_delta_updates=False),
        "data_loader": part("openfl_line.Points"),
        "task_runner": part("openfl_line.Runner"),
        "network": part(
            "openfl.federation.Network",
            agg_addr=given.server_ip,
            agg_port=given.server_port,
            use_tls=False,
            require_client_auth=False,
            transport_protocol="grpc",
        ),
        "assigner": part(
            "openfl.component.RandomGroupedAssigner",
            task_groups=[{"name": "learning", "percentage": 1.0, "tasks": ["train"]}],
        ),
        "tasks": {"train": {"function": "train", "kwargs": {}}, "settings": {}},
        "compression_pipeline": part("openfl.pipelines.NoCompressionPipeline"),
    }


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("role", choices=["server", "client"])
    for flag in ("--server-ip", "--model-dir", "--cols", "--name", "--data-path"):
        parser.add_argument(flag, default="")
    for flag in ("--server-port", "--num-rounds"):
        parser.add_argument(flag, type=int)
    given = parser.parse_args()

    os.chdir(tempfile.mkdtemp())
    os.environ |= {"HOME": str(Path.cwd()), "PYTHONPATH": str(Path(__file__).parent)}
    Path("plan").mkdir()
    Path("plan/plan.yaml").write_text(yaml.safe_dump(plan(given)))
    Path("plan/cols.yaml").write_text(yaml.safe_dump({"collaborators": given.cols.split(",")}))
    Path("plan/data.yaml").write_text(f"{given.name},{given.data_path}\n")
    if given.role == "client":
        os.execvp("fx", ["fx", "collaborator", "start", "-n", given.name])
    start = {"w": np.zeros(2, np.float32)}
    utils.dump_proto(utils.construct_model_proto(start, 0, NoCompressionPipeline()), "init.pbuf")
    os.execvp("fx", ["fx", "aggregator", "start"])


if __name__ == "__main__":
    main()
