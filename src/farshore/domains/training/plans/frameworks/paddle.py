"""The layout of a PaddleJob."""

from farshore.domains.training.api.kinds import PADDLE_JOB, PaddleSpec
from farshore.domains.training.plans.layout import Env, Layout, Slot


class Paddle(Layout[PaddleSpec]):
    kind = PADDLE_JOB
    framework = "paddle"
    specs_key = "paddleReplicaSpecs"
    types = ("Master", "Worker")
    port_name, default_port = "master", 36543
    default_restart_policy = "OnFailure"
    scalable = True

    def env(self, slot: Slot) -> Env:
        env: Env = {
            "PYTHONUNBUFFERED": "1",
            "PADDLE_JOB_ID": self.job.name,
            "PADDLE_NNODES": str(self.total),
        }
        host = self.pod_name(self.lead, 0)
        if slot.name == host:  # The master is the process that has this address.
            env["POD_IP_DUMMY"] = {"fieldRef": {"fieldPath": "status.podIP"}}
            host = "$(POD_IP_DUMMY)"
        env["PADDLE_MASTER"] = f"{host}:{self.roles[self.lead].port}"
        if self.lead == "Master":
            env["PADDLE_SERVER_NUM" if slot.role == "Master" else "PADDLE_TRAINER_NUM"] = "1"
        return env

    def is_master(self, slot: Slot) -> bool:
        return slot.role == "Master" or super().is_master(slot)
