"""The objects of the operand."""

import hashlib

import msgspec

from farshore.kube.objects import Key, Kind, Manifest
from farshore.machines.api.builtin import DAEMON_SET, DEPLOYMENT, MUTATING, VALIDATING, Part
from farshore.machines.plans.operand import containers
from farshore.machines.plans.operand.inputs import Config

NAMES = {
    DEPLOYMENT: "machine-api-controllers",
    DAEMON_SET: "machine-api-termination-handler",
    VALIDATING: "machine-api",
    MUTATING: "machine-api",
}
LABELS = {"api": "clusterapi", "k8s-app": "controller"}
OWNED = "machine.openshift.io/owned"
TRUSTED_CA = "mao-trusted-ca"

_MASTER = "node-role.kubernetes.io/master"
_SCC = "openshift.io/required-scc"
_WORKLOAD = {"target.workload.openshift.io/management": '{"effect": "PreferredDuringScheduling"}'}
_MODE = {"defaultMode": 0o644}


def operand(config: Config | None) -> dict[Kind[Part], Manifest]:
    if config is None:
        return {}
    objects = {DEPLOYMENT: _deployment(config)}
    if config.platform in ("AWS", "Azure", "GCP"):
        objects[DAEMON_SET] = _termination_handler(config)
    if config.neutral:  # It is the Deployment's machine set controller that serves them.
        objects[VALIDATING] = _webhooks(config, VALIDATING, "validation", "validate", "UPDATE")
        objects[MUTATING] = _webhooks(config, MUTATING, "default", "mutate")
    return objects


def _deployment(config: Config) -> Manifest:
    brief = {"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 120}
    pod = {
        "containers": containers.controllers(config),
        "serviceAccountName": "machine-api-controllers",
        "priorityClassName": "system-node-critical",
        "nodeSelector": {_MASTER: ""},
        "tolerations": [
            {"key": _MASTER, "effect": "NoSchedule"},
            {"key": "CriticalAddonsOnly", "operator": "Exists"},
            {"key": "node.kubernetes.io/not-ready", **brief},
            {"key": "node.kubernetes.io/unreachable", **brief},
        ],
        "volumes": _volumes(),
    }
    depends = {}
    if config.trusted_ca is not None:  # So that a new bundle rolls the pod.
        digest = hashlib.sha256(msgspec.json.encode(config.trusted_ca, order="sorted")).hexdigest()
        name = f"dep-{config.namespace}.{TRUSTED_CA}.configmap"
        depends[f"operator.openshift.io/{name[-63:].lstrip('-.')}"] = digest[:16]
    annotations = {_SCC: "restricted-v2"} | _WORKLOAD | depends
    return DEPLOYMENT.manifest(
        Key(config.namespace, NAMES[DEPLOYMENT]),
        metadata={"labels": LABELS, "annotations": {OWNED: ""} | depends},
        spec={"replicas": 1} | _selected(LABELS, annotations, pod),
    )


def _volumes() -> list[Manifest]:
    pair = {"items": [{"key": name, "path": name} for name in ("tls.crt", "tls.key")]} | _MODE
    token = {"serviceAccountToken": {"audience": "openshift", "path": "token"}}
    bundle = [{"key": "ca-bundle.crt", "path": "tls-ca-bundle.pem"}]
    sources: dict[str, Manifest] = {
        "machineset-webhook-cert": {
            "secret": {"secretName": "machine-api-operator-webhook-cert", **pair}
        },
        "machine-webhook-cert": {
            "secret": {"secretName": "machine-api-operator-machine-webhook-cert", **pair}
        },
        "bound-sa-token": {"projected": {"sources": [token]}},
        "config": {"configMap": {"name": "kube-rbac-proxy", **_MODE}},
        "machine-api-controllers-tls": {
            "secret": {"secretName": "machine-api-controllers-tls", **_MODE}
        },
        "trusted-ca": {"configMap": {"name": TRUSTED_CA, "items": bundle, "optional": True}},
    }
    return [{"name": name} | source for name, source in sources.items()]


def _termination_handler(config: Config) -> Manifest:
    name, labels = NAMES[DAEMON_SET], LABELS | {"k8s-app": "termination-handler"}
    pod = {
        "containers": [containers.termination_handler(config)],
        "serviceAccountName": name,
        "automountServiceAccountToken": False,
        "hostNetwork": True,
        "priorityClassName": "system-node-critical",
        "nodeSelector": {
            "machine.openshift.io/interruptible-instance": "",
            "kubernetes.io/os": "linux",
        },
        "tolerations": [{"operator": "Exists", "effect": "NoSchedule"}],
        "volumes": [
            {"name": volume, "hostPath": {"path": path}}
            for volume, path in containers.KUBELET_PATHS.items()
        ],
    }
    strategy = {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": "10%"}}
    return DAEMON_SET.manifest(
        Key(config.namespace, name),
        metadata={"labels": labels, "annotations": {OWNED: ""}},
        spec={"updateStrategy": strategy} | _selected(labels, {_SCC: name} | _WORKLOAD, pod),
    )


def _selected(labels: dict[str, str], annotations: dict[str, str], pod: Manifest) -> Manifest:
    template = {"metadata": {"labels": labels, "annotations": annotations}, "spec": pod}
    return {"selector": {"matchLabels": labels}, "template": template}


def _webhooks(config: Config, kind: Kind[Part], prefix: str, verb: str, *also: str) -> Manifest:
    service = {"name": "machine-api-operator-webhook", "namespace": config.namespace, "port": 443}
    rule = {
        "apiGroups": ["machine.openshift.io"],
        "apiVersions": ["v1beta1"],
        "operations": ["CREATE", *also],
    }
    webhooks = [
        {
            "name": f"{prefix}.{resource}.machine.openshift.io",
            "admissionReviewVersions": ["v1"],
            "failurePolicy": "Ignore",
            "sideEffects": "None",
            "clientConfig": {
                "service": service | {"path": f"/{verb}-machine-openshift-io-v1beta1-{resource}"}
            },
            "rules": [rule | {"resources": [f"{resource}s"]}],
        }
        for resource in ("machine", "machineset")
    ]
    annotations = {"service.beta.openshift.io/inject-cabundle": "true", OWNED: ""}
    key = Key("", NAMES[kind])
    return kind.manifest(key, metadata={"annotations": annotations}, webhooks=webhooks)
