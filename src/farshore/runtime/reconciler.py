"""Running a controller: observe, plan and commit, for one object at a time per worker."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, Generic

from farshore.core.errors import FarshoreError
from farshore.kube.errors import Conflict
from farshore.kube.objects import Key, Object, T
from farshore.kube.transport import REQUESTER
from farshore.runtime.cache import Change
from farshore.runtime.cluster import Cluster
from farshore.runtime.commit import Committer
from farshore.runtime.controller import Controller, Trigger
from farshore.runtime.metrics import ControllerMetrics
from farshore.runtime.plan import Event, InvalidSpec, NotReady, Outcome, Plan
from farshore.runtime.queue import WorkQueue

log = logging.getLogger(__name__)


class Reconciler(Generic[T]):
    def __init__(self, cluster: Cluster, controller: Controller[T, Any]) -> None:
        self._cluster = cluster
        self._controller = controller
        self._committer = Committer(cluster, controller)
        # A few workers stay free, so that a flood in one namespace cannot hold them all.
        spare = 0 if cluster.namespace else controller.workers // 8
        self._queue = WorkQueue(controller.name, self._priority, controller.workers - spare)
        self._metrics = ControllerMetrics(controller.name, controller.workers)
        self._busy: set[Key] = set()
        self._metrics.active.set_function(lambda: len(self._busy))
        self._outcomes: dict[str, dict[str, Outcome]] = {}
        """The outcomes that each object's next plan will get, by UID and effect."""
        self._departed: dict[Key, list[T]] = {}
        self._cleaned: set[str] = set()
        """UIDs of objects that are still being deleted, but need nothing more from us."""

        controller.objects.changes.subscribe(self._on_change)
        controller.objects.unreadable.subscribe(self._on_unreadable)
        cluster.requeued.subscribe(self._on_requeued)
        for trigger in controller.triggers:
            self._listen(trigger)

    async def run(self) -> None:
        controller = self._controller
        await controller.until_ready()
        for obj in controller.objects:
            self._queue.add(obj.key)
        log.info("controller started", extra={"controller": controller.name})
        async with asyncio.TaskGroup() as workers:
            for _ in range(controller.workers):
                workers.create_task(self._work())

    def _listen(self, trigger: Trigger[Any]) -> None:
        def wake(event: object) -> None:
            for key in trigger.keys(event):
                self._queue.add(key)

        trigger.signal.subscribe(wake)

    def _priority(self, key: Key) -> int:
        obj = self._controller.objects.get(key)
        return self._controller.priority(obj) if obj else 0

    def _on_change(self, change: Change[T]) -> None:
        if change.new is not None:
            self._queue.add(change.new.key)
        elif (gone := change.old) is not None:
            self._outcomes.pop(gone.uid, None)
            self._cluster.release(gone)
            if self._controller.cleanup:
                self._departed.setdefault(gone.key, []).append(gone)
            self._queue.add(gone.key)

    def _on_requeued(self, obj: Object) -> None:
        if self._controller.objects.holds(obj):
            self._queue.add(obj.key)

    def _on_unreadable(self, report: tuple[Object, str]) -> None:
        obj, cause = report
        log.error("cannot read object", extra=self._about(obj.key) | {"error": cause})
        event = Event("Unreadable", f"Ignored until it is corrected: {cause}")
        controller = self._controller
        self._cluster.spawn(
            self._cluster.record(controller.objects.kind, obj, event, controller.name)
        )

    async def _work(self) -> None:
        while True:
            key = await self._queue.take()
            self._busy.add(key)
            REQUESTER.set((key.namespace, self._priority(key)))
            started = time.perf_counter()
            try:
                errors = await self._clean_departed(key)
                failures, again_in = await self._reconcile(key)
                errors += failures
            except Exception as error:
                errors, again_in = [error], None
            self._busy.remove(key)
            self._metrics.time.observe(time.perf_counter() - started)
            self._account(key, errors, again_in)
            obj = self._controller.objects.get(key)
            min_interval = self._controller.min_interval(obj) if obj else 0
            self._queue.done(key, failed=bool(errors), again_in=again_in, min_interval=min_interval)
            # A pass that writes nothing never yields, and a long run of them would starve I/O.
            await asyncio.sleep(0)

    async def _clean_departed(self, key: Key) -> list[Exception]:
        errors: list[Exception] = []
        for gone in list(self._departed.get(key, ())):
            if gone.uid not in self._cleaned:
                plan = await self._plan(gone, leaving=True) or Plan()
                if failures := (await self._committer.commit_remains(plan)).errors:
                    errors += failures
                    continue
            self._cleaned.discard(gone.uid)
            self._departed[key].remove(gone)
        if not self._departed.get(key):
            self._departed.pop(key, None)
        return errors

    async def _reconcile(self, key: Key) -> tuple[list[Exception], float | None]:
        """Run one pass. Return what failed, and in how many seconds the next pass is due."""
        obj = self._controller.objects.get(key)
        if obj is None or obj.uid in self._cleaned:
            return [], None
        try:
            if (plan := await self._plan(obj, leaving=obj.deleting)) is None:
                return [], None
            report = await self._committer.commit(obj, plan)
        finally:
            if not (exists := self._controller.objects.holds(obj)):
                self._cluster.release(obj)  # It was deleted during the pass.

        earlier = self._outcomes.pop(obj.uid, {})
        outcomes = {str(each.effect): each for each in report.outcomes}
        if exists and (outcomes := outcomes if report.recorded else earlier | outcomes):
            self._outcomes[obj.uid] = outcomes

        if not report.errors:
            if any(each.value is not None or each.effect.requeues for each in report.outcomes):
                return [], 0
            if obj.deleting and not plan.keep_finalizer and self._controller.cleanup:
                self._cleaned.add(obj.uid)
        return report.errors, _seconds_until(plan.wake_at) if report.recorded else None

    async def _plan(self, obj: T, *, leaving: bool) -> Plan | None:
        outcomes, count = list(self._outcomes.get(obj.uid, {}).values()), self._metrics.invalid.inc
        return await decide(self._controller, self._committer, obj, outcomes, leaving, count)

    def _account(self, key: Key, errors: list[Exception], again_in: float | None) -> None:
        # A conflict only says that the cache was behind, which the next pass corrects.
        faults = [error for error in errors if not isinstance(error, Conflict)]
        if faults:
            unexpected = None if isinstance(faults[0], FarshoreError) else faults[0]
            fields = self._about(key) | {"error": faults[0], "other_errors": len(faults) - 1}
            log.error("pass failed; will retry", extra=fields, exc_info=unexpected)
            self._metrics.errors.inc()
            result = "error"
        elif errors:
            result = "requeue"
        else:
            result = "success" if again_in is None else "requeue_after"
        self._metrics.passes[result].inc()

    def _about(self, key: Key) -> dict[str, object]:
        return {"controller": self._controller.name, "object": str(key)}


async def decide(
    controller: Controller[T, Any],
    committer: Committer,
    obj: T,
    outcomes: Sequence[Outcome],
    leaving: bool,
    on_invalid: Callable[[], None] = lambda: None,
) -> Plan | None:
    """Observe and plan, which writes nothing. Return None if the observation is not ready."""
    plan = controller.cleanup if leaving else controller.plan
    if plan is None:
        return Plan()
    try:
        while isinstance(observed := await controller.observe(obj, outcomes), NotReady):
            if not observed.effects:
                return None
            for effect in observed.effects:
                await committer.carry_out(effect)
        return plan(obj, observed, datetime.now(UTC))
    except InvalidSpec as error:
        if controller.refuse is None or leaving:
            raise
        on_invalid()
        status = controller.refuse(obj, str(error), datetime.now(UTC))
        is_news = status != getattr(obj, "status", None)
        return Plan(status, events=[Event("InvalidSpec", str(error))] if is_news else [])


def _seconds_until(moment: datetime | None) -> float | None:
    return None if moment is None else max(0, (moment - datetime.now(UTC)).total_seconds())
