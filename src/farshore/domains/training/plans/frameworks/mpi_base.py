"""What the two ways to launch an MPIJob share."""

from farshore.domains.training.api.kinds import MPI_JOB, MPISpec
from farshore.domains.training.plans.layout import Layout, ReplicaType
from farshore.domains.training.plans.template import Container, Template

NO_GPUS = {"NVIDIA_VISIBLE_DEVICES": "", "NVIDIA_DRIVER_CAPABILITIES": ""}
"""For a launcher that runs no rank. A CUDA image would otherwise see all the node's GPUs."""


class MPIBase(Layout[MPISpec]):
    kind = MPI_JOB
    framework = "mpi"
    specs_key = "mpiReplicaSpecs"
    types = ("Launcher", "Worker")
    default_replicas = {"Worker": 0}

    def gets_env(self, role: ReplicaType, container: Container) -> bool:
        return container is role.main

    @property
    def default_success_policy(self) -> str:
        return "Default"  # Workers usually wait for ever.

    def main_container(self, template: Template, field: str) -> Container:
        return template.spec.containers[0]

    def pod_name(self, role: str, index: int) -> str:
        return f"{self.job.name}-launcher" if role == "Launcher" else super().pod_name(role, index)
