"""Every attempt runs once and ends once, whatever is lost, repeated or restarted on the way."""

import asyncio

import pytest

from farshore.domains.edge.plans.stock import Device, sends_nameless_results
from farshore.host.certificates import issue, new_authority
from farshore.host.processes import free_ports
from farshore.mqtt.messages import DeviceInfo
from tests.support import guests
from tests.support.edge import PROPLET, TASK
from tests.support.mqtt import CLIENTS, Line, launch_agent
from tests.support.proxy import after, lose_reply, refuse, stay_silent
from tests.support.waiting import eventually

IMPATIENT = "--last-seen-threshold=2s"
DROPPED = 'farshore_edge_messages_dropped_total{{reason="{}"}}'.format


def stores(phase):
    return lambda request: request.is_write and f'"phase":"{phase}"'.encode() in request.body


@pytest.mark.parametrize("only_311", [False, True], ids=["mqtt-5", "mqtt-3.1.1"])
async def test_results_sent_while_the_operator_is_down_are_stored_and_not_run_again(edge, only_311):
    async with Line(edge.broker, only_311=only_311) as line:
        await edge.start(f"--mqtt-address={line.address}", "--task-deadline=0")
        device = await edge.stock()
        # More than the 20 that mosquitto lets a 3.1.1 client hold unacknowledged.
        tasks = [await edge.task(f"task-{n}") for n in range(50)]
        await device.until_start(count=50)
        edge.operator.kill()
        for task in tasks:
            await device.report(task.uid, task.name)
        # Every deadline has passed by now, yet each result came in time.
        await edge.start("--task-deadline=1ms")

        assert [(await edge.ended(task.name)).results for task in tasks] == [t.name for t in tasks]
        assert len(device.starts) == 50
        assert line.versions[-1] == (4 if only_311 else 5)


async def test_a_result_is_not_acknowledged_before_it_is_stored(edge, proxy):
    await edge.start()
    device = await edge.stock()
    task = await edge.task()
    await device.until_start(task)
    proxy.spoil(stores("completed"), stay_silent)
    await device.report(task.uid)
    await eventually(lambda: any(map(stores("completed"), proxy.requests)))

    edge.operator.kill()
    await edge.start()
    assert (await edge.ended()).results == "42"
    assert len(device.starts) == 1


async def test_killing_the_operator_while_results_arrive_loses_none(edge, proxy):
    await edge.start()
    wire = await edge.eavesdropper()
    for name in ("agent-1", "agent-2"):
        await edge.agent(name)
    tasks = [await edge.task(f"task-{n}", guests.NAP, inputs=[400]) for n in range(60)]

    for _ in range(3):
        proxy.requests.clear()
        await eventually(lambda: any(map(stores("completed"), proxy.requests)))
        edge.operator.kill()
        if all(task.status.phase.ended for task in await edge.kube.list(TASK)):
            break
        edge.operator.launch()

    for task in tasks:
        status = await edge.ended(task.name)
        # Each run returns a random number, so one distinct result means one run.
        sent = {result["results"] for result in wire.heard("results", task_id=task.uid)}
        assert (status.phase, status.attempt, {status.results}) == ("completed", 1, sent)


async def test_an_agent_resends_a_result_that_the_broker_lost(edge):
    await edge.start()
    wire = await edge.eavesdropper()
    await edge.agent()
    task = await edge.task(module=guests.NAP, inputs=[1000])
    await wire.until("alive", attempts={"running": [task.uid]})
    edge.operator.kill()
    first = await wire.until("results", task_id=task.uid)

    edge.supervisor.stop("mosquitto")
    (edge.supervisor.folder / "mosquitto.db").unlink()
    await edge.broker.start(CLIENTS)
    beats = len(wire.heard("alive"))
    await wire.until("alive", beats + 3)  # The agent is back, and its resend has gone to nobody.
    await edge.start()
    assert (await edge.ended()).results == first["results"]
    await wire.until("receipt", id=task.uid)


async def test_a_start_that_never_reached_our_agent_is_sent_again(edge):
    await edge.start("--last-seen-threshold=6s")
    await edge.proplet("agent-1")
    wire = await edge.eavesdropper()
    async with Line(edge.broker) as line:
        launch_agent(edge.supervisor, edge.broker, "agent-1", f"--mqtt-address={line.address}")
        await edge.kube.until_phase(PROPLET, "agent-1", "Running")
        line.dead = True
        task = await edge.task()
        await wire.until("start", id=task.uid)
        line.cut()
        line.dead = False
        assert (await edge.ended()).results == "42"
    assert len(wire.heard("start", id=task.uid)) == 2


