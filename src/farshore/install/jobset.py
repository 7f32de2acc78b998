"""A stand-in for JobSet's CRD. Once TrainJob is served, Kueue watches JobSets, or else exits."""

from farshore.kube.client import Client
from farshore.kube.kinds import CRD
from farshore.kube.objects import Key, Manifest
from farshore.runtime.crd import ANYTHING
from farshore.runtime.domain import CheckResult

_GROUP, _VERSION = "jobset.x-k8s.io", "v1alpha2"


def stand_in_crd() -> Manifest:
    """Return a CRD with an open schema. It is meant to have no objects and no controller."""
    schema = {"openAPIV3Schema": {"type": "object"} | ANYTHING}
    spec = {
        "group": _GROUP,
        "names": {"kind": "JobSet", "plural": "jobsets"},
        "scope": "Namespaced",
        "versions": [{"name": _VERSION, "served": True, "storage": True, "schema": schema}],
    }
    return CRD.manifest(Key("", f"jobsets.{_GROUP}"), spec=spec)


async def check_kueue(client: Client, *, wanted: bool) -> list[CheckResult]:
    """Check that Kueue can run beside TrainJob, which is installed or else perhaps `wanted`."""
    if not await client.versions("kueue.x-k8s.io") or await client.served(f"{_GROUP}/{_VERSION}"):
        return []
    advice = (
        "Install JobSet, set crds.jobSetStandIn=true in the chart, or run: "
        "farshore crds --jobset-stand-in | kubectl create -f -"
    )
    if await client.versions("trainer.kubeflow.org"):
        message = "Kueue exits while TrainJob is served and JobSet has no CRD"
        return [CheckResult("fail", message, advice)]
    message = "Kueue will need JobSet's CRD once TrainJob is served"
    return [CheckResult("warn", message, advice)] if wanted else []
