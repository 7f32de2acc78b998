"""A control plane with etcd in memory, a broker, and what measures the processes on them."""

import asyncio
import gc
import itertools
import re
import tempfile
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import psutil

from farshore.domains import DEFAULT_NAMES, load_domains
from farshore.host.tools import API_SERVER, CONTROLLER_MANAGER, ETCD
from farshore.kube.client import Client
from farshore.kube.config import read_kubeconfig
from farshore.kube.kinds import NAMESPACE, SERVICE_ACCOUNT
from farshore.kube.objects import Key
from farshore.kube.watch import Watcher
from farshore.local.cluster import LocalCluster
from farshore.runtime.cluster import spawning
from tests.support.edge import Edge
from tests.support.kube import Kube
from tests.support.mqtt import start_broker
from tests.support.operator import OperatorProcess

LANES = 16
"""Requests in flight from a bare client: as many as the operator allows itself."""
_MEMORY = Path("/dev/shm")
_PATIENCE = 600


@dataclass
class Cost:
    seconds: float = 0
    cpu: dict[str, float] = field(default_factory=dict)
    """In seconds, by process."""
    writes: float = 0


class Rig:
    def __init__(self, cluster, client, bare, broker):
        self.supervisor = cluster.supervisor
        self.broker = broker
        self.kubeconfig = cluster.control_plane.kubeconfig
        self.bare = bare.transport
        """For the floor. As the administrator it would skip authorization and flow control."""
        self._cluster = cluster
        self._client = client
        self._names = (f"bench-{number}" for number in itertools.count())

    async def namespace(self):
        kube = Kube(self._client, next(self._names))
        await self._client.create(NAMESPACE, NAMESPACE.manifest(Key("", kube.namespace)))
        await kube.create(SERVICE_ACCOUNT, "default")
        return kube

    @asynccontextmanager
    async def operator(self, kube, *flags):
        async with self.edge(kube, *flags) as edge:
            yield edge.operator

    @asynccontextmanager
    async def edge(self, kube, *flags, with_endpoint=False):
        """With the default domains, under its generated rights, for one namespace."""
        kubeconfig = self._cluster.operator_kubeconfig
        operator = OperatorProcess(self.supervisor, kubeconfig, kube.namespace)
        operator.env["FARSHORE_PAYLOAD_STORE"] = "payloads"
        edge = Edge(kube, operator, self.broker, self.supervisor)
        operator.flags.remove("--enable=edge")
        try:
            await (edge.start_with_endpoint if with_endpoint else edge.start)(*flags)
            await asyncio.sleep(0.5)  # For it to hear that the broker has queued nothing.
            yield edge
        finally:
            self.supervisor.stop("operator")

    @asynccontextmanager
    async def measuring(self, operator=None):
        """The clock stops with the block. CPU and writes count on until the controller is idle."""
        cost, writes = Cost(), await _writes(operator)
        gc.collect()
        before, started = self._cpu(), time.perf_counter()
        yield cost
        cost.seconds = time.perf_counter() - started
        while self._cpu()["operator"] + 0.025 < await self._cpu_after_a_pause():
            pass
        cost.cpu = {name: spent - before[name] for name, spent in self._cpu().items()}
        cost.writes = await _writes(operator) - writes

    async def _cpu_after_a_pause(self):
        await asyncio.sleep(0.2)
        return self._cpu()["operator"]

    def _cpu(self):
        def spent(*names):
            processes = filter(None, map(self.supervisor.process, names))
            return sum(sum(process.cpu_times()[:2]) for process in processes)

        return {
            "operator": spent("operator", "peer"),
            "server": spent(API_SERVER.name, ETCD.name),
            "driver": sum(psutil.Process().cpu_times()[:2]),
        }


@asynccontextmanager
async def new_rig():
    with tempfile.TemporaryDirectory(dir=_MEMORY if _MEMORY.is_dir() else None) as folder:
        cluster = LocalCluster(Path(folder))
        try:
            await cluster.start_kubernetes(load_domains(DEFAULT_NAMES))
            # Its controllers would react to every pod, whoever had made it.
            cluster.supervisor.stop(CONTROLLER_MANAGER.name)
            broker = await start_broker(cluster.supervisor)
            async with (
                Client(cluster.control_plane.rest_config) as client,
                Client(read_kubeconfig([cluster.operator_kubeconfig])) as bare,
            ):
                yield Rig(cluster, client, bare, broker)
        finally:
            cluster.supervisor.stop_all()


async def in_lanes(work, items):
    items = iter(items)

    async def lane():
        for item in items:
            await work(item)

    await asyncio.gather(*(lane() for _ in range(LANES)))


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


async def _writes(operator):
    text = (await operator.probe("/metrics"))[1] if operator else ""
    pattern = r'^rest_client_requests_total.*method="(?!GET)\w+"\} (\S+)$'
    return sum(map(float, re.findall(pattern, text, re.MULTILINE)))


class _Name(msgspec.Struct):
    name: str


class _Phase(msgspec.Struct):
    phase: str = ""


class _Brief(msgspec.Struct):
    metadata: _Name
    status: _Phase = msgspec.field(default_factory=_Phase)


class Tally:
    """Watches for objects of a kind to exist, or to reach a phase. Every contender has one."""

    def __init__(self, phase):
        self._phase = phase
        self._names = set()
        self._news = asyncio.Event()

    async def until(self, count):
        async with asyncio.timeout(_PATIENCE):
            while len(self._names) < count:
                self._news.clear()
                await self._news.wait()

    def listed(self, items, version):
        for item in items:
            self.changed(item, version)

    def watching(self):
        pass

    def changed(self, item, version):
        obj = msgspec.json.decode(item, type=_Brief)
        if self._phase in (None, obj.status.phase):
            self._names.add(obj.metadata.name)
            self._news.set()

    def deleted(self, item, version):
        pass

    def failed(self, error):
        raise error


@asynccontextmanager
async def tallying(kube, kind, phase=None):
    tally = Tally(phase)
    async with spawning() as spawn:
        spawn(Watcher(kube.client.transport, kind.path(kube.namespace), {}, tally).run())
        await asyncio.sleep(0.1)
        yield tally
