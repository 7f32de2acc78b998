"""Large payloads through a real mosquitto, over links that are slow, limited or cut."""

import pytest

from tests.support import guests
from tests.support.edge import TASK
from tests.support.fleet import MB, MQTT_ONLY, Fleet, random_model
from tests.support.mqtt import CLIENTS, Line
from tests.support.waiting import eventually


@pytest.fixture
def fleet(edge):
    return Fleet(edge)


def connections(edge, client):
    return edge.supervisor.log("mosquitto").read_text().count(f" as {client} ")


@pytest.mark.sampled
@pytest.mark.parametrize(
    ("limit", "only_311"), [(1_000_000, False), (2**17, False), (2**17, True)], ids=str
)
async def test_nobody_is_thrown_off_a_broker_with_a_packet_limit(edge, fleet, limit, only_311):
    await edge.broker.start(CLIENTS, [f"max_packet_size {limit}", "max_inflight_messages 2"])
    async with Line(edge.broker, only_311=only_311) as line:
        flags = [f"--mqtt-address={line.address}", *["--mqtt-max-packet-size=128Ki"] * only_311]
        await edge.start_with_endpoint(*flags)
        await fleet.agent(MQTT_ONLY, *flags)
        await edge.stock()

        await fleet.submit(model := random_model(w=MB))
        module = guests.padded(guests.ADD, 800_000)
        await edge.task("ours", module, on="agent-1", inputs=["10", "32"])
        await edge.task("stock", module, on="device-1")
        await edge.task("stored", on="agent-1", imageUrl=await edge.upload(module))
        await edge.task("large", guests.MANY_ZEROS, on="agent-1")

        await fleet.check(1, model)
        assert [(await edge.ended(name)).results for name in ("ours", "stored")] == ["42", "42"]
        large = await edge.download((await edge.ended("large")).results_ref)
        assert large.strip() == b"0" * 200_000
        refused = await edge.ended("stock")
        assert refused.condition("Completed").reason == "MessageTooLarge"
        assert "device-1 cannot take its start in smaller pieces" in refused.error
        assert f"whose packets may have {limit}" in refused.error
        assert [connections(edge, name) for name in ("operator", "agent-1")] == [1, 1]


async def test_a_slow_upload_is_not_a_dead_device_and_holds_up_no_other_message(edge, fleet):
    await edge.start_with_endpoint("--last-seen-threshold=5s", "--task-deadline=15s")
    async with Line(edge.broker, bits_per_second=MB) as line:
        await fleet.agent(MQTT_ONLY, f"--mqtt-address={line.address}")
        await fleet.submit("none", hyperparams={"size": 5 * MB})
        await eventually(lambda: line.carried["up"] > MB)
        before = line.carried["up"]
        await edge.task("small", on="agent-1")
        assert (await edge.ended("small")).results == "42"
        assert line.carried["up"] - before < MB / 2

        name = "round-1-job-agent-1"
        task = await edge.kube.until(TASK, name, lambda each: each.status.transfer)
        assert task.status.transfer.direction == "Upload"
        assert set((await fleet.model())["w"].tolist()) == {1}
        assert line.carried["up"] < 1.05 * 5 * MB  # Heartbeats are in this.
        assert connections(edge, "agent-1") == 1


async def test_a_stop_overtakes_a_slow_download(edge, fleet):
    await edge.start_with_endpoint()
    async with Line(edge.broker, bits_per_second=2 * MB) as line:
        await fleet.agent(MQTT_ONLY, f"--mqtt-address={line.address}")
        await edge.task(imageUrl=await edge.upload(guests.padded(guests.ADD, 20 * MB)))
        await eventually(lambda: line.carried["down"] > MB / 2)
        before = line.carried["down"]
        await edge.kube.delete(TASK, "task")
        await eventually(lambda: "was stopped" in edge.supervisor.log("agent-1").read_text())
        assert line.carried["down"] - before < MB / 2


async def test_a_link_that_is_cut_again_and_again_gets_a_model_through(edge, fleet):
    await edge.start_with_endpoint()
    async with Line(edge.broker, cut_every=3 * MB) as line:
        await fleet.agent(MQTT_ONLY, f"--mqtt-address={line.address}")
        await fleet.submit(model := random_model(w=10 * MB))
        await fleet.check(1, model)
        assert line.cuts >= 6
        assert max(line.carried.values()) < 13 * MB


@pytest.mark.sampled
@pytest.mark.parametrize("direction", ["down", "up"])
@pytest.mark.parametrize("victim", ["operator", "mosquitto", "agent-1"])
async def test_a_kill_in_mid_transfer_loses_nothing_that_has_arrived(
    edge, fleet, victim, direction
):
    await edge.start_with_endpoint()
    async with Line(edge.broker) as line:
        await fleet.agent(MQTT_ONLY, f"--mqtt-address={line.address}")
        line.stall_at(direction, 10 * MB)
        await fleet.submit(model := random_model(w=16 * MB), rounds=2)
        await line.until_stalled(direction)

        edge.supervisor.process(victim).kill()
        edge.supervisor.stop(victim)
        line.stall_at(direction, float("inf"))
        match victim:
            case "operator":
                await edge.start()
            case "mosquitto":
                await edge.broker.start(CLIENTS)
            case _:
                fleet.launch(victim)
        await fleet.check(2, model)
        assert max(line.carried.values()) < (2 * 16 + 3) * MB


async def test_a_frozen_base_travels_and_is_stored_once(edge, fleet):
    await edge.start_with_endpoint()
    async with Line(edge.broker) as line:
        await fleet.agent(MQTT_ONLY, f"--mqtt-address={line.address}")
        model = random_model(frozen_a=4 * MB, adapter=4000, frozen_b=4 * MB)
        await fleet.submit(model, rounds=6, evaluate=True)
        await fleet.check(6, model)
        assert line.carried.total() < 1.05 * 8 * MB
    files = (edge.supervisor.folder / "payloads").rglob("sha256-*")
    assert sum(each.stat().st_size for each in files) < 1.05 * 8 * MB


async def test_an_update_under_int8_has_a_quarter_of_its_size(edge, fleet):
    await edge.start_with_endpoint()
    async with Line(edge.broker) as line:
        await fleet.agent(MQTT_ONLY, f"--mqtt-address={line.address}")
        await fleet.submit(model := random_model(w=8 * MB), rounds=3, compression="int8")
        assert abs((await fleet.model())["w"] - model["w"] - 3).max() < 1e-5
        assert line.carried["up"] < 0.26 * 3 * 8 * MB
        assert not (await fleet.status()).warnings
