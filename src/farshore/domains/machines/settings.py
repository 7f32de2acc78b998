"""The machines domain's flags, under upstream's names where it has them."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Literal

from farshore.core.flags import flag


@dataclass(frozen=True)
class MachinesSettings:
    images_json: Path | None = flag(
        "Run the machine-api-controllers Deployment, with the images in this file.", None
    )
    component_namespace: str = flag(
        "Where that Deployment runs.", "openshift-machine-api", env=["COMPONENT_NAMESPACE"]
    )
    release_version: str = flag(
        "The version that the ClusterOperator reports.", "", env=["RELEASE_VERSION"]
    )
    machine_controllers: Literal["deployment", "farshore"] = flag(
        "Who serves machine sets, node links and health checks in the component namespace.",
        "deployment",
    )
    rollout_settle_time: timedelta = flag(
        "How long that Deployment must stay available to count as rolled out.", timedelta(minutes=3)
    )
    instance_grace: timedelta = flag(
        "How long an instance may be missing before its Machine fails.", timedelta(seconds=30)
    )
    local_machines: Path | None = flag(
        "Run local Machines as nodes of the local cluster in this folder. Needs root.", None
    )
    local_machine_limit: int = flag("How many local Machines may have a node at once.", 8)
