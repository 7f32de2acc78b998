"""The layout of an MXJob."""

from functools import cached_property

import msgspec

from farshore.domains.training.api.kinds import MX_JOB, MXSpec
from farshore.domains.training.plans.layout import Env, Layout, Slot


class MXNet(Layout[MXSpec]):
    kind = MX_JOB
    framework = "mxnet"
    specs_key = "mxReplicaSpecs"
    types = ("Scheduler", "Tuner", "Worker", "Server", "TunerTracker", "TunerServer")
    takes_other_types = True
    port_name, default_port = "mxjob-port", 9091

    def env(self, slot: Slot) -> Env:
        config = self._config | {"task": {"type": slot.role.lower(), "index": slot.index}}
        scheduled = self.count("Scheduler")
        env: Env = {
            "MX_CONFIG": msgspec.json.encode(config).decode(),
            "DMLC_PS_ROOT_PORT": str(self.roles["Scheduler"].port if scheduled else 0),
            "DMLC_PS_ROOT_URI": self.pod_name("Scheduler", 0) if scheduled else "",
            "DMLC_NUM_SERVER": str(self.count("Server")),
            "DMLC_NUM_WORKER": str(self.count("Worker")),
            "DMLC_ROLE": slot.role.lower(),
            "DMLC_USE_KUBERNETES": "1",
        }
        if slot.role == "Worker":
            env["DMLC_WORKER_ID"] = str(slot.index)
        return env

    def is_master(self, slot: Slot) -> bool:
        return slot.role == "Server"

    @property
    def rank_zero(self) -> Slot | None:
        return next(iter(self.of("Worker")), super().rank_zero)

    @cached_property
    def _config(self) -> dict[str, object]:
        cluster, labels = {}, {}
        for name, role in sorted((name.lower(), role) for name, role in self.roles.items()):
            cluster[name] = [{"url": slot.name, "port": role.port} for slot in self.of(role.name)]
            labels[name] = role.template.metadata.annotations.get("tuner-server-key", "")
        return {"cluster": cluster, "labels": labels}