async def test_nothing_is_sent_before_the_assignment_is_stored(edge, proxy):
    await edge.start()
    devices = [await edge.stock(name) for name in ("device-1", "device-2")]
    edit = after(lambda: edge.kube.patch(TASK, "task", {"metadata": {"labels": {"by": "user"}}}))
    proxy.spoil(stores("running"), edit)
    await edge.task()

    task = await edge.kube.until_phase(TASK, "task", "running")
    await devices[0].until("start", id=task.uid)
    await edge.operator.until_idle()
    assert len(proxy.writes("/tasks/")) == 2  # The first met a conflict.
    assert [s["proplet_id"] for s in devices[0].heard("start")] == [task.status.assigned_proplet]
    assert task.metadata.labels == {"by": "user"}


async def test_an_assignment_whose_reply_was_lost_is_still_sent_once(edge, proxy):
    await edge.start()
    device = await edge.stock()
    proxy.spoil(stores("running"), lose_reply)
    task = await edge.task()

    await device.until_start(task)
    await device.report(task.uid)
    assert (await edge.ended()).attempt == 1
    assert len(device.starts) == 1


async def test_only_the_assigned_device_and_the_current_attempt_can_end_a_task(edge):
    await edge.start()
    device, other = await edge.stock("device-1"), await edge.stock("device-2")
    task = await edge.task(on="device-1")
    await device.until_start(task)
    await other.report(task.uid, "forged")
    await edge.operator.until_metric(DROPPED("wrong_device"), 1)
    await device.report(task.uid, "first run")
    assert (await edge.ended()).results == "first run"

    await edge.kube.patch(TASK, "task", {"status": {"phase": "pending"}}, "status")
    second = await device.until_start(count=2)
    assert second["id"] == f"{task.uid}-2"
    await device.report(task.uid, "first run, late")
    await device.report(second["id"], "second")
    assert (await edge.ended()).results == "second"


async def test_an_esp32_which_names_no_sender_answers_only_for_itself(edge):
    async def answer(task):  # As an ESP32 writes it: no sender, and no error.
        await esp32.publish("control/proplet/results", {"task_id": task.uid, "results": "ESP32"})

    await edge.start()
    rust = await edge.stock("device-1")
    esp32 = await edge.stock("device-2", external={"deviceType": "esp32-s3"})
    others, own = await edge.task("others", on="device-1"), await edge.task("own", on="device-2")
    await rust.until_start(others)
    await esp32.until_start(own)

    await answer(others)
    await answer(own)
    assert (await edge.ended("own")).results == "ESP32"
    await rust.report(others.uid, "Rust")
    assert (await edge.ended("others")).results == "Rust"


def test_a_device_that_has_said_nothing_is_an_esp32_only_if_no_other_could_be():
    silent, rust = Device(None), Device(DeviceInfo(os="linux"))
    assert sends_nameless_results(silent, [rust])
    assert sends_nameless_results(Device(DeviceInfo(os="Zephyr")), [silent])
    assert not sends_nameless_results(silent, [rust, silent])
    assert not sends_nameless_results(rust, [])


async def test_junk_is_dropped_and_counted_and_blocks_nothing(edge):
    async with Line(edge.broker, only_311=True) as line:
        await edge.start(f"--mqtt-address={line.address}")
        device = await edge.stock()
        task = await edge.task()
        await device.until_start(task)
        junk = [b"", b"{", b"\xff\xfe", b"[]", b"null", b'{"task_id":7}', b"[" * 100_000] * 4
        for topic in ("results", "alive", "create", "task_metrics"):
            for payload in junk:
                device.send(f"control/proplet/{topic}", payload)
        await device.report(task.uid)

        assert (await edge.ended()).results == "42"
        await edge.operator.until_metric(DROPPED("junk"), 4 * len(junk))


async def test_a_result_that_cannot_be_stored_fails_its_task_alone(edge, proxy):
    await edge.start()
    device = await edge.stock()
    tasks = {name: await edge.task(name) for name in ("bulky", "refused", "large", "good")}
    await device.until_start(count=4)
    no_thanks, completes = refuse(422, "no thanks"), stores("completed")
    proxy.spoil(lambda request: b"too much" in request.body, no_thanks, times=None)
    proxy.spoil(lambda request: "/refused/" in request.path and completes(request), no_thanks, None)
    await device.report(tasks["bulky"].uid, "too much")
    await device.report(tasks["refused"].uid)
    assert (await edge.ended("bulky")).results_ref
    assert (await edge.ended("refused")).error == "The result could not be stored: no thanks"

    mend = edge.break_store()
    await device.report(tasks["large"].uid, "x" * 2**21)
    await device.report(tasks["good"].uid, "fine")
    await edge.kube.until_reason(TASK, "large", "Blocked", "StoreUnavailable")
    assert (await edge.ended("good")).results == "fine"
    mend()
    large = await edge.ended("large")
    assert (large.phase, large.condition("Blocked")) == ("completed", None)


