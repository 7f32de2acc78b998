"""Retries, schedules, clean-up, broadcasts and daemons, on a real API server and broker."""

import asyncio
import shutil
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psutil

from farshore.agent.journal import Journal
from tests.support import guests
from tests.support.edge import JOB, PROPLET, TASK, task_spec
from tests.support.mqtt import CLIENTS, launch_agent
from tests.support.upstream import needs_upstream, upstream_manifests
from tests.support.waiting import eventually


async def make_due(edge, name="task"):
    past = datetime.now(UTC) - timedelta(seconds=1)
    await edge.kube.patch(TASK, name, {"status": {"nextRun": past}}, "status")


async def test_a_task_whose_device_dies_is_tried_again_on_another(edge):
    await edge.start("--last-seen-threshold=2s")
    first = await edge.stock("device-1")
    task = await edge.task(restartPolicy="OnFailure")
    await edge.task("next", dependsOn=["task"])
    await first.until_start(task)
    second = await edge.stock("device-2")
    first.fall_silent()

    retry = await second.until_start()
    await first.report(task.uid, "too late")
    await second.report(retry["id"], "second try")
    status = await edge.ended()
    assert (status.results, status.attempt, status.retries) == ("second try", 2, 1)
    assert [reason for reason, _ in await edge.kube.events("task")] == ["PropletLost"]
    await edge.kube.until_phase(TASK, "next", "running")


async def test_a_tick_runs_once_across_a_restart(edge):
    await edge.start()
    device = await edge.stock()
    task = await edge.task(schedule="0 3 1 1 *", isRecurring=True, timezone="Asia/Tokyo")
    await edge.kube.until_reason(TASK, "task", "Scheduled", "WaitingForSchedule")
    tick = (await edge.kube.get(TASK, "task")).status.next_run
    assert (f"{tick:%m-%d %H:%M}", device.starts) == ("12-31 18:00", [])

    await make_due(edge)
    await device.report((await device.until_start(task))["id"], "first")
    assert (await edge.ended()).next_run == tick
    edge.operator.kill()
    await make_due(edge)
    await edge.start()
    await device.report((await device.until_start(count=2))["id"], "second")
    await edge.kube.until(TASK, "task", lambda task: task.status.results == "second")
    await edge.operator.until_idle()
    assert (await edge.ended()).last_run.results == "first"
    assert [start["id"] for start in device.starts] == [task.uid, f"{task.uid}-2"]


async def test_a_mistyped_zone_is_reported_and_a_corrected_one_recovers(edge):
    await edge.start()
    await edge.task(schedule="0 3 1 1 *", timezone="Europe/Pariss")
    assert "Europe/Pariss" in (await edge.ended()).error
    await edge.kube.patch(TASK, "task", {"spec": {"timezone": "Europe/Paris"}})
    await edge.kube.until_reason(TASK, "task", "Scheduled", "WaitingForSchedule")


async def test_finished_objects_are_deleted_but_not_while_they_are_needed(edge):
    await edge.start("--finished-ttl=1h")
    await edge.agent()
    await edge.task("waiter", dependsOn=["needed", "absent"])
    await edge.task("needed", ttlSecondsAfterFinished=0)
    await edge.task("kept")
    await edge.task("brief", ttlSecondsAfterFinished=1)
    await edge.job("job", [task_spec("a")], ttlSecondsAfterFinished=0)

    await edge.kube.until_gone(JOB, "job")
    await edge.kube.until_gone(TASK, "brief")
    await edge.kube.until_gone(TASK, "job-a")
    assert [task.name for task in await edge.kube.list(TASK)] == ["kept", "needed", "waiter"]


async def test_a_broadcast_has_a_result_per_selected_device_and_one_verdict(edge):
    await edge.start()
    devices = [await edge.stock(f"device-{n}", labels={"zone": "a"}) for n in (1, 2, 3)]
    outsider = await edge.stock("device-4")
    selector = {"matchLabels": {"zone": "a"}}
    await edge.task(broadcast=True, propletSelector=selector, monitoringProfile={"enabled": True})
    starts = [await device.until_start() for device in devices]
    assert {start["name"] for start in starts} == {"task"}

    await devices[0].report(starts[0]["id"], error="no sensor")
    await devices[1].report(starts[1]["id"], "21")
    await edge.kube.until(TASK, "task", lambda task: task.status.devices[1].phase)
    assert (await edge.kube.get(TASK, "task")).status.phase == "running"
    await devices[2].report(starts[2]["id"], "22")

    status = await edge.ended()
    assert (status.phase, status.error) == ("failed", "1 of 3 Proplets did not complete: device-1")
    assert status.results == {"device-2": "21", "device-3": "22"}
    assert [(each.phase, each.error) for each in status.devices] == [
        ("failed", "no sensor"),
        ("completed", None),
        ("completed", None),
    ]
    assert outsider.starts == []


