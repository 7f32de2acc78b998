"""What is made of single objects: their versions, their fields and their health."""

import msgspec
import pytest

from farshore.domains.platform.plans.health import unhealthy_reason
from farshore.domains.platform.plans.manifests import cleaned
from farshore.domains.platform.plans.objects import LiveObject, Ref
from farshore.domains.platform.plans.versions import converted
from tests.domains.platform.repos import an_object

HOOKS = "admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration"
MODERN_HOOK = {"sideEffects": "None", "admissionReviewVersions": ["v1"]}
SELECTOR = {"selector": {"matchLabels": {"a": "b"}}}

CONVERSIONS = [
    ("rbac.authorization.k8s.io/v1beta1", "Role", {}, "rbac.authorization.k8s.io/v1"),
    ("policy/v1beta1", "PodDisruptionBudget", {"spec": SELECTOR}, "policy/v1"),
    ("policy/v1beta1", "PodDisruptionBudget", {"spec": {"selector": {}}}, None),
    ("extensions/v1beta1", "Deployment", {"spec": SELECTOR}, "apps/v1"),
    ("extensions/v1beta1", "Deployment", {"spec": {}}, None),
    (*HOOKS, {"webhooks": [MODERN_HOOK]}, "admissionregistration.k8s.io/v1"),
    (*HOOKS, {"webhooks": [MODERN_HOOK, {}]}, None),
    ("extensions/v1beta1", "Ingress", {}, None),
    ("autoscaling/v2beta1", "HorizontalPodAutoscaler", {}, None),
    ("apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", {}, None),
]


@pytest.mark.parametrize(("version", "kind", "fields", "successor"), CONVERSIONS)
def test_an_object_is_converted_only_if_it_then_means_the_same(version, kind, fields, successor):
    assert (converted(an_object(version, kind, "a", **fields)) or {}).get("apiVersion") == successor


def test_a_converted_webhook_keeps_its_old_defaults():
    hooks = [MODERN_HOOK, MODERN_HOOK | {"failurePolicy": "Fail"}]
    after = converted(an_object(*HOOKS, "a", webhooks=hooks))["webhooks"]
    assert [each["failurePolicy"] for each in after] == ["Ignore", "Fail"]


def test_fields_that_controllers_fill_in_are_left_to_them():
    role = an_object("r/v1", "ClusterRole", "a", aggregationRule={"a": 1}, rules=[], status={})
    assert cleaned(role).keys() == {"apiVersion", "kind", "metadata", "aggregationRule"}
    hooks = [{"clientConfig": {"caBundle": bundle}} for bundle in ("Cg==", "cmVhbA==")]
    after = cleaned(an_object(*HOOKS, "a", webhooks=hooks, metadata={"uid": "x"}))
    assert [each["clientConfig"] for each in after["webhooks"]] == [{}, {"caBundle": "cmVhbA=="}]
    assert after["metadata"] == {"name": "a"}
    injected = {"cert-manager.io/inject-ca-from": "ns/certificate"}
    service = an_object("a/v1", "APIService", "a", annotations=injected, spec={"caBundle": "b2xk"})
    assert cleaned(service)["spec"] == {}


def counts(**numbers):
    return {"observedGeneration": 2, **numbers}


def condition(type, status, reason=""):
    return {"conditions": [{"type": type, "status": status, "reason": reason}]}


def waiting(reason):
    return {"containerStatuses": [{"name": "c", "state": {"waiting": {"reason": reason}}}]}


ROLLED_OUT = counts(replicas=2, updatedReplicas=2, availableReplicas=2)
HEALTH = [
    ("apps/Deployment", ROLLED_OUT, None),
    ("apps/Deployment", {}, "Progressing"),
    ("apps/Deployment", ROLLED_OUT | {"observedGeneration": 1}, "Progressing"),
    ("apps/Deployment", ROLLED_OUT | {"replicas": 3}, "Progressing"),
    ("apps/Deployment", condition("Progressing", "False", "ProgressDeadlineExceeded"), "Unhealthy"),
    ("apps/Deployment", condition("Progressing", "False", "ReplicaSetCreateError"), "Progressing"),
    ("apps/Deployment", ROLLED_OUT | {"replicas": 3, "updatedReplicas": 3}, "Progressing"),
    ("apps/ReplicaSet", ROLLED_OUT, None),
    ("apps/ReplicaSet", ROLLED_OUT | condition("ReplicaFailure", "True"), "Unhealthy"),
    ("apps/StatefulSet", ROLLED_OUT | {"readyReplicas": 2, "updateRevision": "b"}, "Progressing"),
    ("batch/Job", condition("Suspended", "True"), None),
    ("/PersistentVolumeClaim", {"phase": "Lost"}, "Unhealthy"),
    ("/Pod", waiting("CrashLoopBackOff"), "Unhealthy"),
    ("/Pod", waiting("ContainerCreating"), "Progressing"),
    ("autoscaling/HorizontalPodAutoscaler", condition("ScalingActive", "False"), None),
    ("apps/StatefulSet", counts(readyReplicas=2, updatedReplicas=2), None),
    ("apps/StatefulSet", counts(readyReplicas=2, updatedReplicas=1), "Progressing"),
    ("apps/DaemonSet", counts(desiredNumberScheduled=0), None),
    ("apps/DaemonSet", counts(desiredNumberScheduled=3, numberAvailable=2), "Progressing"),
    ("batch/Job", {}, "Progressing"),
    ("batch/Job", condition("Complete", "True"), None),
    ("batch/Job", condition("Failed", "True"), "Unhealthy"),
    ("/PersistentVolumeClaim", {"phase": "Pending"}, "Progressing"),
    ("/Pod", {"phase": "Succeeded", **condition("Ready", "False")}, None),
    ("apiextensions.k8s.io/CustomResourceDefinition", {}, "Progressing"),
    ("a.test/Deployment", None, None),
    ("a.test/Widget", {"conditions": "odd", "observedGeneration": "odd"}, None),
    ("a.test/Widget", condition("Ready", "False"), "Progressing"),
    ("a.test/Widget", condition("Stalled", "True"), "Unhealthy"),
]


@pytest.mark.parametrize(("kind", "status", "reason"), HEALTH)
def test_health_is_read_from_status(kind, status, reason):
    spec = {"replicas": 2, "updateStrategy": {"type": "RollingUpdate"}}
    live = msgspec.convert(
        {"metadata": {"generation": 2}, "spec": spec, "status": status}, LiveObject
    )
    found = unhealthy_reason(Ref(*kind.split("/"), "ns", "a"), live)
    assert (found and found.reason) == reason
