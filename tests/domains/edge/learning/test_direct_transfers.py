"""Payloads that go around the broker: through the payload endpoint, or to and from S3."""

import asyncio
import re
from contextlib import asynccontextmanager

import aiohttp
import pytest

from farshore.core.content import digest_of
from farshore.host.certificates import issue, new_authority
from farshore.host.processes import free_ports
from farshore.ml import tensors
from farshore.mqtt.broker import broker_address
from farshore.mqtt.connection import Connection, Login
from farshore.mqtt.frames import Offer, Open, Refusal, pack, unpack
from tests.support import guests
from tests.support.command import farshore
from tests.support.edge import PROPLET, TASK
from tests.support.fleet import MB, Fleet, random_model
from tests.support.mqtt import PREFIX, Line, Peer
from tests.support.relay import Relay
from tests.support.s3 import start_s3
from tests.support.waiting import eventually


@pytest.fixture
def fleet(edge):
    return Fleet(edge)


@asynccontextmanager
async def behind_relays(fleet, monkeypatch, *flags, **faults):
    """Start an operator and an agent. Only the agent reaches the endpoint through the relay."""
    edge, (port,) = fleet.edge, free_ports(1)
    monkeypatch.setenv("FARSHORE_PAYLOAD_URL", f"http://127.0.0.1:{port}")
    # At the speed of loopback, megabytes would count as carried while they lie in socket buffers.
    async with Line(edge.broker) as line, Relay(port, bits_per_second=80 * MB, **faults) as web:
        address, url = f"127.0.0.1:{port}", f"http://127.0.0.1:{web.port}"
        await edge.start(f"--payload-bind-address={address}", f"--payload-url={url}", *flags)
        await fleet.agent(f"--mqtt-address={line.address}")
        yield line, web


async def test_a_direct_transfer_resumes_after_each_cut(fleet, monkeypatch):
    async with behind_relays(fleet, monkeypatch, cut_every=3 * MB) as (line, web):
        await fleet.submit(model := random_model(w=10 * MB))
        await fleet.check(1, model)
        assert web.cuts >= 6
        assert max(web.carried.values()) < 13 * MB
        assert line.carried.total() < MB / 5


async def test_a_device_that_loses_the_endpoint_goes_on_over_mqtt(fleet, monkeypatch):
    async with behind_relays(fleet, monkeypatch) as (line, web):
        web.stall_at("down", 6 * MB)
        await fleet.submit(model := random_model(w=10 * MB))
        await web.until_stalled("down")
        await web.__aexit__()
        await fleet.check(1, model)
        assert line.carried["down"] < 6 * MB
        assert line.carried["up"] > 10 * MB


@pytest.mark.sampled
@pytest.mark.parametrize("direction", ["down", "up"])
@pytest.mark.parametrize("victim", ["operator", "agent-1"])
async def test_a_kill_in_mid_transfer_loses_nothing_that_has_arrived(
    edge, fleet, monkeypatch, victim, direction
):
    async with behind_relays(fleet, monkeypatch) as (line, web):
        web.stall_at(direction, 10 * MB)
        await fleet.submit(model := random_model(w=16 * MB))
        await web.until_stalled(direction)
        edge.supervisor.process(victim).kill()
        edge.supervisor.stop(victim)
        web.stall_at(direction, float("inf"))
        web.cut()
        await edge.start() if victim == "operator" else fleet.launch(victim)
        await fleet.check(1, model)
        assert max((web.carried + line.carried).values()) < (16 + 4) * MB


async def test_adapters_between_frozen_tensors_cost_no_request_each(fleet, monkeypatch):
    async with behind_relays(fleet, monkeypatch) as (line, web):
        pairs = [(f"frozen{number}", f"adapter{number}") for number in range(300)]
        model = random_model(**{k: v for a, b in pairs for k, v in ((a, 16_000), (b, 80))})
        await fleet.submit(model, rounds=3)
        await fleet.check(3, model)
        assert web.carried["down"] < len(tensors.to_bytes(model)) + 2000
        assert line.carried["down"] < MB / 2


async def test_commands_that_save_one_model_at_once_each_get_it_whole(edge, cli, tmp_path):
    await edge.start_with_endpoint()
    ref = await edge.upload(content := tensors.to_bytes(random_model(w=30 * MB)))
    env = cli.env | {"XDG_CACHE_HOME": tmp_path / "cache"}
    paths = [tmp_path / name for name in ("a", "b", "c", "nowhere/d")]
    gets = (farshore("model", "get", ref, "-o", path, *cli.flags, **env) for path in paths)
    *saved, refused = await asyncio.gather(*gets)
    assert [each.code for each in saved] == [0, 0, 0]
    assert {digest_of(path.read_bytes()) for path in paths[:3]} == {digest_of(content)}
    assert "a folder that exists" in refused.err
    assert "Downloading" not in refused.err


