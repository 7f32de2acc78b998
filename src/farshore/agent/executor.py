"""Executes a `start` message: fetches what the task needs, and runs it in the right pool."""

import asyncio
import base64
import os
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Self

from farshore.agent.apps import Apps
from farshore.agent.cache import FileCache
from farshore.agent.calls import Call, GuestError, Unfit
from farshore.agent.chunks import ChunkClient
from farshore.agent.downloads import Downloads
from farshore.agent.exchange import Exchange
from farshore.agent.guard import Guard
from farshore.agent.journal import Journal
from farshore.agent.logs import Logs
from farshore.agent.metrics import watch_guest
from farshore.agent.models import Models
from farshore.agent.pool import Pool
from farshore.agent.settings import AgentSettings
from farshore.artifacts.refs import LARGEST_PAYLOAD
from farshore.core.content import digest_of
from farshore.core.errors import FarshoreError, require_learning
from farshore.core.folders import cache_folder
from farshore.formats.settings import parse_settings
from farshore.ml.updates import LARGEST_IN_MEMORY, is_safetensors
from farshore.mqtt.messages import (
    APPS,
    LOGS,
    MODELS,
    PRIVACY,
    Blob,
    ChunkRequest,
    Durations,
    Install,
    Message,
    Start,
)
from farshore.mqtt.topics import Topic


