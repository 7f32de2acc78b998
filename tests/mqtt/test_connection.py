"""Against a real mosquitto."""

import asyncio
import socket
import struct

import pytest
import uvloop

from farshore.host.certificates import issue, new_authority
from farshore.host.processes import free_ports
from farshore.mqtt.broker import broker_address
from farshore.mqtt.connection import BrokerError, Connection, Login
from tests.support.mqtt import CLIENTS
from tests.support.waiting import eventually


async def connect(broker, name, **login):
    login = Login(name, broker.password(name), **login)
    return await Connection.open(broker_address(broker.address), login)


async def test_a_message_is_acknowledged_only_after_all_before_it(broker):
    async def session():
        connection, deliveries = await connect(broker, "operator", durable=True), []
        connection.listen(deliveries.append)
        await connection.subscribe({"t": 1})
        return connection, deliveries

    connection, deliveries = await session()
    for payload in (b"1", b"2", b"3"):
        await connection.publish("t", payload)
    await connection.round_trip("unused")
    deliveries[0].acknowledge()
    deliveries[2].acknowledge()
    await connection.round_trip("unused")
    connection.close()

    connection, deliveries = await session()
    await connection.round_trip("unused")
    assert [each.payload for each in deliveries] == [b"2", b"3"]
    connection.close()


async def test_a_wrong_password_is_named_as_the_cause(broker):
    with pytest.raises(BrokerError, match="Not authorized"):
        await Connection.open(broker_address(broker.address), Login("operator", "guess"))


async def test_a_broker_with_a_strangers_certificate_is_refused(broker, supervisor):
    (port,), folder = free_ports(1), supervisor.folder
    issue(new_authority("stranger"), "broker", hosts=["127.0.0.1"]).save(folder, "broker")
    new_authority("ours").save(folder, "ca")
    supervisor.stop("mosquitto")
    await broker.start(
        CLIENTS, [f"listener {port} 127.0.0.1", "certfile broker.crt", "keyfile broker.key"]
    )
    url, login = f"mqtts://127.0.0.1:{port}", Login("peer", broker.password("peer"))

    with pytest.raises(BrokerError, match="certificate verify failed"):
        await Connection.open(broker_address(url, ca_cert=folder / "ca.crt"), login)
    (await Connection.open(broker_address(url, skip_verify=True), login)).close()


async def test_a_paused_connection_reads_on_when_it_is_resumed_or_its_time_is_up(broker):
    connection, sender, heard = await connect(broker, "operator"), await connect(broker, "peer"), []
    connection.listen(lambda delivery: heard.append(delivery.payload))
    await connection.subscribe({"t": 0})
    resume = connection.pause(3600)
    connection.pause(0.01)
    await sender.publish("t", b"held")
    await sender.round_trip("unused")
    assert heard == []

    resume()
    await connection.round_trip("unused")
    assert heard == [b"held"]
    connection.close()
    sender.close()


async def test_a_dozing_connection_wakes_when_it_has_something_to_ask(broker, monkeypatch):
    monkeypatch.setattr("farshore.mqtt.connection._DOZE_SECONDS", 3600)
    connection, sender, heard = await connect(broker, "operator"), await connect(broker, "peer"), []
    connection.listen(lambda delivery: heard.append(delivery.payload))
    await connection.subscribe({"t": 0})
    connection.may_batch = lambda: True
    await sender.publish("t", b"first")
    await eventually(lambda: heard)
    for payload in (b"second", b"third"):
        await sender.publish("t", payload)
    assert heard == [b"first"]

    await connection.publish("other", b"")
    assert heard == [b"first", b"second", b"third"]
    connection.close()
    sender.close()


def test_a_reset_behind_unread_messages_ends_the_connection_under_uvloop():
    async def scenario(server):
        address = broker_address(f"tcp://127.0.0.1:{server.getsockname()[1]}")
        opening = asyncio.create_task(Connection.open(address, Login("operator", "")))
        peer, _ = await asyncio.to_thread(server.accept)
        await asyncio.to_thread(peer.recv, 1024)
        peer.sendall(b"\x20\x03\x00\x00\x00")  # CONNACK
        connection = await opening
        connection.listen(lambda delivery: None)
        peer.sendall(b"\x30\x05\x00\x01t\x00x" * 500)  # PUBLISH
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        peer.close()
        with pytest.raises(BrokerError, match="was lost"):
            await asyncio.wait_for(connection.keep_alive(), 5)

    with socket.create_server(("127.0.0.1", 0)) as server:
        uvloop.run(scenario(server))
