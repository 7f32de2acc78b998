"""Many of our agents, simulated on the wire. One connection speaks for all of them."""

import asyncio
import json
import time
from collections import Counter
from contextlib import asynccontextmanager

from farshore.core.content import digest_of
from farshore.ml import serialization
from farshore.mqtt import frames, messages
from farshore.mqtt.connection import Address, Connection, Login
from farshore.mqtt.topics import Channel, Topic
from farshore.runtime.cluster import spawning
from tests.support.edge import PROPLET, proplet_spec

CHANNEL = Channel("acme", "line")
_INFO = messages.DeviceInfo(
    hostname="simulated", os="linux", cpu_arch="aarch64", proplet_version="0.1.0", ip="192.0.2.1"
)
_HEARTBEAT_SECONDS = 10


async def add_one(device, weights, round):
    return {name: array + 1 for name, array in weights.items()}, 10


class SimulatedAgents:
    """They fetch the model and offer their updates in frames, and keep the operator's pace."""

    def __init__(self, connection, names, train, spawn):
        self.names = names
        self.heartbeats = 0
        self.paces = dict.fromkeys(names, 0)
        self._connection, self._train, self._spawn = connection, train, spawn
        self._joined = set()
        self._running = {name: {} for name in names}
        self._updates = {name: {} for name in names}
        self._chunks = {}
        self._ticks = Counter()

    def join(self, name):
        self._joined.add(name)
        self._beat(name)

    async def keep_beating(self):
        """Spread evenly, which is the dearest case for the operator."""
        due = time.monotonic()
        while True:
            for place, name in enumerate(self.names):
                due += _HEARTBEAT_SECONDS / len(self.names)
                if (pause := due - time.monotonic()) > 0.005:
                    await asyncio.sleep(pause)
                self._ticks[name] += 1
                turns = max(1, self.paces[name] // _HEARTBEAT_SECONDS)
                if name in self._joined and (self._ticks[name] + place) % turns == 0:
                    self._beat(name)

    def receive(self, delivery):
        topic, name = CHANNEL.parse(delivery.topic)
        delivery.acknowledge()
        if name not in self.paces:
            return
        running, updates = self._running[name], self._updates[name]
        if topic == Topic.START:
            start, self.paces[name] = messages.decode(delivery.payload, messages.Start), 0
            if start.id not in running and start.id not in updates:
                running[start.id] = self._spawn(self._run(name, start))
        elif topic == Topic.PACE:
            pace = messages.decode(delivery.payload, messages.Pace)
            self.paces[name] = 0 if running else pace.seconds
        elif topic in (Topic.STOP, Topic.RECEIPT):
            updates.pop(attempt := json.loads(delivery.payload)["id"], None)
            if attempt in running:
                running.pop(attempt).cancel()
        elif isinstance(frame := frames.unpack(delivery.payload), frames.Data):
            if (chunk := self._chunks.get(frame.attempt)) and not chunk.done():
                chunk.set_result(frame.content)
        elif isinstance(frame, frames.Want) and frame.attempt in updates:
            content = updates[frame.attempt][frame.offset : frame.offset + frame.length]
            self._frame(name, frames.Data(frame.attempt, frame.digest, frame.offset, content))

    async def _run(self, name, start):
        model, began = start.training.model, time.monotonic()
        content = b""
        while left := min(model.size - len(content), frames.LARGEST_CHUNK):
            self._chunks[start.id] = asyncio.get_running_loop().create_future()
            self._frame(name, frames.Want(start.id, model.digest, len(content), left))
            try:
                content += await self._chunks[start.id]
            finally:
                del self._chunks[start.id]
        weights = serialization.load(content)
        fetched = time.monotonic()
        weights, samples = await self._train(name, weights, int(start.env["FL_ROUND"]))
        update = serialization.save(weights, {"num_samples": str(samples)})
        del self._running[name][start.id]
        self._updates[name][start.id], now = update, time.monotonic()
        spans = (round(each, 3) for each in (fetched - began, now - fetched, now - began))
        durations = messages.Durations(*spans)
        self._frame(name, frames.Ready(start.id, digest_of(update), len(update), durations))

    def _frame(self, name, frame):
        self._connection.send(CHANNEL.path(Topic.FROM_DEVICE, name), frames.pack(frame))

    def _beat(self, name):
        self.heartbeats += 1
        held = messages.Attempts(tuple(self._running[name]), tuple(self._updates[name]))
        about = name, "alive", "default", _INFO, held, True, frames.VERSION, name
        alive = messages.Announcement(*about, pace=self.paces[name])
        usage = messages.DeviceMetrics(name, namespace="default")
        for topic, message in (Topic.ALIVE, alive), (Topic.METRICS, usage):
            self._connection.send(CHANNEL.path(topic, name), messages.encode(message))


@asynccontextmanager
async def simulated_agents(broker, kube, count, train=add_one):
    """Agents whose Proplets are Running. `train` gives weights and a number of samples."""
    names = [f"sim-{number}" for number in range(count)]
    login = Login("peer", broker.password("peer"))
    connection = await Connection.open(Address("127.0.0.1", broker.port), login)
    async with spawning() as spawn:
        agents = SimulatedAgents(connection, names, train, spawn)
        connection.listen(agents.receive)
        spawn(connection.keep_alive())
        await connection.subscribe({f"{CHANNEL.prefix}devices/+/in/#": 1})
        spawn(agents.keep_beating())
        waiting = iter(names)

        async def join():
            for name in waiting:
                await kube.create(PROPLET, name, spec=proplet_spec(name))
                agents.join(name)

        try:
            await asyncio.gather(*(join() for _ in range(8)))
            for name in names:
                await kube.until_phase(PROPLET, name, "Running")
            yield agents
        finally:
            connection.close()
