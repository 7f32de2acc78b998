"""The Python API, which `farshore` exports. Calls block, and work inside a running event loop."""

import asyncio
import io
import json
import logging
import os
import warnings
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

import msgspec

from farshore.client import comparison, models
from farshore.client.catalog import Found, find_one
from farshore.client.clusters import choose_cluster
from farshore.client.following import DELETED, Follower, following
from farshore.client.manifests import Document, given_manifest, read_manifests
from farshore.client.outputs import fetch, result_of, with_paths
from farshore.client.programs import PROGRAMS, document_for, is_program
from farshore.client.submit import check, prepare_replacement, submit
from farshore.client.variations import the_job, varied
from farshore.core.errors import FarshoreError, printable, require_learning, root_cause
from farshore.kube.client import Client
from farshore.kube.config import RestConfig
from farshore.models.api import Version
from farshore.runtime.progress import Call, Runnable, State, Step

if TYPE_CHECKING:
    from numpy.typing import NDArray

log = logging.getLogger(__name__)

R = TypeVar("R")
StateName = Literal["waiting", "running", "succeeded", "skipped", "failed"]


@dataclass(frozen=True)
class Status:
    """The state of a run, and the reason for it."""

    state: StateName
    phase: str
    """The state in the words of the run's own kind."""
    cause: str
    """The cause that `farshore why` prints. It is empty if nothing blocks the run."""
    advice: str
    warnings: tuple[str, ...] = ()
    """What has not stopped the run, but may affect its result."""


@dataclass(frozen=True)
class ModelVersion:
    """One version of a Model. `str()` gives what a `modelRef` takes."""

    name: str
    version: int
    digest: str
    size: int
    created: datetime
    metrics: dict[str, float]
    origin: dict[str, Any]
    """Those of `run`, `source`, `parent`, `code`, `epsilon` and `delta` that apply."""

    def __str__(self) -> str:
        return f"model/{self.name}@{self.version}"


@dataclass(frozen=True)
class Comparison:
    """Runs side by side. `pandas.DataFrame` takes either list as it is."""

    runs: list[dict[str, Any]]
    """A row for each run: the settings that differ, each metric's last and best, and the costs."""
    rounds: list[dict[str, Any]]
    """A row for each round of each run, with `run`, `round` and the metrics."""


def _public(name: str, each: Version) -> ModelVersion:
    about = each.version, each.digest, each.size, each.creation_time, dict(each.metrics)
    return ModelVersion(name, *about, msgspec.to_builtins(each.origin))


class _Unsuccessful(FarshoreError):
    def __init__(self, message: str, status: Status) -> None:
        super().__init__(message, status)
        self.status = status

    def __str__(self) -> str:
        return printable(
            "\n".join(filter(None, [self.args[0], self.status.cause, self.status.advice]))
        )


class RunFailed(_Unsuccessful):
    """The run has failed, or was deleted before it ended. Its `status` says why."""


class NotFinished(_Unsuccessful):
    """The wait timed out, and the run continues. Its `status` says what it waits for."""


def connect(
    *,
    namespace: str | None = None,
    kubeconfig: str | os.PathLike[str] | None = None,
    context: str = "",
) -> "Session":
    """Choose a cluster as the `farshore` command does. No connection is held between calls."""
    return Session(choose_cluster(namespace, Path(kubeconfig) if kubeconfig else None, context))


