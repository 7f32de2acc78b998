"""The training domain's flags, under upstream's names where it has them."""

from dataclasses import dataclass

from farshore.flags import flag


@dataclass(frozen=True)
class TrainingSettings:
    pytorch_init_container_image: str = flag("The image that waits for the master.", "alpine:3.10")
    mpi_kubectl_delivery_image: str = flag(
        "The image that gives an MPI launcher its kubectl.",
        "ghcr.io/kubeflow/training-v1/kubectl-delivery:latest",
    )
