"""Revoked devices and changed keys, on a broker that is the user's own."""

from datetime import UTC, datetime

from farshore.domains.edge.api.proplet import KEY_ROTATED
from tests.support.command import farshore
from tests.support.edge import PROPLET, TASK
from tests.support.waiting import eventually


async def test_the_operator_ignores_a_revoked_device_and_says_what_remains(edge, local):
    async def device_command(*arguments):
        return await farshore(
            "device",
            *arguments,
            "-n",
            edge.kube.namespace,
            "--kubeconfig",
            local.control_plane.kubeconfig,
        )

    await edge.start()
    device = await edge.stock()
    task = await edge.task(restartPolicy="OnInterruption")
    await device.until_start(task)
    done = await device_command("revoke", "device-1")
    assert (done.code, "delete the login device-1" in done.err) == (0, True)
    await edge.kube.until_reason(PROPLET, "device-1", "Ready", "PropletRevoked")
    waiting = await edge.kube.until_reason(TASK, "task", "Scheduled", "PropletOffline")
    assert (await edge.kube.get(TASK, "task")).status.error == "The device device-1 is revoked"
    assert waiting.message == "No matching Proplet is Running"

    edge.operator.kill()
    await edge.start()
    await device.report(task.uid)
    await edge.operator.until_metric('farshore_edge_messages_dropped_total{reason="wrong_device', 3)
    assert (await edge.kube.get(PROPLET, "device-1")).status.phase == "Offline"
    assert "new password on your own broker" in (await device_command("add", "device-1")).err
    assert "is revoked" in (await device_command("rotate", "device-1")).err

    await edge.kube.patch(PROPLET, "device-1", {"spec": {"revoked": None}})
    await device.report((await device.until_start(count=2))["id"], "7")
    assert (await edge.ended()).results == "7"


async def test_a_device_whose_key_was_changed_keeps_its_task_while_it_is_away(edge):
    await edge.start("--last-seen-threshold=2s")
    kept, lost = [await edge.stock(name) for name in ("device-1", "device-2")]
    tasks = [await edge.task(each.name, on=each.name) for each in (kept, lost)]
    await eventually(lambda: kept.starts and lost.starts)
    rotated = {"annotations": {KEY_ROTATED: datetime.now(UTC).isoformat()}}
    await edge.kube.patch(PROPLET, "device-1", {"metadata": rotated})
    kept.fall_silent()
    await edge.kube.until_phase(PROPLET, "device-1", "Offline")
    lost.fall_silent()
    assert (await edge.ended("device-2")).phase == "interrupted"
    await kept.report(tasks[0].uid)
    assert (await edge.ended("device-1")).results == "42"
