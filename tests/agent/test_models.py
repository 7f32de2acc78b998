"""A device that is killed at any step of a swap holds one whole model, and claims no other."""

import asyncio
import itertools
import os
import signal
import sys

from farshore.agent.models import Models
from farshore.agent.settings import AgentSettings
from farshore.core.content import digest_of
from farshore.mqtt.messages import Blob, Install

OLD, NEW = b"old" * 100_000, b"new" * 200_000
SWAP = """
import os, pathlib, signal, sys
from tests.agent.test_models import NEW, install

def swap_and_die_at(step, folder):
    def audit(event, arguments):
        nonlocal step
        if str(folder) in str(arguments) and not (step := step - 1):
            os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(audit)
    install(folder, 2, NEW)

for line in sys.stdin:
    step, folder = line.split()
    if not (child := os.fork()):
        swap_and_die_at(int(step), pathlib.Path(folder))
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


def models_in(folder):
    settings = AgentSettings(mqtt_address="tcp://a", tenant_id="a", channel_id="a", entity_id="a")
    return Models(settings, folder, lambda: None)


def install(folder, version, content):
    (folder / "download").write_bytes(content)
    order = Install("net", version, Blob(digest_of(content), len(content)))
    asyncio.run(models_in(folder).install(order, folder / "download"))


async def test_a_kill_at_each_file_operation_of_a_swap(tmp_path):
    pipe, ends = asyncio.subprocess.PIPE, set()
    killer = await asyncio.create_subprocess_exec(
        sys.executable, "-c", SWAP, stdin=pipe, stdout=pipe
    )
    for step in itertools.count(1):
        (folder := tmp_path / str(step)).mkdir()
        await asyncio.to_thread(install, folder, 1, OLD)
        killer.stdin.write(f"{step} {folder}\n".encode())
        code = int(await killer.stdout.readline())
        content, claim = (folder / "models/net.safetensors").read_bytes(), models_in(folder).held
        assert claim["net"].digest in ("", digest_of(content))
        ends.add(({OLD: "old", NEW: "new"}[content], claim["net"].version))
        await asyncio.to_thread(install, folder, 2, NEW)
        assert (folder / "models/net.safetensors").read_bytes() == NEW
        if code != -signal.SIGKILL:
            break
    killer.stdin.close()
    await killer.wait()
    assert (code, ends) == (os.EX_OK, {("old", 1), ("old", 0), ("new", 0), ("new", 2)})
