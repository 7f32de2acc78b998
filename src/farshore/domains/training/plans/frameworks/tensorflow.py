"""The layout of a TFJob."""

from functools import cached_property

import msgspec

from farshore.domains.training.api.kinds import TF_JOB, TFSpec
from farshore.domains.training.plans.layout import Env, Goal, Layout, ReplicaType, Slot
from farshore.domains.training.plans.template import Container
from farshore.runtime.plan import InvalidSpec


class TensorFlow(Layout[TFSpec]):
    kind = TF_JOB
    framework = "tensorflow"
    specs_key = "tfReplicaSpecs"
    types = ("Chief", "Master", "Worker", "PS", "Evaluator")
    takes_other_types = True
    port_name, default_port = "tfjob-port", 2222

    def check(self) -> None:
        if {"Chief", "Master"} <= self.roles.keys():
            raise InvalidSpec(f"{self.field()} may have a Chief or a Master, but not both")
        if self.spec.success_policy not in ("", "AllWorkers"):
            raise InvalidSpec("spec.successPolicy must be empty or AllWorkers")

    def env(self, slot: Slot) -> Env:
        if self.total == 1:
            return {}
        task = {"type": slot.role.lower(), "index": slot.index}
        if self.elastic:
            config = {"cluster": self._sparse_cluster(slot), "task": task}
            return {"TF_CONFIG": msgspec.json.encode(config).decode()}
        whole = {"cluster": self._cluster, "task": task, "environment": "cloud"}
        return {"TF_CONFIG": msgspec.json.encode(whole).decode()}

    def goal(self) -> Goal:
        if self.lead == "Worker" and not self.spec.success_policy:
            return Goal.all_of(self.of("Worker")[:1])
        return super().goal()

    def is_master(self, slot: Slot) -> bool:
        return slot.role in ("Chief", "Master") or (
            slot.role == "Worker" and super().is_master(slot)
        )

    def gets_env(self, role: ReplicaType, container: Container) -> bool:
        return container is role.main

    def may_fail(self, role: str) -> bool:
        return self.elastic and role == "Worker" and self.roles[role].restart_policy == "Never"

    @property
    def elastic(self) -> bool:
        return self.spec.enable_dynamic_worker

    @property
    def default_success_policy(self) -> str:
        return "Default" if self.spec.success_policy else super().default_success_policy

    @cached_property
    def _cluster(self) -> dict[str, list[str]]:
        roles = sorted(self.roles, key=str.lower)
        return {role.lower(): list(map(self._address, self.of(role))) for role in roles}

    def _sparse_cluster(self, slot: Slot) -> dict[str, object]:
        own = self._address(slot)
        if slot.role == "Worker":
            return {"worker": {str(slot.index): own}, "ps": self._cluster.get("ps")}
        return {"worker": {}, "ps": [own] if slot.role == "PS" else []}

    def _address(self, slot: Slot) -> str:
        parts = slot.name, self.job.namespace, "svc", self.settings.custom_cluster_domain
        return f"{'.'.join(filter(None, parts))}:{self.roles[slot.role].port}"
