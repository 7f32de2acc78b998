"""`farshore metrics` and `farshore model`."""

import csv
import filecmp
import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import IO, Any

import click
import msgspec

from farshore.cli.clusters import chosen_cluster, cluster_options
from farshore.cli.failures import printable
from farshore.cli.running import run_to_end
from farshore.edge.api.federated import FederatedJob
from farshore.edge.api.group import CURRENT, LEGACY
from farshore.errors import FarshoreError
from farshore.federation.api.learning import LEARNING
from farshore.federation.models import copy_model, saved_model
from farshore.kube.client import Client
from farshore.kube.config import Access
from farshore.kube.objects import Key, Kind, Object
from farshore.payloads.refs import SCHEME, Ref
from farshore.payloads.tickets import remote_store

_COLUMNS = (
    *("round", "participants", "samples", "loss", "accuracy", "trainLoss", "durationSeconds"),
    *("leftOut", "evaluationError"),
)


@click.command()
@click.argument("job")
@click.option("-o", "--output", type=click.Choice(["table", "csv", "json"]), default="table")
@cluster_options
def metrics(job: str, output: str, **cluster: Any) -> None:
    """Print loss, accuracy, participants and duration for each finished round of a FederatedJob."""
    records = msgspec.to_builtins(
        run_to_end(find_job(chosen_cluster(**cluster), job)).status.rounds
    )
    if output == "json":
        click.echo(json.dumps(records, indent=2))
        return
    rows = [_COLUMNS, *([printable(str(each.get(c, ""))) for c in _COLUMNS] for each in records)]
    if output == "csv":
        csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
        return
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


@click.group()
def model() -> None:
    """Save or delete a federated model."""


@model.command()
@click.argument("job")
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="Otherwise it is named after JOB."
)
@cluster_options
def get(job: str, output: Path | None, **cluster: Any) -> None:
    """Save the model of a FederatedJob or a FederatedLearning, or of a farshore:// reference.

    Where both kinds have one of that name, fl/JOB is the FederatedLearning.
    """
    with tempfile.NamedTemporaryFile() as copy:
        name = run_to_end(_download(chosen_cluster(**cluster), job, copy))
        copy.flush()
        path = output or Path(name)
        if not output and path.exists() and not filecmp.cmp(path, copy.name, shallow=False):
            raise FarshoreError(f"{path} holds another model; name it with -o to overwrite it")
        shutil.copyfile(copy.name, path)
    click.echo(f"Saved {printable(str(path))}")


@model.command()
@click.argument("reference")
@cluster_options
def delete(reference: str, **cluster: Any) -> None:
    """Delete a retained model by its farshore:// reference. Other models go with their jobs."""

    async def work(access: Access) -> None:
        async with Client(access) as client, remote_store(client, access.namespace) as store:
            await store.delete(Ref.require(reference))

    run_to_end(work(chosen_cluster(**cluster)))


async def _download(access: Access, name: str, into: IO[bytes]) -> str:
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
        if bare and (is_learning or not kind) and await _serves(client, LEARNING):
            learning = await client.get(LEARNING, Key(access.namespace, bare))
        if learning is None:
            kinds = LEARNING.name if is_learning else f"FederatedJob or {LEARNING.name}"
            raise FarshoreError(f"there is no {kinds} {bare} in the namespace {access.namespace}")
        await copy_model(client, learning, into)
        return bare + Path(saved_model(learning).file).suffix


async def _serves(client: Client, kind: Kind[Object]) -> bool:
    return await client.discover(kind.api_version, kind.name) is not None


async def _job_named(client: Client, name: str) -> FederatedJob | None:
    for kind in (CURRENT.federated_job, LEGACY.federated_job):
        key = Key(client.access.namespace, name)
        if await _serves(client, kind) and (job := await client.get(kind, key)):
            return job
    return None


async def find_job(access: Access, name: str) -> FederatedJob:
    async with Client(access) as client:
        if job := await _job_named(client, name):
            return job
    raise FarshoreError(f"there is no FederatedJob {name} in the namespace {access.namespace}")


async def fetch_model(access: Access, name: str) -> bytes:
    text = (
        name
        if name.startswith(SCHEME)
        else (await find_job(access, name)).status.aggregated_model_ref
    )
    if not text:
        raise FarshoreError(f"{name} has not completed a round yet")
    async with Client(access) as client, remote_store(client, access.namespace) as store:
        return await store.get(Ref.require(text))
