"""What we read of Kubernetes' own kinds."""

from farshore.kube import kinds
from farshore.kube.conditions import ConditionSet
from farshore.kube.objects import Model, Object


class _RunnerStatus(ConditionSet, frozen=True):
    available_replicas: int = 0
    ready: int = 0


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


DEPLOYMENT = kinds.DEPLOYMENT.read_as(Runner)
JOB = kinds.JOB.read_as(Runner)
SERVICE = kinds.SERVICE.read_as(Service)
