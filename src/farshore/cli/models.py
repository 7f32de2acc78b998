"""Finds federated jobs and their models, for the commands."""

import fcntl
import itertools
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from farshore.artifacts.refs import LARGEST_PAYLOAD, SCHEME, Ref
from farshore.artifacts.remote import remote_store
from farshore.cli.progress_bar import progress_bar
from farshore.client import models
from farshore.client.catalog import views_called
from farshore.client.outputs import fetch
from farshore.core.content import OnDisk, digest_of, write_file
from farshore.core.errors import FarshoreError
from farshore.core.folders import cache_folder, private_folder, prune_cache
from farshore.core.partial import check_room
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.group import CURRENT, LEGACY
from farshore.domains.federation.api.learning import LEARNING, FederatedLearning
from farshore.domains.federation.views.models import copy_model, saved_model
from farshore.kube.client import Client
from farshore.kube.config import RestConfig
from farshore.kube.objects import Key, Kind, T
from farshore.models.api import MODEL
from farshore.models.references import PREFIX, Pin, Reference

JOB_KINDS = (CURRENT.federated_job, LEGACY.federated_job)


async def save_model(rest_config: RestConfig, name: str, output: Path | None) -> Path:
    """Save a model. If no file is named, one that holds another model is not overwritten."""
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise FarshoreError(f"{output} is not a file in a folder that exists")
    kinds: list[Kind[FederatedJob | FederatedLearning]] = [*JOB_KINDS, LEARNING]
    with ExitStack() as stack:
        async with Client(rest_config) as client:
            run = None if name.startswith(SCHEME) else await _run_or_model(client, name, kinds)
            if isinstance(run, FederatedLearning):
                copy = stack.enter_context(_unfinished(run.uid))
                with copy.open("wb") as file:
                    await copy_model(client, run, file)
                suffix = Path(saved_model(run).file).suffix
                path = output or _unless_taken(Path(run.name + suffix), digest_of(OnDisk(copy)))
            else:
                stored = run.ref if isinstance(run, Pin) else _model_ref(run) if run else name
                ref = Ref.require(stored)
                name = f"{run.name if run else 'model'}.safetensors"
                path = output or _unless_taken(Path(name), ref.digest)
                copy = stack.enter_context(_unfinished(ref.digest.removeprefix("sha256:")))
                async with remote_store(client, rest_config.namespace) as store:
                    with progress_bar(f"Downloading {name}") as meter:
                        await store.save(ref, copy, meter)
        _write_whole(path, OnDisk(copy))
    return path


async def _run_or_model(client: Client, text: str, kinds: Sequence[Kind[T]]) -> T | Pin:
    """A run comes before a Model of the same name."""
    reference, key = Reference.parse(text), Key(client.rest_config.namespace, text)
    if not (reference and (reference.version or text.startswith(PREFIX))):
        try:
            return await find_run(client, text, kinds)
        except FarshoreError:
            if not (reference and await client.serves(MODEL) and await client.get(MODEL, key)):
                raise
    model, version = await models.read_version(client, text)
    return model.pin(version)


def _unless_taken(path: Path, digest: str) -> Path:
    if path.exists() and digest_of(OnDisk(path)) != digest:
        raise FarshoreError(f"{path} holds another model; name it with -o to overwrite it")
    return path


@contextmanager
def _unfinished(name: str) -> Iterator[Path]:
    """Yield a file that no other command is writing. If the block fails, it stays for the next."""
    folder = private_folder(cache_folder() / "unfinished")
    for number in itertools.count():
        with (path := folder / f"{name}-{number}").open("ab") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            if os.fstat(lock.fileno()).st_nlink:  # Otherwise, its last user has just deleted it.
                yield path
                path.unlink()
                prune_cache(folder, LARGEST_PAYLOAD)
                return


def _write_whole(path: Path, content: OnDisk) -> None:
    """Replace a file in one step. A pipe or a device can only be written to."""
    if path.exists() and not path.is_file():
        write_file(path, content)
        return
    target = path.resolve()
    check_room(target.parent, content.size, "the model")
    draft = target.with_name(f".farshore-{os.getpid()}.part")
    try:
        write_file(draft, content)
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


async def find_run(client: Client, text: str, kinds: Sequence[Kind[T]]) -> T:
    """Find `NAME` or `KIND/NAME` in the first of the kinds that has it."""
    word, _, name = text.rpartition("/")
    named = [view.kind for view in views_called(word)]
    candidates = [kind for kind in kinds if not word or kind in named]
    for kind in candidates if name.strip(".") else ():
        key = Key(client.rest_config.namespace, name)
        if await client.serves(kind) and (run := await client.get(kind, key)):
            return run
    titles = " or ".join(dict.fromkeys(kind.name for kind in candidates or kinds))
    if not candidates:
        raise FarshoreError(f"this command takes a {titles}, not {text}")
    raise FarshoreError(
        f"there is no {titles} {name} in the namespace {client.rest_config.namespace}"
    )


async def fetch_model(rest_config: RestConfig, name: str) -> bytes:
    async with Client(rest_config) as client:
        job = await find_run(client, name, JOB_KINDS)
        return await fetch(client, job.namespace, _model_ref(job))


def _model_ref(job: FederatedJob) -> str:
    if not job.status.aggregated_model_ref:
        raise FarshoreError(f"{job.name} has not completed a round yet")
    return job.status.aggregated_model_ref


async def delete_model(rest_config: RestConfig, reference: str) -> None:
    async with Client(rest_config) as client:
        if Reference.parse(reference):
            await models.delete(client, reference)
            return
        async with remote_store(client, rest_config.namespace) as store:
            await store.delete(Ref.require(reference))
