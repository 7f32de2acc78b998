"""Carries out a plan. This is the one place that decides the order of writes."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import msgspec

from farshore.kube.errors import Conflict, NotFound
from farshore.kube.objects import Object
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller
from farshore.runtime.plan import THEN, Create, Delete, Effect, Outcome, Patch, Plan, Start
from farshore.runtime.remote import Connect, Disconnect


@dataclass
class Report:
    outcomes: list[Outcome] = field(default_factory=list)
    recorded: bool = False
    """Whether the plan's status is stored, so that older outcomes are no longer needed."""

    @property
    def errors(self) -> list[Exception]:
        return [outcome.error for outcome in self.outcomes if outcome.error]


class Committer:
    def __init__(self, cluster: Cluster, controller: Controller[Any, Any]) -> None:
        self._cluster = cluster
        self._name = controller.name
        self._objects = controller.objects
        self._finalizer = controller.finalizer
        self._handlers: dict[type[Effect], Callable[[Any], Any]] = {
            Create: cluster.create,
            Patch: self._patch,
            Delete: cluster.delete,
            Start: lambda start: cluster.background.start(start, self._handlers[type(start.work)]),
            Connect: cluster.remotes.connect,
            Disconnect: lambda effect: cluster.remotes.disconnect(effect.owner, effect.name),
            **controller.handlers,
        }

    async def carry_out(self, effect: Effect) -> object:
        result = self._handlers[type(effect)](effect)
        return await result if result is not None else None

    async def commit(self, obj: Object, plan: Plan) -> Report:
        """Commit a plan for an object that still exists."""
        report = Report()
        if plan.keep_finalizer and not obj.deleting:
            obj = await self._set_finalizer(obj, held=True)
        await self._perform(plan.effects, report)

        stored = getattr(obj, "status", None)
        if plan.status is not None and plan.status != stored:
            patch = merge_patch(msgspec.to_builtins(stored), msgspec.to_builtins(plan.status))
            write = Patch(self._objects.kind, obj, {"status": patch}, "status")
            try:
                obj = await self._patch_own(write)
            except Exception as error:
                report.outcomes.append(Outcome(write, error=error))
                return report
        report.recorded = True

        await self._perform(plan.after, report)
        for event in plan.events:
            await self._cluster.record(self._objects.kind, obj, event, self._name)
        if obj.deleting and not plan.keep_finalizer and not report.errors:
            await self._set_finalizer(obj, held=False)
        return report

    async def commit_remains(self, plan: Plan) -> Report:
        """Commit a plan for an object that has gone, which leaves only the effects."""
        report = Report()
        await self._perform([*plan.effects, THEN, *plan.after], report)
        return report

    async def _perform(self, effects: Sequence[Effect], report: Report) -> None:
        for is_barrier, stage in groupby(effects, lambda effect: effect is THEN):
            if not is_barrier:
                attempts = list(map(self._attempt, stage))
                # A single effect needs no task, which would cost two turns of the event loop.
                outcomes = await asyncio.gather(*attempts) if attempts[1:] else [await attempts[0]]
                report.outcomes += outcomes
                if any(outcome.error for outcome in outcomes):
                    return

    async def _attempt(self, effect: Effect) -> Outcome:
        try:
            return Outcome(effect, value=await self.carry_out(effect))
        except Exception as error:
            return Outcome(effect, error=error)

    async def _patch(self, effect: Patch) -> None:
        await self._cluster.patch(effect)  # A value would cause a needless second pass.

    async def _set_finalizer(self, obj: Object, *, held: bool) -> Object:
        present = obj.metadata.finalizers
        if self._finalizer is None or held == (self._finalizer in present):
            return obj
        others = [name for name in present if name != self._finalizer]
        patch = {"metadata": {"finalizers": [*others, self._finalizer] if held else others}}
        return await self._patch_own(Patch(self._objects.kind, obj, patch))

    async def _patch_own(self, write: Patch) -> Object:
        try:
            return await self._cluster.patch(write)
        except NotFound as error:
            if await self._cluster.client.get(write.kind, write.seen.key):
                raise  # The CRD has no status subresource.
            raise Conflict(error.code, "it was deleted during the pass") from error


def merge_patch(old: object, new: object) -> object:
    """Return the merge patch that turns `old` into `new`, and leaves other fields alone."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return dict.fromkeys(old) | {key: merge_patch(old.get(key), new[key]) for key in new}
