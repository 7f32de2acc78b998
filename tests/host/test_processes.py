import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from farshore.host.processes import Program, ProgramFailed, Supervisor, free_ports
from farshore.host.tools import Tool
from tests.support.waiting import eventually


def python(name, code):
    return Program(name, [sys.executable, "-u", "-c", code])


async def never():
    return False


async def test_another_command_can_stop_even_a_program_that_ignores_sigterm(supervisor):
    code = "import signal, time; signal.signal(15, signal.SIG_IGN); print('deaf'); time.sleep(99)"
    supervisor.start(python("deaf", code))
    await eventually(supervisor.log("deaf").read_text)

    later = Supervisor(supervisor.folder)
    assert later.running() == ["deaf"]
    later.stop_all()
    assert supervisor.running() == []


def test_a_stranger_that_has_inherited_the_process_id_is_left_alone(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stranger:
        (tmp_path / "run").mkdir()
        record = {"pid": stranger.pid, "token": "of a dead program", "started": 0}
        (tmp_path / "run/etcd.json").write_text(json.dumps(record))
        Supervisor(tmp_path).stop("etcd")
        stranger.communicate(b"\n")
    assert stranger.returncode == 0


async def test_a_failed_start_quotes_the_log_and_the_users_variables_are_withheld(
    supervisor, monkeypatch
):
    monkeypatch.setenv("ETCD_NAME", "theirs")
    supervisor.start(python("frail", "import os; exit(f'saw {os.getenv(\"ETCD_NAME\")}')"))
    with pytest.raises(ProgramFailed, match=r"(?s)frail exited with status 1.*saw None"):
        await supervisor.until_ready("frail", never)


def test_a_tool_is_taken_from_path_and_never_from_a_half_fetched_package(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    tool = Tool("gadget", "gadgets", "1")
    program = tool.prefix / "bin/gadget"
    program.parent.mkdir(parents=True)
    program.touch(0o755)
    assert tool.find() is None
    monkeypatch.setenv("PATH", str(program.parent))
    assert tool.find() == program


def test_a_port_that_was_given_out_is_kept_for_its_server(monkeypatch):
    (port,) = free_ports(1)
    monkeypatch.setattr("farshore.host.processes._candidates", iter(range(port, port + 100)))
    assert free_ports(1) != [port]
    socket.create_server(("127.0.0.1", port)).close()


def test_free_ports_are_never_repeated_nor_open_to_outgoing_connections():
    ports = free_ports(50) + free_ports(50)
    lowest_outgoing = int(Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()[0])
    assert len(set(ports)) == 100
    assert max(ports) < lowest_outgoing
