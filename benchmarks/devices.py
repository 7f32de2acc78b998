"""Stock proplets, simulated on the wire. One connection speaks for all, and answers at once."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

from benchmarks.rig import in_lanes, tallying
from farshore.mqtt.connection import Address, Connection, Login
from farshore.runtime.cluster import spawning
from tests.support.edge import PROPLET, proplet_spec
from tests.support.mqtt import PREFIX

HEARTBEAT_SECONDS = 10


async def connect(broker, name="peer"):
    login = Login(name, broker.password(name))
    return await Connection.open(Address("127.0.0.1", broker.port), login)


@asynccontextmanager
async def fleet(rig, kube, size, prefix="device", answers=True):
    """Devices whose Proplets are Running. A fleet that `answers` does so for every device."""
    names = [f"{prefix}-{number}" for number in range(size)]
    connection = await connect(rig.broker, "peer" if answers else "agent-1")

    def answer(delivery):
        start = json.loads(delivery.payload)
        result = {"task_id": start["id"], "proplet_id": start["proplet_id"], "results": "42"}
        spawn(connection.publish(f"{PREFIX}control/proplet/results", json.dumps(result).encode()))

    def beat(name):
        alive = {"proplet_id": name, "status": "alive", "namespace": "default"}
        connection.send(f"{PREFIX}control/proplet/alive", json.dumps(alive).encode())

    async def keep_beating():
        """Spread evenly, which is the dearest case: each heartbeat wakes the operator."""
        due = time.monotonic()
        while True:
            for name in names:
                due += HEARTBEAT_SECONDS / size
                await asyncio.sleep(due - time.monotonic())
                beat(name)

    async def join(name):
        await kube.create(PROPLET, name, spec=proplet_spec(name))
        beat(name)

    async with spawning() as spawn, tallying(kube, PROPLET, "Running") as running:
        connection.listen(answer)
        if answers:
            await connection.subscribe({f"{PREFIX}control/manager/start": 0})
        spawn(keep_beating())
        await in_lanes(join, names)
        await running.until(size)
        try:
            yield
        finally:
            connection.close()
