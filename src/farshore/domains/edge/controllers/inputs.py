"""Gathers what a `start` needs from outside its Task: the module, results, and the model."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Protocol

from aiohttp import web

from farshore.artifacts.errors import Missing, StoreError
from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Store
from farshore.core.errors import FarshoreError
from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.fleet.ledger import Attempt
from farshore.domains.edge.fleet.link import Link
from farshore.domains.edge.fleet.scheduler import Scheduler
from farshore.domains.edge.plans.causes import store_unavailable
from farshore.domains.edge.plans.dependencies import Dependencies, referenced, result_text
from farshore.domains.edge.plans.effects import (
    LARGEST_INLINE_MODULE,
    PULLS,
    Module,
    Pull,
    Pulling,
    StoreResult,
    TaskInputs,
)
from farshore.mqtt.messages import MODELS, Blob, Training
from farshore.mqtt.topics import Topic
from farshore.runtime.background import BackgroundTasks
from farshore.runtime.blocker import Blocker
from farshore.runtime.cache import Change
from farshore.runtime.controller import Controller

LARGEST_PASSED_RESULT = 4 * 2**20

_SMALL_MODULE = 16 * 1024
"""Our agent caches modules, so a `start` for it carries only one up to this size."""


class RoundHooks(Protocol):
    """What federated learning adds to the edge domain, which never imports it."""

    def controllers(self, group: Group, scheduler: Scheduler) -> list[Controller[Any, Any]]: ...

    def routes(self) -> list[web.RouteDef]:
        """Return the routes that it adds to the payload endpoint."""

    async def model_inputs(self, task: Task, device: str) -> tuple[Training | None, dict[str, str]]:
        """Return the `training` and the env through which a round's task gets its model."""

    async def secret_env(self, attempt: Attempt) -> dict[str, str]:
        """Return the variables that are added only as the `start` is sent, and never stored."""


class InputResolver:
    def __init__(
        self, store: Store, link: Link, background: BackgroundTasks, rounds: RoundHooks
    ) -> None:
        self._store = store
        self._link = link
        self._background = background
        self._rounds = rounds

    async def gather(
        self, task: Task, dependencies: Dependencies, device: str
    ) -> TaskInputs | Pulling | Blocker:
        inline_limit = _SMALL_MODULE
        if not self._link.has_own_topics(device):
            # In base64, this leaves a third of the broker's limit for the rest of the `start`.
            inline_limit = min(LARGEST_INLINE_MODULE, self._link.room_for(device, Topic.START) // 2)
        if task.spec.training and task.spec.training.app:
            inline_limit = 0
        try:
            module = await self._module(task, inline_limit)
            if isinstance(module, Pulling | Blocker):
                return module
            results = {
                name: await self._result(name, dependencies.get(name))
                for name in referenced(task.spec)
            }
            training, env = await self._rounds.model_inputs(task, device)
            model = await self._model(task, device)
        except Missing as error:
            return Blocker.terminal("PayloadMissing", str(error))
        except StoreError as error:
            self._link.outage_log.store_failed()
            return store_unavailable(str(error), datetime.now(UTC))
        except FarshoreError as error:
            return Blocker.terminal("InputUnusable", str(error))
        return TaskInputs(module, results, training, env, model)

    def forget_pull(self, change: Change[Task]) -> None:
        """Drop a task's pull once the attempt that it was for has started or failed."""

        def stage(task: Task | None) -> object:
            return task and (task.status.phase, task.status.retries)

        if change.old and stage(change.old) != stage(change.new):
            self._background.stop(change.old, PULLS)

    def pulled(self) -> set[Ref]:
        """Return the modules that are pulled, but may not be named in any status yet."""
        outcomes = filter(None, (task.outcome for task in self._background.in_pool(PULLS)))
        return {each.value.ref for each in outcomes if isinstance(each.value, Module)}

    async def store_result(self, effect: StoreResult) -> Ref:
        content = result_text(effect.results).encode()
        try:
            return await self._store.put(effect.task.namespace, effect.task.uid, content)
        except StoreError:
            self._link.outage_log.store_failed()
            raise

    async def _model(self, task: Task, device: str) -> Blob | None:
        if (pin := task.status.model) is None:
            return None
        if not self._link.presence.has_feature(device, MODELS):
            raise FarshoreError(
                f"The device {device} cannot take spec.modelRef. That needs an agent of this "
                "release, with topics of its own"
            )
        return Blob(pin.digest, await self._store.size(task.namespace, Ref.require(pin.ref)))

    async def _module(self, task: Task, inline_limit: int) -> Module | Pulling | Blocker | None:
        spec = task.spec
        # An attempt that is sent again gets the same module, whatever its tag names by now.
        ref = Ref.parse(None if task.status.phase.waiting else task.status.module_ref)
        ref = ref or Ref.parse(spec.image_url)
        if spec.file.strip() or not spec.image_url:
            return None
        if ref:
            module: Module | Pulling | Blocker = Module(
                ref, await self._store.size(task.namespace, ref)
            )
        elif spec.fetch_on_device or spec.encrypted:
            return None
        else:
            module = self._pulled_module(task)
        if isinstance(module, Module) and module.size <= inline_limit:
            return replace(module, content=await self._store.get(task.namespace, module.ref))
        return module

    def _pulled_module(self, task: Task) -> Module | Pulling | Blocker:
        pull, running = Pull(task), self._background.get(task, PULLS)
        if running is None or running.key != pull.start.key:
            return Pulling(pull, None)
        if running.outcome is None:
            return Pulling(pull, running.started)
        if isinstance(running.outcome.value, Module):
            return running.outcome.value
        return Blocker.terminal("PullFailed", f"Cannot {pull}: {running.outcome.error}")

    async def _result(self, name: str, source: Task | None) -> str:
        if source is None:
            raise FarshoreError(f"The task {name}, whose result is needed, no longer exists")
        if (ref := Ref.parse(source.status.results_ref)) is None:
            return result_text(source.status.results)
        if await self._store.size(source.namespace, ref) > LARGEST_PASSED_RESULT:
            limit = LARGEST_PASSED_RESULT // 2**20
            raise FarshoreError(f"The result of {name} is over {limit} MiB, too large to pass on")
        return (await self._store.get(source.namespace, ref)).decode(errors="replace")
