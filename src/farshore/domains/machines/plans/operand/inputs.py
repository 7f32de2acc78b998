"""Derives the operand's settings from the cluster's configuration and the images file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec

from farshore.core.errors import FarshoreError
from farshore.domains.machines.api.config import ApiServer, FeatureGate, Infrastructure, Proxy
from farshore.domains.machines.plans.operand.tls import tls_flags
from farshore.domains.machines.settings import MachinesSettings

_PLATFORMS = (
    *("AWS", "Azure", "BareMetal", "GCP", "IBMCloud"),
    *("Nutanix", "OpenStack", "PowerVS", "VSphere"),
)
_KUBEMARK_IMAGE = "docker.io/gofed/kubemark-machine-controllers:v1.0"
_NO_HEALTH_CHECKS = "MachineAPIOperatorDisableMachineHealthCheckController"
_PASSED_ON = (
    *("AWSDedicatedHosts", "AzureWorkloadIdentity"),
    *("MachineAPIMigration", "VSphereHostVMGroupZonal"),
)


class BadInput(FarshoreError):
    """An input is wrong, and somebody must correct it. The message names it."""


class LateInput(FarshoreError):
    """Another operator has yet to write an input, as is usual early in an upgrade."""


@dataclass(frozen=True, kw_only=True)
class Inputs:
    settings: MachinesSettings
    images: bytes | OSError
    infrastructure: Infrastructure | None = None
    feature_gate: FeatureGate | None = None
    proxy: Proxy | None = None
    api_server: ApiServer | None = None
    trusted_ca: Mapping[str, str] | None = None


@dataclass(frozen=True, kw_only=True)
class Config:
    platform: str
    namespace: str
    release: str
    provider_image: str
    operator_image: str
    proxy_image: str
    neutral: bool
    """Whether the Deployment also runs the controllers that are the same for every provider."""
    health_checks: bool
    gates: Mapping[str, bool]
    tls_flags: list[str]
    proxy_env: Mapping[str, str] = field(repr=False)
    trusted_ca: Mapping[str, str] | None


def configure(inputs: Inputs) -> Config | None:
    """Return the operand's settings, or None for a platform with no machine controllers."""
    platform = _platform(inputs.infrastructure)
    if platform not in (*_PLATFORMS, "kubemark"):
        return None
    settings = inputs.settings
    enabled = _enabled_gates(inputs.feature_gate, settings.release_version)
    known = platform in _PLATFORMS
    return Config(
        platform=platform,
        namespace=settings.component_namespace,
        release=settings.release_version,
        operator_image=_image(inputs, "machineAPIOperator"),
        proxy_image=_image(inputs, "kubeRBACProxy"),
        provider_image=_image(inputs, f"clusterAPIController{platform}")
        if known
        else _KUBEMARK_IMAGE,
        neutral=settings.machine_controllers == "deployment",
        health_checks=_NO_HEALTH_CHECKS not in enabled,
        gates={name: name in enabled for name in _PASSED_ON},
        tls_flags=tls_flags(inputs.api_server),
        proxy_env=_proxy_env(inputs.proxy),
        trusted_ca=inputs.trusted_ca,
    )


def _platform(infrastructure: Infrastructure | None) -> str:
    if infrastructure is None:
        raise BadInput("there is no Infrastructure named cluster")
    status = infrastructure.status
    if platform := status.platform_status.type or status.platform:
        return platform
    raise BadInput("Infrastructure cluster has no status.platformStatus.type or status.platform")


def _image(inputs: Inputs, key: str) -> str:
    path = inputs.settings.images_json
    if isinstance(inputs.images, OSError):
        raise BadInput(f"cannot read {path}: {inputs.images.strerror}")
    try:
        images = msgspec.json.decode(inputs.images.decode("utf-8-sig"), type=dict[str, object])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not a JSON object in UTF-8: {error}") from None
    if not isinstance(image := images.get(key), str) or not image.strip():
        raise BadInput(f"{path} has no image under the key {key}")
    return image.strip()


def _enabled_gates(gate: FeatureGate | None, release: str) -> set[str]:
    if gate and gate.status.feature_gates:
        for entry in gate.status.feature_gates:
            if entry.version == release:
                return {each.name for each in entry.enabled}
        raise LateInput(f"FeatureGate cluster has no status.featureGates for version {release!r}")
    # Clusters that publish no lists are from the time when health checks were a preview.
    if gate is None or gate.spec.feature_set == "":
        return {_NO_HEALTH_CHECKS}
    if gate.spec.feature_set == "TechPreviewNoUpgrade":
        return set()
    if gate.spec.feature_set != "CustomNoUpgrade":
        raise BadInput(f"FeatureGate cluster has the unknown featureSet {gate.spec.feature_set!r}")
    if (custom := gate.spec.custom_no_upgrade) is None:
        return set()
    off = {_NO_HEALTH_CHECKS} if "MachineHealthCheck" in custom.disabled else set()
    return set(custom.enabled) - set(custom.disabled) | off


def _proxy_env(proxy: Proxy | None) -> dict[str, str]:
    if proxy is None:
        return {}
    given = proxy.status
    env = {
        "HTTP_PROXY": given.http_proxy,
        "HTTPS_PROXY": given.https_proxy,
        "NO_PROXY": given.no_proxy,
    }
    return {name: value for name, value in env.items() if value}
