"""A namespace with an operator of its own, for tests that need several, or their own cluster."""

import os
import sys
import uuid
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from farshore.domains.platform.rendering.stage import KUSTOMIZE
from farshore.host.tools import provide
from farshore.kube.client import Client
from farshore.kube.kinds import NAMESPACE, SERVICE_ACCOUNT
from farshore.kube.objects import Key
from tests.domains.platform.repos import Server
from tests.support.edge import Edge
from tests.support.kube import Kube
from tests.support.mqtt import start_broker
from tests.support.operator import OperatorProcess
from tests.support.proxy import ApiProxy


@dataclass
class World:
    kube: Kube
    operator: OperatorProcess
    proxy: ApiProxy
    folder: Path
    edge: Edge | None
    repos: Server

    async def start(self, *flags):
        await (self.edge or self.operator).start(*flags)


class Worlds:
    """The broker and its agents are slow to start and know no namespace, so worlds share them."""

    def __init__(self, cluster, supervisor, domain):
        self._cluster = cluster
        self._supervisor = supervisor
        self._domain = domain
        self._broker = None

    @asynccontextmanager
    async def new(self, operator_kubeconfig, namespace=""):
        supervisor, namespace = self._supervisor, namespace or f"test-{uuid.uuid4().hex[:8]}"
        async with (
            Client(self._cluster.control_plane.rest_config) as client,
            ApiProxy(operator_kubeconfig, supervisor.folder / "proxy.kubeconfig") as proxy,
            Server() as repos,
        ):
            await client.apply(NAMESPACE, NAMESPACE.manifest(Key("", namespace)))
            kube = Kube(client, namespace)
            await kube.until(SERVICE_ACCOUNT, "default", bool)
            operator = OperatorProcess(supervisor, proxy.kubeconfig, namespace, namespace)
            operator.flags.append(f"--enable={self._domain}")
            operator.env["FARSHORE_PAYLOAD_STORE"] = f"payloads-{namespace}"
            edge = await self._equip(kube, operator)
            try:
                yield World(kube, operator, proxy, supervisor.folder, edge, repos)
            finally:
                supervisor.stop(namespace)
                for peer in edge.peers if edge else ():
                    peer.close()
            assert "stacktrace" not in operator.log, operator.log

    async def _equip(self, kube, operator):
        if self._domain == "machines":
            # -P keeps our neighbours, such as operator.py, from hiding the standard library.
            script = Path(__file__).with_name("folder_provider.py")
            operator.command = [sys.executable, "-P", script]
        if self._domain == "platform":
            kustomize = (await provide([KUSTOMIZE]))[KUSTOMIZE]
            operator.env["PATH"] = f"{kustomize.parent}{os.pathsep}{os.environ['PATH']}"
            operator.env["XDG_CACHE_HOME"] = str(self._supervisor.folder / "cache")
        if self._domain == "edge":
            self._broker = self._broker or await start_broker(self._supervisor)
            return Edge(kube, operator, self._broker, self._supervisor)
        return None
