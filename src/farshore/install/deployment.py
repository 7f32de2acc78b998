"""Builds the objects that `farshore manifests` prints. A test compares the chart with them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from farshore import __version__
from farshore.core.errors import FarshoreError
from farshore.install import objects
from farshore.kube import kinds
from farshore.kube.objects import Key, Manifest
from farshore.runtime.domain import Domain, PolicyRule
from farshore.runtime.settings import ELECTION_RULES, METRICS_AUTH_RULES, leader_label

NAME = "farshore"
LABELS = {"app.kubernetes.io/name": NAME, "app.kubernetes.io/component": "operator"}
DEFAULT_IMAGE = f"farshore:{__version__}"
STORE_DOMAIN = "edge"
"""The domain that needs the payload store and its endpoint."""

_PORTS = {"metrics": 8080, "probes": 8081, "payloads": 8082}
_STORE = "/data/payloads"
_USER = 65532


@dataclass(frozen=True, kw_only=True)
class Installation:
    domains: Sequence[Domain[Any]]
    options: Collection[str] = ()
    namespace: str = NAME
    watch_namespace: str = ""
    image: str = DEFAULT_IMAGE
    replicas: int = 1
    secret: str = ""
    """Holds variables for the operator, such as the broker's password."""
    s3: str = ""
    shared_volume: bool = False
    secure_metrics: bool = False
    flags: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.has_volume and self.replicas > 1 and not self.shared_volume:
            raise FarshoreError(
                "several replicas need one payload store: give --s3, or --shared-volume "
                "if the cluster has volumes that many nodes can write"
            )

    @property
    def has_store(self) -> bool:
        return any(domain.name == STORE_DOMAIN for domain in self.domains)

    @property
    def has_volume(self) -> bool:
        return self.has_store and not self.s3

    @property
    def key(self) -> Key:
        return Key(self.namespace, NAME)

    @property
    def selector(self) -> dict[str, str]:
        return LABELS | {"app.kubernetes.io/instance": NAME}

    def named(self, part: str) -> Key:
        return Key(self.namespace, f"{NAME}-{part}")

    def shared_name(self, part: str = "") -> str:
        """Name an object outside our namespace, so that it differs from other installations'."""
        prefix = NAME if self.namespace == NAME else f"{NAME}-{self.namespace}"
        return f"{prefix}-{part}" if part else prefix


def manifests(wanted: Installation) -> list[Manifest]:
    crds = [
        definition.manifest()
        for domain in wanted.domains
        for definition in objects.definitions_of(domain, wanted.options)
    ]
    return [
        kinds.NAMESPACE.manifest(Key("", wanted.namespace)),
        *crds,
        kinds.SERVICE_ACCOUNT.manifest(wanted.key),
        *_operator_roles(wanted),
        *_user_roles(wanted),
        *_companions(wanted),
        _deployment(wanted),
    ]


def _operator_roles(wanted: Installation) -> list[Manifest]:
    rules = [
        each
        for domain in wanted.domains
        for each in objects.policy_rules_of(domain, wanted.options)
    ]
    rules += METRICS_AUTH_RULES if wanted.secure_metrics else ()
    roles: dict[Key, list[PolicyRule]] = {wanted.named("election"): [*ELECTION_RULES]}
    for rule in rules:
        scope = "" if objects.needs_cluster_role(rule) else wanted.watch_namespace
        roles.setdefault(Key(scope, wanted.shared_name()), []).append(rule)
    account = {"kind": "ServiceAccount", "namespace": wanted.namespace, "name": NAME}
    found = []
    for key, granted in roles.items():
        role = kinds.ROLE if key.namespace else kinds.CLUSTER_ROLE
        binding = kinds.ROLE_BINDING if key.namespace else kinds.CLUSTER_ROLE_BINDING
        found.append(role.manifest(key, rules=objects.rules(granted)))
        found.append(objects.binding(binding, key, account))
    return found


def _user_roles(wanted: Installation) -> list[Manifest]:
    roles: dict[str, list[PolicyRule]] = {}
    for domain in wanted.domains:
        own = (*objects.definitions_of(domain, wanted.options), *domain.legacy_definitions)
        for role, rules in objects.user_policy_rules(domain, [each.kind for each in own]).items():
            roles.setdefault(role, []).extend(rules)
    found = []
    for role, rules in roles.items():
        # Not `admin`, or every namespace's administrator would get the opt-in domains' kinds.
        joins = {f"rbac.authorization.k8s.io/aggregate-to-{role}": "true"}
        metadata = {} if role == "admin" else {"labels": joins}
        key = Key("", wanted.shared_name(role))
        found.append(
            kinds.CLUSTER_ROLE.manifest(key, metadata=metadata, rules=objects.rules(rules))
        )
    if wanted.secure_metrics:
        key, rule = Key("", wanted.shared_name("metrics-reader")), {"nonResourceURLs": ["/metrics"]}
        found.append(kinds.CLUSTER_ROLE.manifest(key, rules=[rule | {"verbs": ["get"]}]))
    return found