async def test_a_daemon_that_ends_is_relaunched_if_its_policy_says_so(edge):
    await edge.start("--last-seen-threshold=3s")
    await edge.agent()
    await edge.task("once", guests.TRAP, daemon=True)
    await edge.task("always", guests.NAP, inputs=[100], daemon=True, restartPolicy="Always")

    once = await edge.kube.until_phase(TASK, "once", "interrupted")
    assert once.status.error.startswith("The daemon no longer runs on agent-1: the guest trapped")
    await edge.kube.until(TASK, "always", lambda task: task.status.attempt >= 2)


async def test_cancelling_a_broadcast_daemon_stops_it_on_its_devices(edge):
    await edge.start()
    device = await edge.stock()
    await edge.task(broadcast=True, daemon=True)
    start = await device.until_start()
    await device.report(start["id"], "")
    await edge.ended()
    await edge.kube.patch(
        TASK, "task", {"metadata": {"annotations": {"farshore/cancel": "enough"}}}
    )
    await device.until("stop", id=start["id"])
    await edge.kube.until_phase(TASK, "task", "interrupted")


async def test_a_dependency_outlives_its_time_while_a_retry_may_need_it(edge):
    await edge.start()
    device = await edge.stock()
    await edge.task(
        dependsOn=["source"], inputs=["$(tasks.source.results)"], restartPolicy="OnFailure"
    )
    await edge.task("source", ttlSecondsAfterFinished=0)
    await device.report((await device.until_start())["id"], "7")
    first = await device.until_start(count=2)
    await edge.kube.patch(TASK, "source", {"metadata": {"labels": {"look": "again"}}})
    await edge.operator.until_idle()
    await device.report(first["id"], error="boom")
    assert (await device.until_start(count=3))["inputs"] == ["7"]


@needs_upstream
async def test_upstreams_samples_with_a_module_run_to_the_right_result(edge):
    await edge.start()
    await edge.agent()
    for name in ("external-proplet", "k8s-proplet"):
        await edge.proplet(name, "agent-1")
        await edge.kube.until_phase(PROPLET, name, "Running")
    samples = upstream_manifests("propeller/samples/propeller_v1_task*.yaml")
    for sample in samples:
        if "file" in sample["spec"]:
            await edge.kube.create(TASK, sample["metadata"]["name"], spec=sample["spec"])
    await edge.kube.until_reason(TASK, "recurring-task", "Scheduled", "WaitingForSchedule")
    await make_due(edge, "recurring-task")

    expected = {
        "wasm-addition": "42",
        "broadcast-task": dict.fromkeys(["agent-1", "external-proplet", "k8s-proplet"], "42"),
        "dag-task-a": "42",
        "dag-task-b": "20",
        "monitored-task": "42",
        "recurring-task": "30",
    }
    assert {name: (await edge.ended(name)).results for name in expected} == expected


async def kill_in_mid_task(supervisor, name):
    """An agent may be idle between tasks, so freeze it and read its journal before the kill."""
    process = supervisor.process(name)
    (folder,) = supervisor.folder.glob(f"state/farshore/agents/*{name}")
    copy = supervisor.folder / "journal"  # The agent holds a lock on the original.

    async def is_frozen_in_a_task():
        process.suspend()
        await eventually(lambda: process.status() == psutil.STATUS_STOPPED)
        shutil.rmtree(copy, ignore_errors=True)
        with closing(Journal(shutil.copytree(folder, copy))) as journal:
            if journal.at("accepted"):
                return True
        process.resume()
        return False

    await eventually(is_frozen_in_a_task)
    process.kill()
    supervisor.stop(name)


async def test_200_tasks_each_end_with_one_result_while_everything_is_killed(edge):
    await edge.start()
    wire = await edge.eavesdropper()
    await edge.agents(3)
    spec = {"module": guests.NAP, "inputs": [300], "restartPolicy": "OnFailure"}
    await asyncio.gather(*(edge.task(f"task-{n}", **spec) for n in range(200)))

    async def until_completed(least):
        def enough(tasks):
            return sum(task.status.phase == "completed" for task in tasks) >= least

        return await eventually(lambda: edge.kube.list(TASK), enough, pause=0.3)

    await until_completed(10)
    await asyncio.to_thread(edge.supervisor.stop, "mosquitto")
    await edge.broker.start(CLIENTS)
    await until_completed(50)
    await kill_in_mid_task(edge.supervisor, "agent-2")
    launch_agent(edge.supervisor, edge.broker, "agent-2")
    await until_completed(90)
    edge.operator.kill()
    await edge.start()

    tasks = await until_completed(200)
    assert any(task.status.retries for task in tasks)
    assert len({task.status.results for task in tasks}) == 200
    for task in tasks:
        # Each run returns a random number. The eavesdropper too was cut off for a moment.
        sent = {each["results"] for each in wire.heard("results", task_id=task.attempt_id())}
        assert sent <= {task.status.results}
