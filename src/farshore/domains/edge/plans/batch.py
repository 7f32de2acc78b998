"""Plans a task of the earlier API group on a k8s Proplet, which runs as a batch Job."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from farshore.artifacts.refs import SCHEME
from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.plans.children import create_child, owns, refused_creation
from farshore.domains.edge.plans.placement import Device
from farshore.domains.edge.plans.verdicts import (
    LARGEST_INLINE_RESULT,
    completed,
    first_ending,
    plan_ending,
    plan_failure,
    started,
)
from farshore.kube.conditions import Condition, ConditionSet
from farshore.kube.config_maps import CONFIG_MAP, ConfigMap
from farshore.kube.kinds import JOB
from farshore.kube.objects import Object
from farshore.kube.security import secured
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import THEN, Delete, Effect, Outcome, Plan


class BatchJob(Object, frozen=True):
    status: ConditionSet = ConditionSet()

    def verdict(self) -> Condition | None:
        return self.status.having("Complete") or self.status.having("Failed")


BATCH_JOB = JOB.read_as(BatchJob)


@dataclass(frozen=True)
class Batch:
    job: BatchJob | None = None
    config: ConfigMap | None = None
    """This is looked up only while there is no Job."""
    result: object = None
    """This and `cause` are looked up only once the Job has ended."""
    cause: str = ""
    outcomes: Sequence[Outcome] = ()


def runs_as_batch_job(task: Task, device: Device) -> bool:
    spec = task.spec
    is_image = bool(spec.image_url) and not spec.image_url.startswith((SCHEME, "http:", "https:"))
    return device.type == "k8s" and is_image and not (spec.file or spec.training)


def config_name(task: Task) -> str:
    return f"{(task.status.batch_job or '').removesuffix('-job')}-config"


def plan_batch_start(task: Task, device: Device, now: datetime) -> Plan:
    attempt = task.status.attempt + 1
    name = f"{task.name}-job" if attempt == 1 else f"{task.name}-{attempt}-job"
    where = {"assigned_proplet": device.name, "proplet_name": device.name, "batch_job": name}
    return Plan(started(task, f"the Job {name}", now, **where))


def plan_batch(
    task: Task, group: Group, batch: Batch, default_deadline: timedelta, now: datetime
) -> Plan:
    job = batch.job if batch.job and owns(task, batch.job) else None
    if job and (verdict := job.verdict()):
        if verdict.type == "Failed":
            cause = batch.cause or verdict.message
            return plan_failure(
                task, Blocker.terminal("Failed", f"The Job {job.name} failed: {cause}"), now
            )
        if len(str(batch.result)) > LARGEST_INLINE_RESULT:
            message = f"A Job's result may have {LARGEST_INLINE_RESULT} bytes"
            return plan_failure(task, Blocker.terminal("ResultTooLarge", message), now)
        return Plan(completed(task, now, results=batch.result))

    ending = first_ending(task, default_deadline, now)
    if ending and now >= ending.due:
        return plan_ending(task, ending, now, [Delete(BATCH_JOB, job)] if job else [])
    creates = [] if job else _creates(task, group, batch.config)
    taken = (
        Blocker("CreateRefused", str(o.error)) for o in batch.outcomes if o.error and not o.fault
    )
    if creates and (refused := refused_creation(task, batch.outcomes) or next(taken, None)):
        status = task.status.blocked_by(refused, now, "Started")
    else:
        message = f"Started on the Job {task.status.batch_job}"
        status = task.status.with_condition("Started", True, "Running", message, now)
    return Plan(status, creates, wake_at=ending.due if ending else None)


def _creates(task: Task, group: Group, config: ConfigMap | None) -> list[Effect]:
    spec, labels = task.spec, {group.qualify("task"): task.name}
    asked = spec.resource_requirements
    requests = {"cpu": asked.cpu, "memory": asked.memory}
    container = {
        "name": "task",
        "image": spec.image_url,
        "args": spec.cli_args,
        "envFrom": [{"configMapRef": {"name": config_name(task)}}],
        "env": [
            {"name": "PROPLET_ID", "value": task.status.assigned_proplet},
            {"name": "TASK_ID", "value": task.attempt_id()},
        ],
        "resources": {"requests": {name: amount for name, amount in requests.items() if amount}},
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }
    pod = {
        "restartPolicy": "Never",  # The task's own restart policy does the retrying.
        "containers": [container],
        "imagePullSecrets": spec.image_pull_secrets,
    }
    job = create_child(
        BATCH_JOB,
        task.status.batch_job or "",
        group.task,
        task,
        labels=labels,
        spec={"backoffLimit": 0, "template": {"spec": secured(pod, task)}},
    )
    if config and owns(task, config):
        return [job]
    name = config_name(task)
    return [
        create_child(CONFIG_MAP, name, group.task, task, labels=labels, data=spec.env),
        THEN,
        job,
    ]
