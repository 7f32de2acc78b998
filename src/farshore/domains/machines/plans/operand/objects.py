"""The objects of the operand."""

from typing import NamedTuple

from farshore.domains.machines.api.builtin import DAEMON_SET, DEPLOYMENT, MUTATING, VALIDATING, Part
from farshore.domains.machines.plans.operand import containers
from farshore.domains.machines.plans.operand.inputs import Config
from farshore.kube.objects import Key, Kind, Manifest
from farshore.runtime.specs import fingerprint


class PartKey(NamedTuple):
    kind: Kind[Part]
    name: str


CONTROLLERS = PartKey(DEPLOYMENT, "machine-api-controllers")
HANDLER = PartKey(DAEMON_SET, "machine-api-termination-handler")
WEBHOOKS = [PartKey(kind, "machine-api") for kind in (VALIDATING, MUTATING)]
METAL3_WEBHOOKS = [
    PartKey(kind, "machine-api-metal3-remediation") for kind in (VALIDATING, MUTATING)
]
PART_KEYS = (CONTROLLERS, HANDLER, *WEBHOOKS, *METAL3_WEBHOOKS)
KINDS = (DEPLOYMENT, DAEMON_SET, VALIDATING, MUTATING)

LABELS = {"api": "clusterapi", "k8s-app": "controller"}
OWNED = "machine.openshift.io/owned"
TRUSTED_CA = "mao-trusted-ca"

_MASTER = "node-role.kubernetes.io/master"
_SCC = "openshift.io/required-scc"
_WORKLOAD = {"target.workload.openshift.io/management": '{"effect": "PreferredDuringScheduling"}'}
_MODE = {"defaultMode": 0o644}


class _Hooks(NamedTuple):
    service: str
    group: str
    resources: tuple[str, ...]
    domain: str
    """The suffix of the webhooks' names."""
    mutate_updates: bool


_MACHINE_HOOKS = _Hooks(
    service="machine-api-operator-webhook",
    group="machine.openshift.io",
    resources=("machine", "machineset"),
    domain="machine.openshift.io",
    mutate_updates=False,
)
_METAL3_HOOKS = _Hooks(
    service="machine-api-operator-machine-webhook",
    group="infrastructure.cluster.x-k8s.io",
    resources=("metal3remediation", "metal3remediationtemplate"),
    domain="k8s.io",
    mutate_updates=True,
)


def operand(config: Config | None) -> dict[PartKey, Manifest]:
    if config is None:
        return {}
    objects = {CONTROLLERS: _deployment(config)}
    if config.platform in ("AWS", "Azure", "GCP"):
        objects[HANDLER] = _termination_handler(config)
    if config.neutral:  # The Deployment's machine set controller serves the webhooks.
        objects |= {each: _webhooks(config, each, _MACHINE_HOOKS) for each in WEBHOOKS}
    if config.platform == "BareMetal":
        objects |= {each: _webhooks(config, each, _METAL3_HOOKS) for each in METAL3_WEBHOOKS}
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
    if config.trusted_ca is not None:  # The hash makes a new bundle restart the pod.
        digest = fingerprint(config.trusted_ca, sort=True)
        name = f"dep-{config.namespace}.{TRUSTED_CA}.configmap"
        depends[f"operator.openshift.io/{name[-63:].lstrip('-.')}"] = digest
    annotations = {_SCC: "restricted-v2"} | _WORKLOAD | depends
    return DEPLOYMENT.manifest(
        Key(config.namespace, CONTROLLERS.name),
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
    name, labels = HANDLER.name, LABELS | {"k8s-app": "termination-handler"}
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


def _webhooks(config: Config, piece: PartKey, hooks: _Hooks) -> Manifest:
    validating = piece.kind is VALIDATING
    prefix, verb = ("validation", "validate") if validating else ("default", "mutate")
    path = f"/{verb}-{hooks.group.replace('.', '-')}-v1beta1"
    service = {"name": hooks.service, "namespace": config.namespace, "port": 443}
    rule = {
        "apiGroups": [hooks.group],
        "apiVersions": ["v1beta1"],
        "operations": ["CREATE", "UPDATE"] if validating or hooks.mutate_updates else ["CREATE"],
    }
    webhooks = [
        {
            "name": f"{prefix}.{resource}.{hooks.domain}",
            "admissionReviewVersions": ["v1"],
            "failurePolicy": "Ignore",
            "sideEffects": "None",
            "clientConfig": {"service": service | {"path": f"{path}-{resource}"}},
            "rules": [rule | {"resources": [f"{resource}s"]}],
        }
        for resource in hooks.resources
    ]
    annotations = {"service.beta.openshift.io/inject-cabundle": "true", OWNED: ""}
    key = Key("", piece.name)
    return piece.kind.manifest(key, metadata={"annotations": annotations}, webhooks=webhooks)
