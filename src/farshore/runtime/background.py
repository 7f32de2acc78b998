"""Runs slow effects in the background, so that they hold no worker.

A plan starts one with the effect `Start`, and `observe` reads it with `BackgroundTasks.get`. Its
owners are reconciled again whenever it has a new value or ends. Nothing survives a restart, so a
plan starts whatever it does not find.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from farshore.core.backoff import backoff
from farshore.core.errors import FarshoreError, some_of
from farshore.core.fairness import FairSemaphore
from farshore.kube.objects import Object
from farshore.runtime.plan import BackgroundTask, Outcome, Pool, Start
from farshore.runtime.signals import Spawn

log = logging.getLogger(__name__)


class TimedOut(FarshoreError):
    """A background task took longer than its pool allows."""


@dataclass(eq=False)
class _Task(BackgroundTask):
    owners: dict[str, Object] = field(default_factory=dict)
    running: asyncio.Task[None] | None = None


class BackgroundTasks:
    def __init__(self, spawn: Spawn, wake: Callable[[Object], None]) -> None:
        self._spawn = spawn
        self._wake = wake
        self._slots: dict[Pool, FairSemaphore] = {}
        self._by_owner: dict[Pool, dict[str, _Task]] = {}
        self._by_key: dict[tuple[Pool, str, Hashable], _Task] = {}
        """The tasks that a new owner may join, by pool, namespace and key."""

    def get(self, owner: Object, pool: Pool) -> BackgroundTask | None:
        """Return the owner's task in a pool. It has at most one there."""
        return self._by_owner.get(pool, {}).get(owner.uid)

    def in_pool(self, pool: Pool) -> Iterator[BackgroundTask]:
        return iter(self._by_owner.get(pool, {}).values())

    def start(self, effect: Start, handler: Callable[[Any], Any]) -> None:
        """Do nothing if the owner has this task already, unless it failed: then try it again."""
        owner, pool = effect.owner, effect.pool
        shared_key = pool, owner.namespace, effect.key
        task = self._by_owner.get(pool, {}).get(owner.uid)
        if task is None or task.key != effect.key:
            self.stop(owner, pool)
            task = self._by_key.get(shared_key) or _Task(effect.key, effect.work, datetime.now(UTC))
            task.owners[owner.uid] = owner
            self._by_owner.setdefault(pool, {})[owner.uid] = task
            if task.ended:
                self._wake(owner)
        if task.running is None or (task.ended and task.failures):
            task.ended, self._by_key[shared_key] = None, task
            task.running = self._spawn(self._run(task, shared_key, handler))

    def stop(self, owner: Object, pool: Pool | None = None) -> None:
        """Drop the owner's task in a pool, or in all. A task with no owner left is cancelled."""
        for each in [pool] if pool else self._by_owner:
            if task := self._by_owner.get(each, {}).pop(owner.uid, None):
                del task.owners[owner.uid]
                if not task.owners and task.running and task.running.cancel():
                    self._close(task, (each, owner.namespace, task.key))

    async def _run(
        self, task: _Task, key: tuple[Pool, str, Hashable], handler: Callable[[Any], Any]
    ) -> None:
        pool, namespace, _ = key
        if task.failures:
            await asyncio.sleep(backoff(task.failures, first=0.1, limit=30))
        slots = self._slots.setdefault(pool, FairSemaphore(pool.size))
        try:
            async with slots.slot(namespace), asyncio.timeout(pool.timeout) as deadline:
                work = handler(task.work)
                if isinstance(work, AsyncIterator):
                    async for value in work:
                        self._publish(task, Outcome(task.work, value))
                else:
                    task.outcome = Outcome(task.work, await work)
            task.failures = 0
        except Exception as raised:  # One tenant's input must not be able to end the operator.
            error = (
                TimedOut(f"it took more than {pool.timeout} s") if deadline.expired() else raised
            )
            if not isinstance(error, FarshoreError | OSError):
                owners = some_of([str(owner.key) for owner in task.owners.values()])
                about = {"task": str(task.work), "object": owners}
                log.exception("background task failed", extra=about)
            task.outcome, task.failures = Outcome(task.work, error=error), task.failures + 1
        task.ended = datetime.now(UTC)
        self._publish(task, task.outcome)
        if task.failures or not pool.reuse_seconds:
            self._close(task, key)
        else:
            asyncio.get_running_loop().call_later(pool.reuse_seconds, self._close, task, key)

    def _publish(self, task: _Task, outcome: Outcome | None) -> None:
        task.outcome = outcome
        for owner in list(task.owners.values()):
            self._wake(owner)

    def _close(self, task: _Task, key: tuple[Pool, str, Hashable]) -> None:
        """Let no more owners join a task."""
        if self._by_key.get(key) is task:
            del self._by_key[key]
