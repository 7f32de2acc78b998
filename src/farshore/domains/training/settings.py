"""The training domain's flags, under upstream's names where it has them."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec
import yaml

from farshore.core.errors import FarshoreError
from farshore.core.flags import flag
from farshore.domains.training.api.job import SUCCESS_POLICY, RestartScope
from farshore.formats.yaml import Loader
from farshore.kube.security import NON_ROOT_USER

_LEASE = "1ca428e5.training-operator.kubeflow.org"
MASTER_ADDRESS = "$FARSHORE_MASTER_ADDRESS"

Scheme = Literal[
    "pytorchjob", "tfjob", "xgboostjob", "mxjob", "jaxjob", "paddlejob", "mpijob", "trainjob"
]

_USUAL_TEMPLATE = Path("/etc/config/initContainer.yaml")


@dataclass(frozen=True)
class TrainingSettings:
    enable_scheme: tuple[Scheme, ...] = flag("Serve only this job kind; repeatable.", ())
    disable_scheme: tuple[Scheme, ...] = flag("Do not serve this job kind; repeatable.", ())
    gang_scheduler_name: str = flag("volcano, or the name of a scheduler-plugins scheduler.", "")
    controller_threads: int = flag("How many jobs of a kind are worked on at once.", 16)
    leader_election_id: str = flag("The name of the training domain's Lease.", _LEASE)
    default_clean_pod_policy: Literal["None", "Running", "All"] = flag(
        "Which pods to delete when a job that doesn't say has ended.", "None"
    )
    default_restart_scope: RestartScope = flag(
        "What to restart when a replica dies, for a job that doesn't say.", "Pod"
    )
    default_success_policy: str = flag(
        "Default, AllWorkers, AnyWorker or a share such as 75%, for a job that doesn't say.",
        "Default",
    )
    pytorch_init_container_image: str = flag("The image that waits for the master.", "alpine:3.10")
    pytorch_init_container_max_tries: int = flag(
        "How often a worker looks for the master, 2 s apart; 0 is no wait.", 100
    )
    pytorch_init_container_template_file: Path = flag(
        "A YAML list of containers to wait with instead.", _USUAL_TEMPLATE
    )
    mpi_kubectl_delivery_image: str = flag(
        "The image that gives an MPI launcher its kubectl.",
        "ghcr.io/kubeflow/training-v1/kubectl-delivery:latest",
    )
    helper_user: int = flag(
        "The uid of our init containers in a non-root pod that names none; 0 leaves it to the "
        "platform, as OpenShift needs.",
        NON_ROOT_USER,
    )
    custom_cluster_domain: str = flag(
        "Completes the addresses in TF_CONFIG and of MPI over SSH.",
        "",
        env=["CUSTOM_CLUSTER_DOMAIN"],
    )

    def __post_init__(self) -> None:
        if self.controller_threads < 1:
            raise FarshoreError("--controller-threads must be at least 1")
        if not re.fullmatch(SUCCESS_POLICY, self.default_success_policy):
            raise FarshoreError(
                "--default-success-policy must be Default, AllWorkers, AnyWorker or 1% to 100%"
            )
        _ = self.wait_template  # Read it now, so that a bad file fails a standby too.

    def serves(self, kind: str) -> bool:
        is_enabled = not self.enable_scheme or kind.lower() in self.enable_scheme
        return is_enabled and kind.lower() not in self.disable_scheme

    @cached_property
    def wait_template(self) -> str | None:
        """Return the administrator's init containers as JSON, with `MASTER_ADDRESS` to fill in."""
        path = self.pytorch_init_container_template_file
        if path == _USUAL_TEMPLATE and not path.exists():
            return None
        values = {
            "MasterAddr": MASTER_ADDRESS,
            "InitContainerImage": self.pytorch_init_container_image,
            "MaxTries": str(self.pytorch_init_container_max_tries),
        }
        try:
            text = path.read_text(encoding="utf-8-sig")
            filled = re.sub(r"\{\{\s*\.(\w+)\s*\}\}", lambda found: values[found[1]], text)
            return json.dumps(msgspec.convert(Loader(filled).value() or [], list[dict[str, Any]]))
        except KeyError as error:
            raise FarshoreError(f"{path} has the unknown placeholder {error}") from None
        except (OSError, TypeError, ValueError, yaml.YAMLError, msgspec.ValidationError) as error:
            raise FarshoreError(f"{path} must be a YAML list of containers: {error}") from None
