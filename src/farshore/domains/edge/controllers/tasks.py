"""The Task controller."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from msgspec import structs

from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.proplet import Resources
from farshore.domains.edge.api.task import Phase, Task
from farshore.domains.edge.controllers.batch_jobs import BatchObserver
from farshore.domains.edge.controllers.jobs import member_keys
from farshore.domains.edge.controllers.services import Services
from farshore.domains.edge.effects.pulls import Puller
from farshore.domains.edge.fleet.scheduler import Scheduler
from farshore.domains.edge.plans.attempt import AttemptState
from farshore.domains.edge.plans.batch import runs_as_batch_job
from farshore.domains.edge.plans.causes import REVOKED
from farshore.domains.edge.plans.children import min_interval_for
from farshore.domains.edge.plans.dependencies import Dependencies, find_cycle
from farshore.domains.edge.plans.effects import Pull, Reserve, SendStart, StoreResult
from farshore.domains.edge.plans.placement import Device, feasible
from farshore.domains.edge.plans.task import (
    ObservedTask,
    is_due,
    plan_removal,
    plan_task,
    refuse_task,
)
from farshore.kube.objects import Key
from farshore.models.catalog import optionally_watching
from farshore.models.references import Pin
from farshore.runtime.blocker import Blocker
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, Trigger, owning, watching
from farshore.runtime.plan import NotReady, Outcome


def task_controller(
    cluster: Cluster, group: Group, services: Services, scheduler: Scheduler
) -> Controller[Task, ObservedTask]:
    link, tasks = services.link, cluster.cache(group.task)
    for follower in (scheduler.follow_task, link.ledger.follow, services.inputs.forget_pull):
        tasks.changes.subscribe(follower)
    awaiting = tasks.index(_awaited).keys
    observer = _Observer(cluster, group, services, scheduler)

    async def send_start(effect: SendStart) -> None:
        start = effect.message
        if start.training and (attempt := link.ledger.get(start.id)):
            env = await services.rounds.secret_env(attempt) | (start.env or {})
            start = structs.replace(start, env=env)
        await link.start(start)

    return Controller(
        name=group.controller_name(group.task),
        objects=tasks,
        reads=[cluster.cache(group.proplet)],
        triggers=[
            watching(tasks, lambda task: awaiting(("task", task.key))),
            owning(tasks, group.task),
            *([owning(observer.batches.jobs, group.task)] if observer.batches else []),
            optionally_watching(services.catalog.models, lambda it: awaiting(("model", it.key))),
            Trigger(scheduler.devices_changed, lambda namespace: awaiting(("device", namespace))),
            Trigger(scheduler.room_freed, lambda namespace: awaiting(("room", namespace))),
            Trigger(link.ledger.changed, lambda attempt: awaiting(("attempt", attempt))),
            Trigger(link.presence.changed, lambda device: awaiting(("heartbeat", device))),
            Trigger(link.changed, lambda _: awaiting("broker"), ready=link.tried),
        ],
        observe=observer.observe,
        plan=plan_task,
        refuse=refuse_task,
        cleanup=plan_removal,
        finalizer=group.qualify("task-finalizer"),
        handlers={
            **link.handlers,
            SendStart: send_start,
            Reserve: lambda effect: scheduler.reserve(effect.task, effect.device),
            Pull: Puller(cluster.client, services.store, services.settings).pull,
            StoreResult: services.inputs.store_result,
        },
        priority=lambda task: task.spec.rank,
        min_interval=lambda task: min_interval_for(len(task.status.devices or ())),
    )


def _awaited(task: Task) -> Iterator[Hashable]:
    """Return the index keys of all that a task waits for. Once ended, only a daemon has any."""
    if task.status.phase.waiting:
        yield from (("task", Key(task.namespace, name)) for name in task.spec.depends_on)
        yield from ("broker", ("device", task.namespace))
        if reference := task.awaited_model:
            yield "model", Key(task.namespace, reference.name)
        if task.spec.resource_requirements != Resources():
            yield "room", task.namespace
    elif device := task.occupied_device:
        yield from ("broker", ("attempt", task.attempt_id()), ("heartbeat", device))


def _still_needed(task: Task) -> list[Key]:
    """Return a task's dependencies, for as long as it may be started again."""
    may_start = not task.status.phase.ended or task.spec.recurs or task.occupied_device
    return [Key(task.namespace, name) for name in task.spec.depends_on] if may_start else []


