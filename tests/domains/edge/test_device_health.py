"""Real agents that restart, cannot write their journal, or share a name; and one that flaps."""

import asyncio

import psutil

from tests.support import guests
from tests.support.edge import PROPLET, TASK
from tests.support.mqtt import launch_agent
from tests.support.waiting import eventually


async def until_problem(edge, text):
    proplet = await edge.kube.until(PROPLET, "agent-1", lambda p: text in (p.status.problem or ""))
    assert proplet.status.condition("Ready").reason == "PropletUnhealthy"


async def test_after_a_restart_the_tasks_that_never_began_are_run(edge):
    await edge.start()
    await edge.agent("agent-1", "--workers=1")
    await edge.task("busy", guests.SPIN)
    log = edge.supervisor.log("agent-1")
    await eventually(lambda: "task started" in log.read_text())
    names = [f"task-{number}" for number in range(20)]
    await asyncio.gather(*map(edge.task, names))
    await eventually(lambda: log.read_text().count("task started") == 21)
    await edge.task("after", on="nowhere")  # By now, the agent has queued the last one.

    edge.operator.process.suspend()  # So that the restart counts as quick on any machine.
    edge.supervisor.process("agent-1").kill()
    edge.supervisor.stop("agent-1")
    launch_agent(edge.supervisor, edge.broker, "agent-1")
    await eventually(lambda: log.read_text().count("info connected") == 2)
    edge.operator.process.resume()
    ended = [await edge.ended(name) for name in names]
    assert {(each.results, each.attempt) for each in ended} == {("42", 1)}
    assert (await edge.ended("busy")).phase == "interrupted"


async def test_a_device_that_cannot_write_says_so_takes_no_work_and_recovers(edge):
    await edge.start()
    await edge.agent()
    agent, unlimited = edge.supervisor.process("agent-1"), psutil.RLIM_INFINITY
    agent.rlimit(psutil.RLIMIT_FSIZE, (0, unlimited))
    await edge.task("first", restartPolicy="OnInterruption")
    await until_problem(edge, "journal.sqlite cannot be written")
    await edge.task("second")
    await edge.kube.until_reason(TASK, "second", "Scheduled", "PropletUnhealthy")

    agent.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
    assert [(await edge.ended(name)).results for name in ("first", "second")] == ["42", "42"]


async def test_a_damaged_journal_is_named_and_replaced(edge):
    await edge.start()
    await edge.agent()
    edge.supervisor.stop("agent-1")
    (journal,) = edge.supervisor.folder.rglob("journal.sqlite")
    journal.write_bytes(b"not a database" * 100)
    launch_agent(edge.supervisor, edge.broker, "agent-1", PROPLET_LIVELINESS_INTERVAL="3s")
    await until_problem(edge, "is damaged")
    await edge.task()
    assert (await edge.ended()).results == "42"
    assert journal.with_suffix(".damaged").exists()


async def test_two_agents_with_one_identity_are_named(edge):
    await edge.start("--last-seen-threshold=5s")
    await edge.agent()
    twin = {"PROPLET_ENTITY_ID": "agent-1", "PROPLET_API_KEY": edge.broker.password("agent-1")}
    launch_agent(edge.supervisor, edge.broker, "twin", "--state-dir=twin", **twin)
    await eventually(
        lambda: edge.kube.get(PROPLET, "agent-1"),
        lambda proplet: "use the identity agent-1" in (proplet.status.problem or ""),
    )
    edge.supervisor.stop("twin")
    await edge.task()
    assert (await edge.ended()).results == "42"


async def test_a_device_that_connects_and_drops_without_pause_is_damped(edge, proxy):
    await edge.start()
    device = await edge.stock()
    device.fall_silent()
    before, began = len(proxy.writes()), asyncio.get_running_loop().time()
    for _ in range(60):
        for status in ("offline", "alive"):
            await device.publish(
                "control/proplet/alive", {"proplet_id": "device-1", "status": status}
            )
    steps = 1 + (asyncio.get_running_loop().time() - began) // 5
    assert len(proxy.writes()) - before <= 3 * 10 + 2 * steps
    await edge.kube.until_phase(PROPLET, "device-1", "Running")