async def test_devices_use_s3_by_presigned_addresses(edge, fleet, monkeypatch):
    variables = await start_s3(edge.supervisor)
    edge.operator.env |= variables
    async with behind_relays(fleet, monkeypatch, "--payload-store=s3://models/a") as (line, web):
        model = random_model(frozen=3 * MB, w=20 * MB)
        await fleet.submit(model, rounds=2, aggregator={"algorithm": "median"})
        await fleet.check(2, model)
        assert web.carried.total() + line.carried.total() < MB / 5
    logs = edge.operator.log + edge.supervisor.log("agent-1").read_text()
    assert "X-Amz" not in logs


async def test_the_endpoint_serves_tls_to_devices_and_to_commands(edge, fleet):
    folder = edge.supervisor.folder
    issue(new_authority("private"), "payloads", hosts=["127.0.0.1"]).save(folder, "tls")
    await edge.start_with_endpoint(f"--payload-cert-path={folder}")
    async with Line(edge.broker) as line:
        await fleet.agent(f"--mqtt-address={line.address}")
        await fleet.submit(model := random_model(w=2 * MB))
        await fleet.check(1, model)
        assert line.carried.total() < MB / 5
    with pytest.raises(aiohttp.ClientError):
        await aiohttp.request("GET", f"http://{edge.endpoint}/payloads").__aenter__()


class Device:
    """A device of our protocol that asks for whatever it is told to."""

    async def start(self, edge, name):
        self._name, self.frames = name, []
        await edge.proplet(name)
        self.peer = await edge.connect(Peer(edge.broker, name, [f"devices/{name}/in/#"])).ready()
        hello = {"proplet_id": name, "status": "alive", "own_topics": True, "transfer": 1}
        await self.peer.publish("control/proplet/alive", hello)
        await edge.kube.until_phase(PROPLET, name, "Running")
        login = Login(name, edge.broker.password(name), client_id=f"{name}-frames")
        self.connection = await Connection.open(broker_address(edge.broker.address), login)
        self.connection.listen(lambda delivery: self.frames.append(unpack(delivery.payload)))
        await self.connection.subscribe({f"{PREFIX}devices/{name}/in/transfer/operator": 0})
        return self

    async def send(self, frame):
        topic = f"{PREFIX}devices/{self._name}/out/transfer/device"
        await self.connection.publish(topic, pack(frame))

    async def ask(self, frame):
        await self.send(frame)
        await eventually(lambda: self.frames)
        return self.frames.pop()


async def test_a_grant_covers_one_payload_of_one_attempt_while_that_runs(edge):
    await edge.start_with_endpoint()
    mine, theirs = (guests.padded(guests.ADD, size) for size in (600_000, 700_000))
    one, other = [await Device().start(edge, name) for name in ("device-1", "device-2")]
    await edge.task("mine", on="device-1", imageUrl=await edge.upload(mine))
    await edge.task("theirs", on="device-2", imageUrl=await edge.upload(theirs))
    attempt, foreign = [(await each.peer.until("start"))["id"] for each in (one, other)]

    async def status(url, method="GET", data=None):
        async with aiohttp.request(method, url, data=data) as response:
            return response.status

    assert isinstance(await one.ask(Open(attempt, digest_of(theirs), 1, False)), Refusal)
    await one.send(Open(foreign, digest_of(theirs), 1, False))
    offer = await one.ask(Open(attempt, digest_of(mine), len(mine), False))
    assert (type(offer), offer.attempt, one.frames, other.frames) == (Offer, attempt, [], [])
    assert await status(offer.url) == 200
    for url in (
        offer.url.replace(digest_of(mine), digest_of(theirs)),
        offer.url.replace(attempt, foreign),
        re.sub(r"/\d{10}/", "/9999999999/", offer.url),
    ):
        assert await status(url) == 403
    assert await status(offer.url, "PUT", mine) == 403

    output = await one.ask(Open(attempt, digest_of(b"result"), 6, True))
    assert await status(output.url) == 403
    assert await status(output.url, "PUT", b"longer result") == 413
    assert await status(output.url, "PUT", b"forged") == 400
    assert await status(output.url, "PUT", b"result") == 204

    await edge.kube.delete(TASK, "mine")
    await eventually(lambda: status(offer.url), lambda code: code == 403)
    one.connection.close()
    other.connection.close()
