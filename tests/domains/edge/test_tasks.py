"""Tasks, on a real API server and broker, with the operator under its own RBAC."""

from collections import Counter

import pytest

from farshore.kube.errors import Invalid
from tests.support import guests
from tests.support.edge import PROPLET, TASK
from tests.support.upstream import needs_upstream, upstream_manifests
from tests.support.waiting import eventually


async def test_a_task_costs_two_writes(edge, proxy):
    await edge.start()
    await edge.agent()
    await edge.operator.until_idle()
    proxy.requests.clear()

    names = [f"task-{n}" for n in range(10)]
    for name in names:
        await edge.task(name)
    assert [(await edge.ended(name)).results for name in names] == ["42"] * 10
    await edge.operator.until_idle()

    paths = Counter(write.path for write in proxy.writes())
    assert paths == {TASK.path(edge.kube.namespace, name, "status"): 2 for name in names}


@needs_upstream
async def test_upstreams_sample_runs_on_an_agent(edge):
    await edge.start()
    await edge.agent()
    (sample,) = upstream_manifests("propeller/samples/propeller_v1_task.yaml")
    sample["spec"]["propletSelector"]["propletId"] = "agent-1"
    await edge.kube.create(TASK, "wasm-addition", spec=sample["spec"])

    status = await edge.ended("wasm-addition")
    assert (status.phase, status.results) == ("completed", "42")
    assert [(c.type, c.status, c.reason) for c in status.conditions] == [
        ("Scheduled", "True", "Scheduled"),
        ("Started", "True", "Running"),
        ("Completed", "True", "Completed"),
    ]


async def test_a_stock_proplet_gets_a_start_that_it_accepts(edge):
    await edge.start()
    await edge.proplet("barn", "device-1")
    device = await edge.stock("device-1", labels={"twin": "yes"})
    task = await edge.task(
        on="barn", inputs=[10, "32"], env={"A": "b"}, monitoringProfile={"enabled": True}
    )

    start = await device.until_start(task)
    assert start["name"] == "task"
    assert start["inputs"] == ["10", "32"]
    assert start["env"] == {"A": "b", "PROPLET_ID": "device-1", "TASK_ID": task.uid}
    assert start["monitoring_profile"] == start["monitoringProfile"]
    assert start["monitoring_profile"]["interval"] == 10

    await device.report(task.uid, {"loss": 0.5})
    status = await edge.ended()
    assert (status.results, status.assigned_proplet) == ({"loss": 0.5}, "device-1")


async def test_devices_take_turns(edge):
    await edge.start()
    devices = [await edge.stock(f"device-{n}") for n in (1, 2, 3)]
    for n in range(9):
        await edge.task(f"task-{n}")

    await eventually(lambda: sum(len(device.starts) for device in devices) == 9)
    assert [len(device.starts) for device in devices] == [3, 3, 3]


async def test_a_task_that_fits_nowhere_says_why_and_starts_when_a_device_appears(edge):
    await edge.start()
    await edge.stock("device-1")
    task = await edge.task(propletSelector={"matchCapabilities": ["gpu"]})
    waiting = await edge.kube.until_reason(TASK, "task", "Scheduled", "NoPropletMatches")
    assert waiting.status == "False"
    assert "gpu" in waiting.message

    device = await edge.stock("device-2", external={"capabilities": ["gpu"]})
    await device.until_start(task)


async def test_room_goes_to_the_highest_priority_also_after_a_restart(edge):
    await edge.start()
    device = await edge.stock(resources={"cpu": "1"})
    one_core = {"resourceRequirements": {"cpu": "1"}}
    first = await edge.task("first", **one_core)
    await device.until_start(first)
    waiting = {p: await edge.task(f"priority-{p}", priority=p, **one_core) for p in (10, 90, 50)}
    for task in waiting.values():
        await edge.kube.until_reason(TASK, task.name, "Scheduled", "PropletsBusy")
    edge.operator.kill()
    await edge.start()

    running = first
    for priority in (90, 50, 10):
        assert [t.name for t in await edge.kube.list(TASK) if t.status.phase == "running"] == [
            running.name
        ]
        await device.report(running.uid)
        running = waiting[priority]
        await device.until_start(running)


