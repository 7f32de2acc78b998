"""Finding federated jobs and their models, for the commands."""

from pathlib import Path
from typing import IO

from farshore.edge.api.federated import FederatedJob
from farshore.edge.api.group import CURRENT, LEGACY
from farshore.errors import FarshoreError
from farshore.federation.api.learning import LEARNING
from farshore.federation.models import copy_model, saved_model
from farshore.frontend.outputs import fetch
from farshore.kube.client import Client
from farshore.kube.config import Access
from farshore.kube.objects import Key
from farshore.payloads.refs import SCHEME, Ref
from farshore.payloads.tickets import remote_store


async def download(access: Access, name: str, into: IO[bytes]) -> str:
    """Returns a name for the file."""
    if name.startswith(SCHEME):
        into.write(await fetch_model(access, name))
        return "model.safetensors"
    kind, _, bare = name.rpartition("/")
    is_learning = kind.lower() in ("fl", LEARNING.name.lower(), LEARNING.plural)
    async with Client(access) as client:
        if not is_learning and await _job_named(client, name):
            into.write(await fetch_model(access, name))
            return f"{name}.safetensors"
        learning = None
        if bare and (is_learning or not kind) and await client.serves(LEARNING):
            learning = await client.get(LEARNING, Key(access.namespace, bare))
        if learning is None:
            kinds = LEARNING.name if is_learning else f"FederatedJob or {LEARNING.name}"
            raise FarshoreError(f"there is no {kinds} {bare} in the namespace {access.namespace}")
        await copy_model(client, learning, into)
        return bare + Path(saved_model(learning).file).suffix


async def _job_named(client: Client, name: str) -> FederatedJob | None:
    for kind in (CURRENT.federated_job, LEGACY.federated_job):
        key = Key(client.access.namespace, name)
        if await client.serves(kind) and (job := await client.get(kind, key)):
            return job
    return None


async def find_job(access: Access, name: str) -> FederatedJob:
    async with Client(access) as client:
        if job := await _job_named(client, name):
            return job
    raise FarshoreError(f"there is no FederatedJob {name} in the namespace {access.namespace}")


async def fetch_model(access: Access, name: str) -> bytes:
    reference: str | None = name
    if not name.startswith(SCHEME):
        reference = (await find_job(access, name)).status.aggregated_model_ref
    if not reference:
        raise FarshoreError(f"{name} has not completed a round yet")
    async with Client(access) as client:
        return await fetch(client, access.namespace, reference)


async def delete_model(access: Access, reference: str) -> None:
    async with Client(access) as client, remote_store(client, access.namespace) as store:
        await store.delete(Ref.require(reference))
