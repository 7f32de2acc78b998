"""Finds federated jobs and their models, for the commands."""

import filecmp
import shutil
from collections.abc import Sequence
from pathlib import Path

from farshore.artifacts.refs import LARGEST_PAYLOAD, SCHEME, Ref
from farshore.artifacts.remote import remote_store
from farshore.cli.progress_bar import progress_bar
from farshore.client.catalog import views_called
from farshore.client.outputs import fetch
from farshore.core.content import PIECE
from farshore.core.errors import FarshoreError
from farshore.core.folders import cache_folder, private_folder, prune_cache
from farshore.domains.edge.learning.api import FederatedJob
from farshore.domains.edge.learning.group import CURRENT, LEGACY
from farshore.domains.federation.api.learning import LEARNING, FederatedLearning
from farshore.domains.federation.views.models import copy_model, saved_model
from farshore.kube.client import Client
from farshore.kube.config import RestConfig
from farshore.kube.objects import Key, Kind, T

JOB_KINDS = (CURRENT.federated_job, LEGACY.federated_job)


async def save_model(rest_config: RestConfig, name: str, output: Path | None) -> Path:
    """Save a model. If no file is named, one that holds another model is not overwritten."""
    async with Client(rest_config) as client:
        kinds: list[Kind[FederatedJob | FederatedLearning]] = [*JOB_KINDS, LEARNING]
        run = None if name.startswith(SCHEME) else await find_run(client, name, kinds)
        # An interrupted download stays in this folder, and the next try goes on from there.
        folder = private_folder(cache_folder() / "unfinished")
        if isinstance(run, FederatedLearning):
            copy, name = folder / run.uid, run.name + Path(saved_model(run).file).suffix
            with copy.open("wb") as file:
                await copy_model(client, run, file)
        else:
            ref = Ref.require(_model_ref(run) if run else name)
            copy = folder / ref.digest.removeprefix("sha256:")
            name = f"{run.name if run else 'model'}.safetensors"
            async with remote_store(client, rest_config.namespace) as store:
                with progress_bar(f"Downloading {name}") as meter:
                    await store.save(ref, copy, meter)
    path = output or Path(name)
    if not output and path.exists() and not filecmp.cmp(path, copy, shallow=False):
        raise FarshoreError(f"{path} holds another model; name it with -o to overwrite it")
    with copy.open("rb") as source, path.open("wb") as target:
        shutil.copyfileobj(source, target, PIECE)
    copy.unlink()
    prune_cache(folder, LARGEST_PAYLOAD)
    return path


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
    async with Client(rest_config) as client, remote_store(client, rest_config.namespace) as store:
        await store.delete(Ref.require(reference))
