"""The work for one message does not grow with the number of tasks and devices."""

from tests.support.edge import PROPLET, TASK
from tests.support.waiting import eventually

PASSES = "controller_runtime_reconcile_total"


async def test_a_result_wakes_only_the_tasks_that_it_concerns(edge):
    await edge.start()
    device = await edge.stock()
    tasks = [await edge.task(f"running-{n}") for n in range(40)]
    for n in range(40):
        await edge.task(f"waiting-{n}", dependsOn=[f"running-{n}"])
        await edge.proplet(f"idle-{n}")
    await device.until_start(count=40)
    for kind in (TASK, PROPLET):
        await eventually(lambda k=kind: edge.kube.list(k), all_have_status)
    await edge.operator.until_idle()
    before = await edge.operator.metric(PASSES)

    await device.report(tasks[0].uid)
    await device.until_start(count=41)
    await edge.operator.until_idle()
    assert await edge.operator.metric(PASSES) - before <= 6


def all_have_status(objects):
    return all(each.status.conditions for each in objects)
