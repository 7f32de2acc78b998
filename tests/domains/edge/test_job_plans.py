from dataclasses import dataclass, field
from datetime import timedelta
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from farshore.domains.edge.api.group import CURRENT
from farshore.domains.edge.api.job import Job
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.plans.dependencies import find_cycle
from farshore.domains.edge.plans.job import ObservedJob, plan_job, refuse_job
from farshore.runtime.plan import InvalidSpec
from tests.support.edge import task_spec
from tests.support.plans import NOW, build, described


def a_job(*tasks, status=None, **spec):
    tasks = [task_spec(each) if isinstance(each, str) else each for each in tasks]
    return build(Job, "j", spec={"name": "j", "tasks": tasks, **spec}, status=status or {})


def child(name, phase, owner="J"):
    reference = {"apiVersion": "", "kind": "PropellerJob", "name": "j", "controller": True}
    metadata = {"ownerReferences": [reference | {"uid": owner}] if owner else []}
    return build(Task, name, metadata=metadata, spec=task_spec(), status={"phase": phase})


def plan(job, tasks):
    return plan_job(job, ObservedJob(CURRENT, {task.name: task for task in tasks}), NOW)


@dataclass
class Case:
    job: Job
    tasks: list
    phase: str
    effects: list = field(default_factory=list)


CASES = {
    "a parallel job creates all its tasks": Case(
        a_job("a", "b"), [], "Running", ["create Task j-a", "create Task j-b"]
    ),
    "a sequence creates only the first": Case(
        a_job("a", "b", executionMode="sequential"), [], "Running", ["create Task j-a"]
    ),
    "and the next when that has ended": Case(
        a_job("a", "b", "c", executionMode="sequential"),
        [child("j-a", "failed")],
        "Running",
        ["create Task j-b"],
    ),
    "there is no verdict while a task runs": Case(
        a_job("a", "b"), [child("j-a", "failed"), child("j-b", "running")], "Running"
    ),
    "skipped tasks fail nothing": Case(
        a_job("a", "b"), [child("j-a", "completed"), child("j-b", "skipped")], "Completed"
    ),
    "an interrupted task fails the job": Case(a_job("a"), [child("j-a", "interrupted")], "Failed"),
    "a referred task counts": Case(a_job(taskRefs=["x"]), [child("x", "failed", None)], "Failed"),
    "the task of a deleted namesake is waited out": Case(
        a_job("a"), [child("j-a", "completed", "OLD")], "Running"
    ),
    "a finished job makes no task again": Case(
        a_job("a", status={"phase": "Completed"}), [], "Completed"
    ),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES.keys())
def test_plan_job(case):
    planned = plan(case.job, case.tasks)
    assert (planned.status or case.job.status).phase == case.phase
    assert described(planned.effects) == case.effects


@pytest.mark.parametrize("case", CASES.values(), ids=CASES.keys())
def test_any_prefix_of_a_plan_leads_to_the_same_quiet_state(case):
    def created(effects):
        return [child(effect.manifest["metadata"]["name"], "pending") for effect in effects]

    first = plan(case.job, case.tasks)
    for done in range(len(first.effects) + 1):
        tasks = case.tasks + created(first.effects[:done])
        second = plan(case.job, tasks)
        assert second.effects == first.effects[done:]
        assert second.status == first.status

        job = replace(case.job, status=second.status or case.job.status)
        last = plan(job, tasks + created(second.effects))
        assert not last.effects
        assert last.status in (None, job.status)


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (a_job(), "both empty"),
        (a_job(task_spec("a", dependsOn=["a"])), "cycle: a -> a"),
        (
            a_job(task_spec("a", dependsOn=["b"]), "b", executionMode="sequential"),
            "the sequential order form a cycle: a -> b -> a",
        ),
        (a_job("a", "a"), "a and a both become j-a"),
        (a_job("a/b"), "j-a/b, which is not a valid name"),
        (
            a_job(taskRefs=["x"], status={"startTime": NOW - timedelta(minutes=1)}),
            "tasks that do not exist: x",
        ),
    ],
)
def test_a_job_that_cannot_end_is_refused(job, cause):
    with pytest.raises(InvalidSpec, match=cause):
        plan(job, [])


def test_a_refused_job_removes_the_tasks_that_have_not_started():
    job = a_job("a", "b")
    job = replace(job, status=refuse_job(job, "bad", NOW))
    tasks = [child("j-a", "running"), child("j-b", "pending")]
    assert described(plan(job, tasks).effects) == ["delete Task j-b"]


NAMES = st.sampled_from("abcdef")


@given(st.dictionaries(NAMES, st.lists(NAMES, max_size=3)))
def test_find_cycle_agrees_with_the_standard_library(graph):
    cycle = find_cycle(list(graph), lambda name: graph.get(name, []))
    try:
        TopologicalSorter(graph).prepare()
    except CycleError:
        assert cycle[0] == cycle[-1]
        assert all(later in graph[earlier] for earlier, later in pairwise(cycle))
    else:
        assert cycle == []


def test_a_bad_edit_blocks_a_job_that_has_started():
    started = plan(a_job("a"), []).status
    edited = a_job(task_spec("a", dependsOn=["z"]), status=started)
    blocked = refuse_job(replace(edited, metadata=replace(edited.metadata, generation=2)), "", NOW)
    assert (blocked.phase, blocked.condition("Completed").reason) == ("Running", "InvalidSpec")
    assert plan(a_job("a", status=blocked), [child("j-a", "completed")]).status.phase == "Completed"


def test_a_task_that_goes_on_firing_after_its_job_is_reported():
    job = a_job(task_spec("a", schedule="* * * * *", isRecurring=True))
    last = plan(job, [child("j-a", "completed")])
    assert "recurring task a, which goes on firing" in last.status.condition("Completed").message
    assert [each.reason for each in last.events] == ["RecurringTask"]
