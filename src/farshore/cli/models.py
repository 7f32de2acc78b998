"""Finds federated jobs and their models, for the commands."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO

from farshore.artifacts.refs import SCHEME, Ref
from farshore.artifacts.tickets import remote_store
from farshore.client.catalog import views_called
from farshore.client.outputs import fetch
from farshore.core.errors import FarshoreError
from farshore.domains.edge.learning.api import FederatedJob
from farshore.domains.edge.learning.group import CURRENT, LEGACY
from farshore.domains.federation.api.learning import LEARNING, FederatedLearning
from farshore.domains.federation.views.models import copy_model, saved_model
from farshore.kube.client import Client
from farshore.kube.config import RestConfig
from farshore.kube.objects import Key, Kind, T

JOB_KINDS = (CURRENT.federated_job, LEGACY.federated_job)


async def download(rest_config: RestConfig, name: str, into: IO[bytes]) -> str:
    """Write out a model, and return a name for its file."""
    if name.startswith(SCHEME):
        into.write(await fetch_model(rest_config, name))
        return "model.safetensors"
    kinds: list[Kind[FederatedJob | FederatedLearning]] = [*JOB_KINDS, LEARNING]
    async with Client(rest_config) as client:
        run = await find_run(client, name, kinds)
        if isinstance(run, FederatedJob):
            into.write(await _model_of(client, run))
            return f"{run.name}.safetensors"
        await copy_model(client, run, into)
        return run.name + Path(saved_model(run).file).suffix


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
        if name.startswith(SCHEME):
            return await fetch(client, rest_config.namespace, name)
        return await _model_of(client, await find_run(client, name, JOB_KINDS))


async def _model_of(client: Client, job: FederatedJob) -> bytes:
    if not job.status.aggregated_model_ref:
        raise FarshoreError(f"{job.name} has not completed a round yet")
    return await fetch(client, job.namespace, job.status.aggregated_model_ref)


async def delete_model(rest_config: RestConfig, reference: str) -> None:
    async with Client(rest_config) as client, remote_store(client, rest_config.namespace) as store:
        await store.delete(Ref.require(reference))
