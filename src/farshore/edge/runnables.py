"""The edge kinds as users see and steer them."""

from datetime import UTC, datetime
from functools import partial
from importlib.util import find_spec
from typing import Any

from farshore.edge import descriptions, explanations
from farshore.edge.api.federated import FederatedJob
from farshore.edge.api.group import Group
from farshore.edge.api.job import Job
from farshore.edge.api.proplet import Proplet
from farshore.edge.api.task import CANCEL, Task, TaskSpec
from farshore.edge.local_files import attach_model_and_guest, attach_modules
from farshore.edge.plans.commands import check_spec
from farshore.edge.plans.federated_job import check_job
from farshore.edge.plans.job_layout import lay_out
from farshore.edge.plans.schedule import next_tick
from farshore.edge.plans.steering import RETRY, SUSPEND, annotating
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
            suspend=_suspend,
            retry=_retry,
            check=_check_job,
        ),
        Runnable(
            group.federated_job,
            descriptions.describe_federated_job,
            (),
            attach_model_and_guest,
            explain=partial(explanations.explain_federated_job, group),
            consults=[group.round, group.task],
            suspend=_suspend,
            retry=_retry,
            check=_check_federated_job,
        ),
        Runnable(
            group.task,
            partial(descriptions.describe_task, group),
            (),
            attach_modules,
            section="Tasks",
            explain=partial(explanations.explain_task, group),
            suspend=_suspend,
            retry=_retry,
            check=_check_task,
            recurs=lambda task: task.spec.recurs or task.runs_on,
            programs={} if group.legacy else {".wasm": partial(_task_for, group)},
        ),
    ]


def views(group: Group) -> list[View[Any]]:
    return [
        View(
            group.round,
            descriptions.describe_training_round,
            section="Rounds",
            explain=partial(explanations.explain_round, group),
            consults=[group.task],
        ),
        View(
            group.proplet,
            partial(descriptions.describe_proplet, group),
            [group.task],
            section="Devices",
            check=_check_proplet,
        ),
    ]


def _suspend(obj: Object, suspended: bool) -> Manifest:
    return annotating({SUSPEND: "true" if suspended else None})


def _retry(obj: Object) -> Manifest:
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


def _check_federated_job(job: FederatedJob) -> None:
    check_job(job.spec)
    if find_spec("numpy"):
        from farshore.edge.rounds.aggregation import rule_for

        rule_for(job.spec.aggregator)


def _check_proplet(proplet: Proplet) -> None:
    """The CRD's own rules, which only an API server evaluates."""
    spec = proplet.spec
    if spec.type == "k8s" and spec.k8s is None:
        raise InvalidSpec("spec.type k8s needs spec.k8s")
    if spec.connection_config.api_key and spec.connection_config.api_key_secret_ref:
        raise InvalidSpec("spec.connectionConfig takes a key or a reference to one, not both")
