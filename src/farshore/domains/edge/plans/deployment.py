"""The Deployment of a Proplet of type k8s."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import asdict

from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.proplet import InCluster, Proplet, Replicas
from farshore.domains.edge.plans.children import create_child, label_value, owns
from farshore.formats.units import parse_duration
from farshore.kube import kinds
from farshore.kube.conditions import ConditionSet
from farshore.kube.errors import ApiError
from farshore.kube.objects import Manifest, Model, Object
from farshore.kube.pods import literal
from farshore.kube.security import (
    NON_ROOT_USER,
    POD_SECURITY,
    asks_restricted,
    is_refusal,
    restricted,
)
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Create, Effect, InvalidSpec, Outcome, Patch
from farshore.runtime.specs import fingerprint

SELECTOR = {"app.kubernetes.io/name": "proplet"}
_POD_LABEL = "propeller.absmach.fr/proplet"
_HASH = "farshore/spec-hash"
_FOLDERS_OF_ANY_USER = [
    {"name": "XDG_STATE_HOME", "value": "/tmp/state"},
    {"name": "XDG_CACHE_HOME", "value": "/tmp/cache"},
]
"""A uid that the image doesn't know has no home to write to."""


class _Container(Model, frozen=True):
    image: str = ""


class _PodSpec(Model, frozen=True):
    containers: tuple[_Container, ...] = ()


class _Template(Model, frozen=True):
    spec: _PodSpec = _PodSpec()


class _Spec(Model, frozen=True):
    replicas: int = 1
    template: _Template = _Template()


class _Status(ConditionSet, frozen=True):
    ready_replicas: int = 0
    available_replicas: int = 0


class Deployment(Object, frozen=True):
    spec: _Spec = _Spec()
    status: _Status = _Status()


DEPLOYMENT = kinds.DEPLOYMENT.read_as(Deployment)


@dataclass(frozen=True)
class Hosting:
    effects: Sequence[Effect]
    replicas: Replicas
    health: tuple[bool, str, str]
    blocker: Blocker | None
    """Why the pod is not ready."""


def deployment_name(proplet: Proplet) -> str:
    return f"{proplet.name}-proplet"


def host(
    proplet: Proplet, group: Group, found: Deployment | None, outcomes: Sequence[Outcome]
) -> Hosting | None:
    """Plan the Proplet's Deployment and judge its pod. Return None for an external device."""
    k8s = proplet.spec.k8s
    if proplet.spec.type != "k8s" or k8s is None:
        return None
    if k8s.replicas > 1:
        raise InvalidSpec(
            "spec.k8s.replicas must be 0 or 1: replicas would share one MQTT identity and evict "
            "each other. Create one Proplet for each"
        )
    deployment = found if found and owns(proplet, found) else None
    wanted = _wanted(proplet, k8s, group, was_refused=bool(deployment and _was_refused(deployment)))
    effects = _changes(deployment, wanted, k8s) if deployment else [wanted]
    status = deployment.status if deployment else _Status()

    blocker = None
    if not k8s.replicas:
        blocker = Blocker("DeploymentNotReady", "spec.k8s.replicas is 0")
    elif not status.ready_replicas:
        blocker = Blocker(
            "DeploymentNotReady", f"The pod of {deployment_name(proplet)} is not ready"
        )
    for outcome in outcomes:
        if (not deployment and isinstance(outcome.effect, Create) and outcome.error) or (
            effects and isinstance(outcome.error, ApiError) and outcome.error.code == 422
        ):
            blocker = Blocker("DeploymentNotReady", f"Cannot {outcome.effect}: {outcome.error}")
    replicas = Replicas(status.ready_replicas, status.available_replicas)
    return Hosting(effects, replicas, _health(status), blocker)


def _health(status: _Status) -> tuple[bool, str, str]:
    if refusal := status.having("ReplicaFailure"):
        return False, "ReplicaFailure", refusal.message
    if stall := status.having("Progressing", "False"):
        return False, "DeploymentStalled", stall.message
    if status.available_replicas:
        return True, "DeploymentAvailable", "Its pod is available"
    return False, "DeploymentNotAvailable", "No pod is available"


