"""The ClusterTrainingRuntimes that `farshore runtimes` prints."""

from collections.abc import Mapping

from farshore.domains.training.api.runtime import CLUSTER_RUNTIME, FRAMEWORK_LABEL, STEP_LABEL
from farshore.kube.objects import Key, Manifest

IMAGES = {
    "torch": "pytorch/pytorch:2.13.0-cuda13.0-cudnn9-runtime",
    "jax": "python:3.12",
    "xgboost": "python:3.12",
}
"""By framework. A plain Python image needs the SDK's `packages_to_install`, or the job's image."""


def runtimes(images: Mapping[str, str]) -> list[Manifest]:
    return [_runtime(framework, image) for framework, image in (IMAGES | dict(images)).items()]


def _runtime(framework: str, image: str) -> Manifest:
    pod = {"containers": [{"name": "node", "image": image}]}
    job = {"metadata": {"labels": {STEP_LABEL: "trainer"}}, "spec": {"template": {"spec": pod}}}
    return CLUSTER_RUNTIME.manifest(
        Key("", f"{framework}-distributed"),
        metadata={"labels": {FRAMEWORK_LABEL: framework}},
        spec={
            "mlPolicy": {"numNodes": 1, framework: {}},
            "template": {"spec": {"replicatedJobs": [{"name": "node", "template": job}]}},
        },
    )
