"""The Service through which sites reach the server, and the address that they are given."""

import re

from farshore.domains.federation.api.builtin import SERVICE
from farshore.domains.federation.api.learning import Endpoint, FederatedLearning
from farshore.domains.federation.api.spec import Spec
from farshore.domains.federation.plans.children import child, owned
from farshore.domains.federation.plans.observed import ObservedRun
from farshore.kube.objects import Key, Manifest
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import InvalidSpec

PORT_NAME = "sites"

_FIELD = "spec.server.listeners[0]"
_NODE_PORTS = range(30000, 32768)


def check_listener(learning: FederatedLearning) -> None:
    if not learning.spec.server.listeners:
        raise InvalidSpec("spec.server.listeners must hold one, for sites to reach the server by")
    listener = learning.spec.server.listeners[0]
    if listener.type not in ("NodePort", "LoadBalancer", "ClusterIP"):
        raise InvalidSpec(
            f"{_FIELD}.type must be NodePort, LoadBalancer or ClusterIP, not {listener.type!r}"
        )
    if not 0 < listener.port < 65536:
        raise InvalidSpec(f"{_FIELD}.port must be from 1 to 65535")
    if not re.fullmatch(r"[A-Za-z0-9.-]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:]*", listener.ip):
        raise InvalidSpec(f"{_FIELD}.ip must be an address or a host name, with no port")
    if not re.fullmatch(r"[a-z][a-z0-9-]*", learning.name):
        raise InvalidSpec("metadata.name names a Service: start with a letter, and use no dot")


def needs_node(spec: Spec) -> bool:
    return any(each.type == "NodePort" and not each.ip for each in spec.server.listeners[:1])


def service(learning: FederatedLearning, name: str, job: str) -> Manifest:
    listener = learning.spec.server.listeners[0]
    port = {"protocol": "TCP", "port": listener.port, "targetPort": PORT_NAME}
    if listener.type == "NodePort" and listener.port in _NODE_PORTS:
        port["nodePort"] = listener.port
    spec = {"type": listener.type, "selector": {"job-name": job}, "ports": [port]}
    return owned(learning, child(learning, SERVICE, Key(learning.namespace, name), spec=spec))


def endpoint(learning: FederatedLearning, name: str, seen: ObservedRun) -> Endpoint | Blocker:
    listener, found = learning.spec.server.listeners[0], seen.hub.get(SERVICE, name)
    if found is None or not found.spec.ports:
        return Blocker("NoAddress", f"The Service {name} is not there yet")
    node_port = found.spec.ports[0].node_port if listener.type == "NodePort" else 0
    if listener.type == "NodePort":
        hosts = [each.internal_ip for each in seen.nodes if each.status.having("Ready")]
        lack = "The operator sees no ready node with an address"
    elif listener.type == "LoadBalancer":
        hosts = [each.ip or each.hostname for each in found.status.load_balancer.ingress]
        lack = f"No load balancer has given the Service {name} an address"
    else:
        hosts, lack = [f"{name}.{learning.namespace}.svc"], ""
    if not (host := next(filter(None, [listener.ip, *hosts]), "")):
        return Blocker("NoAddress", f"{lack}; {_FIELD}.ip can name one")
    address = f"{f'[{host}]' if ':' in host else host}:{node_port or listener.port}"
    return Endpoint(f"listener(service):{name}", listener.type, address, node_port)


def split_address(address: str, field: str = "status.listeners") -> tuple[str, int]:
    found = re.fullmatch(r"(?:\[([0-9A-Fa-f:]+)\]|([\w.-]+)):(\d{1,5})", address, re.ASCII)
    if found is None:
        raise InvalidSpec(f"{field} must be HOST:PORT, not {address!r}")
    return found[1] or found[2], int(found[3])
