"""Wraps a site's objects in OCM works, and reads what OCM's agent reports of them."""

from collections.abc import Sequence

from farshore.core.errors import shorten
from farshore.domains.federation.api.builtin import JOB
from farshore.domains.federation.api.learning import FederatedLearning, Health
from farshore.domains.federation.api.ocm import WORK, WORK_SET, Work
from farshore.domains.federation.plans.children import child, kind_of, owned
from farshore.domains.federation.plans.health import SiteHealth, WorkloadRef
from farshore.kube.kinds import NAMESPACE
from farshore.kube.objects import Key, Manifest

# OCM's well-known status fields report only a Job's success.
_FAILED = '.status.conditions[?(@.type=="Failed")]'
_JOB_PATHS = {
    "JobReady": ".status.ready",
    "JobFailed": f"{_FAILED}.status",
    "JobFailure": f"{_FAILED}.message",
}
_ADDON_NAMESPACE = "flower-addon"


def privilege(learning: FederatedLearning, namespace: str) -> str:
    """Name a privilege that the pod would get only because OCM's agent applies the work."""
    pod = learning.spec.client.pod
    if any("hostPath" in each for each in pod.volumes):
        return "a hostPath in spec.client.pod.volumes"
    if namespace in (learning.namespace, _ADDON_NAMESPACE):
        return ""
    references = {
        "serviceAccountName": pod.service_account_name,
        "volumes": any(each.keys() - {"name", "emptyDir"} for each in pod.volumes),
        "envFrom": pod.env_from,
        "env": any("valueFrom" in each for each in pod.env),
        "imagePullSecrets": pod.image_pull_secrets,
    }
    field = next((name for name, given in references.items() if given), "")
    return field and f"spec.client.pod.{field} in the namespace {namespace}"


def work(learning: FederatedLearning, cluster: str, manifests: Sequence[Manifest]) -> Manifest:
    spec = _template(manifests)
    # A shared SuperNode's namespace belongs to the add-on. The resource's may not exist yet.
    if Key.of(manifests[-1]).namespace == learning.namespace:
        namespace = NAMESPACE.manifest(Key("", learning.namespace))
        spec["workload"]["manifests"].insert(0, namespace)
        rule = {"group": "", "resource": NAMESPACE.plural, "name": learning.namespace}
        spec["deleteOption"] = {
            "propagationPolicy": "SelectivelyOrphan",
            "selectivelyOrphans": {"orphaningRules": [rule]},
        }
    return child(learning, WORK, Key(cluster, learning.name), spec=spec)


def work_set(learning: FederatedLearning, name: str, manifests: Sequence[Manifest]) -> Manifest:
    spec = {
        "placementRefs": [{"name": learning.name}],
        "manifestWorkTemplate": _template(manifests),
    }
    return owned(learning, child(learning, WORK_SET, Key(learning.namespace, name), spec=spec))


def _template(manifests: Sequence[Manifest]) -> Manifest:
    kind, key = kind_of(manifests[-1]), Key.of(manifests[-1])
    rules: list[Manifest] = [{"type": "WellKnownStatus"}]
    config: Manifest = {
        "resourceIdentifier": {"group": kind.group, "resource": kind.plural, **key._asdict()},
        "feedbackRules": rules,
    }
    if kind is JOB:
        paths = [{"name": name, "path": path} for name, path in _JOB_PATHS.items()]
        rules.append({"type": "JSONPaths", "jsonPaths": paths})
        # An update would drop the selector that the server has added, and be refused.
        config["updateStrategy"] = {"type": "ServerSideApply"}
    return {"workload": {"manifests": list(manifests)}, "manifestConfigs": [config]}


def examine_work(role: WorkloadRef, found: Work) -> SiteHealth:
    """Judge a work by its feedback, since it is Available as soon as its objects exist."""
    feedback = found.feedback
    if feedback.get("JobComplete") == "True":
        return SiteHealth(Health.SUCCEEDED)
    if feedback.get("JobFailed") == "True":
        cause = feedback.get("JobFailure")
        return SiteHealth(Health.FAILED, f"{role} failed" + (f": {cause}" if cause else ""))
    if feedback.get("AvailableReplicas") or feedback.get("JobReady"):
        return SiteHealth(Health.READY)
    for status in (*found.status.resource_status.manifests, found.status):
        if refusal := status.having("Applied", "False"):
            return SiteHealth(
                Health.PENDING, f"OCM cannot apply it: {shorten(refusal.message, 300)}"
            )
    if not found.status.conditions:
        return SiteHealth(Health.PENDING, "its agent has not taken up the ManifestWork")
    return SiteHealth(Health.PENDING, f"{role} has no ready pod")
