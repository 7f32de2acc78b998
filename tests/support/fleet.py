"""Real agents that add 1 to a model's weights, for tests of what travels."""

import numpy as np

from farshore.ml import serialization, tensors
from tests.support.edge import FEDERATED_JOB, PROPLET
from tests.support.learning import federated_spec
from tests.support.mqtt import launch_agent

MB = 10**6
MQTT_ONLY = "--direct-transfers=false"

TRAINER = """
import numpy as np

def train(weights, config):
    weights = weights or {"w": np.zeros(config["size"] // 4, np.float32)}
    return {k: v if k.startswith("frozen") else v + 1 for k, v in weights.items()}, 10, {}
"""


def random_model(**sizes):
    """Each tensor has about the given number of bytes."""
    random = np.random.default_rng(0)
    return {name: random.standard_normal(size // 4, np.float32) for name, size in sizes.items()}


def after(rounds, model):
    """The file that a job of this many rounds must end with."""
    for _ in range(rounds):
        model = {k: v if k.startswith("frozen") else v + 1 for k, v in model.items()}
    return tensors.to_bytes(model)


class Fleet:
    def __init__(self, edge):
        self.edge, self.kube = edge, edge.kube
        self._launches = {}
        (edge.supervisor.folder / "trainer.py").write_text(TRAINER)

    @property
    def names(self):
        return list(self._launches)

    async def agent(self, *flags, name="agent-1", **more):
        """Start an agent with a cache of its own, as a device has."""
        cache = self.edge.supervisor.folder / f"cache-{name}"
        self._launches[name] = flags, {"XDG_CACHE_HOME": str(cache), **more}
        await self.edge.proplet(name)
        self.launch(name)
        await self.kube.until_phase(PROPLET, name, "Running")

    def launch(self, name):
        flags, more = self._launches[name]
        supervisor, broker = self.edge.supervisor, self.edge.broker
        launch_agent(supervisor, broker, name, "--trainer=trainer:train", *flags, **more)

    async def submit(self, model, rounds=1, name="job", **fields):
        """The model may be tensors, or a reference."""
        is_ref = isinstance(model, str)
        ref = model if is_ref else await self.edge.upload(tensors.to_bytes(model))
        spec = federated_spec(self.names, rounds, modelRef=ref, evaluate=False) | fields
        await self.kube.create(FEDERATED_JOB, name, spec=spec)

    async def status(self, name="job"):
        return await self.edge.ended(name, FEDERATED_JOB)

    async def file(self, name="job"):
        status = await self.status(name)
        assert status.phase == "Completed", status.conditions
        return await self.edge.download(status.aggregated_model_ref)

    async def model(self, name="job"):
        return serialization.load(await self.file(name))

    async def check(self, rounds, model, name="job"):
        is_same = await self.file(name) == after(rounds, model)  # Too large for pytest to compare.
        assert is_same