async def test_an_api_outage_fails_no_task(edge, proxy):
    await edge.start()
    device = await edge.stock()
    task = await edge.task()
    await device.until_start(task)
    proxy.spoil(stores("completed"), refuse(500), times=5)
    await device.report(task.uid)
    assert (await edge.ended()).results == "42"


async def test_a_silent_device_interrupts_its_tasks(edge):
    await edge.start(IMPATIENT)
    device = await edge.stock()
    task = await edge.task()
    await device.until_start(task)
    device.fall_silent()

    status = await edge.ended()
    assert status.phase == "interrupted"
    assert status.error == "The device device-1 sent no heartbeat for 2s"
    await device.until("stop", id=task.uid)


async def test_a_restarted_stock_proplet_interrupts_its_tasks(edge):
    await edge.start("--last-seen-threshold=4s")
    device = await edge.stock()
    await device.until_start(await edge.task())
    await edge.operator.until_idle()
    await device.boot()

    status = await edge.ended()
    assert (status.phase, status.error) == ("interrupted", "The device device-1 restarted")


async def test_a_restarted_agent_reports_what_it_was_running(edge):
    await edge.start()
    wire = await edge.eavesdropper()
    await edge.agent()
    task = await edge.task(module=guests.SPIN)
    await wire.until("alive", attempts={"running": [task.uid]})
    edge.supervisor.stop("agent-1")
    launch_agent(edge.supervisor, edge.broker, "agent-1")

    await wire.until("results", task_id=task.uid, interrupted=True)
    assert (await edge.ended()).phase == "interrupted"


async def test_a_start_that_is_silently_dropped_ends_at_the_deadline(edge):
    await edge.start("--task-deadline=1s")
    device = await edge.stock()
    await edge.task("default")
    own = await edge.task("own", activeDeadlineSeconds=2)

    default = await edge.ended("default")
    assert default.phase == "interrupted"
    assert "--task-deadline" in default.error
    assert (await edge.ended("own")).condition("Completed").reason == "DeadlineExceeded"
    await device.until("stop", id=own.uid)


async def test_silence_does_not_count_while_our_own_line_is_dead(edge):
    async with Line(edge.broker) as line:
        await edge.start(f"--mqtt-address={line.address}", IMPATIENT, "--mqtt-timeout=2s")
        device = await edge.stock()
        task = await edge.task()
        await device.until_start(task)
        await edge.operator.until_idle()

        line.dead = True  # Nothing is closed, so only a missing answer can tell the operator.
        connected = "farshore_edge_broker_connected"
        await eventually(lambda: edge.operator.metric(connected), lambda value: value == 0)
        await edge.task("later")
        await edge.kube.until_reason(TASK, "later", "Scheduled", "BrokerUnavailable")
        await device.report(task.uid)
        line.dead = False

        assert (await edge.ended()).results == "42"
        await edge.kube.until_phase(TASK, "later", "running")
    assert await edge.kube.events("device-1") == []


async def test_a_broker_restart_interrupts_nothing(edge):
    await edge.start()
    wire = await edge.eavesdropper()
    await edge.agent()
    task = await edge.task(module=guests.NAP, inputs=[2000])
    await wire.until("alive", attempts={"running": [task.uid]})
    await asyncio.to_thread(edge.supervisor.stop, "mosquitto")
    await edge.broker.start(CLIENTS)
    assert (await edge.ended()).phase == "completed"


async def test_operator_and_agent_speak_mutual_tls(edge):
    folder, (port,) = edge.supervisor.folder, free_ports(1)
    authority = new_authority("test")
    authority.save(folder, "ca")
    issue(authority, "broker", hosts=["127.0.0.1"]).save(folder, "broker")
    issue(authority, "client").save(folder, "client")
    edge.supervisor.stop("mosquitto")
    files = ["cafile ca.crt", "certfile broker.crt", "keyfile broker.key"]
    await edge.broker.start(
        CLIENTS, [f"listener {port} 127.0.0.1", *files, "require_certificate true"]
    )
    flags = [
        f"--mqtt-address=mqtts://127.0.0.1:{port}",
        "--mqtt-tls-ca-cert=ca.crt",
        "--mqtt-tls-client-cert=client.crt",
        "--mqtt-tls-client-key=client.key",
    ]
    await edge.start(*flags)
    await edge.agent("agent-1", *flags)

    # Many TLS records each way.
    await edge.task(module=guests.PRINT_ENV, env={"LONG": "x" * 100_000})
    assert f"LONG={'x' * 100_000}\0" in (await edge.ended()).results
