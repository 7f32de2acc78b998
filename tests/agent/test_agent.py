"""`farshore agent` on a real broker, with the test as its operator."""

import platform
import sqlite3

import psutil
import pytest

from farshore.agent.device import check_platform
from farshore.agent.journal import Journal
from farshore.core.errors import FarshoreError
from tests.support import guests
from tests.support.command import farshore, launch
from tests.support.mqtt import Peer, launch_agent
from tests.support.waiting import eventually

START = "control/manager/start"


def upstream_start(id, module=guests.ADD, inputs=("10", "32"), **fields):
    """With the nulls and empty strings that upstream's operator sends."""
    return {
        "id": id,
        "name": "my-task",
        "state": 1,
        "file": guests.inline(module),
        "image_url": "",
        "inputs": inputs,
        "cli_args": None,
        "env": {"PROPLET_ID": "agent-1"},
        "daemon": False,
        "encrypted": False,
        "broadcast": False,
        "mode": "",
        "kbs_resource_path": "",
        "monitoring_profile": {"enabled": True},
        "kind": "standard",
        "priority": 50,
        "metadata": None,
        "proplet_id": "agent-1",
    } | fields


@pytest.fixture
async def manager(supervisor, broker):
    manager = await Peer(broker, "operator", ["#"]).ready()
    launch_agent(supervisor, broker, "agent-1", PROPLET_TAGS="a, b")
    await manager.until("alive")
    yield manager
    manager.close()
    assert "Traceback" not in supervisor.log("agent-1").read_text()


async def test_it_serves_upstreams_operator(manager):
    (create,) = manager.heard("create")
    assert (create["proplet_id"], create["metadata"]["tags"]) == ("agent-1", ["a", "b"])
    assert manager.heard("alive", status="alive", proplet_id="agent-1", namespace="default")

    for junk in (b"", b"\xff", b"[1]", b'{"id": ""}'):
        await manager.publish(START, junk)
    await manager.publish(START, upstream_start("theirs", proplet_id="agent-2"))
    await manager.publish(START, upstream_start("bad", env={"A": 1}))
    await manager.publish(START, upstream_start("mine"))
    result = await manager.until("results", task_id="mine")
    assert result == {"task_id": "mine", "proplet_id": "agent-1", "results": "42"}
    assert "$.env" in (await manager.until("results", task_id="bad"))["error"]
    assert manager.heard("results", task_id="theirs") == []

    # The next run of a recurring task comes under the same id.
    await manager.until("alive", len(manager.heard("alive")) + 1)
    await manager.publish(START, upstream_start("mine", inputs=["1", "2"]))
    await manager.until("results", task_id="mine", results="3")


async def test_an_attempt_runs_once_and_its_result_is_kept_until_the_receipt(
    manager, supervisor, broker
):
    start = upstream_start("once", guests.NAP, ["300"], receipt=True)
    for _ in range(2):
        await manager.publish(START, start)
    first = await manager.until("results")

    supervisor.process("agent-1").kill()
    await manager.until("alive", status="offline")
    supervisor.stop("agent-1")
    launch_agent(supervisor, broker, "agent-1")
    await manager.until("create", attempts={"finished": ["once"]})
    await manager.until("results", 2)
    await manager.publish(START, start)
    await manager.until("results", 3)

    await manager.publish("control/manager/receipt", {"id": "once"})
    await manager.publish(START, start)
    await manager.publish(START, upstream_start("later", guests.NAP, ["600"]))
    await manager.until("results", task_id="later")
    assert manager.heard("results", task_id="once") == [first] * 3


async def test_a_daemon_answers_at_its_launch_and_runs_until_it_is_stopped(manager):
    await manager.publish(START, upstream_start("d", guests.SPIN, [], daemon=True, receipt=True))
    assert "error" not in await manager.until("results", task_id="d")
    await manager.publish("control/manager/receipt", {"id": "d"})
    await manager.until("alive", attempts={"running": ["d"]})

    await manager.publish("control/manager/stop", {"id": "d"})
    await eventually(lambda: manager.heard("alive")[-1]["attempts"] == {})
    assert len(manager.heard("results")) == 1