class Executor:
    def __init__(
        self,
        settings: AgentSettings,
        send: Callable[[Topic, Message, bool], None],
        exchange: Exchange,
        journal: Journal,
        announce: Callable[[], None],
    ) -> None:
        """`send` is told whether the message is for our operator only."""
        self._cache = FileCache(cache_folder() / "downloads", settings.entity_id)
        self.chunks = ChunkClient(self._cache, self._ask)
        self.downloads = Downloads(self._cache, exchange)
        self.apps = Apps(settings, journal.folder, announce)
        self._guard = Guard(settings, journal.folder)
        self.models = Models(settings, journal.folder, announce)
        self.logs = Logs(settings.share_logs)
        self.features = (APPS, LOGS, MODELS, *[PRIVACY] * self._guard.is_able)
        self._journal = journal
        self._settings = settings
        self._send = send
        size = settings.workers or os.cpu_count() or 1
        self._guests = Pool(size, settings.time_limit, "wasm", cache_folder() / "modules")
        # Trainers run one at a time in a lasting process, since one loads torch and takes the GPU.
        self._trainers = Pool(1, settings.time_limit, "trainer", settings.trainer)

    async def __aenter__(self) -> Self:
        if self._settings.trainer:
            await check_trainer(self._trainers)
        else:
            await self._guests.warm_up()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._guests.close()
        await self._trainers.close()
        await self.apps.close()

    async def run(
        self, start: Start, launched: Callable[[], None], update: Path | None
    ) -> tuple[object, Durations | None]:
        """Return the task's `results` and times, or raise `GuestError` with its error.

        `update` is given if the operator takes frames. An update in safetensors is written there.
        """
        if start.install:
            await self._install(start.id, start.install)
            return "", None
        if (answer := await self._guard.answer_alone(start, update)) is not None:
            return answer, None
        inputs = start.module, start.training.model if start.training else start.model
        if any(inputs):
            self._journal.queue(start.id)
        async with AsyncExitStack() as stack:
            stack.enter_context(self._cache.using([blob.digest for blob in inputs if blob]))
            accepted = time.monotonic()
            call = self._guard.restricted(start, await self._call(start, update))
            fetched = time.monotonic()
            pool = self._guests if call.module or call.module_path else self._trainers
            if start.training and start.training.app and start.module:
                app = self.apps.pool(start.id, start.module.digest, Path(call.module_path))
                pool = await stack.enter_async_context(app)
            results, begun = await self._run(start, call, pool, launched)
            results = await self._guard.protect(start, call, results, update)
        ended = time.monotonic()
        spans = fetched - accepted, ended - begun, ended - accepted
        return results, Durations(*(round(each, 3) for each in spans))

    async def _install(self, attempt: str, order: Install) -> None:
        with self._cache.using([order.model.digest] if order.model else []):
            download = await self.downloads.file(attempt, order.model) if order.model else None
            await self.models.install(order, download)

    async def _run(
        self, start: Start, call: Call, pool: Pool, launched: Callable[[], None]
    ) -> tuple[object, float]:
        """Return the results, and when a worker began the task."""
        watchers: list[asyncio.Task[None]] = []
        begun = time.monotonic()
        log = self.logs.open(start.training.log) if start.training else None

        def begin(pid: int) -> None:
            nonlocal begun
            begun = time.monotonic()
            self._journal.begin(start.id)
            if self._journal.problem:
                raise Unfit(self._journal.problem)
            if log:
                log.add_line(f"--- round {call.env.get('FL_ROUND')}, {call.env.get('FL_PHASE')}")
            watching = watch_guest(
                start,
                self._settings.entity_id,
                pid,
                lambda sample: self._send(Topic.TASK_METRICS, sample, start.receipt),
            )
            watchers.append(asyncio.create_task(watching))

        try:
            answer = await pool.run(
                call,
                start.priority or 0,
                queued=lambda: self._journal.queue(start.id),
                on_worker=begin,
                launched=launched,
                printed=log.write if log else None,
            )
        finally:
            for watcher in watchers:
                watcher.cancel()
        if answer.error:
            if log:
                log.add_line(f"--- failed: {answer.error}")
            raise GuestError(answer.error)
        if start.training and is_safetensors(answer.output):
            update = base64.b64encode(answer.output).decode()
            return {"format": "safetensors", "update_b64": update}, begun
        return answer.output.decode(errors="replace"), begun

    async def _call(self, start: Start, update: Path | None) -> Call:
        settings, training = self._settings, start.training

        async def fetch(blob: Blob) -> str:
            return str(
                await (self.downloads.file(start.id, blob) if update else self.chunks.blob(blob))
            )

        if start.encrypted or start.latent:
            what = "a trusted execution environment" if start.encrypted else "latent invocation"
            raise GuestError(f"the task needs {what}; run it on the stock proplet")
        module, module_path, function = b"", "", start.name
        is_app = bool(training and training.app)
        if training and is_app:
            if not (start.module and update):
                raise GuestError(
                    "an app must come as a payload, from an operator that takes frames"
                )
            module_path = await fetch(start.module)
            function = "evaluate" if training.evaluate else "train"
        elif start.file:
            try:
                module = base64.b64decode(start.file, validate=True)
            except ValueError as error:
                raise GuestError(f"the task's file is not valid base64: {error}") from None
        elif start.module:
            module_path = await fetch(start.module)
        elif start.image_url:
            module_path = str(await self.chunks.image(start.image_url))
        elif training and settings.trainer:
            function = "evaluate" if training.evaluate else "train"
        else:
            lacking = ", and the agent has no --trainer" if training else ""
            raise GuestError(f"the task names no module{lacking}")

        model = training.model if training else start.model
        output_limit = LARGEST_IN_MEMORY if training else 0
        if training and update:  # A guest's output is held in memory, and a trainer's is not.
            as_large_as_the_model = max(output_limit, model.size + 2**20 if model else 0)
            is_guest = (module or module_path) and not is_app
            output_limit = as_large_as_the_model if is_guest else LARGEST_PAYLOAD
        job = digest_of(training.job.encode())[-32:] if training and training.job else ""
        return Call(
            module=module,
            module_path=module_path,
            function=function,
            exact=start.exact_name,
            inputs=tuple(map(str, start.inputs or ())),
            env={"PROPLET_ID": settings.entity_id} | (start.env or {}),
            daemon=bool(start.daemon),
            model_path=await fetch(model) if model else "",
            update_path=str(update.absolute())
            if update and training and not training.evaluate
            else "",
            int8=training.int8 if training and not settings.policy_flag else None,
            feedback_folder=str(self._journal.folder.absolute() / "feedback"),
            state_path=str(self.apps.state_path(job).absolute()) if job else "",
            node_config=parse_settings([settings.node_config]) if job else {},
            folders=settings.granted_folders,
            data=str(settings.data.absolute()) if settings.data else "",
            models=str(self.models.folder) if self.models.folder.is_dir() else "",
            http=settings.allow_http,
            private=training is not None and not settings.share_logs,
            memory_limit=settings.memory_limit,
            output_limit=max(settings.output_limit, output_limit),
        )

    def _ask(self, request: ChunkRequest) -> None:
        self._send(Topic.CHUNK_REQUEST, request, request.chunk_idx is not None)


async def check_trainer(pool: Pool) -> None:
    """Have the pool's worker load its trainer. If it can't, the pool is closed."""
    require_learning()
    if error := (await pool.run(Call(function="check", memory_limit=0, output_limit=0))).error:
        await pool.close()
        raise FarshoreError(f"cannot load the trainer: {error}")