class _Observer:
    def __init__(
        self, cluster: Cluster, group: Group, services: Services, scheduler: Scheduler
    ) -> None:
        self.batches = BatchObserver(cluster, group) if group.legacy else None
        self._tasks, self._jobs = cluster.cache(group.task), cluster.cache(group.job)
        self._link, self._inputs = services.link, services.inputs
        self._scheduler, self._catalog = scheduler, services.catalog
        settings = services.settings
        self._transfer_patience = 2 * settings.last_seen_threshold
        self._nothing = ObservedTask(
            group=group, default_deadline=settings.task_deadline, default_ttl=settings.finished_ttl
        )

    async def observe(self, task: Task, outcomes: Sequence[Outcome]) -> ObservedTask | NotReady:
        status, seen = task.status, self._nothing
        if task.deleting or self._tasks.get(task.key) is not task:
            return seen
        if status.phase.waiting:
            return await self._observe_waiting(task)
        if task.occupied_device:
            return replace(seen, progress=await self._progress(task, outcomes))
        if status.phase is Phase.RUNNING and status.batch_job and self.batches:
            return replace(seen, batch=await self.batches.observe(task, outcomes))
        return replace(
            seen,
            children={child.name: child for child in self._tasks.owned_by(task)},
            outcomes=outcomes,
            progress=AttemptState(caught_up=self._link.caught_up, outages=self._link.outages()),
            needed=status.phase.ended and self._is_needed(task),
        )

    async def _observe_waiting(self, task: Task) -> ObservedTask | NotReady:
        reference = task.awaited_model
        model = await self._catalog.resolve(task.namespace, reference) if reference else None
        link, dependencies = self._link, self._dependencies(task)
        cycle = self._cycle_through(task)
        placement: Device | list[Device] | Blocker | None
        if cycle or not is_due(task, dependencies, datetime.now(UTC)):
            placement = None
        elif isinstance(model, Blocker):
            placement = model
        elif link.blocker and (task.spec.broadcast or not self.batches):
            placement = link.blocker
        elif task.spec.broadcast:
            placement = feasible(task.spec, self._scheduler.devices(task.namespace))
        else:
            placement = self._scheduler.choose(task)
        device = placement if isinstance(placement, Device) else None
        # Reserve before any await, or another task could take the same capacity.
        if not self._scheduler.has_reserved(task, device):
            return NotReady([Reserve(task, device)])

        seen = replace(self._nothing, dependencies=dependencies, cycle=cycle, placement=placement)
        if isinstance(model, Pin):
            seen = replace(seen, model=model)
            task = structs.replace(task, status=structs.replace(task.status, model=model))
        if task.spec.broadcast:
            seen = replace(seen, progress=AttemptState(outages=link.outages()))
        if device is None or (self.batches and runs_as_batch_job(task, device)):
            return seen
        if link.blocker:
            return replace(seen, placement=link.blocker)
        return replace(seen, inputs=await self._inputs.gather(task, dependencies, device.id))

    async def _progress(self, task: Task, outcomes: Sequence[Outcome]) -> AttemptState:
        link = self._link
        attempt = link.ledger.get(task.attempt_id())
        assert attempt is not None
        resend = None
        if link.caught_up and attempt.awaited and attempt.sent_at is None and not attempt.result:
            resend = await self._inputs.gather(task, self._dependencies(task), attempt.device)
        # A daemon runs on while its device is out of reach. Give it up only to relaunch it.
        minds_silence = task.status.phase is Phase.RUNNING or task.spec.restarts
        silence = link.presence.loss(attempt.device) if minds_silence else None
        if (
            silence
            and silence.reason != REVOKED
            and (transfer := attempt.transfer)
            and not transfer.is_done
        ):
            # A link that drops again and again may still get the transfer through.
            due = max(silence.due, transfer.last_progress_time + self._transfer_patience)
            silence = replace(silence, due=due)
        return AttemptState(
            caught_up=link.caught_up,
            outages=link.outages(of_store=task.spec.training is not None),
            result=attempt.result,
            transfer=attempt.transfer,
            loss=attempt.loss or silence,
            usage=attempt.usage,
            is_installing=attempt.is_installing,
            durations=attempt.durations,
            resend=resend,
            outcomes=outcomes,
        )

    def _dependencies(self, task: Task) -> Dependencies:
        return {name: self._tasks.get(Key(task.namespace, name)) for name in task.spec.depends_on}

    def _is_needed(self, task: Task) -> bool:
        jobs = self._jobs.index(member_keys)[task.key]
        return (
            not self._jobs.settled.is_set()
            or any(not job.status.phase.ended for job in jobs)
            or self._tasks.index(_still_needed).count(task.key) > 0
        )

    def _cycle_through(self, task: Task) -> list[str]:
        def waits_for(name: str) -> Sequence[str]:
            other = self._tasks.get(Key(task.namespace, name))
            return other.spec.depends_on if other and other.status.phase.waiting else ()

        # A job has checked its own tasks, and a cycle through others is found from those.
        cycle = [] if task.owner else find_cycle([task.name], waits_for)
        return cycle if task.name in cycle else []