async def test_under_upstreams_operator_it_fetches_an_image_as_the_stock_proplet_does(manager):
    await manager.publish(START, upstream_start("oci", file=None, image_url="team/add:v1"))
    await manager.until("proplet", app_name="team/add:v1")
    for index, part in ((1, guests.ADD[20:]), (1, guests.ADD[20:]), (0, guests.ADD[:20])):
        chunk = {"app_name": "team/add:v1", "chunk_idx": index, "total_chunks": 2}
        await manager.publish("registry/server", chunk | {"data": guests.inline(part)})
    await manager.until("results", task_id="oci", results="42")


async def test_it_reports_its_own_and_its_guests_usage(manager):
    assert (await manager.until("metrics"))["memory_metrics"]["rss_bytes"] > 0
    profile = {"enabled": True, "export_to_mqtt": True, "interval": 1}
    await manager.publish(
        START, upstream_start("busy", guests.SPIN, [], monitoring_profile=profile)
    )
    sample = await manager.until("task_metrics", task_id="busy", proplet_id="agent-1")
    assert sample["metrics"]["memory_bytes"] > 0


async def test_what_only_the_stock_proplet_can_run_fails_at_once(manager):
    await manager.publish(START, upstream_start("tee", file=None, image_url="x", encrypted=True))
    assert "run it on the stock proplet" in (await manager.until("results", task_id="tee"))["error"]


async def test_a_trainer_that_cannot_be_loaded_stops_the_agent_at_its_start(tmp_path):
    identity = ("--tenant-id=a", "--channel-id=b", "--entity-id=c", "--mqtt-address=127.0.0.1:1")
    process = await launch("agent", *identity, "--trainer=absent:train", XDG_STATE_HOME=tmp_path)
    _, err = await process.communicate()
    assert process.returncode == 1
    assert b"cannot load the trainer: absent:train raised ModuleNotFoundError" in err


async def test_a_killed_agent_leaves_no_guest_running(manager, supervisor):
    await manager.publish(START, upstream_start("spin", guests.SPIN, [], daemon=True))
    await manager.until("results")
    agent = supervisor.process("agent-1")
    (worker,) = agent.children()
    agent.kill()
    await eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


async def test_missing_settings_are_named():
    done = await farshore("agent", "--tenant-id=a", "--channel-id=b")
    assert done.code == 2
    assert "--entity-id" in done.err


def test_on_32_bit_arm_it_says_why_it_cannot_run(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "armv7l")
    with pytest.raises(FarshoreError, match=r"armv7l.*32-bit Arm.*stock proplet"):
        check_platform()


def test_a_journal_of_format_1_opens_whole(tmp_path):
    database = sqlite3.connect(tmp_path / "journal.sqlite")
    database.executescript("""
        CREATE TABLE attempts (id TEXT PRIMARY KEY, receipt INTEGER, stage TEXT, result BLOB);
        INSERT INTO attempts
            VALUES ('a', 1, 'finished', CAST('{"task_id":"a","results":"42"}' AS BLOB));
        PRAGMA user_version = 1;
    """)
    database.close()
    journal = Journal(tmp_path)
    assert (journal.at("finished"), journal.result("a").results) == ({"a": True}, "42")
    assert journal.output("a") is None
    journal.close()


def test_a_journal_is_used_by_one_agent_and_not_opened_by_an_older_release(tmp_path):
    journal = Journal(tmp_path)
    with pytest.raises(FarshoreError, match="another agent is using it"):
        Journal(tmp_path)
    journal.close()

    database = sqlite3.connect(tmp_path / "journal.sqlite")
    database.execute("PRAGMA user_version = 99")
    database.close()
    with pytest.raises(FarshoreError, match="newer Farshore"):
        Journal(tmp_path)