class Session:
    """A cluster and a namespace. `connect` makes one."""

    def __init__(self, rest_config: RestConfig) -> None:
        self._rest_config = rest_config

    def __repr__(self) -> str:
        return f"<Session in the namespace {self._rest_config.namespace}>"

    def submit(
        self,
        *manifests: str | os.PathLike[str] | Mapping[str, Any],
        replace: bool = False,
        name: str = "",
        set: Mapping[str, Any] | None = None,
    ) -> "Run":
        """Apply files, folders or mappings that hold one job or task, and anything that it needs.

        If any is refused, none is applied. `replace` deletes an earlier run of the same name,
        and logs where its model is kept. `name` renames the job, and `set` changes fields of its
        spec, as in `{"hyperparams.lr": 0.01}`.
        """
        documents = [
            document
            for number, each in enumerate(manifests, 1)
            for document in (
                _given(each, f"manifest {number}")
                if isinstance(each, Mapping)
                else read_manifests([os.fspath(each)])
            )
        ]
        changes = _plain(set or {}, "set")
        documents = varied(documents, name, changes, lambda text: warnings.warn(text, stacklevel=2))
        return self._submit(documents, replace)

    def submit_module(
        self,
        module: str | os.PathLike[str],
        *inputs: str | float,
        function: str = "",
        env: Mapping[str, str] | None = None,
        device: str = "",
    ) -> "Run":
        """Run a WebAssembly file as a new task, on the Proplet `device` or on any."""
        if not is_program(os.fspath(module)):
            raise FarshoreError(f"{module} is not a {' or '.join(PROGRAMS)} file")
        call = Call("", Path(module), function, list(map(str, inputs)), env or {}, device)
        return self._submit([document_for(call)], replace=False)

    def get(self, name: str) -> "Run":
        """Return an existing job or task, by `NAME` or `KIND/NAME`."""
        found = _call(self._rest_config, lambda client: find_one(client, [name]))
        if not isinstance(found.view, Runnable):
            raise FarshoreError(f"{found} is not a job or a task")
        return Run(self._rest_config, found)

    def compare(self, *runs: "str | Run") -> Comparison:
        """Set runs side by side, as `farshore compare` does."""
        if not all(isinstance(run, str | Run) for run in runs):
            raise FarshoreError("compare takes each run as an argument: compare(*runs)")

        async def work(client: Client) -> list[comparison.RunRecord]:
            async def read(run: "str | Run") -> comparison.RunRecord:
                found = run._found if isinstance(run, Run) else await find_one(client, [run])
                return await comparison.read_run(client, found)

            return await asyncio.gather(*map(read, runs))

        records = _call(self._rest_config, work)
        return Comparison(comparison.summaries(records), comparison.all_rounds(records))

    def push_model(self, name: str, source: str | os.PathLike[str]) -> ModelVersion:
        """Add a model file, or an hf:// address, to the Model `name` as its next version."""
        pushed = _call(self._rest_config, lambda c: models.push(c, name, os.fspath(source)))
        return _public(name, pushed)

    def models(self, name: str = "") -> list[ModelVersion]:
        """Return the versions of one Model, or of all, oldest first."""
        found = _call(self._rest_config, models.list_models)
        named = (model for model in found if name in ("", model.name))
        return [_public(model.name, each) for model in named for each in model.status.versions]

    def get_model(self, name: str | ModelVersion) -> "dict[str, NDArray[Any]]":
        """Return the arrays of `NAME`, which is the latest version, or of `NAME@3`."""
        require_learning()
        from farshore.client.arrays import read_arrays

        async def work(client: Client) -> bytes:
            model, version = await models.read_version(client, str(name))
            return await fetch(client, model.namespace, str(version.ref))

        return read_arrays(_call(self._rest_config, work), "model.safetensors")

    def delete_model(self, name: str | ModelVersion) -> None:
        """Delete `NAME` with all its versions, or the one version `NAME@3`."""
        _call(self._rest_config, lambda client: models.delete(client, str(name)))

    def _submit(self, documents: Sequence[Document], replace: bool) -> "Run":
        the_job(documents, "submit")

        async def work(client: Client) -> tuple[Found, bool]:
            submissions = await check(
                client, documents, self._rest_config.namespace, replace=replace
            )
            for note in await prepare_replacement(client, submissions) if replace else ():
                log.warning(printable(note))
            await submit(client, submissions, replace=replace)
            run = min((e for e in submissions if e.runnable), key=lambda e: e.view.is_lasting)
            return Found(run.view, run.obj), run.earlier_run is not None and not run.continued

        run, existed = _call(self._rest_config, work)
        if existed:
            warnings.warn(f"{run} exists already; replace=True would run it again", stacklevel=3)
        return Run(self._rest_config, run)


