"""`why`, `logs` and steering for training jobs, with a real scheduler and kubelet.

A blocked drain needs machines, and is explained in tests/machines/test_real_nodes.py.
"""

import asyncio
import shutil

from playwright.async_api import expect

from farshore.domains.training.plans.frameworks import JAX
from farshore.kube.objects import Kind, Object
from farshore.kube.pods import POD
from farshore.local.nodes import FARSHORE_IMAGE, OPERATOR_FLAGS
from tests.support.browser import dashboard_page, visit
from tests.support.node import local, on_node  # noqa: F401
from tests.support.training import job_spec, replicas, until_state
from tests.support.waiting import eventually

pytestmark = on_node

QUOTA = Kind("v1", "ResourceQuota", "resourcequotas", Object)


async def start(kube, name, script="true", count=1, image=FARSHORE_IMAGE, pod=None, **container):
    worker = replicas(JAX, count, image=image, command=["sh", "-c", script], **container)
    worker["template"]["spec"] |= {"terminationGracePeriodSeconds": 0} | (pod or {})
    return await kube.create(JAX.kind, name, spec=job_spec(JAX, Worker=worker))


async def quota(kube, cli):
    # Only a pod with a deadline is in this scope, which spares the other cases.
    await kube.create(QUOTA, "none", spec={"hard": {"pods": "0"}, "scopes": ["Terminating"]})
    await eventually(lambda: kube.raw(QUOTA, "none"), lambda found: found["status"].get("used"))
    await start(kube, "greedy", pod={"activeDeadlineSeconds": 60})
    await kube.until_reason(JAX.kind, "greedy", "Blocked", "FailedCreatePod")
    path, cause, advice = await cli.why("greedy")
    assert (path, "resourcequota" in advice) == (["jaxjob/greedy"], True)
    assert "exceeded quota: none, requested: pods=1" in cause


async def unschedulable_pod(kube, cli):
    await start(kube, "huge", resources={"requests": {"cpu": "9999"}})
    await kube.until_reason(JAX.kind, "huge", "Blocked", "Unschedulable")
    path, cause, advice = await cli.why("huge")
    assert path == ["jaxjob/huge", "pod/huge-worker-0"]
    assert ("Insufficient cpu" in cause, "requests" in advice) == (True, True)


async def image_missing(kube, cli):
    await start(kube, "typo", image="localhost/absent:1")
    await kube.until(POD, "typo-worker-0", lambda pod: pod.trouble)
    path, cause, advice = await cli.why("typo")
    assert path == ["jaxjob/typo", "pod/typo-worker-0"]
    assert ("localhost/absent:1" in cause, "image's name" in advice) == (True, True)


async def logs_and_suspension(kube, cli):
    await start(kube, "long", "echo one; echo rank $PROCESS_ID; sleep 600", count=2)
    await until_state(kube, JAX.kind, "long", "Running")
    await eventually(lambda: cli.out("logs", "long"), lambda out: out == "one\nrank 0\n")
    assert await cli.out("logs", "long", "--step", "worker-1", "--tail=1") == "rank 1\n"

    if shutil.which("chromium"):  # The dashboard's own test says so if it is missing.
        async with dashboard_page(cli) as (_, page):
            await visit(page, "Jobs", "long")
            await expect(page.locator(".log")).to_have_text("one\nrank 0")
            await page.get_by_role("row", name="worker-1").get_by_text("Log").click()
            await expect(page.locator(".log")).to_have_text("one\nrank 1")

    assert await cli.out("suspend", "long") == "jaxjob/long suspended\n"
    await kube.until_gone(POD, "long-worker-0")
    await cli.out("resume", "long")
    await kube.until(POD, "long-worker-0", lambda pod: pod.phase == "Running")
    await cli.out("delete", "long")


async def failure_and_retry(kube, cli):
    first = await start(kube, "bad", "echo no data; exit 3")
    assert await cli.out("logs", "-f", "bad") == "no data\n"
    path, cause, _ = await cli.why("bad")
    assert (path, "exited with code 3" in cause) == (["jaxjob/bad", "pod/bad-worker-0"], True)

    await cli.out("retry", "bad")
    second = await until_state(kube, JAX.kind, "bad", "Failed")
    assert (second.uid != first.uid, second.spec) == (True, first.spec)


async def test_training_jobs_are_explained_and_steered(kube, operator, cli):
    await operator.start("--enable=training", *OPERATOR_FLAGS)
    async with asyncio.TaskGroup() as cases:
        for case in quota, unschedulable_pod, image_missing, logs_and_suspension, failure_and_retry:
            cases.create_task(case(kube, cli))