def _companions(wanted: Installation) -> list[Manifest]:
    def service(port: str, selector: dict[str, str]) -> Manifest:
        ports = [{"name": port, "port": _PORTS[port], "targetPort": port}]
        return kinds.SERVICE.manifest(
            wanted.named(port),
            metadata={"labels": wanted.selector},
            spec={"selector": selector, "ports": ports},
        )

    found = [service("metrics", wanted.selector)]
    if wanted.has_store:
        found.append(service("payloads", wanted.selector | {leader_label(STORE_DOMAIN): "true"}))
    if wanted.has_volume:
        mode = "ReadWriteMany" if wanted.shared_volume else "ReadWriteOnce"
        spec = {"accessModes": [mode], "resources": {"requests": {"storage": "10Gi"}}}
        found.append(kinds.CLAIM.manifest(wanted.named("payloads"), spec=spec))
    if wanted.replicas > 1:
        budget = {"maxUnavailable": 1, "selector": {"matchLabels": wanted.selector}}
        found.append(kinds.DISRUPTION_BUDGET.manifest(wanted.key, spec=budget))
    return found


def _deployment(wanted: Installation) -> Manifest:
    volumes: list[Manifest] = [{"name": "tmp", "emptyDir": {}}]
    if wanted.has_volume:
        claim = {"claimName": wanted.named("payloads").name}
        volumes.append({"name": "data", "persistentVolumeClaim": claim})
    container = _container(wanted) | {
        "volumeMounts": [
            {"name": each["name"], "mountPath": f"/{each['name']}"} for each in volumes
        ]
    }
    apart = {
        "maxSkew": 1,
        "topologyKey": "kubernetes.io/hostname",
        "whenUnsatisfiable": "ScheduleAnyway",
        "labelSelector": {"matchLabels": wanted.selector},
    }
    pod = {
        "serviceAccountName": NAME,
        "securityContext": {
            "runAsNonRoot": True,
            **dict.fromkeys(["runAsUser", "runAsGroup", "fsGroup"], _USER),
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "topologySpreadConstraints": [apart],
        "containers": [container],
        "volumes": volumes,
    }
    # A new pod on another node could never attach a volume that the old one still has.
    unshared = wanted.has_volume and not wanted.shared_volume
    spec = {
        "replicas": wanted.replicas,
        "strategy": {"type": "Recreate" if unshared else "RollingUpdate"},
        "selector": {"matchLabels": wanted.selector},
        "template": {"metadata": {"labels": wanted.selector}, "spec": pod},
    }
    return kinds.DEPLOYMENT.manifest(wanted.key, metadata={"labels": wanted.selector}, spec=spec)


def _container(wanted: Installation) -> Manifest:
    def probe(path: str, **timing: int) -> Manifest:
        return {"httpGet": {"path": path, "port": "probes"}, "timeoutSeconds": 5, **timing}

    return {
        "name": "operator",
        "image": wanted.image,
        "imagePullPolicy": "IfNotPresent",
        "command": ["farshore", "operator"],
        "args": _flags(wanted),
        "env": [
            {"name": "POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "XDG_CACHE_HOME", "value": "/tmp"},
        ],
        **({"envFrom": [{"secretRef": {"name": wanted.secret}}]} if wanted.secret else {}),
        "ports": [{"name": name, "containerPort": port} for name, port in _PORTS.items()],
        "startupProbe": probe("/healthz", periodSeconds=1, failureThreshold=120),
        "livenessProbe": probe("/healthz", periodSeconds=10, failureThreshold=6),
        "readinessProbe": probe("/readyz", periodSeconds=2, failureThreshold=3),
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
    }


def _flags(wanted: Installation) -> list[str]:
    flags = [
        f"--enable={','.join(sorted(domain.name for domain in wanted.domains))}",
        *("--leader-elect", "--own-pod=$(POD_NAME)"),
    ]
    if wanted.watch_namespace:
        flags.append(f"--namespace={wanted.watch_namespace}")
    if wanted.secure_metrics:
        flags.append("--metrics-secure")
    if wanted.has_store:
        service, port = wanted.named("payloads"), _PORTS["payloads"]
        flags += [
            f"--payload-store={wanted.s3 or _STORE}",
            f"--payload-bind-address=:{port}",
            f"--payload-url=http://{service.name}.{service.namespace}.svc:{port}",
            f"--server-app-image={wanted.image}",
        ]
    options = sorted((each for d in wanted.domains for each in d.options), key=lambda o: o.name)
    flags += [
        flag for each in options if each.name not in wanted.options for flag in each.otherwise
    ]
    return [*flags, *wanted.flags]
