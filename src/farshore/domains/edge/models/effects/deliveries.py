"""Carries a rollout's orders to devices.

Each order is an attempt in the ledger, of a Task that exists only in memory. So it travels like any
task's input, by the direct way or in chunks, and costs no write to Kubernetes.
"""

import asyncio
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from farshore.artifacts.errors import Missing
from farshore.artifacts.refs import Ref
from farshore.core.errors import FarshoreError, shorten
from farshore.core.fairness import FairSemaphore
from farshore.domains.edge.api.task import Phase, RoundStep, Task, TaskSpec, TaskStatus
from farshore.domains.edge.controllers.services import Services
from farshore.domains.edge.fleet.ledger import Attempt
from farshore.domains.edge.models.api import Rollout
from farshore.domains.edge.models.plans.observed import Answer, Deliver, Order
from farshore.domains.edge.plans.effects import TaskInputs, start_command
from farshore.kube.objects import Metadata
from farshore.ml.updates import BadUpdate, unwrap
from farshore.mqtt.messages import Blob, Install, Result, Start, Stop
from farshore.mqtt.topics import Topic
from farshore.runtime.blocker import Blocker
from farshore.runtime.cache import Change

_MOST_AT_ONCE = 256
_TRIES = 3
_REPEAT_SECONDS = 60
"""An order to install is given again after this long, if the device still lacks the model."""


@dataclass(eq=False)
class _Delivery:
    running: asyncio.Task[None] | None = None
    answer: Answer | None = None


class Deliveries:
    def __init__(self, services: Services) -> None:
        self._services, self._link = services, services.link
        self._by_rollout: dict[str, dict[Order, _Delivery]] = {}
        self._slots = FairSemaphore(_MOST_AT_ONCE)
        self._news: dict[str, asyncio.Event] = {}
        self._link.ledger.changed.subscribe(self._on_news)

    def answers(self, rollout: Rollout) -> dict[Order, Answer | None]:
        return {order: each.answer for order, each in self._by_rollout.get(rollout.uid, {}).items()}

    def deliver(self, effect: Deliver) -> None:
        rollout = effect.rollout
        current = self._by_rollout.pop(rollout.uid, {})
        for order in current.keys() - effect.orders:
            if running := current.pop(order).running:
                running.cancel()
        for order in effect.orders - current.keys():
            current[order] = delivery = _Delivery()
            delivery.running = self._services.cluster.spawn(self._pursue(rollout, order, delivery))
        if current:
            self._by_rollout[rollout.uid] = current

    def _on_news(self, attempt: str) -> None:
        if news := self._news.get(attempt):
            news.set()

    async def _pursue(self, rollout: Rollout, order: Order, delivery: _Delivery) -> None:
        while True:
            for _ in range(_TRIES):
                async with self._slots.slot(rollout.namespace):
                    if answer := await self._attempt(rollout, order):
                        break
            delivery.answer = answer or Answer(f"the device restarted {_TRIES} times over it")
            self._services.cluster.requeued.emit(rollout)
            if order.action == "evaluate":
                return
            await asyncio.sleep(_REPEAT_SECONDS)

    async def _attempt(self, rollout: Rollout, order: Order) -> Answer | None:
        """Return None if the device was interrupted."""
        link, task = self._link, _task(rollout, order)
        link.ledger.follow(Change(None, task))
        attempt, self._news[task.uid] = link.ledger.get(task.uid), asyncio.Event()
        assert attempt
        try:
            await self._until_answered(rollout, order, attempt)
        finally:
            del self._news[task.uid]
            link.ledger.follow(Change(task, None))
            if attempt.sent_at and not isinstance(attempt.result, Result):
                link.send(order.device, Topic.STOP, Stop(attempt.id, order.device))
        return _answer(order, attempt.result)

    async def _until_answered(self, rollout: Rollout, order: Order, attempt: Attempt) -> None:
        link, news = self._link, self._news[attempt.id]
        since, progress = time.monotonic(), attempt.transfer
        while attempt.result is None and attempt.loss is None:
            news.clear()
            if link.caught_up and attempt.sent_at is None:
                with suppress(FarshoreError):  # The broker or the store is away.
                    await self._send(rollout, order, attempt)
            is_ours = not link.caught_up or attempt.sent_at is None
            if is_ours or attempt.is_installing or attempt.transfer != progress:
                since, progress = time.monotonic(), attempt.transfer
            if time.monotonic() > since + (seconds := rollout.spec.timeout_seconds):
                message = f"it made no progress for the rollout's timeoutSeconds of {seconds}"
                link.ledger.conclude(attempt, Blocker.terminal("Timeout", message))
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await news.wait()

    async def _send(self, rollout: Rollout, order: Order, attempt: Attempt) -> None:
        link, task, pin = self._link, attempt.task, order.model
        if order.action == "evaluate":
            inputs = await self._services.inputs.gather(task, {}, order.device)
            if isinstance(inputs, TaskInputs):
                await link.start(start_command(task, attempt.id, order.device, inputs).message)
            elif isinstance(inputs, Blocker) and inputs.is_terminal:
                link.ledger.conclude(attempt, inputs)
            return
        assert rollout.reference
        install = Install(rollout.reference.name)
        if pin:
            try:
                size = await self._services.store.size(task.namespace, Ref.require(pin.ref))
            except Missing as error:
                link.ledger.conclude(attempt, Blocker.terminal("PayloadMissing", str(error)))
                return
            install = Install(pin.name, pin.version, Blob(pin.digest, size))
        await link.start(Start(attempt.id, order.device, receipt=True, install=install))


def _task(rollout: Rollout, order: Order) -> Task:
    spec, model = TaskSpec(rollout.name), order.model
    if order.action == "evaluate" and model:
        given = rollout.spec
        env = {
            "ROUND_ID": "rollout",
            "MODEL_URI": model.ref,
            "FL_PHASE": "evaluate",
            "HYPERPARAMS": msgspec.json.encode(given.hyperparams or {}).decode(),
        }
        spec = TaskSpec(
            rollout.name,
            image_url=given.app or given.task_wasm_image,
            function_name="_start",
            env=env,
            training=RoundStep(model.ref, evaluate=True, app="trainer" if given.app else None),
        )
    status = TaskStatus(
        phase=Phase.RUNNING,
        entity_id=order.device,
        module_ref=spec.image_url or None,
        model=None if spec.training else model,
    )
    return Task(Metadata(rollout.name, rollout.namespace, secrets.token_hex(16)), spec, status)


def _answer(order: Order, result: Result | Ref | Blocker | None) -> Answer | None:
    if result is None or (isinstance(result, Result) and result.interrupted):
        return None
    if not isinstance(result, Result):
        return Answer(result.message if isinstance(result, Blocker) else "its report is too large")
    if result.error or order.action == "install" or not result.results:
        return Answer(shorten(result.error or "", 500))
    try:
        found = unwrap(result.results)
    except BadUpdate as error:
        return Answer(f"its report cannot be used: {error}")
    return Answer(samples=found.samples, metrics=found.metrics)
