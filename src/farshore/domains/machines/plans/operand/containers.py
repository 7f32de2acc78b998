"""The containers of the operand."""

from collections.abc import Mapping

from farshore.domains.machines.plans.operand.inputs import Config
from farshore.kube.objects import Manifest

KUBELET_PATHS = {"kubeconfig": "/var/lib/kubelet/kubeconfig", "pki": "/var/lib/kubelet/pki"}

_LOGGING = ("--logtostderr=true", "--v=3")
_WEBHOOK_CERTS = "/etc/machine-api-operator/tls"
_NODE_NAME = {"name": "NODE_NAME", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}


def controllers(config: Config) -> list[Manifest]:
    machine, its_metrics = _machine(config), _metrics_proxy(config, "machine-mtrc", 8441, 8081)
    if not config.neutral:
        return [machine, its_metrics]
    running = [_machine_set(config), machine, _controller(config, "nodelink-controller")]
    proxies = [_metrics_proxy(config, "machineset-mtrc", 8442, 8082), its_metrics]
    if config.health_checks:
        running.append(_health_check(config))
        proxies.append(_metrics_proxy(config, "mhc-mtrc", 8444, 8083))
    return running + proxies


def termination_handler(config: Config) -> Manifest:
    flags = ["--node-name=$(NODE_NAME)", f"--namespace={config.namespace}"]
    return _container("termination-handler", config.provider_image) | {
        "command": ["/termination-handler"],
        "args": [*_LOGGING, *flags, "--poll-interval-seconds=5"],
        "env": [*_env({**config.proxy_env, "KUBECONFIG": KUBELET_PATHS["kubeconfig"]}), _NODE_NAME],
        "volumeMounts": _read_only(KUBELET_PATHS),
    }


def _machine_set(config: Config) -> Manifest:
    return _controller(config, "machineset-controller", _gates(config), *config.tls_flags) | {
        "ports": _ports({"webhook-server": 8443, "healthz": 9441}),
        "startupProbe": _probe("/readyz", periodSeconds=10, timeoutSeconds=10, failureThreshold=30),
        "readinessProbe": _probe("/readyz", periodSeconds=10, timeoutSeconds=5, failureThreshold=3),
        "livenessProbe": _probe("/healthz", periodSeconds=10, timeoutSeconds=5, failureThreshold=3),
        "volumeMounts": _read_only({"machineset-webhook-cert": _WEBHOOK_CERTS}),
    }


def _machine(config: Config) -> Manifest:
    flags = [_gates(config)]
    if config.platform in ("Azure", "GCP"):
        flags.append("--max-concurrent-reconciles=10")
    if config.platform == "BareMetal":
        flags += config.tls_flags
    mounts = {
        "trusted-ca": "/etc/pki/ca-trust/extracted/pem",
        "bound-sa-token": "/var/run/secrets/openshift/serviceaccount",
        "machine-webhook-cert": _WEBHOOK_CERTS,
    }
    return _controller(config, "machine-controller", *flags) | {
        "image": config.provider_image,
        "command": ["/machine-controller-manager"],
        "env": [*_env(config.proxy_env), _NODE_NAME, *_env({"RELEASE_VERSION": config.release})],
        "ports": _ports({"machine-webhook": 8440, "healthz": 9440}),
        "volumeMounts": _read_only(mounts),
        **_crossed_probes(),
    }


def _health_check(config: Config) -> Manifest:
    return _controller(config, "machine-healthcheck-controller") | {
        "command": ["/machine-healthcheck"],
        "ports": _ports({"healthz": 9442}),
        **_crossed_probes(),
    }


def _metrics_proxy(config: Config, name: str, exposed: int, upstream: int) -> Manifest:
    return _container(f"kube-rbac-proxy-{name}", config.proxy_image) | {
        "args": [
            f"--secure-listen-address=0.0.0.0:{exposed}",
            f"--upstream=http://localhost:{upstream}",
            "--config-file=/etc/kube-rbac-proxy/config-file.yaml",
            "--tls-cert-file=/etc/tls/private/tls.crt",
            "--tls-private-key-file=/etc/tls/private/tls.key",
            *config.tls_flags,
            *_LOGGING,
        ],
        "ports": _ports({name: exposed}),
        "volumeMounts": [
            {"name": "config", "mountPath": "/etc/kube-rbac-proxy"},
            {"name": "machine-api-controllers-tls", "mountPath": "/etc/tls/private"},
        ],
    }


def _controller(config: Config, name: str, *flags: str) -> Manifest:
    election = ["--leader-elect=true", "--leader-elect-lease-duration=120s"]
    return _container(name, config.operator_image) | {
        "command": [f"/{name}"],
        "args": [*_LOGGING, *election, f"--namespace={config.namespace}", *flags],
        "env": _env(config.proxy_env),
    }


def _container(name: str, image: str) -> Manifest:
    return {
        "name": name,
        "image": image,
        "resources": {"requests": {"cpu": "10m", "memory": "20Mi"}},
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }


def _gates(config: Config) -> str:
    states = (f"{name}={str(on).lower()}" for name, on in sorted(config.gates.items()))
    return f"--feature-gates={','.join(states)}"


def _crossed_probes() -> Manifest:
    """Build probes whose paths look swapped. They are so upstream, where the images are tested."""
    return {"readinessProbe": _probe("/healthz"), "livenessProbe": _probe("/readyz")}


def _probe(path: str, **timings: int) -> Manifest:
    return {"httpGet": {"path": path, "port": "healthz"}, **timings}


def _env(values: Mapping[str, str]) -> list[Manifest]:
    return [{"name": name, "value": value} for name, value in values.items()]


def _ports(numbers: Mapping[str, int]) -> list[Manifest]:
    return [{"name": name, "containerPort": number} for name, number in numbers.items()]


def _read_only(paths: Mapping[str, str]) -> list[Manifest]:
    return [{"name": name, "mountPath": path, "readOnly": True} for name, path in paths.items()]