class Run:
    """A job or a task. Each call reads it from the cluster again."""

    def __init__(self, rest_config: RestConfig, found: Found) -> None:
        self._rest_config = rest_config
        self._found = found
        self._last: Step | None = None
        self.name: str = found.obj.name
        self.kind: str = found.view.kind.name

    def __repr__(self) -> str:
        return f"<Run {self._found} in the namespace {self._found.key.namespace}>"

    def status(self) -> Status:
        return self._following(lambda follower: self._status(follower, self._now(follower)))

    def wait(self, timeout: float | None = None) -> "Run":
        """Wait for the run to end. Raise `RunFailed`, or `NotFinished` after `timeout` seconds."""

        async def work(follower: Follower) -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    while not self._now(follower).state.finished:
                        await follower.next_change()
            step = self._remembered((await follower.describe_from_lists())[0])
            if step.state is State.FAILED:
                raise RunFailed(f"{self._found} has failed", await self._status(follower, step))
            if not step.state.finished:
                message = f"{self._found} has not finished after {timeout} s"
                raise NotFinished(message, await self._status(follower, step))

        self._following(work)
        return self

    def result(self) -> str:
        """Return a task's result or output, or the reference of a federated job's model."""
        step = self._step()
        result = _call(self._rest_config, lambda client: result_of(client, step))
        if result is None:
            hint = "; results() has those of its parts" if step.steps else ""
            raise FarshoreError(f"{self._found} is {step.phase}, and has no result{hint}")
        return result

    def results(self) -> dict[str, str]:
        """Return the results so far: by task for a job, and by device for a broadcast."""
        parts = [pair for each in self._step().steps for pair in with_paths(each)]

        async def work(client: Client) -> dict[str, str]:
            found = {path: await result_of(client, step) for path, step in parts}
            return {path: result for path, result in found.items() if result is not None}

        return _call(self._rest_config, work)

    def rounds(self) -> list[dict[str, float]]:
        """Return a row for each finished round, with `round` and every known metric."""

        async def work(follower: Follower) -> Sequence[Mapping[str, float]]:
            step, view, obj = self._now(follower), self._found.view, follower.current(self._found)
            if obj and isinstance(view, Runnable) and view.all_rounds:
                return await view.all_rounds(obj, follower.client)
            return step.rounds

        return [dict(each) for each in self._following(work)]

    def devices(self) -> list[dict[str, Any]]:
        """Return a row for each device of a federated job, as `metrics --by-device` prints it."""

        async def work(follower: Follower) -> Sequence[Mapping[str, object]]:
            view, obj = self._found.view, follower.current(self._found)
            if not (obj and isinstance(view, Runnable) and view.all_devices):
                raise FarshoreError(f"{self._found} is not a FederatedJob that exists")
            return await view.all_devices(obj, follower.client)

        return [dict(each) for each in self._following(work)]

    def model(self) -> "dict[str, NDArray[Any]]":
        """Return a federated job's latest model, as arrays by name."""
        require_learning()
        from farshore.client.arrays import read_arrays

        async def work(follower: Follower) -> tuple[bytes, str]:
            step, view, obj = self._now(follower), self._found.view, follower.current(self._found)
            if step.model:
                return await fetch(follower.client, *step.model), "model.safetensors"
            if not (obj and isinstance(view, Runnable) and view.copy_model):
                raise FarshoreError(f"{self._found} is {step.phase}, and has no model")
            copy = io.BytesIO()
            name = await view.copy_model(obj, follower.client, copy)
            return copy.getvalue(), name

        return read_arrays(*self._following(work))

    def _step(self) -> Step:
        async def work(follower: Follower) -> Step:
            return self._now(follower)

        return self._following(work)

    def _now(self, follower: Follower) -> Step:
        return self._remembered(follower.describe()[0])

    def _remembered(self, step: Step) -> Step:
        """Remember how the run ended, since the object may be deleted after its time to live."""
        if step.phase != DELETED.phase:
            self._last = step if step.state.finished else None
        return self._last or step

    async def _status(self, follower: Follower, step: Step) -> Status:
        state = cast(StateName, step.state.name.lower())
        if follower.is_gone(self._found):
            return Status(state, str(step.phase), step.detail if state == "failed" else "", "")
        why = await follower.explain(self._found)
        return Status(
            state,
            str(step.phase),
            why.cause,
            why.advice if why.cause else "",
            tuple(step.warnings.values()),
        )

    def _following(self, work: Callable[[Follower], Awaitable[R]]) -> R:
        async def followed(client: Client) -> R:
            async with following(client, [self._found]) as follower:
                return await work(follower)

        return _call(self._rest_config, followed)


def _given(manifest: Mapping[str, Any], source: str) -> list[Document]:
    return given_manifest(_plain(manifest, source), source)


def _plain(mapping: Mapping[str, Any], source: str) -> Any:
    def plain(value: object) -> object:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Mapping):
            return dict(value)
        if to_list := getattr(value, "tolist", None):  # This converts numpy's numbers and arrays.
            return to_list()
        raise TypeError(f"a manifest cannot hold a {type(value).__name__}")

    try:
        text = json.dumps(mapping, default=plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise FarshoreError(f"{source}: {error}") from None
    return json.loads(text)


def _call(rest_config: RestConfig, work: Callable[[Client], Awaitable[R]]) -> R:
    """Run a coroutine on its own thread, since a notebook's thread has an event loop already."""

    async def connected() -> R:
        async with Client(rest_config) as client:
            return await work(client)

    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    task = loop.create_task(connected())

    def run() -> R:
        with runner:
            return loop.run_until_complete(task)

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(run).result()
        except ExceptionGroup as errors:
            raise root_cause(errors) from None
        except BaseException:  # An interrupt, for example, must not leave the thread waiting.
            with suppress(RuntimeError):  # The loop has closed already.
                loop.call_soon_threadsafe(task.cancel)
            raise
