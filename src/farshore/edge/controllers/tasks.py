"""The Task controller."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from farshore.edge.api.group import Group
from farshore.edge.api.proplet import Resources
from farshore.edge.api.task import Phase, Task
from farshore.edge.fleet.link import Link
from farshore.edge.fleet.scheduler import Scheduler
from farshore.edge.plans.causes import Wait
from farshore.edge.plans.dependencies import Dependencies, find_cycle, gate
from farshore.edge.plans.placement import Device
from farshore.edge.plans.task import Seen, plan_removal, plan_task, refuse_task
from farshore.edge.settings import EdgeSettings
from farshore.kube.errors import Invalid
from farshore.kube.objects import Key
from farshore.runtime.cache import Cache
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, Trigger, watching
from farshore.runtime.plan import Outcome


def task_controller(
    cluster: Cluster, group: Group, link: Link, settings: EdgeSettings
) -> Controller[Task, Seen]:
    proplets, tasks = cluster.cache(group.proplet), cluster.cache(group.task)
    scheduler = Scheduler(settings.scheduler)
    proplets.changes.subscribe(scheduler.follow_proplet)
    tasks.changes.subscribe(scheduler.follow_task)
    tasks.changes.subscribe(link.ledger.follow)
    awaiting = tasks.index(_awaited).keys

    return Controller(
        name="task",
        objects=tasks,
        reads=[proplets],
        triggers=[
            watching(tasks, lambda task: awaiting(("task", task.key))),
            Trigger(scheduler.devices_changed, lambda namespace: awaiting(("device", namespace))),
            Trigger(scheduler.room_freed, lambda namespace: awaiting(("room", namespace))),
            Trigger(link.ledger.changed, lambda attempt: awaiting(("result", attempt))),
            Trigger(link.presence.changed, lambda device: awaiting(("heartbeat", device))),
            Trigger(link.changed, lambda _: awaiting("broker"), ready=link.tried),
        ],
        observe=_Observer(tasks, link, scheduler, settings.task_deadline).observe,
        plan=plan_task,
        refuse=refuse_task,
        cleanup=plan_removal,
        finalizer=group.qualify("task-finalizer"),
        performers=link.performers,
        priority=lambda task: task.spec.rank,
    )


def _awaited(task: Task) -> Iterator[Hashable]:
    """All that could move a task on. Finished tasks await nothing, however many there are."""
    if task.status.phase.waiting:
        yield from (("task", Key(task.namespace, name)) for name in task.spec.depends_on)
        yield from ("broker", ("device", task.namespace))
        if task.spec.resource_requirements != Resources():
            yield "room", task.namespace
    elif task.status.phase is Phase.RUNNING:
        yield from ("broker", ("result", task.attempt_id()))
        yield "heartbeat", task.status.assigned_proplet


@dataclass(frozen=True)
class _Observer:
    tasks: Cache[Task]
    link: Link
    scheduler: Scheduler
    default_deadline: timedelta

    async def observe(self, task: Task, outcomes: Sequence[Outcome]) -> Seen:
        cached = self.tasks.get(task.key)
        if task.status.phase.ended or task.deleting or cached is not task:
            return Seen(default_deadline=self.default_deadline)
        dependencies = {
            name: self.tasks.get(Key(task.namespace, name)) for name in task.spec.depends_on
        }
        if task.status.phase.waiting:
            return Seen(
                default_deadline=self.default_deadline,
                dependencies=dependencies,
                cycle=self._cycle_through(task),
                placement=self._placement(task, dependencies),
            )
        attempt = self.link.ledger.get(task.attempt_id())
        if attempt is None:
            return Seen(default_deadline=self.default_deadline, caught_up=self.link.caught_up)
        return Seen(
            default_deadline=self.default_deadline,
            dependencies=dependencies,
            sent=attempt.sent_at is not None,
            result=attempt.result,
            loss=attempt.loss or self.link.presence.of(attempt.device).loss,
            caught_up=self.link.caught_up,
            refusal=next((str(o.error) for o in outcomes if isinstance(o.error, Invalid)), ""),
        )

    def _placement(self, task: Task, dependencies: Dependencies) -> Device | Wait | None:
        if gate(task, dependencies) or self.link.obstacle:
            self.scheduler.withdraw(task)
            return self.link.obstacle
        return self.scheduler.place(task)

    def _cycle_through(self, task: Task) -> list[str]:
        def waits_for(name: str) -> Sequence[str]:
            other = self.tasks.get(Key(task.namespace, name))
            return other.spec.depends_on if other and other.status.phase.waiting else ()

        # A job has checked its own tasks, and a cycle through others is found from those.
        cycle = [] if task.owner else find_cycle([task.name], waits_for)
        return cycle if task.name in cycle else []
