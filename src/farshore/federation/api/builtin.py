"""What we read of Kubernetes' own kinds."""

from collections.abc import Iterable

from farshore.kube.objects import Kind, Model, Object


class Condition(Model, frozen=True):
    type: str
    status: str
    reason: str = ""
    message: str = ""


def having(conditions: Iterable[Condition], type: str, status: str = "True") -> Condition | None:
    return next((each for each in conditions if (each.type, each.status) == (type, status)), None)


class _RunnerStatus(Model, frozen=True):
    available_replicas: int = 0
    ready: int = 0
    conditions: tuple[Condition, ...] = ()


class Runner(Object, frozen=True):
    """A Deployment or a Job."""

    status: _RunnerStatus = _RunnerStatus()


class _Port(Model, frozen=True):
    port: int
    node_port: int = 0


class _ServiceSpec(Model, frozen=True):
    selector: dict[str, str] = {}
    ports: tuple[_Port, ...] = ()


class _Ingress(Model, frozen=True):
    ip: str = ""
    hostname: str = ""


class _Balancer(Model, frozen=True):
    ingress: tuple[_Ingress, ...] = ()


class _ServiceStatus(Model, frozen=True):
    load_balancer: _Balancer = _Balancer()


class Service(Object, frozen=True):
    spec: _ServiceSpec = _ServiceSpec()
    status: _ServiceStatus = _ServiceStatus()


class _Address(Model, frozen=True):
    type: str
    address: str


class _NodeStatus(Model, frozen=True):
    addresses: tuple[_Address, ...] = ()
    conditions: tuple[Condition, ...] = ()


class Node(Object, frozen=True):
    status: _NodeStatus = _NodeStatus()


DEPLOYMENT = Kind("apps/v1", "Deployment", "deployments", Runner)
JOB = Kind("batch/v1", "Job", "jobs", Runner)
SERVICE = Kind("v1", "Service", "services", Service)
CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps", Object)
CLAIM = Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims", Object)
VOLUME = Kind("v1", "PersistentVolume", "persistentvolumes", Object, namespaced=False)
NODE = Kind("v1", "Node", "nodes", Node, namespaced=False)
