"""The layout of a JAXJob."""

from farshore.domains.training.api.kinds import JAX_JOB, JAXSpec
from farshore.domains.training.plans.layout import Env, Layout, Slot


class JAX(Layout[JAXSpec]):
    kind = JAX_JOB
    framework = "jax"
    specs_key = "jaxReplicaSpecs"
    types = ("Worker",)
    port_name, default_port = "jaxjob-port", 6666
    scalable = True

    def env(self, slot: Slot) -> Env:
        return {
            "PYTHONUNBUFFERED": "1",
            "COORDINATOR_PORT": str(self.roles["Worker"].port),
            "COORDINATOR_ADDRESS": self.pod_name("Worker", 0),
            "NUM_PROCESSES": str(self.total),
            "PROCESS_ID": str(slot.index),
        }
