"""Proplets, on a real API server and broker."""

from datetime import UTC, datetime, timedelta

from tests.support.edge import PROPLET
from tests.support.stock_proplet import StockProplet
from tests.support.waiting import eventually


def conditions(proplet):
    return [(each.type, each.status, each.reason) for each in proplet.status.conditions]


async def test_a_device_is_initializing_then_running_then_offline_then_running(edge):
    await edge.start("--last-seen-threshold=2s")
    await edge.proplet("barn", "device-1", resources={"cpu": 2, "memory": "1Gi", "npu": "1"})
    proplet = await edge.kube.until(PROPLET, "barn", conditions)
    assert proplet.status.phase == "Initializing"
    assert conditions(proplet) == [("Ready", "False", "PropletInitializing")]
    assert (await edge.kube.raw(PROPLET, "barn"))["status"]["availableResources"] == {
        "cpu": "2",
        "memory": "1Gi",
        "custom": {"npu": "1"},
    }

    device = edge.connect(StockProplet(edge.broker, "device-1"))
    await device.boot()
    proplet = await edge.kube.until_phase(PROPLET, "barn", "Running")
    assert conditions(proplet) == [
        ("Ready", "True", "PropletReady"),
        ("Connected", "True", "PropletOnline"),
    ]
    assert proplet.status.alive
    assert proplet.status.alive_history[-1] == proplet.status.last_seen
    assert (proplet.status.metadata.cpu_arch, proplet.status.metadata.tags) == (
        "aarch64",
        ("north",),
    )

    device.fall_silent()
    proplet = await edge.kube.until_phase(PROPLET, "barn", "Offline")
    assert conditions(proplet) == [
        ("Ready", "False", "PropletOffline"),
        ("Connected", "False", "PropletOffline"),
    ]
    assert not proplet.status.alive

    await device.boot()
    await edge.kube.until_phase(PROPLET, "barn", "Running")


async def test_heartbeats_cause_no_writes_until_last_seen_is_a_minute_old(edge, proxy):
    await edge.start()
    wire = await edge.eavesdropper()
    device = await edge.stock()
    await device.until_start(await edge.task())
    await edge.operator.until_idle()
    proxy.requests.clear()
    await wire.until("alive", len(wire.heard("alive")) + 15)
    assert proxy.writes() == []

    stale = (datetime.now(UTC) - timedelta(seconds=59)).replace(microsecond=0)
    await edge.kube.patch(PROPLET, "device-1", {"status": {"lastSeen": stale}}, "status")
    proplet = await edge.kube.until(PROPLET, "device-1", lambda p: p.status.last_seen > stale)
    await edge.operator.until_idle()
    assert len(proxy.writes()) == 1
    assert proplet.status.task_count == 1
    assert len(proplet.status.alive_history) > 2


async def test_a_restart_of_the_operator_writes_nothing(edge, proxy):
    await edge.start()
    wire = await edge.eavesdropper()
    await edge.agent()
    await edge.task()
    await edge.ended()
    edge.operator.kill()
    proxy.requests.clear()

    await edge.start()
    await wire.until("alive", len(wire.heard("alive")) + 3)
    await edge.operator.until_idle()
    assert proxy.writes() == []


async def test_a_last_will_means_offline_at_once(edge):
    await edge.start("--last-seen-threshold=1h")
    device = await edge.stock(will=True)
    await device.until_start(await edge.task())
    device.fall_silent()
    device.drop()

    await edge.kube.until_phase(PROPLET, "device-1", "Offline")
    cause = "The device device-1 disconnected from the broker"
    assert await eventually(lambda: edge.kube.events("device-1")) == [("PropletOffline", cause)]
    status = await edge.ended()
    assert (status.phase, status.error) == ("interrupted", cause)


async def test_an_agent_is_offline_at_once_whether_it_is_stopped_or_killed(edge):
    await edge.start("--last-seen-threshold=1h")
    await edge.agent("agent-1")
    await edge.agent("agent-2")
    edge.supervisor.process("agent-1").terminate()
    edge.supervisor.process("agent-2").kill()
    for name in ("agent-1", "agent-2"):
        await edge.kube.until_phase(PROPLET, name, "Offline")


async def test_a_device_that_died_while_the_operator_was_down_goes_offline(edge):
    await edge.start("--last-seen-threshold=2s")
    device = await edge.stock()
    edge.operator.kill()
    device.fall_silent()
    await edge.start()
    await edge.kube.until_phase(PROPLET, "device-1", "Offline")