def _changes(deployment: Deployment, wanted: Create, k8s: InCluster) -> list[Effect]:
    annotations = wanted.manifest["metadata"]["annotations"]
    patch: Manifest = {"metadata": {"annotations": annotations}}
    stored = deployment.metadata.annotations.get(_HASH)
    images = [each.image for each in deployment.spec.template.spec.containers]
    drifted = (deployment.spec.replicas, images) != (k8s.replicas, [k8s.image])
    if drifted or stored not in (None, annotations[_HASH]):
        return [Patch(DEPLOYMENT, deployment, patch | {"spec": wanted.manifest["spec"]})]
    # One that upstream made is adopted as it stands, since a new template would restart its pod.
    return [] if stored else [Patch(DEPLOYMENT, deployment, patch)]


def _was_refused(deployment: Deployment) -> bool:
    """Whether the namespace has ever refused the pod for not being restricted."""
    refusal = deployment.status.condition("ReplicaFailure").message
    return asks_restricted(deployment) or is_refusal(refusal)


def _wanted(proplet: Proplet, k8s: InCluster, group: Group, *, was_refused: bool) -> Create:
    name, pod_labels = deployment_name(proplet), {_POD_LABEL: label_value(proplet.name)}
    resources = proplet.spec.resources
    is_restricted = was_refused or asks_restricted(proplet)
    container = {
        "name": label_value(name.replace(".", "-")),
        "image": k8s.image,
        "imagePullPolicy": k8s.image_pull_policy,
        "command": k8s.command,
        "env": [*_env(proplet, k8s), *(_FOLDERS_OF_ANY_USER if is_restricted else ())],
        "resources": {"requests": {n: resources[n] for n in ("cpu", "memory") if n in resources}},
    }
    pod: Manifest = {"containers": [container]}
    if asks_restricted(proplet):
        pod = restricted(pod, proplet)
    elif was_refused:  # OpenShift completes a pod by itself, so it never gets this uid.
        pod = restricted(pod, proplet, NON_ROOT_USER)
    spec = {
        "replicas": k8s.replicas,
        "selector": {"matchLabels": pod_labels},
        "template": {"metadata": {"labels": pod_labels}, "spec": pod},
    }
    labels = {
        **SELECTOR,
        **pod_labels,
        "app.kubernetes.io/instance": proplet.name,
        "app.kubernetes.io/component": "worker",
    }
    annotations = {_HASH: fingerprint(spec)} | ({POD_SECURITY: "restricted"} if was_refused else {})
    return create_child(
        DEPLOYMENT, name, group.proplet, proplet, labels=labels, annotations=annotations, spec=spec
    )


def _env(proplet: Proplet, k8s: InCluster) -> list[Manifest]:
    """Build the pod's env. The identity has old and new names, so that any release finds it."""
    config = proplet.spec.connection_config
    if not (config.api_key or config.api_key_secret_ref):
        raise InvalidSpec("spec.connectionConfig needs a key, or a reference to a Secret with one")
    settings = {
        **dict.fromkeys(["tenant_id", "domain_id"], config.tenant_id),
        **dict.fromkeys(["entity_id", "client_id"], config.entity_id),
        "channel_id": config.channel_id,
        "mqtt_address": config.mqtt_address,
        "mqtt_qos": config.mqtt_qos,
        "mqtt_timeout": config.mqtt_timeout,
        "log_level": k8s.log_level,
        "plugin_dir": k8s.plugin_dir,
        **asdict(k8s.env),
    }
    env: list[Manifest] = [
        {"name": f"PROPLET_{name.upper()}", "value": _rendered(name, value)}
        for name, value in settings.items()
        if value not in (None, "")
    ]
    ref = config.api_key_secret_ref
    key = {"valueFrom": {"secretKeyRef": ref}} if ref else {"value": literal(config.api_key)}
    return [*env, {"name": "PROPLET_API_KEY", **key}, {"name": "PROPLET_CLIENT_KEY", **key}]


def _rendered(name: str, value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not name.endswith(("_interval", "_timeout")):
        return literal(str(value))
    try:  # The Rust proplet silently ignores anything but bare seconds.
        return str(max(1, round(parse_duration(str(value)).total_seconds())))
    except ValueError as error:
        field = re.sub("_(.)", lambda match: match[1].upper(), name)
        raise InvalidSpec(f"{field}: {error}") from None
