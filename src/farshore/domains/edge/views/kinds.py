"""Declares the views of the edge kinds."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.job import Job
from farshore.domains.edge.api.proplet import Proplet
from farshore.domains.edge.api.task import CANCEL, Task, TaskSpec
from farshore.domains.edge.plans.effects import check_spec
from farshore.domains.edge.plans.job import job_warnings
from farshore.domains.edge.plans.job_layout import lay_out
from farshore.domains.edge.plans.schedule import next_tick
from farshore.domains.edge.plans.steering import RETRY, SUSPEND, annotating
from farshore.domains.edge.views import descriptions, explanations, tables
from farshore.domains.edge.views.local_files import attach_modules
from farshore.kube.objects import Manifest, Object
from farshore.runtime.plan import InvalidSpec
from farshore.runtime.progress import Call, Runnable, View


def runnables(group: Group) -> list[Runnable[Any]]:
    return [
        Runnable(
            group.job,
            partial(descriptions.describe_job, group),
            [group.task],
            attach_modules,
            explain=partial(explanations.explain_job, group),
            suspend=suspend,
            retry=retry,
            check=_check_job,
            warn=lambda job: job_warnings(job).values(),
            contents=lambda job: f"the results of {job.status.completed_count} completed tasks",
        ),
        Runnable(
            group.task,
            partial(descriptions.describe_task, group),
            (),
            attach_modules,
            section="Tasks",
            explain=partial(explanations.explain_task, group),
            suspend=suspend,
            retry=retry,
            check=_check_task,
            tables=tables.schedule_tables,
            recurs=lambda task: task.spec.recurs or task.runs_on,
            programs={} if group.legacy else {".wasm": partial(_task_for, group)},
        ),
    ]


def views(group: Group) -> list[View[Any]]:
    return [
        View(
            group.proplet,
            partial(descriptions.describe_proplet, group),
            [group.task],
            section="Devices",
            check=_check_proplet,
            tables=partial(tables.proplet_tables, group),
        ),
    ]


def suspend(obj: Object, suspended: bool) -> Manifest:
    return annotating({SUSPEND: "true" if suspended else None})


def retry(obj: Object) -> Manifest:
    return annotating({RETRY: "true", CANCEL: None})


def _task_for(group: Group, call: Call) -> Manifest:
    given = {
        "functionName": call.function,
        "inputs": list(call.inputs),
        "env": dict(call.env),
        "propletSelector": call.device and {"propletId": call.device},
    }
    spec = {"name": call.program.stem, "file": call.program.name}
    return {
        "apiVersion": group.task.api_version,
        "kind": group.task.name,
        "metadata": {"name": call.name},
        "spec": spec | {field: value for field, value in given.items() if value},
    }


def _check_task(task: Task) -> None:
    _check_task_spec(task.spec)


def _check_task_spec(spec: TaskSpec) -> None:
    check_spec(spec)
    if spec.schedule:
        next_tick(spec, datetime.now(UTC))


def _check_job(job: Job) -> None:
    for index, spec in enumerate(lay_out(job).values()):
        try:
            _check_task_spec(spec)
        except InvalidSpec as error:
            raise InvalidSpec(str(error).replace("spec.", f"spec.tasks[{index}].")) from None


def _check_proplet(proplet: Proplet) -> None:
    """Check the CRD's validation rules, which only an API server would otherwise evaluate."""
    spec = proplet.spec
    if spec.type == "k8s" and spec.k8s is None:
        raise InvalidSpec("spec.type k8s needs spec.k8s")
    if spec.connection_config.api_key and spec.connection_config.api_key_secret_ref:
        raise InvalidSpec("spec.connectionConfig takes a key or a reference to one, not both")
