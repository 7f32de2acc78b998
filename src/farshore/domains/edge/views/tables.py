"""The tables on the dashboard's pages of tasks and devices."""

from collections.abc import Sequence
from datetime import datetime

from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.proplet import Proplet
from farshore.domains.edge.api.task import PastRun, Task
from farshore.domains.edge.plans.causes import NO_DEVICE
from farshore.domains.edge.plans.placement import Device, feasible
from farshore.domains.edge.views.descriptions import task_cause, task_step
from farshore.formats.names import in_natural_order
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import InvalidSpec
from farshore.runtime.progress import Named, Table

_MOST_WAITING = 50


def schedule_tables(task: Task, cluster: Cluster) -> Sequence[Table]:
    spec, status = task.spec, task.status
    if not spec.schedule:
        return []
    this = PastRun(status.phase, status.started_at, status.finished_at, status.error)
    runs = [
        [_moment(each.started_at), _moment(each.finished_at), each.phase, each.error or ""]
        for each in (*[this] * status.phase.ended, *(status.recent_runs or ()))
    ]
    schedule = [spec.schedule, spec.timezone or "UTC", _moment(status.next_run)]
    return [
        Table("Schedule", ["Cron", "Time zone", "Next run"], [schedule]),
        Table("Last runs", ["Started", "Ended", "Status", "Error"], runs),
    ]


def proplet_tables(group: Group, proplet: Proplet, cluster: Cluster) -> Sequence[Table]:
    device, tasks = Device.of(proplet), cluster.cache(group.task).in_namespace(proplet.namespace)
    waiting = [task for task in tasks if task.status.phase.waiting and _waits_for(task, device)]
    waiting.sort(key=lambda task: in_natural_order(task.name))
    rows: list[list[str | Named]] = [
        [Named("Task", task.name), task_step(task, "").detail] for task in waiting[:_MOST_WAITING]
    ]
    note = f"{len(rows)} of {len(waiting)}" if len(rows) < len(waiting) else ""
    return [Table("Waiting for it", ["Task", "Detail"], rows, note)]


def _waits_for(task: Task, device: Device) -> bool:
    """Whether a task names the device, or lacks one and could run on this one if it were free."""
    if pinned := task.spec.proplet_selector.proplet_id:
        return pinned == device.name
    if not ((cause := task_cause(task)) and cause.reason in (*NO_DEVICE, "PropletsBusy")):
        return False
    try:
        return isinstance(feasible(task.spec, [device.as_if_ready()]), list)
    except InvalidSpec:
        return False


def _moment(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC" if moment else ""
