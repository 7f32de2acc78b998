"""The layout of a PyTorchJob. torchrun reads each `PET_` variable as the flag of that name."""

import re
from collections.abc import Sequence

from farshore.domains.training.api.companions import AUTOSCALER
from farshore.domains.training.api.kinds import PYTORCH_JOB, ElasticPolicy, PyTorchSpec
from farshore.domains.training.plans.layout import Env, Goal, Layout, Slot
from farshore.domains.training.plans.template import amounts
from farshore.runtime.plan import Create, InvalidSpec


class PyTorch(Layout[PyTorchSpec]):
    kind = PYTORCH_JOB
    framework = "pytorch"
    specs_key = "pytorchReplicaSpecs"
    types = ("Master", "Worker")
    port_name, default_port = "pytorchjob-port", 23456
    default_restart_policy = "OnFailure"
    scalable = True
    workers_await_master = True
    companion_kinds = (AUTOSCALER,)

    def check(self) -> None:
        if "Master" in self.roles:
            self.require_one("Master")
        if ("Worker" in self.roles or self.elastic) and not self.count("Worker"):
            raise InvalidSpec(f"{self.field('Worker')} must have at least 1 replica")
        if not re.fullmatch(r"[1-9][0-9]{0,5}|auto|cpu|gpu|xpu|", self.spec.nproc_per_node):
            raise InvalidSpec("spec.nprocPerNode must be a positive number, auto, cpu or gpu")
        if policy := self.spec.elastic_policy:
            if self.spec.nproc_per_node and policy.n_proc_per_node is not None:
                raise InvalidSpec("spec.nprocPerNode excludes spec.elasticPolicy.nProcPerNode")
            if not 1 <= self._bounds[0] <= self._bounds[1]:
                raise InvalidSpec("spec.elasticPolicy.minReplicas must be from 1 to maxReplicas")

    def env(self, slot: Slot) -> Env:
        env: Env = {"PYTHONUNBUFFERED": "1"}
        policy, processes = self.spec.elastic_policy, self.spec.nproc_per_node
        if master := self.roles.get("Master"):
            rank = str(slot.index + (slot.role == "Worker"))
            env["MASTER_PORT"] = env["PET_MASTER_PORT"] = str(master.port)
            env["MASTER_ADDR"] = env["PET_MASTER_ADDR"] = self.pod_name("Master", 0)
            env["WORLD_SIZE"] = str(self.total * (int(processes) if processes.isdecimal() else 1))
            env["RANK"] = env["PET_NODE_RANK"] = rank
        if not (policy and policy.n_proc_per_node is not None):
            env["PET_NPROC_PER_NODE"] = self._auto(slot) if processes in ("", "auto") else processes
        return env | (self._elastic_env(policy) if policy else {"PET_NNODES": str(self.total)})

    def goal(self) -> Goal:
        if self.elastic and self.lead == "Worker":
            return Goal(self.of("Worker"), 1)
        return super().goal()

    def companions(self, running: Sequence[Slot]) -> list[Create]:
        policy = self.spec.elastic_policy
        if not (policy and policy.metrics):
            return []
        name = self.job.name
        spec = {
            "scaleTargetRef": {
                "apiVersion": self.kind.api_version,
                "kind": self.kind.name,
                "name": name,
            },
            "minReplicas": self._bounds[0],
            "maxReplicas": self._bounds[1],
            "metrics": list(policy.metrics),
        }
        return [self.child(AUTOSCALER, name, spec=spec)]

    def fewest(self, role: str) -> int:
        return min(self.count(role), self._bounds[0])

    def most(self, role: str) -> int:
        return max(self.count(role), self._bounds[1]) if role == "Worker" else 1

    @property
    def elastic(self) -> bool:
        return self.spec.elastic_policy is not None

    @property
    def deprecations(self) -> list[str]:
        if (policy := self.spec.elastic_policy) and policy.n_proc_per_node is not None:
            return ["spec.elasticPolicy.nProcPerNode is deprecated; use spec.nprocPerNode"]
        return []

    @property
    def _bounds(self) -> tuple[int, int]:
        policy = self.spec.elastic_policy or ElasticPolicy()
        given = [each for each in (policy.min_replicas, policy.max_replicas) if each is not None]
        bounds = given or [self.count("Worker") or 1]
        return bounds[0], bounds[-1]

    def _auto(self, slot: Slot) -> str:
        """Resolve `auto`. Without a GPU, torchrun would start a process per CPU of the host."""
        resources = self.roles[slot.role].main.resources
        asked = amounts(resources.requests | resources.limits)
        if resources.has_accelerator:
            return "auto"
        return str(max(1, int(asked.get("cpu", 1))))

    def _elastic_env(self, policy: ElasticPolicy) -> Env:
        host = policy.rdzv_host or self.pod_name("Worker", 0)
        values = {
            "PET_RDZV_ENDPOINT": f"{host}:{policy.rdzv_port or self.roles['Worker'].port}",
            "PET_RDZV_BACKEND": policy.rdzv_backend or "c10d",
            "PET_NNODES": "{}:{}".format(*self._bounds),
            "PET_MAX_RESTARTS": policy.max_restarts,
            "PET_NPROC_PER_NODE": policy.n_proc_per_node,
            "PET_RDZV_ID": policy.rdzv_id,
            "PET_RDZV_CONF": ",".join(f"{each.key}={each.value}" for each in policy.rdzv_conf),
            "PET_STANDALONE": "1" if policy.standalone else None,
        }
        return {name: str(value) for name, value in values.items() if value not in (None, "")}
