"""Gathering what a `start` needs from outside its Task: the module, results, and the model."""

from dataclasses import replace

from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Missing, Store, StoreError
from farshore.core.errors import FarshoreError
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.effects.pulls import Puller
from farshore.domains.edge.learning.effects.distributor import ModelDistributor
from farshore.domains.edge.plans.causes import STORE_UNAVAILABLE, Failure, Wait
from farshore.domains.edge.plans.dependencies import Dependencies, referenced, result_text
from farshore.domains.edge.plans.effects import Module, StoreResult, TaskInputs

LARGEST_INLINE_MODULE = 768 * 1024
"""In base64 and beside the largest inline result, this still fits etcd's 1.5 MiB for an object."""
LARGEST_PASSED_RESULT = 4 * 2**20

_SMALL_MODULE = 16 * 1024
"""Our agent keeps modules, so only one that costs less than asking for it is sent along."""


class InputResolver:
    def __init__(
        self, store: Store, puller: Puller, distributor: ModelDistributor, *, is_dry_run: bool
    ) -> None:
        self._rehearsing = is_dry_run
        self._store = store
        self._puller = puller
        self._distributor = distributor

    async def gather(
        self, task: Task, attempt: str, dependencies: Dependencies, *, for_our_agent: bool
    ) -> TaskInputs | Wait | Failure:
        if self._rehearsing:  # A pull or a briefing would write to the store.
            return TaskInputs(results=dict.fromkeys(referenced(task.spec), ""))
        try:
            module = await self._module(
                task, _SMALL_MODULE if for_our_agent else LARGEST_INLINE_MODULE
            )
            if isinstance(module, Wait | Failure):
                return module
            results = {
                name: await self._result(name, dependencies.get(name))
                for name in referenced(task.spec)
            }
            training, env = await self._distributor.brief(task, attempt, for_our_agent)
        except Missing as error:
            return Failure("PayloadMissing", str(error))
        except StoreError as error:
            return Wait(STORE_UNAVAILABLE, str(error))
        except FarshoreError as error:
            return Failure("InputUnusable", str(error))
        return TaskInputs(module, results, training, env)

    async def store_result(self, effect: StoreResult) -> Ref:
        content = result_text(effect.results).encode()
        return await self._store.put(effect.task.namespace, effect.task.uid, content)

    async def _module(self, task: Task, inline_limit: int) -> Module | Wait | Failure | None:
        spec = task.spec
        # An attempt that is sent again gets the same module, whatever its tag names by now.
        ref = Ref.parse(None if task.status.phase.waiting else task.status.module_ref)
        ref = ref or Ref.parse(spec.image_url)
        if spec.file.strip() or not spec.image_url:
            return None
        if ref:
            module: Module | Wait | Failure = Module(
                ref, await self._store.size(task.namespace, ref)
            )
        elif spec.fetch_on_device or spec.encrypted:
            return None
        else:
            module = await self._puller.resolve(task)
        if isinstance(module, Module) and module.size <= inline_limit:
            return replace(module, content=await self._store.get(task.namespace, module.ref))
        return module

    async def _result(self, name: str, source: Task | None) -> str:
        if source is None:
            raise FarshoreError(f"The task {name}, whose result is needed, no longer exists")
        if (ref := Ref.parse(source.status.results_ref)) is None:
            return result_text(source.status.results)
        if await self._store.size(source.namespace, ref) > LARGEST_PASSED_RESULT:
            limit = LARGEST_PASSED_RESULT // 2**20
            raise FarshoreError(f"The result of {name} is over {limit} MiB, too large to pass on")
        return (await self._store.get(source.namespace, ref)).decode(errors="replace")
