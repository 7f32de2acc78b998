"""Which Tasks a job consists of."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from farshore.domains.edge.api.job import Job
from farshore.domains.edge.api.task import TaskSpec
from farshore.domains.edge.plans.dependencies import (
    find_cycle,
    reference_to,
    with_references_replaced,
)
from farshore.kube.objects import OBJECT_NAME
from farshore.runtime.plan import InvalidSpec


def child_name(job: Job, spec: TaskSpec) -> str:
    return re.sub("[_ ]", "-", f"{job.name}-{spec.name}".lower())


def member_names(job: Job) -> list[str]:
    """Return the names of the job's own tasks in order, then those that it refers to."""
    children = (child_name(job, spec) for spec in job.spec.tasks)
    return list(dict.fromkeys([*children, *job.spec.task_refs]))


def lay_out(job: Job) -> dict[str, TaskSpec]:
    """Return the specs of the job's tasks by object name, with `dependsOn` renamed to match."""
    if not job.spec.tasks and not job.spec.task_refs:
        raise InvalidSpec("spec.tasks and spec.taskRefs are both empty")
    written = _by_child_name(job)
    names = {name: name for name in member_names(job)}
    names |= {spec.name: name for name, spec in written.items()}
    children = {name: _linked(job, spec, names) for name, spec in written.items()}

    order = list(children)
    before = dict(zip(order[1:], order, strict=False))
    in_sequence = job.spec.execution_mode == "sequential"

    def waits_for(name: str) -> list[str]:
        explicit = children[name].depends_on if name in children else ()
        return [*explicit, before[name]] if in_sequence and name in before else [*explicit]

    if cycle := find_cycle(order, waits_for):
        path = " -> ".join(children[name].name for name in cycle)
        cause = "dependsOn and the sequential order form" if in_sequence else "dependsOn forms"
        raise InvalidSpec(f"{cause} a cycle: {path}")
    return children


def _by_child_name(job: Job) -> dict[str, TaskSpec]:
    specs: dict[str, TaskSpec] = {}
    for spec in job.spec.tasks:
        name = child_name(job, spec)
        if name in specs:
            raise InvalidSpec(f"the tasks {specs[name].name} and {spec.name} both become {name}")
        if not OBJECT_NAME.fullmatch(name):
            raise InvalidSpec(f"the task {spec.name} becomes {name}, which is not a valid name")
        specs[name] = spec
    return specs


def _linked(job: Job, spec: TaskSpec, names: Mapping[str, str]) -> TaskSpec:
    if unknown := [name for name in spec.depends_on if name not in names]:
        raise InvalidSpec(
            f"the task {spec.name} depends on {', '.join(unknown)}, "
            "which is in neither spec.tasks nor spec.taskRefs"
        )
    return replace(
        with_references_replaced(spec, lambda name: reference_to(names[name])),
        depends_on=tuple(names[name] for name in spec.depends_on),
        job_id=job.uid,
    )
