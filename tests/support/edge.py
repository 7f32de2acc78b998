"""An operator, a broker and devices, for one test."""

import asyncio

from farshore.artifacts.refs import UPLOADED, Ref
from farshore.artifacts.remote import remote_store
from farshore.core.content import InMemory, digest_of
from farshore.domains.edge.learning.group import CURRENT
from farshore.domains.edge.plans.placement import Device
from farshore.host.processes import free_ports
from tests.support import guests
from tests.support.mqtt import Peer, launch_agent
from tests.support.stock_proplet import StockProplet

PROPLET, TASK, JOB = CURRENT.proplet, CURRENT.task, CURRENT.job
FEDERATED_JOB, ROUND = CURRENT.federated_job, CURRENT.round


def task_spec(name="task", module=guests.ADD, *, on=None, **fields):
    spec = {"name": name} | ({} if "imageUrl" in fields else {"file": guests.inline(module)})
    if module is guests.ADD:
        spec["inputs"] = ["10", "32"]
    if on:
        spec["propletSelector"] = {"propletId": on}
    return spec | fields


def proplet_spec(device, **fields):
    connection = {
        "tenantId": "acme",
        "channelId": "line",
        "entityId": device,
        "mqttAddress": "tcp://127.0.0.1:1",
    }
    return {"type": "external", "connectionConfig": connection} | fields


class Edge:
    def __init__(self, kube, operator, broker, supervisor):
        self.kube = kube
        self.operator = operator
        self.broker = broker
        self.supervisor = supervisor
        self.peers = []
        operator.env["FARSHORE_API_KEY"] = broker.password("operator") + "\n"  # As from a file.
        operator.flags += [
            "--enable=edge",
            f"--mqtt-address={broker.address}",
            *("--tenant-id=acme", "--channel-id=line", "--entity-id=operator"),
        ]

    async def start(self, *flags):
        await self.operator.start(*flags)
        await self.operator.until_metric("farshore_edge_broker_connected", 1)

    async def start_with_endpoint(self, *flags):
        self.endpoint = f"127.0.0.1:{free_ports(1)[0]}"
        await self.start(f"--payload-bind-address={self.endpoint}", *flags)

    def break_store(self):
        """Put a file where the store's folder is. Returns what mends it."""
        folder, aside = (self.supervisor.folder / name for name in ("payloads/v1", "aside"))
        folder.rename(aside)
        folder.touch()
        return lambda: (folder.unlink(), aside.rename(folder))

    async def upload(self, content):
        ref = Ref(UPLOADED, digest_of(content))
        async with remote_store(self.kube.client, self.kube.namespace) as store:
            await store.put(ref, InMemory(content))
        return str(ref)

    async def download(self, text):
        async with remote_store(self.kube.client, self.kube.namespace) as store:
            return await store.get(Ref.require(text))

    async def proplet(self, name, device=None, labels=None, **fields):
        spec = proplet_spec(device or name, **fields)
        return await self.kube.create(PROPLET, name, metadata={"labels": labels or {}}, spec=spec)

    async def stock(self, name="device-1", *, will=False, **fields):
        """A stock proplet whose Proplet, of the same name, is Running."""
        await self.proplet(name, **fields)
        device = self.connect(StockProplet(self.broker, name, will=will))
        await device.boot()
        await self.kube.until_phase(PROPLET, name, "Running")
        return device

    async def agent(self, name="agent-1", *flags, **fields):
        """A real agent whose Proplet, of the same name, is Running."""
        await self.proplet(name, **fields)
        launch_agent(self.supervisor, self.broker, name, *flags)
        await self.kube.until_phase(PROPLET, name, "Running")

    async def agents(self, count, flags=lambda name: []):
        names = [f"agent-{number + 1}" for number in range(count)]
        await asyncio.gather(*(self.agent(name, *flags(name)) for name in names))
        return names

    async def eavesdropper(self):
        return await self.connect(Peer(self.broker, "peer", ["#"])).ready()

    def connect(self, peer):
        self.peers.append(peer)
        return peer

    async def task(self, name="task", module=guests.ADD, **fields):
        return await self.kube.create(TASK, name, spec=task_spec(name, module, **fields))

    async def job(self, name, tasks, **fields):
        return await self.kube.create(JOB, name, spec={"name": name, "tasks": tasks, **fields})

    async def ended(self, name="task", kind=TASK):
        """The status that a task or job ends with."""
        return (await self.kube.until(kind, name, lambda obj: obj.status.phase.ended)).status


def place(scheduler, task):
    """Choose a device and reserve it, as a pass does."""
    found = scheduler.choose(task)
    scheduler.reserve(task, found if isinstance(found, Device) else None)
    return found
