"""PropellerJobs, on a real API server and broker."""

from tests.support.edge import JOB, TASK, task_spec
from tests.support.proxy import lose_reply, refuse
from tests.support.upstream import needs_upstream, upstream_manifests
from tests.support.waiting import eventually


def creates(request):
    return request.method == "POST" and request.path.endswith("/tasks")


async def test_a_graph_runs_in_order_with_children_named_as_upstream_names_them(edge):
    await edge.start()
    await edge.agent()
    both = ["$(tasks.Left Side.results)", "$(tasks.right_side.results)"]
    tasks = [
        task_spec("join", dependsOn=["Left Side", "right_side"], inputs=both),
        task_spec("Left Side"),
        task_spec("right_side", inputs=[1, 2]),
        task_spec("cleanup", dependsOn=["join"], runIf="failure"),
    ]
    job = await edge.job("graph", tasks, executionMode="parallel")

    status = await edge.ended("graph", JOB)
    assert (status.phase, status.task_count) == ("Completed", 4)
    assert (status.completed_count, status.skipped_count, status.failed_count) == (3, 1, 0)
    join = await edge.kube.get(TASK, "graph-join")
    assert join.status.results == "45"
    assert join.spec.depends_on == ("graph-left-side", "graph-right-side")
    left = await edge.kube.get(TASK, "graph-left-side")
    assert (left.owner.uid, left.spec.job_id) == (job.uid, job.uid)
    assert left.metadata.labels == {f"{JOB.group}/job": "graph"}
    assert left.metadata.annotations == {
        f"{JOB.group}/spec-index": "1",
        f"{JOB.group}/spec-name": "Left Side",
    }


async def test_a_sequence_goes_one_at_a_time_and_on_after_a_failure(edge):
    await edge.start()
    device = await edge.stock()
    await edge.job("line", [task_spec(name) for name in "abc"], executionMode="sequential")

    for count, error in enumerate([None, "boom", None], start=1):
        start = await device.until_start(count=count)
        await edge.operator.until_idle()
        assert len(await edge.kube.list(TASK)) == count
        await device.report(start["id"], error=error)
    status = await edge.ended("line", JOB)
    assert (status.phase, status.completed_count, status.failed_count) == ("Failed", 2, 1)
    assert status.condition("Completed").message == "line-b did not complete"


@needs_upstream
async def test_upstreams_sample_waits_for_its_task_ref_and_does_not_own_it(edge):
    await edge.start()
    await edge.agent()
    await edge.proplet("external-proplet", "agent-1")
    (sample,) = upstream_manifests("propeller/samples/propeller_v1_propellerjob.yaml")
    await edge.kube.create(JOB, "sample", spec=sample["spec"])
    await edge.kube.until_reason(JOB, "sample", "Completed", "TaskRefMissing")
    await edge.task("wasm-addition")

    assert (await edge.ended("sample", JOB)).completed_count == 3
    assert sorted(task.status.results for task in await edge.kube.list(TASK)) == ["30", "42", "70"]
    await edge.kube.delete(JOB, "sample")
    await eventually(lambda: edge.kube.list(TASK), lambda tasks: len(tasks) == 1)
    assert await edge.kube.get(TASK, "wasm-addition")


async def test_a_job_that_cannot_work_fails_names_the_tasks_and_creates_none(edge):
    await edge.start()
    await edge.task("taken-a")
    cases = {
        "cycle": (
            [task_spec("a", dependsOn=["b"]), task_spec("b", dependsOn=["a"])],
            "dependsOn forms a cycle: a -> b -> a",
        ),
        "unknown": ([task_spec("a", dependsOn=["ghost"])], "the task a depends on ghost"),
        "clash": ([task_spec("a_b"), task_spec("a-b")], "a_b and a-b both become clash-a-b"),
        "taken": ([task_spec("a")], "the task a needs the name taken-a, which is taken"),
    }
    for name, (tasks, cause) in cases.items():
        await edge.job(name, tasks)
        status = await edge.ended(name, JOB)
        assert status.phase == "Failed"
        assert cause in status.condition("Completed").message
    assert [task.name for task in await edge.kube.list(TASK)] == ["taken-a"]


async def test_a_job_made_again_under_its_name_does_not_take_the_old_results(edge):
    await edge.start()
    await edge.agent()
    await edge.job("again", [task_spec("a", inputs=[1, 1])])
    await edge.ended("again", JOB)
    await edge.kube.delete(JOB, "again")
    await edge.job("again", [task_spec("a", inputs=[2, 2])])

    assert (await edge.ended("again", JOB)).phase == "Completed"
    assert (await edge.ended("again-a")).results == "4"


async def test_a_refused_create_shows_in_status_and_a_lost_reply_makes_no_twin(edge, proxy):
    await edge.start()
    device = await edge.stock()
    proxy.spoil(creates, refuse(403, "exceeded quota: tasks"), times=None)
    await edge.job("quota", [task_spec("a")])
    refusal = await edge.kube.until_reason(JOB, "quota", "Completed", "CreateRefused")
    assert refusal.message == "Cannot create Task quota-a: exceeded quota: tasks"

    proxy.heal()
    proxy.spoil(creates, lose_reply)
    await device.report((await device.until_start())["id"])
    assert (await edge.ended("quota", JOB)).phase == "Completed"
    assert len(device.starts) == 1


async def test_fail_fast_cancels_the_rest_but_lets_a_handler_run(edge):
    await edge.start()
    device = await edge.stock()
    tasks = [
        *map(task_spec, ["doomed", "slow"]),
        task_spec("later", dependsOn=["slow"]),
        task_spec("handler", dependsOn=["doomed"], runIf="failure"),
    ]
    await edge.job("fast", tasks, failFast=True)
    doomed = await device.until("start", name="fast-doomed")
    slow = await device.until("start", name="fast-slow")
    await device.report(doomed["id"], error="boom")
    await device.until("stop", id=slow["id"])
    await device.report((await device.until("start", name="fast-handler"))["id"])

    status = await edge.ended("fast", JOB)
    assert status.condition("Completed").message.startswith("fast-doomed")
    assert {task.name: task.status.phase for task in await edge.kube.list(TASK)} == {
        "fast-doomed": "failed",
        "fast-slow": "interrupted",
        "fast-later": "skipped",
        "fast-handler": "completed",
    }
