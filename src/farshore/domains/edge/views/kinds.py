"""The edge kinds as users see and steer them."""

import logging
from datetime import UTC, datetime
from functools import partial
from importlib.util import find_spec
from typing import Any

from msgspec.structs import replace

from farshore.artifacts.refs import RETAINED, Ref
from farshore.artifacts.store import Missing
from farshore.artifacts.tickets import remote_store
from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.job import Job
from farshore.domains.edge.api.proplet import Proplet
from farshore.domains.edge.api.task import CANCEL, Task, TaskSpec
from farshore.domains.edge.learning.api import FederatedJob
from farshore.domains.edge.learning.history import read_rounds
from farshore.domains.edge.learning.plans.job import check_job
from farshore.domains.edge.learning.plans.metrics import figures
from farshore.domains.edge.learning.plans.warnings import spec_warnings
from farshore.domains.edge.plans.effects import check_spec
from farshore.domains.edge.plans.job import job_warnings
from farshore.domains.edge.plans.job_layout import lay_out
from farshore.domains.edge.plans.schedule import next_tick
from farshore.domains.edge.plans.steering import RETRY, SUSPEND, annotating
from farshore.domains.edge.views import descriptions, explanations
from farshore.domains.edge.views.local_files import attach_model_and_guest, attach_modules
from farshore.kube.client import Client
from farshore.kube.objects import Manifest, Object
from farshore.runtime.plan import InvalidSpec
from farshore.runtime.progress import Call, Runnable, View

log = logging.getLogger(__name__)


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
            warn=lambda job: job_warnings(job).values(),
            contents=lambda job: f"the results of {job.status.completed_count} completed tasks",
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
            warn=lambda job: [each.message for each in spec_warnings(job.spec)],
            all_rounds=_all_rounds,
            continues=_continues,
            keep_model=_keep_model,
            contents=lambda job: f"the records of {job.status.completed_rounds} finished rounds",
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
        from farshore.ml.aggregation import strategy_for

        strategy_for(job.spec.aggregator.algorithm, job.spec.aggregator.config)


async def _all_rounds(job: FederatedJob, client: Client) -> list[dict[str, float]]:
    records, note = await read_rounds(job, client)
    if note:
        log.warning(note)
    return [figures(each) for each in records]


def _continues(old: FederatedJob, new: FederatedJob) -> bool:
    """Whether an edit asks for more rounds, or corrects the edit that has blocked the job."""
    ready = old.status.condition("Ready")
    if ready and ready.reason == "InvalidSpec" and not old.status.phase.ended:
        return new.spec.model_ref == old.spec.model_ref
    # These fields do not change what the finished rounds mean.
    free = ("rounds", "timeout_seconds", "retain_model", "rounds_history_limit")
    rest = replace(new.spec, **{name: getattr(old.spec, name) for name in free})
    return new.spec.rounds.total > old.spec.rounds.total and rest == old.spec


async def _keep_model(job: FederatedJob, client: Client) -> str:
    if (ref := Ref.parse(job.status.aggregated_model_ref)) is None:
        return ""
    if ref.owner != RETAINED:
        async with remote_store(client, job.namespace) as store:
            try:
                ref = await store.retain(ref)
            except Missing as error:
                return f"Its model is already lost: {error}"
    return f"Its model is kept, for `farshore model get` or `farshore model delete`, as {ref}"


def _check_proplet(proplet: Proplet) -> None:
    """The CRD's own rules, which only an API server evaluates."""
    spec = proplet.spec
    if spec.type == "k8s" and spec.k8s is None:
        raise InvalidSpec("spec.type k8s needs spec.k8s")
    if spec.connection_config.api_key and spec.connection_config.api_key_secret_ref:
        raise InvalidSpec("spec.connectionConfig takes a key or a reference to one, not both")
