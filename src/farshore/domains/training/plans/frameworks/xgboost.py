"""The layout of an XGBoostJob, which LightGBM uses too."""

from farshore.domains.training.api.kinds import XGBOOST_JOB, XGBoostSpec
from farshore.domains.training.plans.layout import Env, Layout, Slot


class XGBoost(Layout[XGBoostSpec]):
    kind = XGBOOST_JOB
    framework = "xgboost"
    specs_key = "xgbReplicaSpecs"
    types = ("Master", "Worker")
    port_name, default_port = "xgboostjob-port", 9999
    workers_await_master = True  # A worker retries the tracker only for seconds.

    def check(self) -> None:
        self.require_one("Master")

    def env(self, slot: Slot) -> Env:
        env: Env = {
            "MASTER_PORT": str(self.roles["Master"].port),
            "MASTER_ADDR": self.pod_name("Master", 0),
            "WORLD_SIZE": str(self.total),
            "RANK": str(slot.index + (slot.role == "Worker")),
            "PYTHONUNBUFFERED": "1",
        }
        if workers := self.of("Worker"):
            env["WORKER_PORT"] = str(self.roles["Worker"].port)
            env["WORKER_ADDRS"] = ",".join(each.name for each in workers)
        return env
