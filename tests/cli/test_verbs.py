"""The verbs, on devices. The cases share an operator, and run side by side."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from farshore.domains.edge.plans.steering import RETRY
from farshore.host.tools import KUBECTL, provide
from tests.support import guests
from tests.support.command import farshore, launch
from tests.support.edge import FEDERATED_JOB, JOB, TASK, task_spec
from tests.support.learning import federated_spec, guest_json


async def a_module_needs_no_manifest(edge, cli):
    module = edge.supervisor.folder / "My Sum.wasm"
    module.write_bytes(guests.ADD)
    out = await cli.out("run", module, "--function=main", "--device=agent-1", "--", "1", "-3")
    assert re.fullmatch(r"my-sum-\w{6}: -2", out.splitlines()[-1])


async def a_job_is_held_and_retried_without_losing_what_completed(edge, cli):
    device = await edge.stock("device-1")
    after = [
        task_spec("b", on="device-1", dependsOn=["a"]),
        task_spec("c", on="agent-1", dependsOn=["b"]),
    ]
    await edge.job("job", [task_spec("a", on="device-1"), *after])
    start = await device.until_start()
    await cli.out("suspend", "job")
    await edge.kube.until_reason(TASK, "job-b", "Scheduled", "Suspended")
    await device.report(start["id"], "first\nsecond")
    await edge.ended("job-a")
    assert (await cli.why("job"))[1] == "It is suspended"
    assert len(device.starts) == 1

    await cli.out("resume", "pjob", "job")
    await device.report((await device.until_start(count=2))["id"], error="\x1b[2Jno disk")
    await edge.ended("job", JOB)
    assert re.fullmatch(
        r"✘ propellerjob/job  Failed  job-b did not complete\n"
        r"├── ✔ a  completed  on device-1 in .*s\n"
        r"├── ✘ b  failed  on device-1 in .*s: \\x1b\[2Jno disk\n"
        r"└── - c  skipped  job-b did not complete\n",
        await cli.out("tree", "job"),
    )
    assert "belongs to propellerjob/job" in (await cli("retry", "job-b")).err

    await cli.out("retry", "job")
    watch = await launch("tree", "--watch", "job", *cli.flags, **cli.env)
    await watch.stdout.readline()
    await device.report((await device.until_start(count=3))["id"], "7")
    assert (await watch.communicate())[0].endswith(b"job Completed\n")
    assert await cli.out("logs", "job") == "a | first\na | second\nb | 7\nc | 42\n"
    assert len(device.starts) == 3


async def a_federated_job_goes_on_from_its_last_round(edge, cli):
    device = await edge.stock("device-2")
    spec = federated_spec(["device-2"], 2, taskWasmImage=await edge.upload(guests.ADD))
    await edge.kube.create(FEDERATED_JOB, "fed", spec=spec)
    start = await device.until_start()
    await cli.out("suspend", "fed")
    await device.train(start, lambda env: guest_json(w=[1]))
    await edge.kube.until_reason(FEDERATED_JOB, "fed", "Ready", "Suspended")
    await cli.out("resume", "fed")
    await device.report((await device.until_start(count=2))["id"], error="no data")
    assert (await edge.ended("fed", FEDERATED_JOB)).phase == "Failed"

    await cli.out("retry", "fed")
    await device.train(await device.until_start(count=3), lambda env: guest_json(w=[2]))
    job = await edge.kube.until_phase(FEDERATED_JOB, "fed", "Completed")
    assert [each.round for each in job.status.rounds] == [1, 2]
    assert [each["env"]["FL_ROUND"] for each in device.starts] == ["1", "2", "2"]


async def a_task_is_retried_once_and_deleted(edge, cli):
    await edge.task("trap", guests.TRAP, on="agent-1")
    await edge.ended("trap")
    await cli.out("retry", "trap")
    await edge.kube.until(TASK, "trap", lambda task: RETRY not in task.metadata.annotations)
    status = await edge.ended("trap")
    assert (status.phase, status.attempt) == ("failed", 2)
    assert await cli.out("delete", "trap") == "task/trap deleted\n"
    assert await edge.kube.get(TASK, "trap") is None


async def test_steering(edge, cli):
    await edge.start_with_endpoint()
    await edge.agent()
    async with asyncio.TaskGroup() as cases:
        for case in (
            a_module_needs_no_manifest,
            a_job_is_held_and_retried_without_losing_what_completed,
            a_federated_job_goes_on_from_its_last_round,
            a_task_is_retried_once_and_deleted,
        ):
            cases.create_task(case(edge, cli))


async def test_listing_follows_kubectls_habits(kube, cli, tmp_path):
    await kube.create(TASK, "twin", metadata={"labels": {"a": "b"}}, spec=task_spec())
    await kube.create(TASK, "other", spec=task_spec())
    await kube.create(JOB, "twin", spec={"name": "twin", "tasks": [task_spec()]})
    scripts = Path(sys.executable).parent
    kubectl = (await provide([KUBECTL]))[KUBECTL]

    async def through_kubectl(*arguments):
        # Without a home, kubectl keeps its cache in the working folder.
        env = {"PATH": f"{scripts}{os.pathsep}{os.defpath}", "HOME": tmp_path, **cli.env}
        line = [kubectl, *arguments]
        return await asyncio.to_thread(subprocess.check_output, line, env=env, text=True)

    table, everywhere, one, selected, ambiguous, names, completed = await asyncio.gather(
        cli.out("get"),
        cli.out("get", "tasks", "-A"),
        cli.out("get", "task", "twin", "-o", "yaml"),
        cli.out("get", "tasks", "-l", "a=b", "-o", "json"),
        cli("delete", "twin"),
        through_kubectl("farshore", *cli.flags, "get", "jobs", "-o", "name"),
        through_kubectl("__complete", "farshore", "why", *cli.flags, "task/t"),
    )
    assert re.match(r"NAME +STATUS +PROGRESS +AGE +DETAIL\npropellerjob/twin +Pending +0/1", table)
    assert re.search(rf"^{kube.namespace} +other +pending", everywhere, re.MULTILINE)
    assert yaml.safe_load(one)["spec"]["inputs"] == ["10", "32"]
    assert [each["metadata"]["name"] for each in json.loads(selected)["items"]] == ["twin"]
    assert "twin could be propellerjob/twin or task/twin" in ambiguous.err
    assert names == "propellerjob/twin\n"
    assert completed.split() == ["task/twin", ":4"]


async def test_only_a_module_takes_a_modules_options():
    done = await farshore("run", "job.yaml", "--function=f")
    assert (done.code, "module comes first" in done.err) == (2, True)


@pytest.mark.parametrize("command", ["", "run", "why", "lint"])
def test_help_imports_nothing_heavy(command):
    line = [sys.executable, "-X", "importtime", "-m", "farshore", *command.split(), "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"aiohttp", "rich", "yaml", "msgspec", "farshore.domains"}
