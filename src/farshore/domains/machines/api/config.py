"""OpenShift's configuration kinds, as far as we read them. Their CRDs are not ours."""

from msgspec import field

from farshore.kube.objects import Kind, Model, Object
from farshore.runtime.status import Status

_CONFIG = "config.openshift.io/v1"


class _Platform(Model, frozen=True):
    type: str = ""


class _InfrastructureStatus(Model, frozen=True):
    platform: str = ""
    platform_status: _Platform = _Platform()


class Infrastructure(Object, frozen=True):
    status: _InfrastructureStatus = _InfrastructureStatus()


class _Gate(Model, frozen=True):
    name: str


class _ReleaseGates(Model, frozen=True):
    version: str
    enabled: tuple[_Gate, ...] = ()


class _CustomGates(Model, frozen=True):
    enabled: tuple[str, ...] = ()
    disabled: tuple[str, ...] = ()


class _FeatureGateSpec(Model, frozen=True):
    feature_set: str = ""
    custom_no_upgrade: _CustomGates | None = None


class _FeatureGateStatus(Model, frozen=True):
    feature_gates: tuple[_ReleaseGates, ...] = ()


class FeatureGate(Object, frozen=True):
    spec: _FeatureGateSpec = _FeatureGateSpec()
    status: _FeatureGateStatus = _FeatureGateStatus()


class _ProxyStatus(Model, frozen=True):
    http_proxy: str = ""
    https_proxy: str = ""
    no_proxy: str = ""


class Proxy(Object, frozen=True):
    status: _ProxyStatus = _ProxyStatus()


class _CustomTls(Model, frozen=True):
    ciphers: tuple[str, ...] = ()
    min_version: str = field(default="VersionTLS12", name="minTLSVersion")


class _TlsProfile(Model, frozen=True):
    type: str = ""
    custom: _CustomTls | None = None


class _ApiServerSpec(Model, frozen=True):
    tls_adherence: str = ""
    tls_security_profile: _TlsProfile = _TlsProfile()


class ApiServer(Object, frozen=True):
    spec: _ApiServerSpec = _ApiServerSpec()


class OperatorStatus(Status, frozen=True):
    versions: tuple[dict[str, str], ...] = ()
    related_objects: tuple[dict[str, str], ...] = ()


class ClusterOperator(Object, frozen=True):
    status: OperatorStatus = OperatorStatus()


INFRASTRUCTURE = Kind(_CONFIG, "Infrastructure", "infrastructures", Infrastructure, False)
FEATURE_GATE = Kind(_CONFIG, "FeatureGate", "featuregates", FeatureGate, False)
PROXY = Kind(_CONFIG, "Proxy", "proxies", Proxy, False)
API_SERVER = Kind(_CONFIG, "APIServer", "apiservers", ApiServer, False)
CLUSTER_OPERATOR = Kind(_CONFIG, "ClusterOperator", "clusteroperators", ClusterOperator, False)

INPUT_KINDS = (INFRASTRUCTURE, FEATURE_GATE, PROXY, API_SERVER)
