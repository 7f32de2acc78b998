"""A real broker, and peers on it that share no code with ours."""

import json
from contextlib import suppress

from paho.mqtt import client as paho

from farshore.host.processes import Program, free_ports
from farshore.local.broker import Broker
from farshore.local.cluster import FARSHORE
from tests.support.relay import Relay
from tests.support.waiting import eventually

PREFIX = "m/acme/c/line/"
CLIENTS = [
    "operator",
    "peer",
    *(f"{kind}-{n}" for kind in ("device", "agent") for n in range(1, 6)),
]


async def start_broker(supervisor):
    broker = Broker(supervisor, *free_ports(1), "secret")
    await broker.start(CLIENTS)
    return broker


def launch_agent(supervisor, broker, name, *flags, command=FARSHORE, **env):
    """`farshore agent`, configured as a stock proplet would be."""
    stock = {
        "PROPLET_TENANT_ID": "acme",
        "PROPLET_CHANNEL_ID": "line",
        "PROPLET_ENTITY_ID": name,
        "PROPLET_API_KEY": broker.password(name),
        "PROPLET_MQTT_ADDRESS": broker.address,
        "PROPLET_LIVELINESS_INTERVAL": "300ms",
        "XDG_STATE_HOME": str(supervisor.folder / "state"),
        "XDG_CACHE_HOME": str(supervisor.folder / "cache"),
    }
    supervisor.start(Program(name, [*command, "agent", *flags], stock | env))


class Peer:
    """An MQTT 3.1.1 client that keeps all that it hears."""

    def __init__(self, broker, name, topics, will=None):
        self.name = name
        self._heard = []
        self._subscribed = False
        self._client = client = paho.Client(paho.CallbackAPIVersion.VERSION2, client_id=name)
        client.username_pw_set(name, broker.password(name))
        client.reconnect_delay_set(1, 1)
        if will:
            client.will_set(PREFIX + "control/proplet/alive", json.dumps(will), qos=1)
        client.on_connect = lambda *_: client.subscribe([(PREFIX + topic, 1) for topic in topics])
        client.on_subscribe = lambda *_: setattr(self, "_subscribed", True)
        client.on_message = lambda _, __, message: self._hear(message)
        client.connect("127.0.0.1", broker.port)
        client.loop_start()

    async def ready(self):
        await eventually(lambda: self._subscribed)
        return self

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()

    def drop(self):
        """Lose the connection without a goodbye, so that the broker sends the will."""
        self._client.on_disconnect = lambda *_: self._client.disconnect()
        self._client.socket().shutdown(2)

    def send(self, topic, payload, retain=False):
        body = payload if isinstance(payload, bytes) else json.dumps(payload)
        return self._client.publish(PREFIX + topic, body, qos=1, retain=retain)

    async def publish(self, topic, payload, retain=False):
        await eventually(self.send(topic, payload, retain).is_published)

    def heard(self, topic, **fields):
        """The messages on a topic, named by its last part, that have these fields."""
        found = [body for name, body in list(self._heard) if name == topic]
        return [body for body in found if fields.items() <= body.items()]

    async def until(self, topic, count=1, **fields):
        """Wait for the nth such message, and return it."""
        found = await eventually(lambda: self.heard(topic, **fields), lambda f: len(f) >= count)
        return found[count - 1]

    def _hear(self, message):
        with suppress(ValueError):
            if isinstance(body := json.loads(message.payload), dict):
                self._heard.append((message.topic.rpartition("/")[2], body))


class Line(Relay):
    """A relay to the broker, which can also speak for a broker without MQTT 5."""

    def __init__(self, broker, *, only_311=False, **faults):
        super().__init__(broker.port, **faults)
        self.versions = []
        self._only_311 = only_311

    @property
    def address(self):
        return f"tcp://127.0.0.1:{self.port}"

    async def _relay(self, reader, writer):
        with suppress(OSError, ValueError):
            hello = await reader.read(4096)
            self.versions.append(hello[hello.index(b"MQTT") + 4])
            if self._only_311 and self.versions[-1] != 4:
                writer.write(b"\x20\x02\x00\x01")  # CONNACK: unacceptable protocol version.
            else:
                await super()._relay(reader, writer, hello)
        writer.close()
