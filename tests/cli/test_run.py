"""`farshore run` and `crds`, as commands."""

import asyncio
import os
import pty
import re

import pytest
import yaml

from farshore.host.tools import KUBECTL, provide
from farshore.kube.objects import Key
from farshore.local.cluster import FARSHORE
from tests.support import guests
from tests.support.command import farshore
from tests.support.edge import JOB, TASK, task_spec


def manifest(kind, name, /, **spec):
    return yaml.safe_dump(kind.manifest(Key("", name), spec={"name": name} | spec))


@pytest.fixture
def run(local, kube, tmp_path):
    async def run(*manifests, flags=()):
        (tmp_path / "m.yaml").write_text("---\n".join(manifests))
        arguments = ("run", "-n", kube.namespace, tmp_path / "m.yaml", *flags)
        return await farshore(*arguments, KUBECONFIG=local.control_plane.kubeconfig)

    return run


async def test_it_prints_results_and_never_passes_old_ones_off_as_new(edge, run, tmp_path):
    await edge.start()
    await edge.agent()
    (tmp_path / "add.wasm").write_bytes(guests.ADD)
    first, edited = (manifest(TASK, "add", file="add.wasm", inputs=[n, 2]) for n in (40, 1))

    done = await run(first)
    assert (done.code, done.out.splitlines()[-1]) == (0, "add: 42")
    done = await run(first)
    assert (done.code, "exists already" in done.err) == (0, True)
    done = await run(edited)
    assert (done.code, "exists with another spec" in done.err) == (1, True)
    done = await run(edited, flags=["--replace"])
    assert (done.code, done.out.splitlines()[-1]) == (0, "add: 3")


async def test_a_task_that_expires_at_once_still_shows_its_result(edge, run):
    await edge.start()
    await edge.agent()
    done = await run(manifest(TASK, "brief", **task_spec(ttlSecondsAfterFinished=0)))
    assert (done.code, done.out.splitlines()[-1]) == (0, "brief: 42")


async def test_a_failed_step_is_named_and_a_devices_text_stays_text(edge, run):
    await edge.start()
    device = await edge.stock()
    steps = [task_spec("a"), task_spec("b", dependsOn=["a"])]
    running = asyncio.create_task(run(manifest(JOB, "job", tasks=steps)))
    await device.report((await device.until_start())["id"], error="\x1b[2J[bold]no disk")

    done = await running
    assert done.code == 1
    assert "job/b skipped" in done.out
    assert re.search(r"Error: job/a failed: on device-1 .*: \\x1b\[2J\[bold\]no disk", done.err)
    assert "\x1b" not in done.out + done.err


async def test_one_bad_manifest_means_that_none_is_applied(kube, run):
    good = manifest(TASK, "good", **task_spec())
    cases = {
        "functonName": manifest(TASK, "typo", **task_spec(functonName="f")),
        "cannot read the module": manifest(TASK, "lost", file="absent.wasm"),
        "has no kind Tusk": good.replace("kind: Task", "kind: Tusk"),
        "task/good is already given": good,
    }
    for cause, bad in cases.items():
        done = await run(good, bad)
        assert done.code == 1
        assert re.search(rf"m\.yaml:\d+: .*{cause}", done.err)
    assert await kube.list(TASK) == []


async def test_at_the_timeout_it_says_what_the_task_waits_for(edge, run):
    await edge.start()
    done = await run(manifest(TASK, "stuck", **task_spec(on="ghost")), flags=["--timeout=2s"])
    assert done.code == 1
    assert "No Proplet in this namespace is named ghost" in done.out
    assert "not finished after 2s" in done.err


async def test_on_a_terminal_it_draws_a_tree(edge, local, tmp_path):
    await edge.start()
    await edge.agent()
    (tmp_path / "m.yaml").write_text(manifest(JOB, "job", tasks=[task_spec("a"), task_spec("b")]))
    screen, terminal = pty.openpty()
    process = await asyncio.create_subprocess_exec(
        *(*FARSHORE, "run", "-n", edge.kube.namespace, tmp_path / "m.yaml"),
        env={"KUBECONFIG": local.control_plane.kubeconfig, "TERM": "xterm", "NO_COLOR": "1"},
        stdout=terminal,
    )
    drawn = bytearray()
    asyncio.get_running_loop().add_reader(screen, lambda: drawn.extend(os.read(screen, 65536)))
    assert await process.wait() == 0
    asyncio.get_running_loop().remove_reader(screen)
    os.close(terminal)
    os.close(screen)

    text = re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", drawn.decode())
    assert re.search(r"✔ job  Completed.*\n├── ✔ a  completed  on agent-1.*\n└── ✔ b ", text)


async def test_kubectl_accepts_the_crds(local):
    printed = await farshore("crds")
    kubectl = await asyncio.create_subprocess_exec(
        (await provide([KUBECTL]))[KUBECTL],
        *(f"--kubeconfig={local.control_plane.kubeconfig}", f"--cache-dir={local.folder}/kubectl"),
        *("apply", "--server-side", "--dry-run=server", "-f", "-"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    out, _ = await kubectl.communicate(printed.out.encode())
    assert kubectl.returncode == 0
    assert b"tasks.propeller.propeller.absmach.eu serverside-applied" in out