async def test_dependencies_gate_tasks_and_pass_their_results_on(edge):
    await edge.start()
    await edge.agent()
    await edge.task("second", dependsOn=["first"], inputs=["$(tasks.first.results)", "8"])
    await edge.task("handler", dependsOn=["second"], runIf="failure")
    await edge.kube.until_reason(TASK, "second", "Scheduled", "DependencyMissing")
    await edge.task("first")

    assert (await edge.ended("second")).results == "50"
    assert (await edge.ended("handler")).phase == "skipped"


async def test_tasks_that_wait_for_each_other_end(edge):
    await edge.start()
    await edge.task("a", dependsOn=["b"])
    await edge.task("b", dependsOn=["a"])

    errors = [(await edge.ended(name)).error or "" for name in "ab"]
    assert any("cycle: a -> b -> a" in error or "cycle: b -> a -> b" in error for error in errors)


async def test_deleting_a_running_task_stops_it_without_a_finalizer(edge):
    await edge.start()
    device = await edge.stock()
    task = await edge.task()
    await device.until_start(task)
    assert (await edge.kube.get(TASK, "task")).metadata.finalizers == ()

    await edge.kube.delete(TASK, "task")
    await device.until("stop", id=task.uid, proplet_id="device-1")


async def test_a_daemon_is_stopped_even_if_deleted_while_the_operator_is_down(edge):
    await edge.start()
    device = await edge.stock()
    task = await edge.task(daemon=True)
    await device.until_start(task)
    await device.report(task.uid, "")
    assert (await edge.ended()).phase == "completed"

    edge.operator.kill()
    await edge.kube.delete(TASK, "task")
    await edge.start()
    await device.until("stop", id=task.uid)
    await edge.kube.until_gone(TASK, "task")


async def test_an_attempt_that_a_device_mentions_and_nobody_wants_is_stopped(edge):
    await edge.start()
    wire = await edge.eavesdropper()
    await edge.agent()
    task = await edge.task(module=guests.SPIN)
    await wire.until("alive", attempts={"running": [task.uid]})

    edge.operator.kill()
    await edge.kube.delete(TASK, "task")
    await edge.start()
    await wire.until("results", task_id=task.uid, error="the task was stopped")


async def test_upstreams_finalizers_are_honoured(edge):
    await edge.start()
    await edge.stock()
    await edge.task()
    for kind, name, finalizer in (
        (TASK, "task", "task-finalizer"),
        (PROPLET, "device-1", "finalizer"),
    ):
        await edge.kube.patch(
            kind, name, {"metadata": {"finalizers": [f"{kind.group}/{finalizer}"]}}
        )
        await edge.kube.delete(kind, name)
        await edge.kube.until_gone(kind, name)


async def test_each_bad_task_fails_alone_and_names_its_cause(edge):
    await edge.start()
    await edge.agent("agent-1", "--time-limit=5s")  # It includes starting a worker.
    cases = {
        "base64": ({"file": "not base64!"}, "spec.file is not valid base64"),
        "binary": ({"module": b"\0asm\1\0\0\0junk"}, "does not compile"),
        "trap": ({"module": guests.TRAP}, "unreachable"),
        "export": ({"functionName": "nope"}, "no function named nope; it exports main"),
        "endless": ({"module": guests.SPIN}, "stopped after 5s"),
        "inputs": ({"inputs": ["1", "many"]}, "input 2 of main: 'many' is not an i32"),
        "profile": ({"monitoringProfile": {"interval": "soon"}}, "monitoringProfile.interval"),
    }
    for name, (fields, _) in cases.items():
        await edge.task(name, **fields)
    await edge.task("good")

    for name, (_, cause) in cases.items():
        status = await edge.ended(name)
        assert status.phase == "failed"
        assert cause in status.error
        assert [m for _, m in await eventually(lambda n=name: edge.kube.events(n))] == [
            status.error
        ]
    assert (await edge.ended("good")).results == "42"
    assert await edge.kube.events("good") == []


async def test_the_crd_refuses_a_task_without_a_module(kube):
    with pytest.raises(Invalid, match="a task needs a module"):
        await kube.create(TASK, "empty", spec={"name": "empty"})


async def test_without_a_broker_a_task_waits_and_says_so(kube, operator):
    await operator.start("--enable=edge")
    await kube.create(TASK, "task", spec={"name": "task", "file": guests.inline(guests.ADD)})
    waiting = await kube.until_reason(TASK, "task", "Scheduled", "MQTTNotConfigured")
    assert "--mqtt-address" in waiting.message
